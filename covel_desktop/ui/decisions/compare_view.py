"""The second step: a run held to the gates, and what follows from it."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from covel_desktop.bench.runs.jobs import Source
from covel_desktop.bench.runs.runner import Ending
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.playground.targets import purpose_key
from covel_desktop.selection import report, steps
from covel_desktop.selection.cases import runs_of
from covel_desktop.selection.checks import Check
from covel_desktop.selection.choosing import Advice, Decision
from covel_desktop.selection.policy import Policy
from covel_desktop.selection.releases import with_decision
from covel_desktop.selection.switching import require_unrouted
from covel_desktop.ui.bench.active_run import ActiveRun
from covel_desktop.ui.bench.calls_dialog import CallsDialog
from covel_desktop.ui.bench.case_book import CaseBook
from covel_desktop.ui.bench.run_bar import entry_label
from covel_desktop.ui.bench.section_card import SectionCard
from covel_desktop.ui.bench.shelf import Shelf
from covel_desktop.ui.bench.start_dialog import StartDialog
from covel_desktop.ui.decisions.dossier import Dossier
from covel_desktop.ui.decisions.gates_card import GatesCard
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.theme import MEDIUM
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.inputs import Picker
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import Scroller, clear, column, row
from covel_desktop.ui.widgets.notices import Banner, EmptyState


class CompareView(QWidget):
    def __init__(self, dossier: Dossier, go_on: Callable[[bool], object], parent: QWidget) -> None:
        super().__init__(parent)
        self._dossier, self._workspace, self._go_on = dossier, dossier.workspace, go_on
        self._working, self._drawing = Latest(self._workspace, self._fail), Gradual(self)
        self._runs, self._cards = Picker(tr("Run to judge")), Scroller(parent=self)
        self._measure = Button(tr("New run…"), self._offer_run, icon="run")
        self.active = ActiveRun(self._workspace)
        self._wanted = ""
        column(
            row((self._runs, 1), self._measure), self.active, (self._cards, 1), gap=MEDIUM, on=self
        )
        self._runs.activated.connect(lambda: self._show_run(self._runs.value()))
        self.active.started.connect(self._redraw)
        self.active.ended.connect(self._after_run)
        dossier.changed.connect(self._redraw)
        self._redraw()

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def _show_run(self, run: str) -> None:
        self._wanted = run
        self._redraw()

    def _after_run(self, ending: Ending | None) -> None:
        if ending and ending.error:
            self._workspace.complain(ending.error)
        self._show_run("")

    def _redraw(self) -> None:
        policy, source = self._dossier.policy, self._dossier.source
        is_ready = source is not None and self.active.runner is None
        self._measure.setEnabled(is_ready)
        self._runs.setEnabled(is_ready)
        self._working.stop()
        if policy and source and is_ready and self.isVisible():
            self._working.start(partial(self._judge, policy, source))
        else:
            self._draw(iter([Paragraph(tr("Reading…"), "muted")] if is_ready else []))

    async def _judge(self, policy: Policy, source: Source) -> None:
        entries = await asyncio.to_thread(runs_of, source)
        self._runs.offer([(entry_label(one), str(one.id)) for one in entries], self._wanted)
        for control in (self._runs, self._measure):
            control.setVisible(bool(entries))
        if not entries:
            text = tr("Measure the current model and its rivals in one run.")
            start = Button(tr("Choose the models…"), self._offer_run, "primary", "run")
            self._draw(iter([EmptyState("bench", tr("No run to judge yet"), text, start)]))
            return
        compare = partial(
            steps.compare, policy, source, self._workspace.home, int(self._runs.value())
        )
        self._draw(self._widgets(await asyncio.to_thread(compare), compare))

    def _widgets(self, decision: Decision, compare: Callable[[str], Decision]) -> Iterator[QWidget]:
        def taking(name: str, text: str, role: str) -> Button:
            return Button(
                text, lambda: self._working.start(partial(self._take, compare, name)), role
            )

        chosen = decision.chosen
        verb = tr("Choose it") if decision.advice is Advice.SWITCH else tr("Record this")
        yield from (Banner("warning", text) for text in report.cautions(decision))
        yield SectionCard(
            report.advice_section(decision), bool, *[taking("", verb, "primary")] * bool(chosen)
        )
        yield SectionCard(
            report.front_section(decision), bool, caveats=[*report.cautions(decision)]
        )
        for one in decision.assessments:
            is_free = not (one.unmet or one.objections or one.is_current or one is chosen)
            instead = [taking(one.name, tr("Choose this one instead"), "link")] if is_free else []
            yield GatesCard(
                report.heading_of(decision, one), one, partial(self._show_calls, decision), *instead
            )

    async def _take(self, compare: Callable[[str], Decision], name: str) -> None:
        decision, source = await asyncio.to_thread(compare, name), self._dossier.source
        if source:
            self._dossier.amend(lambda saved: with_decision(saved, decision, source.document))
            self._go_on(decision.advice is Advice.SWITCH and source.task is None)

    def _show_calls(self, decision: Decision, check: Check) -> None:
        assert check.rows
        shelf, book = Shelf(self._workspace, self), CaseBook.of(Session.of(self._workspace))
        subject = (
            check.subject or decision.policy.question or next(iter(decision.run.snapshot.subjects))
        )
        dialog = CallsDialog(shelf, book, decision.run, subject, check.title, check.rows(), None)
        dialog.open()

    def _offer_run(self) -> None:
        policy, source = self._dossier.policy, self._dossier.source
        if not (policy and source):
            return
        if self._workspace.attempt(partial(require_unrouted, self._workspace.home, policy.purpose)):
            session = Session.of(self._workspace)
            session.follow_home()
            first = purpose_key(policy.purpose)
            StartDialog(session, tr("New run"), source, self.active.start, first).open()

    def _draw(self, widgets: Iterator[QWidget]) -> None:
        def add() -> Iterator[None]:
            clear(self._cards.body)
            for widget in widgets:
                self._cards.body.addWidget(widget)
                yield

        self._drawing.start(add())

    def _fail(self, error: CovelError) -> None:
        self._draw(iter([Banner("error", error.message)]))
