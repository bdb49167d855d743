"""Connection tests: one small request to exactly one model, with no retry and no fallback."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from covel_desktop.adapters.embeddings import EMBEDDING_PROTOCOLS
from covel_desktop.contract.answers import Usage
from covel_desktop.contract.chat import ChatRequest
from covel_desktop.contract.errors import Code, CovelError, Kind
from covel_desktop.contract.protocols import EVALUATION, PROTOCOLS, SIMULATED_MODEL, TEXT
from covel_desktop.contract.questions import parse_request
from covel_desktop.gateway import Gateway
from covel_desktop.gateway.preparing import prepare_embedding, prepare_evaluation, prepare_text
from covel_desktop.home.models import Model, infer_tag
from covel_desktop.home.purposes import tag_label
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.selection.applied import note_version

TEST_SECONDS = 30.0

_ENOUGH_CHARACTERS = 8
# Room for a model that thinks before it writes; the stream is closed after a few characters.
_MAX_TOKENS = 1024
_QUESTION = {"connected": {"type": "boolean", "instructions": "Is this a connection test?"}}


@dataclass(frozen=True)
class Subject:
    model: Model
    tag: str
    purposes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    subject: Subject
    seconds: float | None = None
    """None if it failed, or was skipped."""
    first_token_seconds: float | None = None
    usage: Usage | None = None
    error: CovelError | None = None
    skipped: str = ""
    version: str = ""

    @property
    def is_simulated(self) -> bool:
        return self.version == SIMULATED_MODEL

    @property
    def summary(self) -> str:
        if self.seconds is None:
            return self.error.message if self.error else self.skipped
        parts = [tr("Connected to the simulator") if self.is_simulated else tr("Connected")]
        if self.first_token_seconds is not None:
            parts.append(tr("first token in {ms:,.0f} ms", ms=1000 * self.first_token_seconds))
        parts.append(tr("{ms:,.0f} ms in all", ms=1000 * self.seconds))
        if self.usage and (tokens := self.usage.input_tokens + self.usage.output_tokens):
            parts.append(tr("{count:,} tokens", count=tokens))
        return " · ".join(parts)


def subject_for(home: Home, model: Model) -> Subject:
    """Only a purpose can tell that a local model makes pictures or embeddings."""
    return _subjects_in_use(home).get(model.ref) or Subject(model, model.tag)


def subjects_in_use(home: Home) -> list[Subject]:
    """Every purpose's model, once for each distinct way of calling it."""
    distinct: dict[tuple[str, ...], Subject] = {}
    for subject in _subjects_in_use(home).values():
        model = subject.model
        same = (model.provider, model.model_id, model.base_url, model.protocol, subject.tag)
        earlier = distinct.get(same, replace(subject, purposes=()))
        distinct[same] = replace(earlier, purposes=earlier.purposes + subject.purposes)
    return list(distinct.values())


async def try_connection(gateway: Gateway, subject: Subject) -> Verdict:
    if reason := _why_untestable(subject):
        return Verdict(subject, skipped=reason)
    try:
        verdict = await _probe(gateway, subject)
        note_version(gateway.home.folder, subject.model, verdict.version)
        return verdict
    except CovelError as error:
        return Verdict(subject, error=error)


def _subjects_in_use(home: Home) -> Mapping[str, Subject]:
    subjects: dict[str, Subject] = {}
    for purpose in home.purposes.values():
        if (model := purpose.model) and not purpose.binding_fault:
            is_media = purpose.tag not in (None, TEXT, EVALUATION)
            tag = purpose.tag if is_media else infer_tag(purpose.output_of(model))
            earlier = subjects.get(model.ref) or Subject(model, tag or TEXT)
            subjects[model.ref] = replace(earlier, purposes=(*earlier.purposes, purpose.name))
    return subjects


def _why_untestable(subject: Subject) -> str:
    model, kind = subject.model, tag_label(subject.tag)
    if model.plugin_source or model.protocol not in PROTOCOLS:
        return tr("A game plugin calls this model, so it can be tested only in the game.")
    if _probe_kind(subject) is None:
        return tr("There is no test for a model of the kind “{kind}”.", kind=kind)
    if _probe_kind(subject) == "embedding" and model.protocol not in EMBEDDING_PROTOCOLS:
        return tr("Embeddings can be tested only with an OpenAI protocol.")
    return ""


def _probe_kind(subject: Subject) -> str | None:
    if PROTOCOLS[subject.model.protocol].output == EVALUATION:
        return EVALUATION
    if subject.tag == "embedding":
        return "embedding"
    is_media = subject.tag in ("image", "speech", "audio", "music", "transcription")
    return TEXT if not is_media and subject.model.output != ("video",) else None


async def _probe(gateway: Gateway, subject: Subject) -> Verdict:
    model, kind = subject.model, _probe_kind(subject)
    if kind == EVALUATION:
        request = parse_request({"state": "Connection test", "questions": _QUESTION})
        answered = await gateway.call_once(model, prepare_evaluation(request), TEST_SECONDS)
        result = answered.result
        return Verdict(subject, answered.latency, usage=result.usage, version=result.model)
    if kind == "embedding":
        embedded = await gateway.call_once(model, prepare_embedding("hi"), TEST_SECONDS)
        return Verdict(subject, embedded.latency, usage=embedded.result[1])
    written = await gateway.call_once(
        model, prepare_text(ChatRequest("hi", _MAX_TOKENS), _ENOUGH_CHARACTERS), TEST_SECONDS
    )
    if written.result.first_token_seconds is None:
        raise CovelError(
            tr("{provider} answered, but the model wrote nothing.", provider=model.provider),
            tr("Check the model ID, the address and the protocol."),
            code=Code.PROVIDER_ERROR,
            kind=Kind.UNKNOWN,
        )
    first_token = written.result.first_token_seconds
    return Verdict(subject, written.latency, first_token, version=written.result.model)
