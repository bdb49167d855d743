"""The adapters without their kindness, so that a call fares here as it would in the game."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from covel_desktop.adapters.evaluation import keyed
from covel_desktop.adapters.evaluation.base import EvaluationAdapter
from covel_desktop.adapters.evaluation.checks import missing_distribution_notes
from covel_desktop.adapters.registry import evaluation_adapter
from covel_desktop.adapters.wire import Endpoint, WireRequest, wrong_answer
from covel_desktop.contract import protocols
from covel_desktop.contract.address import is_loopback
from covel_desktop.contract.answers import EvaluationResult
from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.contract.notes import Gap, Note
from covel_desktop.contract.questions import EvaluationRequest, parse_request
from covel_desktop.home.models import Model
from covel_desktop.i18n import tr
from covel_desktop.serve.relay.loops import RELAYED_HEADER

_ALWAYS_REJECTED = (Gap.NULL_STATE, Gap.NULL_LEVEL)
_NEED_PROBABILITIES = (protocols.TYPESAFE_SYSTEM_ONE.id, protocols.OPENAI_DECISIONS.id)


class AsTheGame(EvaluationAdapter):
    def __init__(self, protocol: str) -> None:
        self._protocol = protocol
        self._kind = evaluation_adapter(protocol)

    def encode(self, endpoint: Endpoint, request: EvaluationRequest) -> WireRequest:
        wire = self._kind.encode(endpoint, request)
        if wire.body and self._protocol != protocols.OPENAI_DECISIONS.id:
            refuse_nulls(request)
            for name, question in request.questions.items():
                given = [f for f in ("instructions", "criteria") if f in question.model_fields_set]
                sent = {field: getattr(question, field) for field in given}
                wire.body["questions"][name] = {"type": wire.body["questions"][name]["type"]} | sent
        if is_loopback(wire.url):
            return replace(wire, headers={**wire.headers, RELAYED_HEADER: "1"})
        return wire

    def decode(
        self, endpoint: Endpoint, request: EvaluationRequest, body: dict[str, Any]
    ) -> EvaluationResult:
        result = self._kind.decode(endpoint, request, body)
        if self._protocol in _NEED_PROBABILITIES:
            for note in missing_distribution_notes(result):
                raise wrong_answer(note.text, note.question)
        return result

    def game_risks(self, endpoint: Endpoint, request: EvaluationRequest) -> Iterator[Note]:
        return self._kind.game_risks(endpoint, request)

    def notes(
        self, endpoint: Endpoint, request: EvaluationRequest, result: EvaluationResult
    ) -> Iterator[Note]:
        return self._kind.notes(endpoint, request, result)

    def not_found_advice(self) -> str:
        return self._kind.not_found_advice()


def refuse_nulls(request: EvaluationRequest) -> None:
    """As the services do, whether or not the server at hand would."""
    for note in keyed.null_notes(request):
        if note.gap in _ALWAYS_REJECTED:
            place = note.question or "state"
            cause = tr("{place}: {text}", place=place, text=note.text)
            raise CovelError(cause, kind=Kind.BAD_REQUEST, details={"statusCode": 422})


def refuse_kind_address(model: Model) -> None:
    """One that works only because our adapter mends it."""
    request = parse_request(
        {"state": "", "questions": {"q": {"type": "boolean", "instructions": "?"}}}
    )
    endpoint = Endpoint(model.provider, model.base_url, model.model_id)
    for note in evaluation_adapter(model.protocol).game_risks(endpoint, request):
        raise CovelError(tr("{place}: {text}", place=model.target, text=note.text))
