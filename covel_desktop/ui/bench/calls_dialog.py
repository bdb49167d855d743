"""The calls behind a number: each one's case, request and response, and a way to mend its label."""

import asyncio
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QTableView
from shiboken6 import isValid

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.cases.labels import BLANK, labels_of
from covel_desktop.bench.metrics.comparison import Comparison
from covel_desktop.bench.report.details import CallDetails
from covel_desktop.bench.report.failures import probability_heading
from covel_desktop.bench.report.parts import NOTHING
from covel_desktop.bench.report.verdicts import case_of, fault_of, verdict_of
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.rescoring import with_label
from covel_desktop.bench.runs.store import Run
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.protocols import SIMULATED_MODEL
from covel_desktop.i18n import shorten, tr
from covel_desktop.playground.desk import Origin, digest_of
from covel_desktop.playground.documents import from_document
from covel_desktop.playground.inspection import message_text
from covel_desktop.playground.readings import simulated_text
from covel_desktop.playground.traces import trace_text
from covel_desktop.recordings.stored import from_bench
from covel_desktop.structured.validators import FAULT_LABELS, Fault
from covel_desktop.ui.bench.case_book import CaseBook
from covel_desktop.ui.bench.shelf import Shelf
from covel_desktop.ui.bench.targets import target_key
from covel_desktop.ui.fixture_dialog import FixtureDialog
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.playground.files import SetFiles
from covel_desktop.ui.theme import MEDIUM
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.code import STRING_COLOURS, CodeView
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.inputs import Entry, Picker
from covel_desktop.ui.widgets.labels import Label, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, column, row
from covel_desktop.ui.widgets.tables import Shown, Table

_PAGE = 40


class CallsDialog(Dialog):
    def __init__(
        self,
        shelf: Shelf,
        book: CaseBook,
        run: Run,
        question: str,
        title: str,
        rows: Ints,
        against: Comparison | None,
    ) -> None:
        super().__init__(shelf.workspace.front, f"{shorten(title, 80)} ({len(rows):,})", 930)
        self._shelf, self._book, self._run = shelf, book, run
        self._question, self._rows, self._against = question, rows, against
        self._cells: dict[int, list[Shown]] = {}
        self._states: dict[int, str] = {}
        self._details: CallDetails | None = None
        self._part, self._is_whole = "case", run.snapshot.is_whole_task(question)
        is_simulated = SIMULATED_MODEL in {
            run.records.model_names[n] for n in np.unique(run.records.models[rows])
        }
        self._outcome = Paragraph(role="hint")
        self._loading = Latest(shelf.workspace, lambda error: self._outcome.display(error.message))
        self._table = Table(
            tr("Calls"), self._cell, lambda n: int(run.facts.rows[case_of(run, rows[n])])
        )
        self._table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        parts = Segments(
            {"case": tr("Case"), "request": tr("Request"), "response": tr("Response")}
            | ({"trace": tr("Events")} if run.chats else {}),
            "case",
        )
        self._text = CodeView(tr("Details"), STRING_COLOURS, wraps=True)
        self._label = Picker(tr("Class") if self._is_whole else tr("Label"))
        self._label.offer(self._choices())
        copy = Button(
            tr("Copy"), lambda: QGuiApplication.clipboard().setText(self._body()), "icon", "copy"
        )
        try_it = Button(tr("Try it in the playground"), self._try_it, icon="playground")
        record = Button(tr("Save as a fixture…"), self._save_fixture)
        side = column(
            row(parts, STRETCH, copy),
            (self._text, 1),
            row(Label(self._label.accessibleName(), "strong"), (self._label, 1)),
        )
        self.compose_large(
            Paragraph(simulated_text() * is_simulated, "caution"),
            (row((self._table, 4 if run.chats else 5), (side, 3), gap=MEDIUM), 1),
            aside=((self._outcome, 99),),
            buttons=[record, try_it, self.close_button()],
        )
        for control in (record, try_it, self._label, copy):
            control.setEnabled(len(rows) > 0)
        try_it.setVisible(not run.snapshot.task)
        self._table.selectionModel().currentRowChanged.connect(
            lambda: self._loading.start(self._load)
        )
        self._lay_out_table()
        self._table.setFocus()
        parts.picked.connect(self._show_part)
        self._label.activated.connect(self._reclassify if self._is_whole else self._relabel)
        self.finished.connect(self._loading.stop)

    def _choices(self) -> list[Entry]:
        if self._is_whole:
            return [
                (NOTHING, None),
                *((tr(label), one.value) for one, label in FAULT_LABELS.items()),
            ]
        titles = labels_of(self._run.snapshot.request.questions[self._question]).titles
        return [(tr("(blank)"), str(BLANK)), *((name, str(n)) for n, name in enumerate(titles))]

    def _lay_out_table(self) -> None:
        snapshot, rows = self._run.snapshot, self._rows
        headings = [
            tr("State"),
            tr("Outcome") if self._is_whole else tr("Label"),
            *[tr("Before")] * bool(self._against),
            tr("Class") if self._is_whole else tr("Answer"),
        ]
        widths = [140, 76, 76, 88, 60] if self._against else [194, 88, 98, 60]
        if snapshot.task:
            widths = [130, 70, 100, 100] if self._against else [200, 84, 130]
        elif len(rows):
            place = snapshot.parts_of(int(self._run.records.slots[rows[0]]))[0]
            headings.append(probability_heading(snapshot.candidates[place]))
        self._table.display(headings, len(rows), widths)

    def _cell(self, number: int, place: int) -> Shown:
        if number not in self._cells:
            run, call = self._run, int(self._rows[number])
            said, case = verdict_of(run, call, self._question), case_of(run, call)
            ink = {True: "success", False: "danger", None: "muted"}[said.is_right]
            self._cells[number] = [
                Shown(self._state(number, case)),
                Shown(said.label),
                *(
                    [Shown(self._earlier_answer(self._against, case), "muted")]
                    if self._against
                    else []
                ),
                Shown({True: "✓ ", False: "✗ ", None: ""}[said.is_right] + said.answer, ink),
                Shown(said.confidence, "muted"),
            ]
        return self._cells[number][place]

    def _state(self, number: int, case: int) -> str:
        if case not in self._states:
            near = [case_of(self._run, call) for call in self._rows[number : number + _PAGE]]
            try:
                self._states |= store.state_beginnings(self._run.entry.id, near)
            except CovelError as error:
                self._states |= dict.fromkeys(near, error.message)
        return self._states.get(case, "")

    def _earlier_answer(self, against: Comparison, case: int) -> str:
        base = against.base
        calls = base.rows[np.equal(base.cases, against.base_cases[case])][:3].tolist()
        return " / ".join(
            dict.fromkeys(verdict_of(base.run, n, self._question).answer for n in calls)
        )

    @property
    def _call(self) -> int:
        return int(self._rows[max(0, self._table.currentIndex().row())])

    async def _load(self) -> None:
        if self._is_whole:
            self._label.select(fault := fault_of(self._run, self._call))
            self._label.setEnabled(fault is not None)
        else:
            labels = self._run.labels(self._question)
            self._label.select(str(labels[case_of(self._run, self._call)]))
        self._details = await asyncio.to_thread(CallDetails.load, self._run, self._call)
        self._show_part(self._part)

    def _show_part(self, part: str) -> None:
        self._part = part
        if details := self._details:
            told = details.why_it_failed, as_text(details.state), details.in_words()
            text = "\n\n".join(filter(None, told))
            if part == "trace":
                text = trace_text(details.steps)
            elif part != "case":
                text = message_text(
                    details.request if part == "request" else details.response, is_indented=True
                )
            self._text.show_text(text, is_editable=False)

    def _body(self) -> str:
        if not (details := self._details):
            return ""
        if self._part == "case":
            return as_text(details.state)
        if self._part == "trace":
            return trace_text(details.steps)
        return (details.request if self._part == "request" else details.response).body

    def _save_fixture(self) -> None:
        load = partial(CallDetails.load, self._run, self._call)
        FixtureDialog(self._shelf.workspace, lambda: from_bench(load())).open()

    def _reclassify(self) -> None:
        run, workspace = self._run, self._shelf.workspace
        call_id, fault = int(run.records.ids[self._call]), Fault(self._label.value())

        async def keep(shelf: Shelf) -> None:
            try:
                corrected = await shelf.amend(
                    run.entry.id, partial(store.correct_fault, call_id, fault)
                )
            except CovelError as error:
                workspace.complain(error)
                return
            if isValid(self):
                self._run, self._cells = corrected, {}
                self._table.viewport().update()
                self._outcome.display(tr("Corrected the class"))

        workspace.tasks.start(keep(self._shelf))

    def _relabel(self) -> None:
        run, question, workspace = self._run, self._question, self._shelf.workspace
        case = case_of(run, self._call)
        change = partial(with_label, question=question, case=case, label=int(self._label.value()))
        self._run, self._cells = replace(run, facts=change(run.facts)), {}
        self._table.viewport().update()

        async def keep(shelf: Shelf, book: CaseBook) -> None:
            try:
                corrected = await shelf.correct(run.entry.id, change)
                said = tr("Rescored, with no new calls. Only this run has the new label.")
                if await book.copy_label(corrected, question, case):
                    said = tr(
                        "Rescored, with no new calls. "
                        "Save the set to keep the label in its cases too."
                    )
            except CovelError as error:
                workspace.complain(error)
                return
            (self._outcome.display if isValid(self) else workspace.announce)(said)

        workspace.tasks.start(keep(self._shelf, self._book))

    def _try_it(self) -> None:
        if not (details := self._details):
            return
        session, snapshot = self._book.session, self._run.snapshot
        candidate = snapshot.candidates[snapshot.parts_of(details.attempts[-1].slot)[0]]
        draft = from_document({"state": details.state, "questions": snapshot.questions})
        go = partial(session.workspace.playground_requested.emit, target_key(candidate))
        self.accept()
        if self._book.holds_set_of(self._run):
            session.set_draft(replace(session.draft, state=draft.state))
            go()
        else:
            SetFiles(session).replace(draft, Origin(draft_digest=digest_of(draft)), go)
