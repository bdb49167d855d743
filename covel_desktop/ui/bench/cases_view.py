"""The Cases tab: the table, what narrows it, and what is wrong with it."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from covel_desktop.bench.cases.facts import length_of
from covel_desktop.bench.cases.files import SUFFIXES
from covel_desktop.bench.cases.mapping import CaseMapping
from covel_desktop.bench.cases.saving import cases_path
from covel_desktop.bench.runs.fitness import misfit
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import as_text
from covel_desktop.i18n import current_language, shorten, tr, tr_count
from covel_desktop.playground.draft import DraftError
from covel_desktop.playground.question_sets import LABELLED_EXAMPLE, examples
from covel_desktop.ui.bench.case_book import CaseBook, questions_of
from covel_desktop.ui.bench.case_table import CaseTable
from covel_desktop.ui.bench.import_dialog import ImportDialog
from covel_desktop.ui.bench.name_dialog import NameDialog
from covel_desktop.ui.bench.narrowing import FILTERS, narrowed
from covel_desktop.ui.bench.task_dialog import TaskDialog
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.playground.files import SetFiles
from covel_desktop.ui.theme import SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry, with_keys
from covel_desktop.ui.widgets.dialogs import choose_path
from covel_desktop.ui.widgets.inputs import Picker, SearchInput, TextInput
from covel_desktop.ui.widgets.labels import Line
from covel_desktop.ui.widgets.layout import STRETCH, column, row
from covel_desktop.ui.widgets.notices import Banner, EmptyState

_MOST_PREVIEWED = 3000
_LONG = length_of("x" * 100)


class CasesView(QWidget):
    def __init__(self, book: CaseBook, files: SetFiles, parent: QWidget) -> None:
        super().__init__(parent)
        self._book, self._files = book, files
        self._session, self._workspace = book.session, book.session.workspace
        self._narrowing = Latest(self._workspace, lambda _: None)
        self._narrowed_from = "", -1
        self._table = CaseTable(book)
        self._search, self._filter = SearchInput(tr("Search the cases")), Picker(tr("Show"))
        self._filter.offer([(tr(label), key) for key, label in FILTERS.items()])
        self._filter.setFixedWidth(150)
        self._state = TextInput(tr("State of this case"), lines=(2, 2))
        self._state.setReadOnly(True)
        self._hint, self._problem = Line(role="hint"), Line(role="fault")
        self._problems = Banner(
            "warning", beside=Button(tr("Show them"), self._show_problems, "link")
        )
        self._choose_columns = Button(tr("Choose the columns…"), self._remap, "link")
        self._misfit = Banner("warning", beside=self._choose_columns)
        self._mend = Button("", self._mend_error)
        self._error = Banner("error", beside=self._mend)
        self._empty, self._no_questions = self._invitations()
        self._waiting = Line(tr("Reading the cases…"), "muted")
        self._sheet = QWidget(self)
        add = Button(tr("Add a case"), self._add, icon="add")
        tools = row(
            (self._search, 1), self._filter, add, MenuButton(tr("More for the cases"), self._menu)
        )
        foot = column(self._state, row(self._problem, self._hint, STRETCH), gap=TIGHT)
        column(tools, self._misfit, self._problems, (self._table, 1), foot, on=self._sheet)
        parts = (
            self._error,
            self._waiting,
            self._empty,
            self._no_questions,
            (self._sheet, 99),
            STRETCH,
        )
        column(*parts, gap=SMALL, on=self)
        self.setFocusProxy(self._table)
        book.changed.connect(self._redraw)
        book.session.opened.connect(self._show_all)
        self._table.moved.connect(self._describe_cell)
        self._search.textChanged.connect(self._narrow)
        self._filter.activated.connect(self._narrow)
        for keys, (_, _, action) in self._commands().items():
            QShortcut(QKeySequence(keys), self).activated.connect(action)
        QShortcut(QKeySequence("Ctrl+F"), self).activated.connect(self._search.setFocus)
        self._redraw()

    @property
    def is_editing(self) -> bool:
        return self._table.is_editing

    def import_file(self, path: Path) -> None:
        self._table.commit()
        try:
            request = questions_of(self._session.desk)
        except CovelError as error:
            self._workspace.complain(CovelError(tr("Finish the questions first."), error.message))
        else:
            ImportDialog(self._session, request, path).open()

    def choose_file(self) -> None:
        pattern = tr("Cases") + f" ({' '.join('*' + suffix for suffix in SUFFIXES)})"
        folder = Path(path).parent if (path := self._session.desk.origin.path) else None
        choose_path(self, tr("Import cases"), self.import_file, pattern=pattern, folder=folder)

    def _invitations(self) -> tuple[EmptyState, EmptyState]:
        def example() -> Button:
            name = f"{LABELLED_EXAMPLE}.{current_language()[:2]}"
            return Button(
                tr("Load an example"),
                lambda: self._files.load_example(examples()[name].draft),
                icon="examples",
            )

        return EmptyState(
            "bench",
            tr("Add cases with known answers"),
            tr("A case is a state with the right answers. Import a spreadsheet, or type a few."),
            Button(tr("Import a file…"), self.choose_file, "primary", "upload"),
            Button(tr("Add a case"), self._add, icon="add"),
            example(),
        ), EmptyState(
            "bench",
            tr("Measure how often a model is right"),
            tr(
                "The bench asks the playground's questions about many cases, and counts the "
                "mistakes. To test a chat model on structured replies, open the task in Examples."
            ),
            Button(tr("Write the questions"), self._go_to_playground, "primary", "playground"),
            Button(tr("Open a question set"), self._files.choose_file, icon="folder"),
            example(),
        )

    def _commands(self) -> dict[str, tuple[str, str, Callable[[], object]]]:
        return {
            "Ctrl+I": (tr("Import a file…"), "upload", self.choose_file),
            "Ins": (tr("Add a case"), "add", self._add),
            "Alt+Del": (tr("Remove the selected cases"), "delete", self._remove),
            "Ctrl+Z": (tr("Undo"), "undo", partial(self._step, back=True)),
            "Ctrl+Y": (tr("Redo"), "redo", partial(self._step, back=False)),
        }

    def _menu(self) -> list[MenuEntry]:
        has_file = bool(self._book.source and self._book.source.cases_path)
        return [
            (tr("Choose the columns…"), "edit", self._remap if has_file else None),
            (tr("Add a column…"), "add", self._add_column),
            *(
                (with_keys(text, keys), icon, run)
                for keys, (text, icon, run) in self._commands().items()
            ),
        ]

    def _redraw(self) -> None:
        book, draft = self._book, self._session.draft
        has_questions = bool(draft.questions) or draft.is_task
        self._error.display(book.error.message if book.error and has_questions else "")
        is_in_draft = isinstance(book.error, DraftError) or self._file is None
        self._mend.display(tr("Open the playground") if is_in_draft else tr("Choose the columns…"))
        if self._file and not is_in_draft and not self._file.is_file():
            self._mend.display(tr("Import a file…"))
        if self._is_task_at_fault:
            self._mend.display(tr("Edit the task…"))
        has_rows = book.source is not None and len(book.sheet) > 0
        self._no_questions.setVisible(not has_questions)
        self._waiting.setVisible(has_questions and not (book.source or book.error))
        self._empty.setVisible(book.source is not None and not has_rows)
        is_appearing = has_rows and self._sheet.isHidden()
        self._sheet.setVisible(has_rows)
        if is_appearing and self.isVisible():
            self._table.setFocus()
        count = len(book.source.checked.problems) if book.source else 0
        if self._is_narrowed and (book.sheet.table.digest, len(book.sheet)) == self._narrowed_from:
            # A row that is being labelled does not vanish from under the cursor.
            self._show_rows(self._table.positions)
        else:
            if self._filter.value() == "problems" and book.source and not count:
                self._filter.select("all")
            self._narrow()
        lengths = book.source.checked.cases.facts.lengths[:200].tolist() if book.source else []
        self._state.set_lines(4 if 2 * sum(n > _LONG for n in lengths) > len(lengths) else 2)
        text = tr_count("{count:,} row has a problem.", "{count:,} rows have problems.", count)
        self._problems.display(text if count else "")
        source = book.source
        self._misfit.display(misfit(source.task, source.checked) if source and source.task else "")
        self._choose_columns.setVisible(self._file is not None)

    @property
    def _is_narrowed(self) -> bool:
        return bool(self._search.text().strip()) or self._filter.value() != "all"

    def _narrow(self) -> None:
        self._narrowing.stop()
        if self._is_narrowed:
            self._show_rows([n for n in self._table.positions[:100] if n < len(self._book.sheet)])
            self._narrowing.start(self._find_rows)
        else:
            self._show_rows(range(len(self._book.sheet)))

    async def _find_rows(self) -> None:
        book = self._book
        checked = (await book.current()).checked
        wanted = self._filter.value(), self._search.text()
        positions = await asyncio.to_thread(narrowed, book.flat, checked, *wanted)
        self._narrowed_from = book.sheet.table.digest, len(book.sheet)
        self._show_rows(positions)

    def _show_rows(self, positions: Sequence[int]) -> None:
        self._table.show_rows(positions)
        self._describe_cell()

    def _describe_cell(self) -> None:
        table, source, position = self._table, self._book.source, self._table.position
        state, problem, hint = "", None, tr("No case matches.")
        if source and position is not None:
            cells = [self._book.sheet.cell(position, name) for name in source.checked.layout.state]
            state = " · ".join(
                as_text(cell)[:_MOST_PREVIEWED] for cell in cells if cell not in (None, "")
            )
            problem, hint = source.checked.problems.get(position), tr("Enter edits the cell.")
            if vocabulary := table.column.vocabulary:
                keys = [
                    f"[{d}] {shorten(vocabulary.titles[n].removeprefix(f'{d} · '), 16)}"
                    for d, n in table.keys_of(table.column).digits.items()
                ]
                hint = (
                    table.column.heading[:60]
                    + " · "
                    + tr("Enter lists them all, Del clears:")
                    + "  "
                    + "  ".join(keys)
                )
        if state != self._state.text():
            self._state.setPlainText(state)
        self._problem.display(problem.message if problem else "")
        self._problem.setVisible(problem is not None)
        self._hint.display(hint)

    def _show_all(self) -> None:
        self._filter.select("all")
        self._search.clear()

    def _show_problems(self) -> None:
        self._filter.select("problems")
        self._narrow()
        self._table.setFocus()

    @property
    def _file(self) -> Path | None:
        try:
            mapping = CaseMapping.of(self._session.draft.outer)
        except CovelError:
            return None
        return cases_path(self._session.desk.origin.path, mapping) if mapping.file else None

    @property
    def _is_task_at_fault(self) -> bool:
        error = self._book.error
        is_in_set = error is not None and (error.place[:1] == ("task",) or self._file is None)
        return is_in_set and self._session.draft.is_task

    def _mend_error(self) -> None:
        if self._is_task_at_fault:
            TaskDialog(self._book).open()
        elif isinstance(error := self._book.error, DraftError):
            self._go_to_playground()
            self._session.point_at(error)
        elif self._file is None:
            self._go_to_playground()
        else:
            (self._remap if self._file.is_file() else self.choose_file)()

    def _go_to_playground(self) -> None:
        self._workspace.playground_requested.emit("")

    def _remap(self) -> None:
        if self._file:
            self.import_file(self._file)

    def _add(self) -> None:
        self._table.commit()
        if not (source := self._book.source):
            return
        self._show_all()
        blank = {source.checked.layout.state[0]: ""}
        if self._book.edit(lambda sheet: sheet.with_cells({len(sheet): blank})):
            self._table.setFocus()
            self._table.go_to(len(self._book.sheet) - 1, 0)
            self._table.open_cell()

    def _remove(self) -> None:
        self._table.commit()
        chosen = self._table.selected
        if chosen and self._book.edit(lambda sheet: sheet.without(chosen)):
            text = tr_count("Removed {count:,} case", "Removed {count:,} cases", len(chosen))
            self._workspace.announce(text, partial(self._step, back=True))
            # After any other change, its button would undo that one.
            once = Qt.ConnectionType.SingleShotConnection
            self._session.changed.connect(self._take_back_offer, once)

    def _take_back_offer(self) -> None:
        self._workspace.announce("")

    def _add_column(self) -> None:
        def add(name: str) -> None:
            outer = self._session.draft.outer
            edits, mapping = self._book.sheet.with_column(name), CaseMapping.of(outer)
            sliced = replace(mapping, slices=(*mapping.slices, name))
            self._session.set_cases(edits, sliced.to_json(outer.get("cases")))

        NameDialog(self._workspace, tr("Add a column to slice by"), "", add).open()

    def _step(self, *, back: bool) -> None:
        """Not a change to the questions, which could not be seen from here."""
        self._table.commit()
        now, other = self._session.desk, self._session.timeline.next_step(back=back)
        if other is None or other.origin is not now.origin or other == now:
            return
        mappings = [desk.draft.outer.get("cases") for desk in (now, other)]
        if other.case_edits != now.case_edits or mappings[0] != mappings[1]:
            self._session.step(back=back)
        elif now.draft.is_task:
            self._session.step(back=back)
            self._workspace.announce(
                tr("Undid a change to the task") if back else tr("Redid a change to the task")
            )
        else:
            self._session.complain(
                CovelError(tr("The next step is in the playground. Take it there."))
            )
