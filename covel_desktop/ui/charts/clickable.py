"""A chart whose numbers lead to their cases, by mouse or by keyboard."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPen

from covel_desktop.bench.report.parts import Subset, Tone
from covel_desktop.ui.charts.chart import Canvas, Chart
from covel_desktop.ui.theme import colours

_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


@dataclass(frozen=True)
class Spot:
    area: QRectF
    text: str
    subset: Subset | None


def tone_colour(tone: Tone) -> str:
    return {
        "accent": colours().accent,
        "plain": colours().bar,
        "good": "#2a9d68",
        "bad": "#e0504a",
    }[tone]


class Clickable(Chart):
    picked = Signal(Subset)

    def __init__(self, name: str, numbers: str) -> None:
        super().__init__(name, numbers)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._hovered: int | None = None
        self._focused = 0

    def spots(self) -> list[Spot]:
        raise NotImplementedError

    def draw_content(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def draw(self, canvas: Canvas, exposed: QRectF) -> None:
        self.draw_content(canvas)
        marked = self._focused if self.hasFocus() else self._hovered
        if marked is not None and marked < len(links := self._links()):
            canvas.painter.setBrush(Qt.BrushStyle.NoBrush)
            canvas.painter.setPen(QPen(QColor(colours().accent_text), 1))
            canvas.painter.drawRoundedRect(links[marked].area.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)

    def tooltip_at(self, point: QPointF) -> str:
        return next((spot.text for spot in self.spots() if spot.area.contains(point)), "")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._link_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        place = self._link_at(event.position())
        if place is not None and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self._links()[place].subset)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        links, key = self._links(), Qt.Key(event.key())
        if links and key in _STEPS:
            self._focused = (self._focused + _STEPS[key]) % len(links)
            self.update()
        elif links and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.picked.emit(links[min(self._focused, len(links) - 1)].subset)
        else:
            super().keyPressEvent(event)

    def _links(self) -> list[Spot]:
        return [spot for spot in self.spots() if spot.subset]

    def _link_at(self, point: QPointF) -> int | None:
        links = enumerate(self._links())
        return next((place for place, spot in links if spot.area.contains(point)), None)

    def _hover(self, place: int | None) -> None:
        if place != self._hovered:
            self._hovered = place
            shapes = Qt.CursorShape
            self.setCursor(shapes.ArrowCursor if place is None else shapes.PointingHandCursor)
            self.update()
