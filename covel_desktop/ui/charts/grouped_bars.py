"""Several series of answers to one question: a group of bars for each outcome."""

from dataclasses import dataclass
from statistics import fmean

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtWidgets import QSizePolicy

from covel_desktop.i18n import tr
from covel_desktop.playground.comparing import Comparison, letter
from covel_desktop.playground.readings import percent
from covel_desktop.ui.charts.chart import CENTRE, RIGHT, Canvas, Chart
from covel_desktop.ui.theme import SMALL, TIGHT, colours

# Okabe and Ito's colours, which stay apart for colour-blind eyes. Each bar has its letter too.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
_FIRST_SHOWN = 4
_TRACK = 8


@dataclass(frozen=True)
class _Bar:
    probabilities: list[float]
    figure: str
    is_answer: bool


@dataclass(frozen=True)
class _Group:
    title: str
    description: str
    bars: list[_Bar]


class GroupedBars(Chart):
    def __init__(self) -> None:
        super().__init__(tr("Probabilities side by side"), "")
        self.is_shortened = False
        self._shows_all = False
        self._groups: list[_Group] = []
        self._comparison: Comparison | None = None

    def display(self, comparison: Comparison) -> None:
        self._comparison, keys = comparison, comparison.keys
        chosen = {one for series in comparison.series for one in series.verdicts}
        is_short = (
            comparison.question.type == "choice"
            and not self._shows_all
            and len(keys) > _FIRST_SHOWN + 1
        )
        shown = keys[: max(_FIRST_SHOWN, len(chosen))] if is_short else keys
        self.is_shortened = len(shown) < len(keys)
        self._groups = [_group(comparison, key) for key in shown]
        self.setAccessibleDescription("; ".join(map(_in_words, self._groups)))
        self.updateGeometry()
        self.update()

    def show_all(self) -> None:
        self._shows_all = True
        if self._comparison:
            self.display(self._comparison)

    @property
    def _row(self) -> int:
        return self.line - TIGHT

    @property
    def _pitch(self) -> int:
        return self.line + self._row * len(self._groups[0].bars if self._groups else ()) + SMALL

    def sizeHint(self) -> QSize:
        return QSize(200, max(0, len(self._groups) * self._pitch - SMALL))

    def draw(self, canvas: Canvas, exposed: QRectF) -> None:
        theme, width, pitch = colours(), self.width(), self._pitch
        widest = max(
            (bar.figure for group in self._groups for bar in group.bars), key=len, default=""
        )
        figures = self.fontMetrics().horizontalAdvance(widest) + SMALL + TIGHT
        for index in range(
            int(exposed.top() // pitch), min(int(exposed.bottom() // pitch) + 1, len(self._groups))
        ):
            group, words = self._groups[index], QRectF(0, index * pitch, width, self.line)
            used = canvas.text(words, group.title, theme.text)
            canvas.text(
                words.adjusted(used + SMALL, 0, 0, 0), group.description, theme.muted, grow=-1
            )
            for position, bar in enumerate(group.bars):
                area = QRectF(0, words.bottom() + position * self._row, width, self._row)
                canvas.text(area, letter(position), theme.muted, grow=-1.5)
                colour = theme.text if bar.is_answer else theme.muted
                canvas.text(area, bar.figure, colour, RIGHT, strong=bar.is_answer, grow=-1)
                track = QRectF(self.line * 0.8, area.center().y() - _TRACK / 2, 0, _TRACK)
                track.setRight(width - figures)
                _draw_bar(canvas, track, bar, _COLOURS[position % len(_COLOURS)])

    def tooltip_at(self, point: QPointF) -> str:
        if not self._groups:
            return ""
        group = self._groups[min(int(point.y() // self._pitch), len(self._groups) - 1)]
        exact = (
            f"{letter(n)}: {', '.join(map(str, bar.probabilities)) or '–'}"
            for n, bar in enumerate(group.bars)
        )
        return "\n".join(filter(None, [group.title, group.description[:1000], *exact]))


class SeriesKey(Chart):
    """A series' letter on its colour."""

    def __init__(self, position: int) -> None:
        super().__init__(letter(position), "")
        self._position = position
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(self.line - 2, self.line - 2)

    def draw(self, canvas: Canvas, exposed: QRectF) -> None:
        canvas.block(QRectF(self.rect()), _COLOURS[self._position % len(_COLOURS)])
        ink = "black" if self._position % len(_COLOURS) else "white"
        canvas.text(QRectF(self.rect()), letter(self._position), ink, CENTRE, strong=True, grow=-1)

    def tooltip_at(self, point: QPointF) -> str:
        return ""


def _draw_bar(canvas: Canvas, track: QRectF, bar: _Bar, colour: str) -> None:
    """To the mean, with a whisker over the range if there is one."""
    theme, given = colours(), bar.probabilities
    canvas.block(track, theme.hover)
    if not given:
        return
    canvas.block(track.adjusted(0, 0, (fmean(given) - 1) * track.width(), 0), colour)
    if percent(min(given)) != percent(max(given)):
        left, right = (track.left() + end * track.width() for end in (min(given), max(given)))
        canvas.block(QRectF(left, track.center().y() - 0.75, right - left, 1.5), theme.text)
        for end in (left, right):
            canvas.block(QRectF(end - 0.75, track.top() - 2, 1.5, _TRACK + 4), theme.text)


def _group(comparison: Comparison, key: str) -> _Group:
    given = [series.probabilities(key) for series in comparison.series]
    figures = [_figure(one) for one in given]
    if (
        comparison.is_over_time
        and all(given)
        and (points := round(100 * (given[1][0] - given[0][0]), 1))
    ):
        figures[1] += f" ({points:+g})"
    bars = [
        _Bar(one, figure, key in series.verdicts)
        for one, figure, series in zip(given, figures, comparison.series, strict=True)
    ]
    title = tr("P(true)") if comparison.question.type == "boolean" else key
    return _Group(title, comparison.description(key), bars)


def _figure(probabilities: list[float]) -> str:
    if not probabilities:
        return "–"
    least, most = percent(min(probabilities)), percent(max(probabilities))
    return most if least == most else f"{least.removesuffix('%')}–{most}"


def _in_words(group: _Group) -> str:
    return f"{group.title}: " + ", ".join(
        f"{letter(n)} {bar.figure}" for n, bar in enumerate(group.bars)
    )
