"""What the four text protocols have in common."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol

from covel_desktop.i18n import tr
from covel_desktop.serve.simulator.calls import BadCall, Call, at, count_tokens
from covel_desktop.serve.simulator.script import ToolCall

Json = dict[str, Any]

LATE_TEXT = "[simulated late event]"
UNKNOWN = "simulated_unknown"

_DELTA_LENGTH = 8
_MOST_DELTAS = 500


class Stop(Enum):
    END = auto()
    TOOLS = auto()
    LENGTH = auto()
    REFUSAL = auto()


@dataclass(frozen=True)
class Wish:
    """What a request says about the form of its reply."""

    system: str
    schema: Any = None
    is_json: bool = False


@dataclass(frozen=True)
class Reply:
    text: str
    """In a refusal, its explanation."""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    stop: Stop = Stop.END
    input_tokens: int = 0

    @property
    def reasoning_tokens(self) -> int:
        return count_tokens(self.reasoning)

    @property
    def output_tokens(self) -> int:
        calls = "".join(call.name + call.arguments for call in self.tool_calls)
        return count_tokens(self.text + calls) + self.reasoning_tokens


@dataclass(frozen=True)
class Event:
    data: Json | str
    is_delta: bool = False
    """Whether it carries a piece of the reply."""


class TextWire(Protocol):
    def read_wish(self, body: Json) -> Wish: ...

    def whole(self, call: Call, reply: Reply) -> Json: ...

    def events(self, call: Call, reply: Reply) -> Iterator[Event]: ...

    def unknown_event(self, call: Call) -> Event: ...

    def late_event(self, call: Call, reply: Reply) -> Event: ...

    def error_event(self, call: Call) -> Event: ...

    def frame(self, event: Event, index: int) -> bytes:
        """The bytes of the event at this index in its stream."""


def pieces(text: str) -> list[str]:
    """Even a short text comes in several."""
    size = max(1, min(_DELTA_LENGTH, len(text) // 3), -(-len(text) // _MOST_DELTAS))
    return [text[start : start + size] for start in range(0, len(text), size)]


def required(body: Json, name: str, *kinds: type) -> Any:
    if not isinstance(body.get(name), kinds):
        raise BadCall(tr("The request has no “{name}” in this protocol's form.", name=name))
    return body[name]


def text_of(content: Any) -> str:
    """Of a string, or of a list of parts."""
    texts = [at(part, "text") for part in content] if isinstance(content, list) else [content]
    return "\n".join(text for text in texts if isinstance(text, str))


def system_messages(messages: list[Any]) -> list[str]:
    spoken = (one for one in messages if at(one, "role") in ("system", "developer"))
    return [text_of(one.get("content")) for one in spoken]
