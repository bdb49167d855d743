"""A choice: its options from likeliest down, each on the same 0–100% track."""

from PySide6.QtCore import QPointF, QRectF, QSize

from covel_desktop.i18n import tr
from covel_desktop.playground.readings import Bar, percent
from covel_desktop.ui.charts.chart import RIGHT, Canvas, Chart, bar_tooltip, in_words
from covel_desktop.ui.theme import SMALL, colours

_TRACK = 7
_FIRST_SHOWN = 8


class RankedBars(Chart):
    def __init__(self, bars: list[Bar]) -> None:
        super().__init__(tr("Probability of each option"), in_words(bars))
        self._all = bars
        self._shown = bars[:_FIRST_SHOWN] + [bar for bar in bars[_FIRST_SHOWN:] if bar.is_answer]

    @property
    def is_shortened(self) -> bool:
        return len(self._shown) < len(self._all)

    def show_all(self) -> None:
        self._shown = self._all
        self.updateGeometry()
        self.update()

    @property
    def _pitch(self) -> int:
        return self.line + 2 + _TRACK + SMALL

    def sizeHint(self) -> QSize:
        return QSize(200, len(self._shown) * self._pitch - SMALL)

    def draw(self, canvas: Canvas, exposed: QRectF) -> None:
        theme, width = colours(), self.width()
        figures = self.fontMetrics().horizontalAdvance(">99.9%") + 2 * SMALL
        for index, bar in enumerate(self._shown):
            top, share = index * self._pitch, bar.probability or 0
            if not exposed.intersects(QRectF(0, top, width, self._pitch)):
                continue
            words = QRectF(0, top, width - figures, self.line)
            used = canvas.text(words, bar.key, theme.text, strong=bar.is_answer)
            canvas.text(
                words.adjusted(used + SMALL, 0, 0, 0), bar.description, theme.muted, grow=-1
            )
            canvas.text(
                QRectF(0, top, width, self.line),
                percent(share),
                theme.text,
                RIGHT,
                strong=bar.is_answer,
            )
            track = QRectF(0, top + self.line + 2, width, _TRACK)
            canvas.block(track, theme.hover)
            # One hue in two strengths, so that no one needs to tell hues apart.
            colour = theme.accent if bar.is_answer else theme.bar
            canvas.block(track.adjusted(0, 0, (share - 1) * width, 0), colour)

    def tooltip_at(self, point: QPointF) -> str:
        return bar_tooltip(self._shown[min(int(point.y() // self._pitch), len(self._shown) - 1)])
