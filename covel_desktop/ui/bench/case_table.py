"""The cases as a table, labelled and edited from the keyboard."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QAbstractItemModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QMenu, QStyleOptionViewItem, QTableView, QWidget

from covel_desktop.bench.cases.labels import BLANK, UNREADABLE, Vocabulary, kinds, labels_of
from covel_desktop.bench.cases.mapping import ROLES
from covel_desktop.bench.cases.table import Cell, folded, is_blank
from covel_desktop.bench.runs.jobs import Source
from covel_desktop.contract.jsontext import as_text
from covel_desktop.i18n import shorten, tr
from covel_desktop.ui.bench.case_book import CaseBook
from covel_desktop.ui.bench.cell_dialog import CellDialog
from covel_desktop.ui.bench.label_keys import LabelKeys, Pick
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.widgets.item_list import Index
from covel_desktop.ui.widgets.tables import CellPainter, Shown, Table

_LONGEST_INLINE = 300
_OPENING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2)
_CLEARING_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
_STATE_WIDTH, _OTHER_WIDTH = 330, 112
_HEADING_MARGIN = 24


@dataclass(frozen=True)
class Column:
    name: str
    heading: str
    vocabulary: Vocabulary | None = None
    first_digit: int = 1
    """Levels and booleans count from 0, as they do in a file."""


def _columns(source: Source, names: list[str]) -> list[Column]:
    layout = source.checked.layout
    columns = [Column(name, name) for name in layout.state]
    for name, question in source.request.questions.items():
        column = layout.labels[name]
        heading = name if folded(column) == folded(name) else f"{name} ({column})"
        columns.append(Column(column, heading, labels_of(question), int(question.type == "choice")))
    spelling = {folded(name): name for name in names}
    exact = [spelling.get(folded(f), f) for f in (source.task.exact_fields if source.task else ())]
    columns += [Column(name, name) for name in exact if name not in layout.state]
    columns.append(Column(layout.roles["kind"], tr(ROLES["kind"]), kinds()))
    notes = [
        Column(name, tr(ROLES[role]))
        for role, name in layout.roles.items()
        if role != "kind" and name not in exact
    ]
    used = {column.name for column in (*columns, *notes)}
    others = [name for name in dict.fromkeys(names) if name.strip() and name not in used]
    return [*columns, *(Column(name, name) for name in others), *notes]


class CaseTable(Table):
    moved = Signal()

    def __init__(self, book: CaseBook) -> None:
        super().__init__(
            tr("Cases"), self._shown, lambda row: book.sheet.number(self.positions[row])
        )
        self._book = book
        self.columns: list[Column] = []
        self.positions: Sequence[int] = ()
        """Of the rows in view, in the worksheet."""
        self._source: Source | None = None
        self._keys: dict[str, LabelKeys] = {}
        self._labelled: list[int] = []
        book.session.typing_ended.connect(self.commit)
        self.setItemDelegate(_Editing(self))
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.doubleClicked.connect(self.open_cell)
        self.selectionModel().currentChanged.connect(self.moved)

    def show_rows(self, positions: Sequence[int]) -> None:
        source = self._book.source
        if source and source is not self._source:
            self._source, self.columns = source, _columns(source, self._book.sheet.names)
        self.positions = positions if source else ()
        states = len(source.checked.layout.state) if source else 1
        least = max(_STATE_WIDTH // states, _OTHER_WIDTH)
        measure = self.horizontalHeader().fontMetrics().horizontalAdvance
        widths = [least] * states + [
            min(max(measure(one.heading) + _HEADING_MARGIN, _OTHER_WIDTH), _STATE_WIDTH // 2)
            for one in self.columns[states:]
        ]
        self.display([column.heading for column in self.columns], len(self.positions), widths)

    @property
    def position(self) -> int | None:
        row = self.currentIndex().row()
        return self.positions[row] if 0 <= row < len(self.positions) else None

    @property
    def column(self) -> Column:
        return self.columns[max(0, self.currentIndex().column())]

    @property
    def selected(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = [
            (one.top(), one.bottom() + 1) for one in map(selection.at, range(selection.size()))
        ]
        chosen = {position for top, end in spans for position in self.positions[top:end]}
        return sorted(chosen) or [position for position in (self.position,) if position is not None]

    def value_at(self, index: Index) -> Cell:
        return self._book.sheet.cell(self.positions[index.row()], self.columns[index.column()].name)

    def write(self, positions: list[int], column: Column, cell: Cell) -> bool:
        changes = {position: {column.name: cell} for position in positions}
        return self._book.edit(lambda sheet: sheet.with_cells(changes))

    @property
    def is_editing(self) -> bool:
        return self.state() == QTableView.State.EditingState

    def commit(self) -> None:
        if self.is_editing and (editor := self.indexWidget(self.currentIndex())):
            self.commitData(editor)
            self.closeEditor(editor, CellPainter.EndEditHint.NoHint)

    def open_cell(self) -> None:
        if (position := self.position) is None:
            return
        column, cell = self.column, self.value_at(self.currentIndex())
        if is_blank(cell) and self._book.sheet.holds_json(column.name):
            cell = {}
        if column.vocabulary:
            self._offer_labels(column, column.vocabulary)
        elif _fits_inline(cell):
            self.edit(self.currentIndex())
        else:
            workspace = self._book.session.workspace
            CellDialog(
                workspace, column.heading, cell, partial(self.write, [position], column)
            ).open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_plain = not event.modifiers() & (
            Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
        )
        if self.position is None or not is_plain or self.is_editing:
            super().keyPressEvent(event)
        elif event.key() in _OPENING_KEYS or event.text() == " ":
            self.open_cell()
        elif event.key() in _CLEARING_KEYS:
            self.write(self.selected, self.column, "")
        elif event.text() and event.text().isprintable():
            self._type(event.text())
        else:
            super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if self.position is not None and event.commitString():
            self._type(event.commitString())

    def keys_of(self, column: Column) -> LabelKeys:
        assert column.vocabulary
        known = self._keys.get(column.name)
        if known is None or known.vocabulary.keys != column.vocabulary.keys:
            known = self._keys[column.name] = LabelKeys(column.vocabulary, column.first_digit)
        return known

    def _type(self, text: str) -> None:
        column = self.column
        if not column.vocabulary:
            self.open_cell()
            if isinstance(editor := QApplication.focusWidget(), LineInput):
                editor.insert(text)
            return
        current = column.vocabulary.read(self.value_at(self.currentIndex()))
        if pick := self.keys_of(column).pick(text, current):
            self._label(pick)

    def _label(self, pick: Pick) -> None:
        column, here = self.column, self.currentIndex()
        assert column.vocabulary
        if not pick.continues:
            self._labelled = self.selected
        is_written = self.write(self._labelled, column, column.vocabulary.cell(pick.place))
        if is_written and pick.is_certain and self._labelled == [self.position]:
            self.go_to(here.row() + 1, here.column())

    def _offer_labels(self, column: Column, vocabulary: Vocabulary) -> None:
        menu, digits = (
            QMenu(self),
            {place: digit for digit, place in self.keys_of(column).digits.items()},
        )
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for place, title in [*enumerate(vocabulary.titles), (BLANK, tr("(blank)"))]:
            text = " ".join(shorten(title, 60).split()).replace("&", "&&")
            menu.addAction(
                f"{text}\t{digits.get(place, '')}",
                partial(self._label, Pick(place, is_certain=True)),
            )
        menu.setActiveAction(
            menu.actions()[max(0, vocabulary.read(self.value_at(self.currentIndex())))]
        )
        menu.popup(self.viewport().mapToGlobal(self.visualRect(self.currentIndex()).bottomLeft()))

    def _shown(self, row: int, place: int) -> Shown:
        sheet, position, column = self._book.sheet, self.positions[row], self.columns[place]
        cell = sheet.cell(position, column.name)
        text = "" if cell is None else as_text(cell)
        ink = "accent_text" if sheet.is_edited(position, column.name) else "text"
        if column.vocabulary:
            if (label := column.vocabulary.read(cell)) == UNREADABLE:
                return Shown(text, "danger", "danger_soft")
            text = "" if label == BLANK else column.vocabulary.titles[label]
        has_problem = place == 0 and self._source and position in self._source.checked.problems
        return Shown(text, ink, "danger_soft" if has_problem else "")


def _fits_inline(cell: Cell) -> bool:
    is_line = (
        isinstance(cell, str) and len(cell) <= _LONGEST_INLINE and not {"\n", "\r"} & set(cell)
    )
    return cell is None or is_line


class _Editing(CellPainter):
    def __init__(self, table: CaseTable) -> None:
        super().__init__(table)
        self._table = table

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = LineInput(tr("Cell"), text=self._table.value_at(index) or "")
        editor.setParent(parent)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """It was filled when it was made."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: QModelIndex) -> None:  # type: ignore[override]
        table = self._table
        QApplication.inputMethod().commit()
        if isinstance(editor, LineInput) and editor.text() != (table.value_at(index) or ""):
            table.write(
                [table.positions[index.row()]], table.columns[index.column()], editor.text()
            )
