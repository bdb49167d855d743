"""A script, and which of its steps a request gets."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

BEFORE_HEADERS = 0
"""As a fault's `event`: before anything at all is sent."""


class FaultType(StrEnum):
    DELAY = "delay"
    REPEAT = "repeat"
    UNKNOWN_EVENT = "unknown_event"
    LATE_EVENT = "late_event"
    ERROR_EVENT = "error_event"
    TRUNCATE = "truncate"
    DROP = "drop"
    LENGTH = "length"
    REFUSE = "refuse"
    RATE_LIMIT = "rate_limit"
    STATUS = "status"
    IGNORE_CANCEL = "ignore_cancel"


ENDINGS = (FaultType.ERROR_EVENT, FaultType.TRUNCATE, FaultType.DROP)
"""The faults that end a reply part-way."""


@dataclass(frozen=True)
class Fault:
    type: FaultType
    event: int | None = None
    """Counts the faultless stream's events from 1, or from its end if negative."""
    seconds: float = 0
    status: int = 429
    retry_after: int | None = None
    code: str = ""


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str = "{}"


@dataclass(frozen=True)
class Step:
    name: str = ""
    match: str = ""
    times: int | None = None
    every: int | None = None
    pace: float = 0
    text: str | None = None
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    answers: Mapping[str, Any] = field(default_factory=dict)
    faults: tuple[Fault, ...] = ()

    def fault(self, *types: FaultType) -> Fault | None:
        """The first of any of these types."""
        return next((fault for fault in self.faults if fault.type in types), None)


Script = tuple[Step, ...]


class Progress:
    """How far a script has been played."""

    def __init__(self, script: Script) -> None:
        self._script = dict(enumerate(script, 1))
        self._matched: Counter[int] = Counter()
        self._used: Counter[int] = Counter()

    def take(self, request_text: str) -> tuple[int | None, Step]:
        """The first step that is due, and its number from 1. With none due, a plain step."""
        matching = [number for number, step in self._script.items() if step.match in request_text]
        self._matched.update(matching)
        for number in filter(self._is_due, matching):
            self._used[number] += 1
            return number, self._script[number]
        return None, Step()

    def _is_due(self, number: int) -> bool:
        step = self._script[number]
        if self._matched[number] % (step.every or 1):
            return False
        if step.times is not None:
            return self._used[number] < step.times
        stays = bool(step.match or step.every) or number == len(self._script)
        return stays or not self._used[number]
