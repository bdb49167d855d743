"""One exchange with a model: what was asked, what travelled, and what should come of it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from covel_desktop.contract.errors import Layer, Outcome
from covel_desktop.contract.streams import Close, Step

Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]
    body: Any


class Event(NamedTuple):
    seconds: float
    name: str
    data: str


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str]
    events: tuple[Event, ...] = ()
    body: str = ""
    """Only if it was not a stream."""


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    layer: Layer | None
    output: str
    """What a chat model wrote, or an evaluation model's answers as JSON."""

    @staticmethod
    def of(outcome: Outcome, layer: Layer | None, output: str, steps: list[Step]) -> "Result":
        """The gateway returns plain text that met its length limit, but it is incomplete."""
        if outcome is Outcome.COMPLETED and steps and steps[-1].state == Outcome.INCOMPLETE:
            return Result(Outcome.INCOMPLETE, Layer.COMPLETENESS, output)
        return Result(outcome, layer, output)

    @property
    def label(self) -> str:
        """In the words of the file, which are not translated."""
        return f"{self.outcome} ({self.layer})" if self.layer else str(self.outcome)

    def ends_like(self, other: "Result") -> bool:
        return (self.outcome, self.layer) == (other.outcome, other.layer)

    def to_json(self) -> Json:
        return {"outcome": self.outcome, "layer": self.layer, "output": self.output}


@dataclass(frozen=True)
class Recording:
    provider: str
    protocol: str
    api_version: str
    model: str
    model_version: str
    time: str
    is_simulated: bool
    asked: Json
    """In one of the shapes of `recordings.asked`."""
    request: Request
    response: Response | None
    """None if not even a status came."""
    ending: Close
    expected: Result
    masked_words: int = 0
