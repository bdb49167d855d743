"""The record of a run: what was asked, of whom, every attempt, and what came back."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from covel_desktop.contract.answers import EvaluationResult
from covel_desktop.contract.chat import Judging
from covel_desktop.contract.errors import CovelError, Kind, Layer, Outcome
from covel_desktop.contract.notes import Note
from covel_desktop.contract.questions import EvaluationRequest, parse_request
from covel_desktop.contract.streams import Step
from covel_desktop.gateway import Attempt, Reply
from covel_desktop.gateway.costs import Cost
from covel_desktop.gateway.failures import layer_of


@dataclass
class Message:
    """A request or a response as it travelled, less any credential."""

    first_line: str
    headers: dict[str, str]
    body: str


@dataclass
class Failure:
    cause: str
    advice: str
    kind: Kind
    provider: str = ""
    layer: Layer | None = None

    @staticmethod
    def of(error: CovelError) -> "Failure":
        provider = error.details.get("provider", "")
        return Failure(error.cause, error.advice, error.kind, provider, layer_of(error))

    @property
    def error(self) -> CovelError:
        return CovelError(self.cause, self.advice, kind=self.kind)


@dataclass
class Try:
    attempt: Attempt
    started: float
    """Seconds after the call began."""
    seconds: float = 0
    outcome: Outcome | None = None
    failure: Failure | None = None
    request: Message | None = None
    response: Message | None = None
    request_id: str = ""
    first_token_seconds: float | None = None
    steps: list[Step] = field(default_factory=list)
    """Of its stream, if it had one."""


@dataclass
class Asking:
    """One target's part of a run."""

    target: str
    label: str
    tries: list[Try] = field(default_factory=list)
    outcome: Outcome | None = None
    """None while it is under way."""
    result: EvaluationResult | None = None
    failure: Failure | None = None
    notes: list[Note] = field(default_factory=list)
    cost: Cost | None = None
    judging: Judging | None = None

    @property
    def reply(self) -> Reply[EvaluationResult] | None:
        if self.result is None:
            return None
        last = self.tries[-1]
        passed_over = {
            (one.attempt.purpose, one.attempt.model): (one.attempt, one.failure.error)
            for one in self.tries
            if one.failure and one.attempt.purpose != last.attempt.purpose
        }
        elapsed = last.started + last.seconds
        return Reply(
            self.result, last.attempt, last.seconds, elapsed, [*passed_over.values()], self.notes
        )


@dataclass
class Run:
    document: dict[str, Any]
    """The state and the questions, as in a question set."""
    askings: list[Asking]
    name: str = ""
    path: str = ""
    """Of the question set, if it had one."""
    started_at: float = field(default_factory=time.time)

    @cached_property
    def request(self) -> EvaluationRequest:
        return parse_request(self.document)

    @property
    def answered(self) -> list[Asking]:
        return [asking for asking in self.askings if asking.result]


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))
