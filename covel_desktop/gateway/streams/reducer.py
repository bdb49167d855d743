"""From the events of one stream, whatever they are, to exactly one outcome."""

import time
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from covel_desktop.adapters.text import events
from covel_desktop.adapters.text.base import TextAdapter
from covel_desktop.adapters.text.events import Event, Finish
from covel_desktop.adapters.wire import member
from covel_desktop.contract.answers import TextResult, ToolCall, Usage
from covel_desktop.contract.errors import Outcome
from covel_desktop.contract.jsontext import JsonError, parse_json
from covel_desktop.contract.streams import Close, Step, Transcript
from covel_desktop.gateway.failures import is_content_filter
from covel_desktop.gateway.streams.echoes import Echoes
from covel_desktop.gateway.streams.proposals import Proposals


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
        self._outputs = 0
        self._adapter, self._provider, self._model = adapter, provider, model
        self._started = time.perf_counter()
        self._pieces: dict[type, list[str]] = {
            kind: [] for kind in (events.Text, events.Reasoning, events.Refusal)
        }
        self._proposals = Proposals()
        self._usage: dict[str, int] = {}
        self._is_cache_apart = False
        self._numbered: dict[int, str] = {}
        self._steps: list[Step] = []

    @property
    def is_over(self) -> bool:
        return self.state in (State.STOPPED, State.ENDED)

    def feed(self, name: str, data: str) -> bool:
        """Returns whether the event brought output."""
        seconds, before = time.perf_counter() - self._started, self.state
        decoded, taken = self._decode(name, data), self._outputs
        if decoded is None:
            effect = "repeat"
        elif before is State.ENDED:
            effect = "late"
        else:
            effects = [one for event in decoded if (one := self._take(event, seconds))]
            effect = " ".join(dict.fromkeys(effects))
        state = self.state.value if self.state is not before else ""
        self._steps.append(Step(seconds, name, data, effect, state))
        return self._outputs > taken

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
        text, thoughts, refusal = map("".join, self._pieces.values())
        calls = [(call.name, call.arguments) for call in self._proposals.all]
        output = [text, thoughts, refusal, *map(" ".join, calls)]
        echoes = Echoes(keys, () if self.finish is Finish.WHOLE else output)

        def kept(written: str) -> str:
            return echoes.hidden(_mended(written))

        reply = TextResult(
            provider=self._provider,
            model=kept(self._model),
            text=kept(text),
            tool_calls=[ToolCall(name=kept(name), arguments=kept(given)) for name, given in calls],
            usage=self._total_usage(),
            cut_short=self.finish is Finish.CUT_SHORT,
            first_token_seconds=self.first_token_seconds,
        )
        steps = echoes.masked(self._steps, output)
        return Transcript(reply, kept(refusal), self._first_text_seconds, steps)

    def _total_usage(self) -> Usage:
        usage = Usage(**self._usage)
        if not self._is_cache_apart:
            return usage
        cache = (usage.cached_input_tokens or 0) + (usage.cache_write_input_tokens or 0)
        return usage.model_copy(update={"input_tokens": usage.input_tokens + cache})

    def _decode(self, name: str, data: str) -> list[Event] | None:
        """None for a repeat."""
        if data.strip() == self._adapter.last_words:
            return [events.End()]
        try:
            event = parse_json(data, allow_repeats=True)
        except JsonError:
            event = data
            # Keep-alives are not JSON, but skipping a damaged object could lose some of the text.
            if not self.is_over and data.lstrip().startswith("{"):
                self.is_garbled = True
                return [events.End()]
        if name == "error":
            return [events.Error(member(event, "error") or event or name)]
        if not isinstance(event, dict):
            return [events.Unknown()]
        if (number := self._adapter.number(event)) is not None:
            # A server that gives every event the same number is not numbering them.
            if self._numbered.get(number) == data and len(self._numbered) > 1:
                return None
            self._numbered[number] = data
        return list(self._adapter.decode(event))

    def _take(self, event: Event, seconds: float) -> str:
        match event:
            case events.Text() | events.Reasoning() | events.Refusal() | events.ToolPiece():
                if _is_blank(event):
                    return ""
                if self.is_over:
                    return "late"
                self._add_output(event, seconds)
            case events.Version():
                self._model = event.model or self._model
                return ""
            case events.Counted(usage, is_cache_apart):
                self._usage |= {name: count for name, count in usage if count}
                self._is_cache_apart = is_cache_apart
            case events.End():
                self.state = State.ENDED
            case events.Stop() | events.Error() if self.is_over:
                return "late" if isinstance(event, events.Error) else ""
            case events.Stop(finish):
                self.finish, self.state = finish, State.STOPPED
            case events.Error(error):
                self.error, self.state = error, State.ENDED
        return _EFFECTS[type(event)]

    def _add_output(self, event: events.Output, seconds: float) -> None:
        self.state = State.STREAMING
        self._outputs += 1
        self.first_token_seconds = self.first_token_seconds or seconds
        if isinstance(event, (events.Text, events.ToolPiece)):
            self._first_text_seconds = self._first_text_seconds or seconds
        if isinstance(event, events.ToolPiece):
            self._proposals.add(event)
        else:
            self._pieces[type(event)].append(event.piece)
            self.characters += len(event.piece) * isinstance(event, events.Text)


def _is_blank(event: events.Output) -> bool:
    if isinstance(event, events.ToolPiece):
        return not (event.name or event.arguments or event.summary)
    return not event.piece


def _mended(text: str) -> str:
    """JSON can escape each half of an emoji in an event of its own."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
