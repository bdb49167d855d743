"""What a report is made of. The window, the terminal and the HTML page each draw these."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.metrics.statistics import Interval
from covel_desktop.gateway.costs import Cost
from covel_desktop.i18n import tr
from covel_desktop.playground.readings import cost_text, duration, percent

Tone = Literal["accent", "plain", "good", "bad"]
Point = tuple[float, float]

NOTHING = "—"


@dataclass(frozen=True)
class Subset:
    """The calls behind a figure. They are found only when someone asks."""

    title: str
    rows: Callable[[], Ints]
    question: str | None = None
    """If it is not the one that the report is about."""


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    note: str = ""
    subset: Subset | None = None


@dataclass(frozen=True)
class Tiles:
    tiles: list[Tile]


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str
    subset: Subset | None = None
    interval: Interval | None = None
    tone: Tone = "accent"


@dataclass(frozen=True)
class Bars:
    """Each bar runs from zero to its value."""

    name: str
    bars: list[Bar]
    low: float = 0
    high: float = 1

    def place(self, value: float) -> float:
        """From 0 to 1 along the track."""
        return min(max((value - self.low) / ((self.high - self.low) or 1), 0), 1)


@dataclass(frozen=True)
class Cell:
    text: str
    subset: Subset | None = None
    shade: float = 0
    tone: Tone = "accent"


@dataclass(frozen=True)
class Grid:
    """The first cell of a row names it."""

    name: str
    header: list[str]
    rows: list[list[Cell]]


@dataclass(frozen=True)
class Dot:
    at: Point
    text: str
    weight: float = 0
    """From 0 to 1."""
    subset: Subset | None = None
    label: str = ""


@dataclass(frozen=True)
class Plot:
    """Both axes are shares. The vertical one may start above 0."""

    name: str
    x_label: str
    y_label: str
    line: list[Point]
    dots: list[Dot]
    guide: tuple[Point, Point] | None = None
    y_from: float = 0
    key: str = ""
    """How to read it."""
    x_texts: tuple[str, ...] = ()
    """For each tick, if the horizontal axis stands for something else."""

    def place(self, point: Point) -> Point:
        """From 0 to 1, rightwards and downwards."""
        return point[0], 1 - max(0, point[1] - self.y_from) / (1 - self.y_from)

    @property
    def ticks(self) -> list[tuple[float, str, str]]:
        """Each place along an axis, with the horizontal and the vertical axis's text."""
        shares = (0, 0.25, 0.5, 0.75, 1)
        across = zip(shares, self.x_texts or map(percent, shares), strict=True)
        return [(s, text, percent(self.y_from + s * (1 - self.y_from))) for s, text in across]


Part = Tiles | Bars | Grid | Plot


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    reading: str
    """What the figures mean, in plain words."""
    parts: list[Part] = field(default_factory=list)
    is_warning: bool = False


def share_text(share: float | None) -> str:
    return NOTHING if share is None else percent(share)


def decimal_text(number: float | None) -> str:
    return NOTHING if number is None else f"{number:.3f}"


def interval_text(interval: Interval | None) -> str:
    return NOTHING if interval is None else f"{percent(interval[0])}–{percent(interval[1])}"


def time_cell(seconds: float | None) -> Cell:
    return Cell(NOTHING if seconds is None else duration(seconds))


def cost_cell(cost: Cost | None) -> Cell:
    if cost is None:
        return Cell(NOTHING)
    return Cell("≈" * cost.is_estimate + cost_text(Cost(cost.dollars, is_estimate=False)))


def points_text(change: float) -> str:
    return tr("{number:+.1f} points", number=100 * change)
