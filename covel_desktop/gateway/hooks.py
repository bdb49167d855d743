"""What an observer of calls gets to see. No key is ever among it."""

from collections.abc import Mapping
from dataclasses import dataclass

from covel_desktop.contract.errors import CovelError, Outcome
from covel_desktop.contract.protocols import SIMULATED_HEADER
from covel_desktop.contract.streams import Transcript

REQUEST_ID_HEADERS = ("x-typesafe-request-id", "x-request-id")


@dataclass(frozen=True)
class Attempt:
    number: int
    """From 1, counted across the whole call."""
    purpose: str | None
    provider: str
    model: str
    protocol: str | None
    """None for the built-in model."""
    is_fallback: bool


@dataclass(frozen=True)
class SentRequest:
    method: str
    url: str
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class ReceivedResponse:
    status: int
    headers: Mapping[str, str]
    body: str
    """As far as it arrived. For a stream, what the model wrote."""
    transcript: Transcript | None = None
    """Only a stream has one."""

    @property
    def is_simulated(self) -> bool:
        return SIMULATED_HEADER in self.headers

    @property
    def request_id(self) -> str:
        return next(filter(None, map(self.headers.get, REQUEST_ID_HEADERS)), "")


@dataclass(frozen=True)
class AttemptEnd:
    outcome: Outcome
    seconds: float
    error: CovelError | None = None


class Hooks:
    """Override any of these. They run on the event loop, and an error in one is only logged."""

    def attempt_started(self, attempt: Attempt) -> None:
        pass

    def request_sent(self, attempt: Attempt, request: SentRequest) -> None:
        pass

    def response_received(self, attempt: Attempt, response: ReceivedResponse) -> None:
        pass

    def attempt_ended(self, attempt: Attempt, end: AttemptEnd) -> None:
        pass
