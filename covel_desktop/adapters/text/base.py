"""What a text adapter must do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from covel_desktop.adapters.wire import Endpoint, WireRequest


class Finish(Enum):
    WHOLE = auto()
    CUT_SHORT = auto()
    REFUSED = auto()


@dataclass(frozen=True)
class TextEvent:
    """What one event of a stream adds. Unknown events add nothing."""

    text: str = ""
    is_reasoning: bool = False
    """Whether it carries some of the model's thinking."""
    model: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    finish: Finish | None = None
    error: Any = None
    """The provider's error object."""


class TextAdapter(ABC):
    @abstractmethod
    def encode(self, endpoint: Endpoint, prompt: str, max_tokens: int) -> WireRequest: ...

    @abstractmethod
    def decode(self, event: Any) -> TextEvent:
        """Read the JSON of one server-sent event."""


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""
