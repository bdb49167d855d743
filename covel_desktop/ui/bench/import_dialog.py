"""A preview of a file of cases, and the choice of which column holds what."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from covel_desktop.bench.cases import table as tables
from covel_desktop.bench.cases.checking import Checked, check_cases
from covel_desktop.bench.cases.files import ENCODINGS, read_table
from covel_desktop.bench.cases.guessing import guess_mapping
from covel_desktop.bench.cases.mapping import CaseMapping
from covel_desktop.bench.cases.saving import cases_path
from covel_desktop.bench.cases.worksheet import Worksheet
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.i18n import sentences, shorten, tr, tr_count
from covel_desktop.playground.desk import CaseEdits
from covel_desktop.playground.question_sets import path_from
from covel_desktop.ui.bench.mapping_form import MappingForm
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.theme import MEDIUM
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.fields import Field
from covel_desktop.ui.widgets.inputs import Picker
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import column, row
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.widgets.tables import Shown, Table

_MOST_NAMED = 3
_HEADER_ROWS = 30


class ImportDialog(Dialog):
    def __init__(self, session: Session, request: EvaluationRequest, path: Path) -> None:
        super().__init__(
            session.workspace.front, tr("Import {file}", file=shorten(path.name, 50)), 900
        )
        self._session, self._request, self._path = session, request, path.absolute()
        self._table = tables.Table()
        self._checked: Checked | None = None
        self._working = Latest(session.workspace, self._fail)
        try:
            earlier = CaseMapping.of(session.draft.outer)
        except CovelError:
            earlier = CaseMapping()
        own_file = cases_path(session.desk.origin.path, earlier).resolve()
        self._is_same_file = bool(earlier.file) and own_file == path.resolve()
        self._mapping = earlier if self._is_same_file else replace(earlier, encoding="", sheet="")
        # A file that has gone was probably renamed, and edits follow their states.
        keeps_edits = self._is_same_file or (bool(earlier.file) and not own_file.exists())
        self._edits = session.desk.case_edits if keeps_edits else CaseEdits()
        self._encoding, self._sheet, self._header = (
            Picker(n) for n in (tr("Encoding"), tr("Sheet"), tr("Column names"))
        )
        self._fields = [
            Field(p.accessibleName(), p) for p in (self._encoding, self._sheet, self._header)
        ]
        self._offer_ways()
        self._form = MappingForm(request)
        self._preview = Table(tr("Preview"), self._cell, lambda n: self._table.numbers[n])
        self._error, self._problems = Banner("error"), Banner("warning")
        self._count = Paragraph(tr("Reading the cases…"), "muted")
        self._use = Button(tr("Use these cases"), self._finish, "primary")
        is_dropping = bool(session.desk.case_edits) and not keeps_edits
        dropping = tr("This replaces the cases that you have edited and not saved.")
        left = column(
            row(*((field, 1) for field in self._fields)),
            self._error,
            (self._preview, 1),
            self._problems,
        )
        self.compose_large(
            Banner("warning", dropping if is_dropping else ""),
            (row((left, 1), self._form, gap=MEDIUM), 1),
            aside=((self._count, 99),),
            buttons=[self.cancel_button(), self._use],
        )
        for picker in (self._encoding, self._sheet, self._header):
            picker.activated.connect(lambda: self._start(self._read))
        self._form.changed.connect(lambda: self._start(self._check))
        self.finished.connect(self._working.stop)
        self._start(self._read)

    def _start(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._checked = None
        self._use.setEnabled(False)
        self._working.start(work)

    def _offer_ways(self) -> None:
        table, mapping = self._table, self._mapping
        detected = table.encoding.removesuffix("-sig").upper() * (not mapping.encoding)
        encodings = dict.fromkeys(filter(None, (*ENCODINGS, mapping.encoding)))
        found = tr("Found: {what}", what=detected) if detected else tr("Find it")
        self._encoding.offer(
            [(found, ""), *((name.upper(), name) for name in encodings)], mapping.encoding
        )
        self._sheet.offer([(name, name) for name in table.sheets], table.sheet)
        rows = [
            (tr("In row {number}", number=n), str(n))
            for n in range(1, max(_HEADER_ROWS, table.header_row) + 1)
        ]
        self._header.offer(rows, str(table.header_row))
        for field, is_useful in zip(
            self._fields, (not table.sheets, table.sheets, table.header_row), strict=True
        ):
            field.setVisible(bool(is_useful))

    async def _read(self) -> None:
        was, sheet = self._table, self._sheet.value() or self._mapping.sheet
        self._mapping = replace(self._mapping, encoding=self._encoding.value(), sheet=sheet)
        hints = self._mapping.hints(self._request.questions)
        if was.header_row and sheet == was.sheet and self._header.value() != str(was.header_row):
            hints = replace(hints, header_row=int(self._header.value()))
        self._form.setEnabled(False)
        self._preview.display([], 0, [])
        self._table = await asyncio.to_thread(_read_any_sheet, self._path, hints)
        self._offer_ways()
        table, questions = self._table, self._request.questions
        names = Worksheet(table, self._edits, self._mapping).names
        self._mapping = guess_mapping(table, questions, self._mapping)
        self._form.display(names, self._mapping)
        self._form.setEnabled(True)
        sample = [
            max((len(as_text(c or "")) for c in cells[:20]), default=0) for cells in table.columns
        ]
        self._preview.display(table.names, len(table), [240 if n > 16 else 100 for n in sample])
        await self._check()

    async def _check(self) -> None:
        table, hide_keys = self._table, self._session.workspace.home.hide_keys
        sheet = table.sheet if len(table.sheets) > 1 else ""
        self._mapping = mapping = replace(self._form.mapping(self._mapping), sheet=sheet)

        def check() -> Checked:
            flat = Worksheet(table, self._edits, mapping).flattened()
            return check_cases(flat, mapping, self._request.questions, hide_keys)

        self._checked = checked = await asyncio.to_thread(check)
        facts, problems = checked.cases.facts, [*checked.problems.values()]
        labelled = int(np.any([labels >= 0 for labels in facts.labels.values()], axis=0).sum())
        self._error.display("")
        self._count.display(
            tr("{cases:,} cases, {labelled:,} with a label", cases=len(facts), labelled=labelled)
        )
        count = tr_count(
            "{count:,} row has a problem.", "{count:,} rows have problems.", len(problems)
        )
        named = [shorten(one.message, 90) for one in problems[:_MOST_NAMED]]
        lead = sentences(count, tr("You can mend them in the table."))
        self._problems.display("\n".join([lead, *named]) if problems else "")
        self._use.setEnabled(True)
        self._preview.viewport().update()

    def _fail(self, error: CovelError) -> None:
        self._error.display(self._session.workspace.home.hide_keys(error.message))
        self._problems.display("")
        self._count.display("")

    def _cell(self, position: int, place: int) -> Shown:
        cell, name, checked = (
            self._table.columns[place][position],
            self._table.names[place],
            self._checked,
        )
        is_used = checked and name in (*checked.layout.state, *checked.layout.labels.values())
        is_wrong = checked and not self._edits and position in checked.problems
        text = "" if cell is None else as_text(cell)
        return Shown(text, "text" if is_used else "faint", "danger_soft" if is_wrong else "")

    def _finish(self) -> None:
        session = self._session
        set_path = session.desk.origin.path
        file = path_from(Path(set_path).parent, self._path) if set_path else self._path.as_posix()
        mapping = self._mapping if self._is_same_file else replace(self._mapping, file=file)
        self.accept()
        session.set_cases(self._edits, mapping.to_json(session.draft.outer.get("cases")))


def _read_any_sheet(path: Path, hints: tables.Hints) -> tables.Table:
    """Here the user can pick another sheet, so an unclear or missing one is no reason to stop."""
    try:
        return read_table(path, hints)
    except CovelError:
        if path.suffix.lower() not in (".xlsx", ".xls"):
            raise
        return read_table(path, tables.Hints())
