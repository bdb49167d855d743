"""Something in a Covel home that would go wrong in play."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from covel_desktop.i18n import tr


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Flaw(Enum):
    """The kinds of problem that something acts on, as a repair does."""

    BAD_FALLBACK = auto()
    DEAD_RELAY = auto()
    ENDPOINT_IN_ADDRESS = auto()
    GARBLED = auto()
    KEY_LINE = auto()
    LOST_BINDING = auto()
    MISSPELT_FIELD = auto()
    NEW_ORIGIN = auto()
    NO_STORY_MODEL = auto()
    PROVIDER_SPELLING = auto()
    REJECTED = auto()
    STRAY_KEY = auto()
    UNKNOWN_FALLBACK = auto()


@dataclass(frozen=True)
class Problem:
    severity: Severity
    text: str
    file: str | None = None
    line: int | None = None
    purpose: str | None = None
    flaw: Flaw | None = None
    provider: str | None = None
    field: str = ""
    """Of the purpose's table in llm.toml."""

    @property
    def message(self) -> str:
        if self.file and self.line:
            return tr("{file}, line {line}: {text}", file=self.file, line=self.line, text=self.text)
        if self.file:
            return tr("{place}: {text}", place=self.file, text=self.text)
        return self.text
