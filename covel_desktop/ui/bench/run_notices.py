"""What is left to do with the shown run: go on, ask the failed calls again, or rescore."""

import asyncio
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from covel_desktop.bench.cases.facts import Facts, Ints
from covel_desktop.bench.runs import jobs
from covel_desktop.bench.runs.rescoring import with_facts_of
from covel_desktop.bench.runs.store import STATUS_LABELS, Run, Status
from covel_desktop.i18n import sentences, tr, tr_count
from covel_desktop.ui.bench.case_book import CaseBook
from covel_desktop.ui.bench.shelf import Shelf
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.theme import TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.layout import column
from covel_desktop.ui.widgets.notices import Banner

GoOn = Callable[[str, Callable[[Run], Ints]], object]


class RunNotices(QWidget):
    def __init__(self, shelf: Shelf, book: CaseBook, go_on: GoOn) -> None:
        super().__init__()
        self._shelf, self._book = shelf, book
        self._newer: tuple[int, Facts] | None = None
        self._looking, self._rescoring = Latest(shelf.workspace), Latest(shelf.workspace)
        self._resume = Button(
            tr("Resume"), lambda: go_on(tr("Resume the run"), jobs.slots_left), icon="run"
        )
        retry = Button(
            tr("Retry them"), lambda: go_on(tr("Retry the failed calls"), jobs.slots_failed)
        )
        self._unfinished = Banner("warning", beside=self._resume)
        self._failed = Banner("warning", beside=retry)
        self._relabelled = Banner(
            "info", beside=Button(tr("Rescore"), lambda: self._rescoring.start(self._rescore))
        )
        self._other_set = Banner("info")
        column(
            self._other_set, self._unfinished, self._failed, self._relabelled, gap=TIGHT, on=self
        )
        shelf.changed.connect(self._redraw)
        book.checked.connect(self._redraw)

    def _redraw(self) -> None:
        self._looking.start(self._look)

    async def _look(self) -> None:
        run, source = self._shelf.run, self._book.source
        unfinished = failed = ""
        self._newer = None
        if run:
            entry, left = run.entry, len(jobs.slots_left(run))
            counts = tr(
                "{done:,} of {total:,} calls are done.",
                done=run.snapshot.slots - left,
                total=run.snapshot.slots,
            )
            lead = tr("{place}: {text}", place=tr(STATUS_LABELS[entry.status]), text=counts)
            unfinished = sentences(lead, entry.reason) if left else ""
            self._resume.setVisible(entry.status is not Status.RUNNING)
            if not left and (count := len(jobs.slots_failed(run))):
                failed = tr_count("{count:,} call failed.", "{count:,} calls failed.", count)
                if run.chats:
                    failed = tr(
                        "Calls lost to the network or the provider: {count:,}.", count=count
                    )
            if source and self._book.holds_set_of(run):
                facts = await asyncio.to_thread(
                    with_facts_of, run, source.checked.cases, source.request
                )
                self._newer = (entry.id, facts) if facts else None
        is_foreign = run is not None and not self._book.holds_set_of(run)
        self._other_set.display(
            tr("This run is not of the set that is open.") if is_foreign and source else ""
        )
        self._unfinished.display(unfinished)
        self._failed.display(failed)
        differs = tr(
            "The set's labels or columns differ from this run's. Rescoring makes no calls."
        )
        self._relabelled.display(differs if self._newer else "")

    async def _rescore(self) -> None:
        if newer := self._newer:
            await self._shelf.correct(newer[0], lambda _: newer[1])
