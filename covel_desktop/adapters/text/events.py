"""What a provider's stream can say, in the same words for every protocol."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from covel_desktop.contract.answers import Usage


class Finish(Enum):
    WHOLE = auto()
    CUT_SHORT = auto()
    REFUSED = auto()


@dataclass(slots=True)
class Text:
    piece: str


@dataclass(slots=True)
class Reasoning:
    piece: str


@dataclass(slots=True)
class Refusal:
    piece: str


@dataclass(slots=True)
class ToolPiece:
    place: int | None
    """Equal for the pieces of one call. With None, each name begins a call."""
    name: str = ""
    arguments: str = ""
    id: str = ""
    summary: str = ""
    """All the arguments at once, which count only if none came in pieces."""


@dataclass(slots=True)
class Version:
    model: str


@dataclass(slots=True)
class Counted:
    """Running totals; 0 leaves an earlier count standing."""

    usage: Usage
    is_cache_apart: bool = False
    """Whether the input count leaves out what the cache served or took."""


@dataclass(slots=True)
class Stop:
    """The output is over. A count of tokens may follow."""

    finish: Finish


@dataclass(slots=True)
class End:
    """Nothing follows."""


@dataclass(slots=True)
class Error:
    error: Any
    """The provider's error object."""


@dataclass(slots=True)
class Unknown:
    pass


Output = Text | Reasoning | Refusal | ToolPiece
Event = Output | Version | Counted | Stop | End | Error | Unknown
