"""Something to tell the author about a draft, before it is run."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto

from covel_desktop.home.editing import Operation
from covel_desktop.i18n import tr
from covel_desktop.playground.draft import Draft, Spot


class Level(IntEnum):
    """The gravest first."""

    ERROR = auto()
    GAME = auto()
    """It runs here, only because we are kinder than the game."""
    WARNING = auto()
    HINT = auto()


@dataclass(frozen=True)
class Finding:
    level: Level
    text: str
    spot: Spot
    remedy: str = ""
    """The label of the one-click fix."""
    fix: Callable[[Draft], Draft] | Operation | None = field(default=None, compare=False)

    def named(self, draft: Draft) -> "Finding":
        """For showing it away from its question."""
        if self.spot.question is None:
            return self
        name = draft.questions[self.spot.question].name
        return replace(self, text=tr("{place}: {text}", place=name, text=self.text))
