"""The open set's cases: its file as last read, the unsaved edits over it, and their checks."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from covel_desktop.bench.cases.checking import Checked, check_cases
from covel_desktop.bench.cases.facts import same_cases
from covel_desktop.bench.cases.files import read_table
from covel_desktop.bench.cases.labels import labels_of
from covel_desktop.bench.cases.mapping import CaseMapping
from covel_desktop.bench.cases.saving import cases_path, save_cases
from covel_desktop.bench.cases.table import Table
from covel_desktop.bench.cases.worksheet import Worksheet
from covel_desktop.bench.runs.jobs import Source
from covel_desktop.bench.runs.rescoring import UNOFFERED, is_comparable, translation
from covel_desktop.bench.runs.store import Run
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.i18n import shorten, tr
from covel_desktop.playground.desk import CaseEdits, Desk
from covel_desktop.playground.documents import to_request
from covel_desktop.playground.draft import DraftError, Spot, Value
from covel_desktop.structured.tasks import Task
from covel_desktop.ui.playground.session import Session

_SAMPLED_CASES = 20


class CaseBook(QObject):
    changed = Signal()
    checked = Signal()

    @staticmethod
    def of(session: Session) -> "CaseBook":
        return session.findChild(CaseBook) or CaseBook(session)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.source: Source | None = None
        """As last checked. After an edit it lags behind `sheet` for a moment."""
        self.flat = Table()
        self.sheet = Worksheet(Table(), CaseEdits(), CaseMapping())
        self._sheet_edits = CaseEdits()
        self.error: CovelError | None = None
        self._file: tuple[object, Table] = None, Table()
        self._seen: object = None
        self._reading: asyncio.Task[None] | None = None
        self._saving = asyncio.Lock()

    def refresh(self) -> None:
        """Follow the set and its file. It costs next to nothing if neither has changed."""
        if self._reading is None and self._inputs() != self._seen:
            self._reading = self.session.workspace.tasks.start(self._read_until_current())

    async def current(self) -> Source:
        self.refresh()
        if self._reading:
            await asyncio.wait([self._reading])
        if self.source is None:
            raise CovelError(self.error.message if self.error else tr("There are no cases."))
        return self.source

    def edit(self, change: Callable[[Worksheet], CaseEdits]) -> bool:
        # An undo that has not been read yet must not be built over.
        if self.source is None or self._sheet_edits != self.session.desk.case_edits:
            return False
        try:
            edits = change(self.sheet)
        except CovelError as error:
            self.session.complain(error)
            return False
        self.sheet = Worksheet(self.sheet.table, edits, self.source.checked.mapping)
        self._sheet_edits = edits
        self.session.set_cases(edits)
        self.changed.emit()
        self.refresh()
        return True

    def holds_set_of(self, run: Run) -> bool:
        """By its file; or, as a set can be saved under a new name, by a question and its cases."""
        snapshot, source = run.snapshot, self.source
        if snapshot.set_path and snapshot.set_path == _resolved(self.session.desk.origin.path):
            return True
        if source is None or not set(snapshot.questions) & set(source.request.questions):
            return False
        sample = run.fingerprints[:: max(1, len(run.fingerprints) // _SAMPLED_CASES)]
        return 2 * int(np.isin(source.checked.cases.fingerprints, sample).sum()) > len(sample)

    async def copy_label(self, run: Run, question: str, case: int) -> bool:
        """From a run to the same case of this set, if it is here."""
        if not self.holds_set_of(run) or self.error:
            return False
        source, asked = await self.current(), run.snapshot.request.questions[question]
        here = source.request.questions.get(question)
        theirs, ours = same_cases(run.fingerprints, source.checked.cases.fingerprints)
        if here is None or not is_comparable(asked, here) or case not in theirs:
            return False
        label = translation(asked, here)[run.facts.labels[question][case]]
        positions = np.delete(np.arange(len(self.sheet)), list(source.checked.problems))
        cells = {source.checked.layout.labels[question]: labels_of(here).cell(label)}
        change = {int(positions[ours[theirs == case][0]]): cells}
        return label != UNOFFERED and self.edit(lambda sheet: sheet.with_cells(change))

    async def save(self, *, as_new: bool) -> str:
        """Beside the set, which must have a file. Returns what to tell the user."""
        async with self._saving:
            checked, desk = (await self.current()).checked, self.session.desk
            typed = compact_json([edit.cells for edit in desk.case_edits.rows])
            if self.session.workspace.home.hide_keys(typed) != typed:
                raise CovelError(tr("This holds one of your API keys."))
            was = now = checked.mapping
            if desk.case_edits or as_new:
                now = await asyncio.to_thread(
                    save_cases, self.sheet, was, checked.layout, desk.origin.path, as_new=as_new
                )
            if self.session.desk.origin.path == desk.origin.path:
                self.session.note_cases_saved(
                    desk.case_edits, now.to_json(desk.draft.outer.get("cases"))
                )
        names = {"file": Path(now.file).name, "original": Path(was.file).name}
        if as_new or was.file in ("", now.file):
            return tr("Saved the set, and its cases in {file}", file=names["file"])
        return tr("The cases are now in a copy, {file}. {original} is left as it was.", **names)

    def _inputs(self) -> tuple[object, ...]:
        desk = self.session.desk
        try:
            stamp = _stamp(desk, CaseMapping.of(desk.draft.outer))
        except CovelError:
            stamp = None
        return replace(desk.draft, state=Value()), desk.origin.path, desk.case_edits, stamp

    async def _read_until_current(self) -> None:
        try:
            while (inputs := self._inputs()) != self._seen:
                desk, hide_keys = self.session.desk, self.session.workspace.home.hide_keys
                try:
                    read = await asyncio.to_thread(self._read, desk, hide_keys)
                except CovelError as error:
                    error.cause, error.advice = hide_keys(error.cause), hide_keys(error.advice)
                    self.source, self.error = None, error
                else:
                    if self._inputs() != inputs:
                        continue
                    (self.sheet, self.flat, self.source), self.error = read, None
                    self._sheet_edits = desk.case_edits
                self._seen = inputs
        finally:
            self._reading = None
        self.changed.emit()
        self.checked.emit()

    def _read(self, desk: Desk, hide_keys: Callable[[str], str]) -> tuple[Worksheet, Table, Source]:
        task, mapping = task_of(desk), CaseMapping.of(desk.draft.outer)
        request = task.request if task else questions_of(desk)
        path = cases_path(desk.origin.path, mapping)
        if (stamp := _stamp(desk, mapping)) != self._file[0]:
            hints = mapping.hints(request.questions)
            self._file = stamp, read_table(path, hints) if mapping.file else Table()
        sheet = Worksheet(self._file[1], desk.case_edits, mapping)
        flat = sheet.flattened()
        checked: Checked = check_cases(flat, mapping, request.questions, hide_keys)
        name = desk.draft.name or Path(desk.origin.path or mapping.file).stem
        paths = _resolved(desk.origin.path), _resolved(str(path) if mapping.file else "")
        return sheet, flat, Source(request, checked, name, *paths, task)


def task_of(desk: Desk) -> Task | None:
    return Task.of(desk.draft.outer["task"]) if desk.draft.is_task else None


def questions_of(desk: Desk) -> EvaluationRequest:
    if task := task_of(desk):
        return task.request
    if desk.draft.unread_json is not None:
        raise DraftError(tr("The JSON view holds text that cannot be read."), Spot("state"))
    try:
        return to_request(replace(desk.draft, state=Value()))
    except DraftError as error:
        # The forms are out of sight here, so the message has to say which question it means.
        if error.spot.question is None:
            raise
        name = shorten(desk.draft.questions[error.spot.question].name.strip(), 40)
        named = tr("{place}: {text}", place=name, text=error.message) if name else error.message
        raise DraftError(named, error.spot) from None


def _stamp(desk: Desk, mapping: CaseMapping) -> object:
    """Equal for as long as reading the file again would give the same table."""
    if not mapping.file:
        return None
    path = cases_path(desk.origin.path, mapping)
    try:
        status = path.stat()
    except (OSError, ValueError):
        return path
    return path, status.st_mtime_ns, status.st_size, mapping.state, mapping.encoding, mapping.sheet


def _resolved(path: str) -> str:
    return path and str(Path(path).resolve())
