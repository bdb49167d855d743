"""A line and dots between two axes of shares."""

from functools import partial

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPen

from covel_desktop.bench.report.parts import Dot, Plot, Point
from covel_desktop.ui.charts.chart import CENTRE, RIGHT, Canvas
from covel_desktop.ui.charts.clickable import Clickable, Spot
from covel_desktop.ui.theme import LARGE, SMALL, colours

_WIDEST = 460


def _radius(dot: Dot) -> float:
    return 3.5 + 7 * float(dot.weight**0.5)


class PlotChart(Clickable):
    def __init__(self, part: Plot) -> None:
        super().__init__(part.name, "; ".join(dot.text for dot in part.dots))
        self._part = part
        self._marker: Point | None = None

    def mark(self, point: Point | None) -> None:
        self._marker = point
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, 12 * self.line)

    @property
    def _frame(self) -> QRectF:
        left = self.fontMetrics().horizontalAdvance("100%") + LARGE
        width = min(self.width(), _WIDEST) - left - LARGE - SMALL
        return QRectF(left, 1.5 * self.line, width, self.height() - 3.6 * self.line)

    def _at(self, frame: QRectF, point: Point) -> QPointF:
        across, down = self._part.place(point)
        return QPointF(frame.left() + across * frame.width(), frame.top() + down * frame.height())

    def spots(self) -> list[Spot]:
        at = partial(self._at, self._frame)

        def around(dot: Dot) -> QRectF:
            reach = _radius(dot) + 4
            return QRectF(at(dot.at) - QPointF(reach, reach), QSize(int(2 * reach), int(2 * reach)))

        return [Spot(around(dot), dot.text, dot.subset) for dot in self._part.dots]

    def draw_content(self, canvas: Canvas) -> None:
        part, theme, painter, frame = self._part, colours(), canvas.painter, self._frame
        at = partial(self._at, frame)
        canvas.text(
            QRectF(0, 0, self.width(), self.line),
            f"{part.name} · {part.y_label} ↑",
            theme.muted,
            grow=-1,
        )
        below = QRectF(frame.left(), frame.bottom() + 1.1 * self.line, frame.width(), self.line)
        canvas.text(below, f"{part.x_label} →", theme.muted, CENTRE, grow=-1)
        for share, across, up in part.ticks:
            x, y = frame.left() + share * frame.width(), frame.bottom() - share * frame.height()
            painter.setPen(QPen(QColor(theme.border), 1))
            painter.drawLines(
                [
                    QLineF(x, frame.top(), x, frame.bottom()),
                    QLineF(frame.left(), y, frame.right(), y),
                ]
            )
            canvas.text(
                QRectF(x - 45, frame.bottom() + 2, 90, self.line),
                across,
                theme.faint,
                CENTRE,
                grow=-1,
            )
            canvas.text(
                QRectF(0, y - 10, frame.left() - SMALL, 20), up, theme.faint, RIGHT, grow=-1
            )
        if part.guide:
            painter.setPen(QPen(QColor(theme.faint), 1, Qt.PenStyle.DashLine))
            painter.drawLine(*map(at, part.guide))
        # A wide antialiased path is many times slower to draw than its segments.
        points = [*map(at, part.line)]
        painter.setPen(QPen(QColor(theme.accent), 2))
        painter.drawLines([*map(QLineF, points, points[1:])])
        painter.setPen(QPen(QColor(theme.card), 1))
        painter.setBrush(QColor(theme.accent))
        for dot in part.dots:
            painter.drawEllipse(at(dot.at), _radius(dot), _radius(dot))
        for dot in (dot for dot in part.dots if dot.label):
            corner = at(dot.at) + QPointF(_radius(dot) + 2, 0)
            canvas.text(QRectF(corner, QSize(self.line, self.line)), dot.label, theme.text)
        if self._marker:
            painter.setPen(QPen(QColor(theme.text), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(at(self._marker), 6, 6)
