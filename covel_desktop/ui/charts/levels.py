"""A score: a column for each level, and the score marked on the axis beneath."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QPen, QResizeEvent

from covel_desktop.i18n import tr
from covel_desktop.playground.readings import Bar, percent, score_text
from covel_desktop.ui.charts.chart import CENTRE, Canvas, Chart, bar_tooltip, in_words
from covel_desktop.ui.theme import SMALL, TIGHT, colours

_PLOT_HEIGHT = 64
_WIDEST_COLUMN = 56
_AXIS_HEIGHT = 18
_MOST_CAPTION_LINES = 3


class Levels(Chart):
    def __init__(self, bars: list[Bar], score: float) -> None:
        super().__init__(tr("Probability of each level"), f"{score_text(score)}; {in_words(bars)}")
        self._bars = bars
        self._score = score

    @property
    def _floor(self) -> int:
        """With no distribution there are no columns, and only the axis is drawn."""
        return 0 if self._bars[0].probability is None else self.line + _PLOT_HEIGHT

    def sizeHint(self) -> QSize:
        return QSize(200, self._floor + _AXIS_HEIGHT + self.line + self._caption_height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    @property
    def _is_crowded(self) -> bool:
        """Too narrow for a description under each column, so they are listed instead."""
        return self.width() / len(self._bars) < 4 * self.line

    @property
    def _caption_height(self) -> int:
        if self._is_crowded:
            return len(self._bars) * self.line + TIGHT
        widest = max(self.fontMetrics().horizontalAdvance(b.description[:300]) for b in self._bars)
        pitch = max(1, self.width() / len(self._bars) - 2 * TIGHT)
        return min(math.ceil(widest / pitch), _MOST_CAPTION_LINES) * self.line

    def draw(self, canvas: Canvas, exposed: QRectF) -> None:
        theme, pitch, floor = colours(), self.width() / len(self._bars), self._floor
        axis = floor + _AXIS_HEIGHT / 2
        canvas.block(QRectF(pitch / 2, axis - 1, self.width() - pitch, 2), theme.outline)
        for index, bar in enumerate(self._bars):
            left, middle = index * pitch, (index + 0.5) * pitch
            if bar.probability is not None:
                height = bar.probability * _PLOT_HEIGHT
                width = min(pitch - SMALL, _WIDEST_COLUMN)
                canvas.block(
                    QRectF(middle - width / 2, floor - height, width, height), theme.accent
                )
                # A figure may lean into its neighbours' margins rather than be cut.
                figure = QRectF(
                    left - SMALL, floor - height - self.line, pitch + 2 * SMALL, self.line
                )
                grow = -1 if pitch > 48 else -2.5
                canvas.text(figure, percent(bar.probability), theme.text, CENTRE, grow=grow)
            canvas.block(QRectF(middle - 1, axis - 4, 2, 8), theme.outline)
            number = QRectF(left + 2, floor + _AXIS_HEIGHT, pitch - 4, self.line)
            canvas.text(number, bar.key, theme.text, CENTRE, strong=bar.is_answer, grow=-1)
            if self._is_crowded:
                entry = QRectF(
                    0, number.bottom() + TIGHT + index * self.line, self.width(), self.line
                )
                canvas.text(entry, f"{bar.key} · {bar.description}", theme.muted, grow=-1)
            else:
                below = QRectF(
                    left + TIGHT, number.bottom(), pitch - 2 * TIGHT, self._caption_height
                )
                canvas.caption(below, bar.description, theme.muted)
        painter = canvas.painter
        painter.setPen(QPen(QColor(theme.card), 2))
        painter.setBrush(QColor(theme.text))
        painter.drawEllipse(QPointF((self._score + 0.5) * pitch, axis), 6.5, 6.5)

    def tooltip_at(self, point: QPointF) -> str:
        if 0 <= point.y() - self._floor <= _AXIS_HEIGHT:
            return score_text(self._score)
        index = int(point.x() / self.width() * len(self._bars))
        return bar_tooltip(self._bars[min(index, len(self._bars) - 1)])
