"""Something in a Covel home that would go wrong in play."""

from dataclasses import dataclass
from enum import StrEnum

from covel_desktop.i18n import tr


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True)
class Problem:
    severity: Severity
    text: str
    file: str | None = None
    line: int | None = None
    purpose: str | None = None

    @property
    def message(self) -> str:
        if self.file and self.line:
            return tr("{file}, line {line}: {text}", file=self.file, line=self.line, text=self.text)
        if self.file:
            return tr("{place}: {text}", place=self.file, text=self.text)
        return self.text
