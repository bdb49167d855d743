"""The parts that every chart shares: text, bars, colours and a tooltip."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QHelpEvent, QPainter, QPaintEvent, QTextOption
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from covel_desktop.playground.readings import Bar, percent
from covel_desktop.ui.widgets.labels import plain_tooltip

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


class Canvas:
    def __init__(self, painter: QPainter, font: QFont) -> None:
        self.painter = painter
        self._font = font

    def text(
        self,
        area: QRectF,
        text: str,
        colour: str,
        align: Qt.AlignmentFlag = LEFT,
        *,
        strong: bool = False,
        grow: float = 0,
    ) -> float:
        """Draws one line, shortened to fit, and returns its width."""
        font = QFont(self._font)
        font.setPointSizeF(font.pointSizeF() + grow)
        font.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
        self.painter.setFont(font)
        self.painter.setPen(QColor(colour))
        metrics = self.painter.fontMetrics()
        line = " ".join(text[:300].split())
        fitted = metrics.elidedText(line, Qt.TextElideMode.ElideRight, int(area.width()))
        self.painter.drawText(area, align | Qt.TextFlag.TextDontClip, fitted)
        return metrics.horizontalAdvance(fitted)

    def caption(self, area: QRectF, text: str, colour: str) -> None:
        """Small centred text, wrapped, and shortened to about what the area holds."""
        self.text(area, "", colour, grow=-1)
        metrics = self.painter.fontMetrics()
        lines = max(1, area.height() // metrics.height())
        room = int(area.width() * (1 + 0.8 * (lines - 1)))
        fitted = metrics.elidedText(" ".join(text[:300].split()), Qt.TextElideMode.ElideRight, room)
        option = QTextOption(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.painter.drawText(area, fitted, option)

    def block(self, area: QRectF, colour: str) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(colour))
        radius = min(4, area.width() / 2, area.height() / 2)
        self.painter.drawRoundedRect(area, radius, radius)


def in_words(bars: list[Bar]) -> str:
    return "; ".join(
        bar.key if bar.probability is None else f"{bar.key}: {percent(bar.probability)}"
        for bar in bars
    )


def bar_tooltip(bar: Bar) -> str:
    """With the number exactly as it came."""
    title = bar.key if bar.probability is None else f"{bar.key}: {bar.probability}"
    return f"{title}\n{bar.description[:1000]}".strip()


class Chart(QWidget):
    def __init__(self, name: str, numbers: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAccessibleDescription(numbers)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    @property
    def line(self) -> int:
        """The height of a line of text, which every other size follows."""
        return self.fontMetrics().height() + 3

    def draw(self, canvas: Canvas, exposed: QRectF) -> None:
        raise NotImplementedError

    def tooltip_at(self, point: QPointF) -> str:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(Canvas(painter, self.font()), QRectF(event.rect()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            tooltip = plain_tooltip(self.tooltip_at(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), tooltip, self)
            return True
        return super().event(event)
