"""Where the two kinds of answer fall between 0 and 1, with the threshold as a line to drag."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPen

from covel_desktop.bench.metrics.thresholds import Part
from covel_desktop.i18n import tr
from covel_desktop.playground.thresholds import Threshold
from covel_desktop.ui.charts.chart import CENTRE, Canvas, Chart
from covel_desktop.ui.charts.probability_axis import ProbabilityAxis
from covel_desktop.ui.theme import LARGE, SMALL, colours

_BINS = 50
_STEP = 0.01
_OTHER_SIDE = "#e69f00"
_ARROWS = {Qt.Key.Key_Left: -_STEP, Qt.Key.Key_Right: _STEP}


class ThresholdChart(Chart):
    moved = Signal(Threshold)

    def __init__(self, part: Part) -> None:
        is_boolean = part.is_boolean
        self._sides = (
            (tr("Labelled yes"), tr("Labelled no")) if is_boolean else (tr("Right"), tr("Wrong"))
        )
        self._zones = (
            (tr("No"), tr("Unsure"), tr("Yes"))
            if is_boolean
            else ("", tr("Unsure"), tr("Act on it"))
        )
        self._axis = ProbabilityAxis.suiting(part.values)
        self._counts = [
            np.histogram(self._axis.place(part.values[part.is_true == side]), _BINS, (0, 1))[
                0
            ].tolist()
            for side in (True, False)
        ]
        super().__init__(tr("Threshold"), tr("Left and Right move it; with Shift, the lower one."))
        self._is_boolean = is_boolean
        self._threshold = Threshold(0.5)
        self._holds_lower = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)

    def display(self, threshold: Threshold) -> None:
        self._threshold = threshold
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, int(7.5 * self.line))

    @property
    def _left(self) -> int:
        return max(map(self.fontMetrics().horizontalAdvance, self._sides)) + SMALL

    def _x_of(self, value: float) -> float:
        return self._left + float(self._axis.place(value)) * (self.width() - self._left - LARGE)

    def _place_at(self, x: float) -> float:
        return (x - self._left) / (self.width() - self._left - LARGE)

    def draw(self, canvas: Canvas, exposed: QRectF) -> None:
        theme, painter, line = colours(), canvas.painter, self.line
        top, bottom = line, self.height() - line
        middle, accept, reject = (top + bottom) / 2, self._threshold.accept, self._threshold.reject
        lower = (accept if self._is_boolean else 0) if reject is None else reject
        edges = [*map(self._x_of, (0, lower, accept, 1))]
        painter.fillRect(
            QRectF(edges[1], top, edges[2] - edges[1], bottom - top), QColor(theme.hover)
        )
        for name, left, right in zip(self._zones, edges, edges[1:], strict=False):
            canvas.text(QRectF(left, 0, right - left, line), name, theme.text, CENTRE, strong=True)
        # By the square root, so that a few mistakes still show beside a tall bar.
        scale = (middle - top - 2) / max(1, *self._counts[0], *self._counts[1]) ** 0.5
        width = (edges[3] - edges[0]) / _BINS
        inks = QColor(theme.accent), QColor(_OTHER_SIDE)
        for counts, direction, colour in zip(self._counts, (-1, 1), inks, strict=True):
            for place, count in enumerate(counts):
                bar = QRectF(
                    edges[0] + place * width + 1, middle, width - 2, direction * scale * count**0.5
                )
                painter.fillRect(bar.normalized(), colour)
        painter.setPen(QPen(QColor(theme.outline), 1))
        painter.drawLine(QLineF(edges[0], middle, edges[3], middle))
        for name, y in zip(self._sides, (middle - line, middle), strict=True):
            canvas.text(QRectF(0, y, self._left, line), name, theme.muted, grow=-1)
        for tick in self._axis.ticks:
            area = QRectF(self._x_of(tick) - 25, bottom, 50, line)
            canvas.text(area, f"{tick:g}", theme.faint, CENTRE, grow=-1)
        painter.setPen(QPen(QColor(theme.accent_text if self.hasFocus() else theme.text), 2))
        painter.setBrush(QColor(theme.card))
        for x in edges[2:3] if reject is None else edges[1:3]:
            painter.drawLine(QLineF(x, top, x, bottom))
            painter.drawEllipse(QPointF(x, middle), 7, 7)

    def tooltip_at(self, point: QPointF) -> str:
        place = min(max(int(self._place_at(point.x()) * _BINS), 0), _BINS - 1)
        ends = (f"{self._axis.value(edge / _BINS):g}" for edge in (place, place + 1))
        sides = zip(self._sides, self._counts, strict=True)
        return "\n".join(["–".join(ends), *(f"{name}: {one[place]:,}" for name, one in sides)])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x, now = event.position().x(), self._threshold
        self._holds_lower = now.reject is not None and 2 * x < self._x_of(now.reject) + self._x_of(
            now.accept
        )
        self._move_to(self._place_at(x))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._move_to(self._place_at(event.position().x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := _ARROWS.get(Qt.Key(event.key()))) is None:
            super().keyPressEvent(event)
            return
        now, has_shift = self._threshold, Qt.KeyboardModifier.ShiftModifier in event.modifiers()
        self._holds_lower = has_shift and now.reject is not None
        held = (now.reject or 0) if self._holds_lower else now.accept
        self._move_to(float(self._axis.place(held)) + step)

    def _move_to(self, place: float) -> None:
        now, value = self._threshold, self._axis.value(place)
        moved = replace(now, reject=value) if self._holds_lower else replace(now, accept=value)
        if moved.reject is None or moved.reject < moved.accept:
            self.moved.emit(moved)
