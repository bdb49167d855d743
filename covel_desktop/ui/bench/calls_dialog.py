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
from covel_desktop.bench.report.details import CallDetails, case_of, verdict_of
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.rescoring import with_label
from covel_desktop.bench.runs.store import Run
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import as_text
from covel_desktop.i18n import shorten, tr
from covel_desktop.playground.desk import Origin, digest_of
from covel_desktop.playground.documents import from_document
from covel_desktop.playground.inspection import message_text
from covel_desktop.ui.bench.case_book import CaseBook
from covel_desktop.ui.bench.shelf import Shelf
from covel_desktop.ui.bench.targets import target_key
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.playground.files import SetFiles
from covel_desktop.ui.theme import MEDIUM
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.code import STRING_COLOURS, CodeView
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.inputs import Picker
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
        self._part = "case"
        self._outcome = Paragraph(role="hint")
        self._loading = Latest(shelf.workspace, lambda error: self._outcome.display(error.message))
        self._table = Table(
            tr("Calls"), self._cell, lambda n: int(run.facts.rows[case_of(run, rows[n])])
        )
        self._table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        parts = Segments(
            {"case": tr("Case"), "request": tr("Request"), "response": tr("Response")}, "case"
        )
        self._text = CodeView(tr("Details"), STRING_COLOURS, wraps=True)
        self._label = Picker(tr("Label"))
        titles = labels_of(run.snapshot.request.questions[question]).titles
        self._label.offer(
            [(tr("(blank)"), str(BLANK)), *((name, str(n)) for n, name in enumerate(titles))]
        )
        copy = Button(
            tr("Copy"), lambda: QGuiApplication.clipboard().setText(self._body()), "icon", "copy"
        )
        try_it = Button(tr("Try it in the playground"), self._try_it, icon="playground")
        side = column(
            row(parts, STRETCH, copy),
            (self._text, 1),
            row(Label(tr("Label"), "strong"), (self._label, 1)),
        )
        self.compose_large(
            (row((self._table, 5), (side, 3), gap=MEDIUM), 1),
            aside=((self._outcome, 99),),
            buttons=[try_it, self.close_button()],
        )
        for control in (try_it, self._label, copy):
            control.setEnabled(len(rows) > 0)
        headings = [
            tr("State"),
            tr("Label"),
            *[tr("Before")] * bool(against),
            tr("Answer"),
            tr("Probability"),
        ]
        self._table.selectionModel().currentRowChanged.connect(
            lambda: self._loading.start(self._load)
        )
        self._table.display(
            headings, len(rows), [150, *[84] * 3, 60] if against else [215, 98, 98, 60]
        )
        self._table.setFocus()
        parts.picked.connect(self._show_part)
        self._label.activated.connect(self._relabel)
        self.finished.connect(self._loading.stop)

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
        self._label.select(
            str(self._run.facts.labels[self._question][case_of(self._run, self._call)])
        )
        self._details = await asyncio.to_thread(CallDetails.load, self._run, self._call)
        self._show_part(self._part)

    def _show_part(self, part: str) -> None:
        self._part = part
        if details := self._details:
            text = f"{as_text(details.state)}\n\n{details.in_words()}"
            if part != "case":
                text = message_text(
                    details.request if part == "request" else details.response, is_indented=True
                )
            self._text.show_text(text, is_editable=False)

    def _body(self) -> str:
        if not (details := self._details):
            return ""
        if self._part == "case":
            return as_text(details.state)
        return (details.request if self._part == "request" else details.response).body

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
