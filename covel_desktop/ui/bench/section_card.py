"""One section of a report: its title, its reading and its charts."""

from collections.abc import Callable, Sequence
from itertools import groupby

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from covel_desktop.bench.report.parts import Bars, Grid, Part, Plot, Section, Subset, Tiles
from covel_desktop.i18n import sentences, tr
from covel_desktop.ui.charts.bar_list import BarList
from covel_desktop.ui.charts.chart import Chart
from covel_desktop.ui.charts.clickable import Clickable
from covel_desktop.ui.charts.grid import GridChart
from covel_desktop.ui.charts.plot import PlotChart
from covel_desktop.ui.charts.tiles import TileRow
from covel_desktop.ui.theme import SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Line, Paragraph, Picture
from covel_desktop.ui.widgets.layout import STRETCH, Card, clear, column, fill, row

Picked = Callable[[Subset], object]


def _chart(part: Part) -> Clickable:
    if isinstance(part, Tiles):
        return TileRow(part)
    if isinstance(part, Bars):
        return BarList(part)
    return GridChart(part) if isinstance(part, Grid) else PlotChart(part)


class SectionCard(Card):
    def __init__(
        self, section: Section, picked: Picked, *controls: QWidget, caveats: Sequence[str] = ()
    ) -> None:
        """`caveats` go wherever its numbers are copied."""
        super().__init__(gap=TIGHT)
        self._picked, self._caveats = picked, caveats
        self._content = column(gap=SMALL)
        signs = [Picture("warning")] if section.is_warning else []
        copy = Button(tr("Copy the numbers"), self._copy, "icon", "copy")
        fill(
            self.body,
            row(*signs, Line(section.title, "heading"), STRETCH, *controls, copy),
            self._content,
        )
        copy.setVisible(bool(section.parts))
        self.display(section)

    def display(self, section: Section) -> None:
        self._section = section
        clear(self._content)
        self._content.addWidget(Paragraph(section.reading, "muted"))
        for are_plots, parts in groupby(section.parts, lambda part: isinstance(part, Plot)):
            charts = [*map(_chart, parts)]
            for chart in charts:
                chart.picked.connect(self._picked)
            self._content.addLayout((row if are_plots else column)(*charts))
        keys = [part.key for part in section.parts if isinstance(part, Plot)]
        self._content.addWidget(Paragraph(sentences(*keys), "hint"))

    def _copy(self) -> None:
        numbers = [
            chart.accessibleDescription() for chart in self.findChildren(Chart) if chart.isVisible()
        ]
        QGuiApplication.clipboard().setText(
            "\n".join([*self._caveats, self._section.title, self._section.reading, *numbers])
        )
