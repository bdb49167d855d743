"""A card that holds one question's chart, and can be copied or saved as a picture."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QPoint
from PySide6.QtGui import QColor, QGuiApplication, QPixmap, QRegion

from covel_desktop.contract.jsontext import as_text
from covel_desktop.i18n import tr
from covel_desktop.playground.comparing import Comparison, letter
from covel_desktop.storage.atomic import save_file
from covel_desktop.ui.charts.chart import Chart
from covel_desktop.ui.charts.grouped_bars import GroupedBars
from covel_desktop.ui.theme import SMALL, TIGHT, colours
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry
from covel_desktop.ui.widgets.dialogs import choose_path
from covel_desktop.ui.widgets.labels import Badge, Line, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, column, fill, row
from covel_desktop.ui.workspace import Workspace

_PICTURE_SCALE = 2
_TALLEST_PICTURE = 30_000
_MOST_CHANGES = 6


class ChartCard(Card):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(gap=SMALL)
        self.name = name
        self._workspace = workspace
        self._stale = Badge(tr("Edited since"), "warning")
        self._stale.setToolTip(tr("This chart is of an earlier wording. Run again to update it."))
        self._instructions, self._marks = Line(role="hint"), Badge(tone="warning")
        self._more = MenuButton(tr("More for the chart of {name}", name=name[:40]), self._menu)
        self.headline = Line(role="answer")
        self.show_all = Button("", lambda: self.offer_all(0), "link")
        self.show_all.setParent(self)
        self.heading = row(
            Line(name, "strong"), self._stale, STRETCH, self.headline, self._more, gap=TIGHT + 2
        )
        about = row((self._instructions, 99), STRETCH, self._marks, gap=TIGHT)
        fill(self.body, column(self.heading, about, gap=0))
        self._stale.hide()
        self._marks.hide()
        self.show_all.hide()

    def describe(self, instructions: str) -> None:
        self._instructions.display(instructions[:500])
        self._instructions.setVisible(bool(instructions))

    def offer_all(self, count: int) -> None:
        self.show_all.display(tr("Show all {count} options", count=count))
        self.show_all.setVisible(count > 0)

    def mark(self, marks: str) -> None:
        self._marks.setText(marks)
        self._marks.setVisible(bool(marks))

    def mark_stale(self, is_stale: bool) -> None:
        self._stale.setVisible(is_stale)

    def _menu(self) -> list[MenuEntry]:
        return [
            (tr("Copy as a picture"), "copy", self._copy_picture),
            (tr("Save as PNG…"), "download", self._choose_file),
            (tr("Copy the numbers"), "text", self._copy_numbers),
        ]

    def _picture(self) -> QPixmap:
        scale = min(_PICTURE_SCALE, _TALLEST_PICTURE / self.height())
        picture = QPixmap(self.size() * scale)
        picture.setDevicePixelRatio(scale)
        picture.fill(QColor(colours().card))
        self._more.hide()
        self.render(picture, QPoint(), QRegion(), Card.RenderFlag.DrawChildren)
        self._more.show()
        return picture

    def _copy_picture(self) -> None:
        QGuiApplication.clipboard().setPixmap(self._picture())
        self._workspace.announce(tr("Copied"))

    def _copy_numbers(self) -> None:
        numbers = [chart.accessibleDescription() for chart in self.findChildren(Chart)]
        lines = filter(None, [self.name, self._marks.text(), *numbers])
        QGuiApplication.clipboard().setText("\n".join(lines))
        self._workspace.announce(tr("Copied"))

    def _choose_file(self) -> None:
        # Drawn now, since a slow model's answer may replace this card while the dialog is open.
        buffer, workspace = QBuffer(), self._workspace
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        self._picture().save(buffer, "PNG")
        content = bytes(buffer.data().data())

        def save(path: Path) -> None:
            if workspace.attempt(lambda: save_file(path, content, is_private=False)):
                workspace.announce(tr("Saved {file}", file=path.name))

        choose_path(self, tr("Save as PNG…"), save, pattern="PNG (*.png)", save_as="chart.png")


class ComparisonCard(ChartCard):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        self.verdict = Badge()
        self._verdicts = Paragraph(role="hint")
        self._changes = Paragraph(role="caution")
        self._notes = Paragraph(role="hint")
        self._chart = GroupedBars()
        self.headline.hide()
        self.heading.insertWidget(self.heading.indexOf(self.headline), self.verdict)
        fill(self.body, self._changes, self._verdicts, self._notes, self._chart, self.show_all)
        self.show_all.clicked.connect(self._chart.show_all)

    def display(self, comparison: Comparison, changes: list[str], notes: list[str]) -> None:
        instructions = comparison.question.instructions
        self.describe("" if instructions is None else as_text(instructions))
        self.verdict.setVisible(sum(len(series.answers) for series in comparison.series) > 1)
        self.verdict.display(
            *((tr("Disagree"), "warning") if comparison.disagrees else (tr("Agree"), "success"))
        )
        more = ["…"] * (len(changes) > _MOST_CHANGES)
        self._changes.display("\n".join(changes[:_MOST_CHANGES] + more))
        verdicts = [
            f"{letter(position)} · "
            + tr("{place}: {text}", place=series.label, text=comparison.verdicts_in_words(series))
            for position, series in enumerate(comparison.series)
            if series.answers
        ]
        self._verdicts.display("\n".join(verdicts))
        self._chart.display(comparison)
        self.offer_all(len(comparison.keys) if self._chart.is_shortened else 0)
        self._notes.display("\n".join(notes))
