"""From the events of one stream, whatever they are, to exactly one outcome."""

import time
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from covel_desktop.adapters.text import events
from covel_desktop.adapters.text.base import TextAdapter
from covel_desktop.adapters.text.events import Event, Finish
from covel_desktop.contract.answers import TextResult, ToolCall, Usage
from covel_desktop.contract.errors import Outcome
from covel_desktop.contract.jsontext import JsonError, parse_json
from covel_desktop.contract.masking import mask_events, pattern_of
from covel_desktop.contract.redaction import hide_keys, looks_secret
from covel_desktop.contract.streams import Close, Step, Transcript
from covel_desktop.gateway.failures import is_content_filter


class State(StrEnum):
    WAITING = "waiting"
    STREAMING = "streaming"
    STOPPED = "stopped"
    """The output is over, and only a count of tokens is still taken."""
    ENDED = "ended"


_OUTCOMES = {
    Finish.WHOLE: Outcome.COMPLETED,
    Finish.CUT_SHORT: Outcome.INCOMPLETE,
    Finish.REFUSED: Outcome.REFUSED,
    None: Outcome.INCOMPLETE,
}
_EFFECTS: dict[type, str] = {
    events.Text: "text",
    events.Reasoning: "reasoning",
    events.Refusal: "refusal",
    events.ToolPiece: "tool",
    events.Counted: "usage",
    events.Stop: "stop",
    events.End: "end",
    events.Error: "error",
    events.Unknown: "unknown",
}


class Reducer:
    def __init__(self, adapter: TextAdapter, provider: str, model: str) -> None:
        self.state = State.WAITING
        self.outcome = Outcome.UNKNOWN
        """Until it is closed."""
        self.finish: Finish | None = None
        self.error: Any = None
        self.is_garbled = False
        self.characters = 0
        self.first_token_seconds: float | None = None
        self._first_text_seconds: float | None = None
        self._adapter, self._provider, self._model = adapter, provider, model
        self._started = time.perf_counter()
        self._pieces: dict[type, list[str]] = {
            kind: [] for kind in (events.Text, events.Reasoning, events.Refusal)
        }
        self._calls: dict[object, list[events.ToolPiece]] = {}
        self._usage: dict[str, int] = {}
        self._numbers: set[int] = set()
        self._steps: list[Step] = []

    @property
    def is_over(self) -> bool:
        return self.state in (State.STOPPED, State.ENDED)

    def feed(self, name: str, data: str) -> bool:
        """Returns whether the event brought output."""
        seconds, before = time.perf_counter() - self._started, self.state
        decoded = self._decode(data)
        brings_output = decoded is not None and any(map(_is_output, decoded))
        if decoded is None:
            effect = "repeat"
        elif before is State.ENDED or (before is State.STOPPED and brings_output):
            effect, brings_output = "late", False
        else:
            effect = " ".join(
                dict.fromkeys(filter(None, [self._take(e, seconds) for e in decoded]))
            )
        state = self.state.value if self.state is not before else ""
        self._steps.append(Step(seconds, name, data, effect, state))
        return brings_output

    def hang_up(self) -> None:
        """No more output is wanted."""
        self.finish, self.state = self.finish or Finish.CUT_SHORT, State.ENDED

    def close(self, how: Close) -> Outcome:
        if how is Close.CANCELLED:
            self.outcome = Outcome.CANCELLED
        elif how is Close.TIMEOUT or self.is_garbled:
            self.outcome = Outcome.FAILED
        elif self._pieces[events.Refusal] or is_content_filter(self.error):
            self.outcome = Outcome.REFUSED
        else:
            self.outcome = _OUTCOMES[self.finish] if self.error is None else Outcome.FAILED
        seconds = time.perf_counter() - self._started
        self._steps.append(Step(seconds, "", "", how.value, self.outcome.value))
        return self.outcome

    def transcript(self, keys: Sequence[str]) -> Transcript:
        """A server that echoes one of these keys, even in pieces, does not get it in."""
        text, thoughts, refusal = map(_joined, self._pieces.values())
        calls = [
            (next((p.name for p in pieces if p.name), ""), _joined([p.arguments for p in pieces]))
            for pieces in self._calls.values()
        ]
        steps, data = self._steps, [step.data for step in self._steps]
        everything = "\n".join([text, thoughts, refusal, *map("\n".join, calls), *data])
        if echoed := [key for key in keys if key in everything and looks_secret(key)]:
            masked = mask_events(data, pattern_of(echoed))
            steps = [step._replace(data=one) for step, one in zip(steps, masked, strict=True)]
        reply = TextResult(
            provider=self._provider,
            model=hide_keys(_joined([self._model]), keys),
            text=hide_keys(text, echoed),
            tool_calls=[
                ToolCall(
                    name=hide_keys(_joined([name]), echoed), arguments=hide_keys(given, echoed)
                )
                for name, given in calls
            ],
            usage=Usage(**self._usage),
            cut_short=self.finish is Finish.CUT_SHORT,
            first_token_seconds=self.first_token_seconds,
        )
        return Transcript(reply, hide_keys(refusal, echoed), self._first_text_seconds, steps)

    def _decode(self, data: str) -> list[Event] | None:
        """None for a repeat."""
        if data and data.strip() == self._adapter.last_words:
            return [events.End()]
        try:
            event = parse_json(data, allow_repeats=True)
        except JsonError:
            # Keep-alives are not JSON, but skipping a damaged object could lose some of the text.
            if self.is_over or not data.lstrip().startswith("{"):
                return [events.Unknown()]
            self.is_garbled = True
            return [events.End()]
        if not isinstance(event, dict):
            return [events.Unknown()]
        if (number := self._adapter.number(event)) is not None:
            # A server that gives every event the same number is not numbering them.
            if number in self._numbers and len(self._numbers) > 1:
                return None
            self._numbers.add(number)
        return list(self._adapter.decode(event))

    def _take(self, event: Event, seconds: float) -> str:
        match event:
            case events.Version(model):
                self._model = model or self._model
                return ""
            case events.Counted(usage):
                self._usage |= {name: count for name, count in usage if count}
            case events.End():
                self.state = State.ENDED
            case events.Stop() | events.Error() if self.is_over:
                return "late" if isinstance(event, events.Error) else ""
            case events.Stop(finish):
                self.finish, self.state = finish, State.STOPPED
            case events.Error(error):
                self.error, self.state = error, State.ENDED
            case events.Unknown():
                pass
            case _ if not _is_output(event):
                return ""
            case _:
                self._add_output(event, seconds)
        return _EFFECTS[type(event)]

    def _add_output(self, event: events.Output, seconds: float) -> None:
        self.state = State.STREAMING
        self.first_token_seconds = self.first_token_seconds or seconds
        if isinstance(event, events.Text | events.ToolPiece):
            self._first_text_seconds = self._first_text_seconds or seconds
        if isinstance(event, events.ToolPiece):
            self._calls.setdefault(object() if event.key is None else event.key, []).append(event)
        else:
            self._pieces[type(event)].append(event.piece)
            self.characters += len(event.piece) * isinstance(event, events.Text)


def _is_output(event: Event) -> bool:
    if isinstance(event, events.ToolPiece):
        return bool(event.name or event.arguments)
    return isinstance(event, events.Output) and bool(event.piece)


def _joined(pieces: list[str]) -> str:
    """JSON can escape each half of an emoji in an event of its own."""
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
