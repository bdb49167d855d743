"""What is kept of a streamed reply, however it ended."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from covel_desktop.contract.answers import TextResult


class Close(StrEnum):
    """How the reading of a reply ended."""

    CLOSED = "closed"
    DROPPED = "dropped"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"


class Step(NamedTuple):
    """One event of a stream, or last of all its closing."""

    seconds: float
    name: str
    """Its `event:` line; empty if it had none."""
    data: str
    effect: str
    """What it added, or why it was ignored: `unknown`, `repeat` or `late`."""
    state: str
    """The state that it led to; empty if that stayed the same. The last is the outcome."""


@dataclass(frozen=True)
class Transcript:
    reply: TextResult
    """As far as it arrived."""
    refusal: str
    first_text_seconds: float | None
    """To the first text or tool call. Thinking does not count."""
    steps: list[Step]

    @property
    def output(self) -> str:
        calls = (f"{call.name}({call.arguments})" for call in self.reply.tool_calls)
        return "\n".join(filter(None, [self.reply.text, self.refusal, *calls]))
