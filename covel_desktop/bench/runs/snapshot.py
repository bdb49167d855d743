"""What a run asks, of whom and how. It is fixed when the run starts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import BUILTIN_TARGET, EVALUATION
from covel_desktop.contract.questions import EvaluationRequest, parse_request
from covel_desktop.home.models import Model
from covel_desktop.home.routing import find_model, purpose_chain, require_output
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr

SCORER_VERSION = 1
"""Goes up when a metric's definition changes."""

MOST_CANDIDATES = 8
MOST_CALLS = 10_000_000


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

    @property
    def is_builtin(self) -> bool:
        return not self.protocol

    @property
    def identity(self) -> tuple[str, str, str]:
        """Without the address, which may have been the very thing that needed mending."""
        return self.provider, self.model, self.protocol

    def find_in(self, home: Home) -> Model | None:
        """None for the built-in model."""
        if self.is_builtin:
            return None
        same = [
            m
            for m in home.models.values()
            if _described("", None, m, home).identity == self.identity
        ]
        if not same:
            raise CovelError(
                tr("{model} is no longer set up.", model=self.provider + ":" + self.model),
                tr("Add it again, or start a new run."),
            )
        return min(same, key=lambda model: (model.ref != self.ref, model.shown_url != self.address))


def purpose_candidate(home: Home, purpose: str | None) -> Candidate:
    """The model that it uses now, and none of its fallbacks."""
    first = purpose_chain(home, purpose, EVALUATION)[0]
    return _described(purpose or first.purpose or "", first.purpose, first.model, home)


def model_candidate(home: Home, target: str, name: str = "") -> Candidate:
    if target == BUILTIN_TARGET:
        return Candidate(BUILTIN_TARGET)
    model = find_model(home, target)
    require_output(model, EVALUATION)
    return _described(name or target, None, model, home)


def _described(name: str, purpose: str | None, model: Model, home: Home) -> Candidate:
    name, model_id = home.hide_keys(name), home.hide_keys(model.model_id)
    return Candidate(
        name, purpose, model.ref, model.provider, model_id, model.protocol, model.shown_url
    )


@dataclass(frozen=True)
class Pace:
    at_once: int = 8
    """For all candidates together, as is the rate."""
    per_second: float | None = None


@dataclass(frozen=True)
class Snapshot:
    set_name: str
    set_path: str
    cases_path: str
    questions: dict[str, Any]
    state_columns: list[str]
    is_object: bool
    label_columns: dict[str, str]
    role_columns: dict[str, str]
    case_count: int
    cases_digest: str
    candidates: list[Candidate]
    repeats: int
    pace: Pace
    app_version: str
    scorer_version: int = SCORER_VERSION

    @cached_property
    def request(self) -> EvaluationRequest:
        return parse_request({"state": "", "questions": self.questions})

    @property
    def slots(self) -> int:
        """A slot is one case, asked of one candidate, in one repeat."""
        return self.case_count * len(self.candidates) * self.repeats

    def parts_of(self, slots: Any) -> tuple[Any, Any, Any]:
        """Candidate, case and repeat. They run in this order, so a part of a run is a fair one."""
        turns, candidates = divmod(slots, len(self.candidates))
        repeats, cases = divmod(turns, self.case_count)
        return candidates, cases, repeats
