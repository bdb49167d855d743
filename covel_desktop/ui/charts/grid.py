"""A table of figures, shaded by size. Headings that do not fit across are slanted."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QResizeEvent

from covel_desktop.bench.report.parts import NOTHING, Grid
from covel_desktop.ui.charts.chart import CENTRE, LEFT, Canvas
from covel_desktop.ui.charts.clickable import Clickable, Spot, tone_colour
from covel_desktop.ui.theme import MEDIUM, TIGHT, colours

_WIDEST_COLUMN = 130
_LONGEST_SLANTED = 110
_SLANT_DEGREES = 50
_BLANKS = ("·", "0", NOTHING)


class GridChart(Clickable):
    def __init__(self, part: Grid) -> None:
        super().__init__(part.name, "")
        self.display(part)

    def display(self, part: Grid) -> None:
        self._part, measure = part, self.fontMetrics().horizontalAdvance
        names = [part.header[0], *(row[0].text for row in part.rows)]
        self._names_need = max(measure(name[:100]) for name in names) + MEDIUM + TIGHT
        self._headings_need = max(measure(name[:40]) for name in part.header[1:])
        lines = [part.header, *([cell.text for cell in row] for row in part.rows)]
        self.setAccessibleDescription("\n".join("\t".join(line) for line in lines))
        self.update()

    @property
    def _first_width(self) -> float:
        return min(self._names_need, (0.5 if len(self._part.header) <= 5 else 0.25) * self.width())

    @property
    def _column_width(self) -> float:
        columns = len(self._part.header) - 1
        spare = 0.5 * _LONGEST_SLANTED * (columns > 9)
        widest = max(_WIDEST_COLUMN, self._headings_need + MEDIUM)
        return min(widest, (self.width() - self._first_width - spare) / columns)

    @property
    def _is_slanted(self) -> bool:
        return len(self._part.header) > 10 and self._headings_need > self._column_width

    @property
    def _top(self) -> int:
        slanted = 0.8 * min(self._headings_need, _LONGEST_SLANTED)
        return self.line + TIGHT + int(slanted * self._is_slanted)

    def sizeHint(self) -> QSize:
        return QSize(200, self._top + len(self._part.rows) * (self.line + TIGHT))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    def _areas(self, top: float, height: float) -> list[QRectF]:
        first, width = self._first_width, self._column_width
        others = range(len(self._part.header) - 1)
        return [
            QRectF(0, top, first, height),
            *(QRectF(first + n * width, top, width, height) for n in others),
        ]

    def spots(self) -> list[Spot]:
        header, pitch = self._part.header, self.line + TIGHT
        spots = [
            Spot(area, name, None)
            for area, name in zip(self._areas(0, self._top), header, strict=True)
        ]
        for number, row in enumerate(self._part.rows):
            areas = self._areas(self._top + number * pitch, pitch)
            spots += [
                Spot(
                    area,
                    cell.text if cell is row[0] else f"{row[0].text} · {name}: {cell.text}",
                    cell.subset,
                )
                for area, name, cell in zip(areas, header, row, strict=True)
            ]
        return spots

    def draw_content(self, canvas: Canvas) -> None:
        theme, painter, pitch = colours(), canvas.painter, self.line + TIGHT
        first, *others = self._areas(self._top - pitch, pitch)
        canvas.text(first.adjusted(TIGHT, 0, 0, 0), self._part.header[0], theme.muted, grow=-1)
        for area, name in zip(others, self._part.header[1:], strict=True):
            if self._is_slanted:
                painter.save()
                painter.translate(area.center().x() - TIGHT, area.bottom() - TIGHT)
                painter.rotate(-_SLANT_DEGREES)
                canvas.text(
                    QRectF(0, -pitch / 2, _LONGEST_SLANTED, pitch), name, theme.muted, grow=-1
                )
                painter.restore()
            else:
                canvas.text(area, name, theme.muted, CENTRE, grow=-1)
        for number, row in enumerate(self._part.rows):
            for area, cell in zip(self._areas(self._top + number * pitch, pitch), row, strict=True):
                if cell.shade:
                    shade = QColor(tone_colour(cell.tone))
                    shade.setAlphaF(0.55 * cell.shade)
                    canvas.block(area.adjusted(1, 1, -1, -1), shade.name(QColor.NameFormat.HexArgb))
                ink = theme.faint if cell.text in _BLANKS else theme.text
                inset = TIGHT if cell is row[0] else 0
                canvas.text(
                    area.adjusted(inset, 0, -inset, 0),
                    cell.text,
                    ink,
                    LEFT if cell is row[0] else CENTRE,
                )
