"""The Compare tab: the shown candidate against another, from this run or any other."""

import asyncio
from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from covel_desktop.bench.metrics.comparison import Comparison
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report import sections
from covel_desktop.bench.report.comparing import comparison_sections
from covel_desktop.bench.report.parts import Section
from covel_desktop.bench.runs import store
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.ui.bench.case_book import CaseBook
from covel_desktop.ui.bench.run_bar import entry_label
from covel_desktop.ui.bench.run_tab import RunTab
from covel_desktop.ui.bench.section_card import SectionCard
from covel_desktop.ui.bench.shelf import Shelf
from covel_desktop.ui.widgets.inputs import Entry, Picker
from covel_desktop.ui.widgets.labels import Label
from covel_desktop.ui.widgets.layout import row
from covel_desktop.ui.widgets.notices import Banner


class CompareView(RunTab):
    def __init__(self, shelf: Shelf, book: CaseBook, parent: QWidget) -> None:
        super().__init__(shelf, book, parent)
        self._before = Picker(tr("Compare it with"))
        self._offered_for: tuple[int, int] | None = None
        self.head.addLayout(row(Label(tr("Compare it with"), "strong"), (self._before, 1)))
        self._before.activated.connect(self.redraw)

    async def prepare(self, standing: Standing, question: str) -> Iterator[QWidget]:
        self._offer(standing, question)
        if not self._before.value():
            raise CovelError(
                tr("Run this question again, reworded or on another model, to compare.")
            )
        run_id, place = map(int, self._before.value().split())

        def work_out() -> tuple[Comparison, list[str], list[Section]]:
            run = standing.run if run_id == standing.run.entry.id else store.load(run_id)
            comparison = Comparison(Standing(run, place), standing, question)
            warnings = list(sections.warnings([comparison.base, standing]))
            return comparison, warnings, list(comparison_sections(comparison))

        comparison, warnings, found = await asyncio.to_thread(work_out)
        picked = self.opener(standing, question, comparison)

        def widgets() -> Iterator[QWidget]:
            yield from (Banner("warning", text) for text in warnings)
            yield from (SectionCard(section, picked, caveats=warnings) for section in found)

        return widgets()

    def _offer(self, standing: Standing, question: str) -> None:
        """The likeliest first: its rivals in this run, then earlier runs of the same cases."""
        own = standing.run.entry
        entries = sorted(
            (
                entry
                for entry in self.shelf.entries
                if question in entry.snapshot.subjects
                and entry.snapshot.is_tuned == own.snapshot.is_tuned
            ),
            key=lambda entry: (
                entry.snapshot.cases_digest != own.snapshot.cases_digest,
                entry.id > own.id,
                -entry.id,
            ),
        )
        shown = own.id, self.shelf.place
        offered: list[Entry] = [
            (f"{candidate.name} — {entry_label(entry)}", f"{entry.id} {place}")
            for entry in entries
            for place, candidate in enumerate(entry.snapshot.candidates)
            if (entry.id, place) != shown
        ]
        self._before.offer(offered, self._before.value() if shown == self._offered_for else None)
        self._before.setEnabled(bool(offered))
        self._offered_for = shown
