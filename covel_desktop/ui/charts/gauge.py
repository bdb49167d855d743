"""A yes/no question: the probability that it is true, on a half circle."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPen

from covel_desktop.i18n import tr
from covel_desktop.playground.readings import percent
from covel_desktop.ui.charts.chart import CENTRE, RIGHT, Canvas, Chart
from covel_desktop.ui.theme import MEDIUM, colours

_THICKNESS = 12
_HALF_TURN = 180 * 16  # Qt counts sixteenths of a degree.


class Gauge(Chart):
    def __init__(self, probability: float) -> None:
        super().__init__(
            tr("Probability that it is true"), f"{tr('P(true)')}: {percent(probability)}"
        )
        self._probability = probability

    @property
    def _radius(self) -> float:
        return 3.5 * self.line

    def sizeHint(self) -> QSize:
        return QSize(200, int(self._radius + _THICKNESS / 2 + 2))

    def draw(self, canvas: Canvas, exposed: QRectF) -> None:
        theme, painter, radius, line = colours(), canvas.painter, self._radius, self.line
        middle, base = self.width() / 2, radius + _THICKNESS / 2
        circle = QRectF(middle - radius, base - radius, 2 * radius, 2 * radius)
        for colour, share in ((theme.hover, 1), (theme.accent, self._probability)):
            painter.setPen(QPen(QColor(colour), _THICKNESS, c=Qt.PenCapStyle.FlatCap))
            painter.drawArc(circle, _HALF_TURN, -round(share * _HALF_TURN))
        # The notch is at one half, where the answer turns from no to yes.
        canvas.block(QRectF(middle - 1, -1, 2, _THICKNESS + 2), theme.card)

        figure = QRectF(middle - radius, base - 2.4 * line, 2 * radius, 1.5 * line)
        canvas.text(figure, percent(self._probability), theme.text, CENTRE, strong=True, grow=5)
        caption = QRectF(middle - radius, base - line, 2 * radius, line)
        canvas.text(caption, tr("P(true)"), theme.muted, CENTRE, grow=-1)
        beside = 2 * radius + MEDIUM + _THICKNESS / 2
        canvas.text(caption.translated(-beside, 0), tr("No"), theme.muted, RIGHT, grow=-1)
        canvas.text(caption.translated(beside, 0), tr("Yes"), theme.muted, grow=-1)

    def tooltip_at(self, point: QPointF) -> str:
        return f"{tr('P(true)')}: {self._probability}"
