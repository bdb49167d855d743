"""Who a run asks, and what was known of them when it started."""

from dataclasses import dataclass, replace

from covel_desktop.contract.chat import PROMPT_VERSION, Format, Judging
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import BUILTIN_TARGET, EVALUATION, TEXT
from covel_desktop.home.abilities import Abilities
from covel_desktop.home.models import Model
from covel_desktop.home.routing import model_for, purpose_chain
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr


@dataclass(frozen=True)
class ChatSetup:
    format: Format
    abilities: Abilities
    is_judge: bool = False
    states_probabilities: bool = False
    tuning: str = ""
    """The entry of the task's `tuned` that it runs with."""
    prompt_version: int = PROMPT_VERSION

    @property
    def judging(self) -> Judging | None:
        return Judging(self.format, self.states_probabilities) if self.is_judge else None


@dataclass(frozen=True)
class Candidate:
    name: str
    purpose: str | None = None
    ref: str = BUILTIN_TARGET
    provider: str = BUILTIN_TARGET
    model: str = ""
    protocol: str = ""
    """Empty for the built-in model."""
    address: str = ""
    chat: ChatSetup | None = None

    @property
    def is_builtin(self) -> bool:
        return not self.protocol

    @property
    def judging(self) -> Judging | None:
        return self.chat.judging if self.chat else None

    @property
    def is_self_reporting(self) -> bool:
        return self.chat is not None and self.chat.states_probabilities

    @property
    def is_discrete(self) -> bool:
        """Its yes is stored as 1, which is no probability."""
        return self.chat is not None and not self.chat.states_probabilities

    @property
    def identity(self) -> tuple[object, ...]:
        """Without the address and the abilities, which may have been what needed mending."""
        return *self._called, self.chat and replace(self.chat, abilities=Abilities())

    @property
    def _called(self) -> tuple[str, str, str]:
        return self.provider, self.model, self.protocol

    def find_in(self, home: Home) -> Model | None:
        """None for the built-in model."""
        if self.is_builtin:
            return None
        models = home.models.values()
        if not (
            same := [m for m in models if _described("", None, m, home)._called == self._called]
        ):
            raise CovelError(
                tr("{model} is no longer set up.", model=self.provider + ":" + self.model),
                tr("Add it again, or start a new run."),
            )
        return min(same, key=lambda model: (model.ref != self.ref, model.shown_url != self.address))


def purpose_candidate(home: Home, purpose: str | None, format: Format | None = None) -> Candidate:
    """The model that it uses now, and none of its fallbacks. With a format, it is for a task."""
    first = purpose_chain(home, purpose, TEXT if format else EVALUATION)[0]
    return _described(purpose or first.purpose or "", first.purpose, first.model, home, format)


def model_candidate(
    home: Home, target: str, name: str = "", format: Format | None = None
) -> Candidate:
    if target == BUILTIN_TARGET and not format:
        return Candidate(BUILTIN_TARGET)
    model = model_for(home, target, TEXT if format else EVALUATION)
    return _described(name or target, None, model, home, format)


def judge_candidate(home: Home, target: str, judging: Judging, name: str = "") -> Candidate:
    candidate = model_candidate(home, target, f"judge:{name or target}", judging.format)
    assert candidate.chat
    chat = replace(candidate.chat, is_judge=True, states_probabilities=judging.states_probabilities)
    return replace(candidate, chat=chat)


def _described(
    name: str, purpose: str | None, model: Model, home: Home, format: Format | None = None
) -> Candidate:
    name, model_id = home.hide_keys(name), home.hide_keys(model.model_id)
    chat = ChatSetup(format, Abilities.of(home, model, purpose)) if format else None
    return Candidate(
        name, purpose, model.ref, model.provider, model_id, model.protocol, model.shown_url, chat
    )
