"""Labelled bars on one scale, each with any interval as a whisker."""

from PySide6.QtCore import QLineF, QRectF, QSize
from PySide6.QtGui import QColor, QPen

from covel_desktop.bench.report.parts import Bar, Bars, interval_text, points_text
from covel_desktop.ui.charts.chart import RIGHT, Canvas
from covel_desktop.ui.charts.clickable import Clickable, Spot, tone_colour
from covel_desktop.ui.theme import MEDIUM, TIGHT, colours

_TRACK = 10


class BarList(Clickable):
    def __init__(self, part: Bars) -> None:
        self._part = part
        super().__init__(part.name, "; ".join(map(self._in_words, part.bars)))

    def _in_words(self, bar: Bar) -> str:
        if bar.interval is None:
            return f"{bar.label}: {bar.text}"
        is_change = self._part.low < 0
        ends = (
            " … ".join(map(points_text, bar.interval)) if is_change else interval_text(bar.interval)
        )
        return f"{bar.label}: {bar.text} ({ends})"

    @property
    def _pitch(self) -> int:
        return self.line + TIGHT

    def sizeHint(self) -> QSize:
        return QSize(200, len(self._part.bars) * self._pitch)

    def spots(self) -> list[Spot]:
        return [
            Spot(
                QRectF(0, n * self._pitch, self.width(), self._pitch),
                self._in_words(bar),
                bar.subset,
            )
            for n, bar in enumerate(self._part.bars)
        ]

    def draw_content(self, canvas: Canvas) -> None:
        part, theme, measure = self._part, colours(), self.fontMetrics().horizontalAdvance
        labels = min(0.36 * self.width(), max(measure(bar.label[:80]) for bar in part.bars) + 4)
        figures = max(measure(bar.text) for bar in part.bars) + 4
        left, length = (
            TIGHT + labels + MEDIUM,
            self.width() - labels - figures - 2 * (MEDIUM + TIGHT),
        )

        def x_of(value: float) -> float:
            return left + length * part.place(value)

        for number, bar in enumerate(part.bars):
            top = number * self._pitch
            middle = top + self._pitch / 2
            canvas.text(QRectF(TIGHT, top, labels, self._pitch), bar.label, theme.text)
            canvas.text(
                QRectF(0, top, self.width() - TIGHT, self._pitch), bar.text, theme.text, RIGHT
            )
            canvas.block(QRectF(left, middle - _TRACK / 2, length, _TRACK), theme.hover)
            start, end = sorted((x_of(0), x_of(bar.value)))
            if bar.value:
                filled = QRectF(start, middle - _TRACK / 2, max(2, end - start), _TRACK)
                canvas.block(filled, tone_colour(bar.tone))
            if part.low < 0:
                canvas.painter.setPen(QPen(QColor(theme.faint), 1))
                canvas.painter.drawLine(QLineF(x_of(0), top, x_of(0), top + self._pitch))
            if bar.interval:
                low, high = map(x_of, bar.interval)
                canvas.painter.setPen(QPen(QColor(theme.text), 1.2))
                caps = [QLineF(x, middle - 3.5, x, middle + 3.5) for x in (low, high)]
                canvas.painter.drawLines([QLineF(low, middle, high, middle), *caps])
