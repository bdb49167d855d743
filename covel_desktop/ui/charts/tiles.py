"""A few figures, large, side by side."""

from PySide6.QtCore import QRectF, QSize

from covel_desktop.bench.report.parts import Tiles
from covel_desktop.ui.charts.chart import Canvas
from covel_desktop.ui.charts.clickable import Clickable, Spot
from covel_desktop.ui.theme import MEDIUM, SMALL, colours

_FEWEST_COLUMNS = 3


class TileRow(Clickable):
    def __init__(self, part: Tiles) -> None:
        self._tiles = part.tiles
        self._texts = [f"{tile.label}: {tile.value} {tile.note}".strip() for tile in part.tiles]
        super().__init__(part.tiles[0].label, "; ".join(self._texts))

    def sizeHint(self) -> QSize:
        return QSize(200, int(3.3 * self.line) + SMALL)

    def spots(self) -> list[Spot]:
        pitch = (self.width() + SMALL) / max(len(self._tiles), _FEWEST_COLUMNS)
        return [
            Spot(QRectF(n * pitch, 0, pitch - SMALL, self.height()), self._texts[n], tile.subset)
            for n, tile in enumerate(self._tiles)
        ]

    def draw_content(self, canvas: Canvas) -> None:
        theme = colours()
        for tile, spot in zip(self._tiles, self.spots(), strict=True):
            canvas.block(spot.area, theme.window)
            line = spot.area.adjusted(MEDIUM, SMALL / 2, -SMALL, 0)
            line.setHeight(self.line)
            canvas.text(line, tile.label, theme.muted, grow=-1)
            canvas.text(
                line.translated(0, 1.15 * self.line), tile.value, theme.text, strong=True, grow=5
            )
            canvas.text(line.translated(0, 2.3 * self.line), tile.note, theme.muted, grow=-1)
