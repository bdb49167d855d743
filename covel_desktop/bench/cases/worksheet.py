"""A table with the user's unsaved edits laid over it. Each edit gives new `CaseEdits`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from covel_desktop.bench.cases.mapping import CaseMapping
from covel_desktop.bench.cases.table import (
    MOST_CASES,
    Cell,
    Table,
    folded,
    is_blank,
    too_many_cases,
)
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.i18n import listing, tr
from covel_desktop.playground.desk import CaseEdit, CaseEdits

MOST_EDITS = 20_000


class Worksheet:
    """Its rows are the file's, less those removed, and then the new ones."""

    def __init__(self, table: Table, edits: CaseEdits, mapping: CaseMapping) -> None:
        self.table = table
        self._spelling = {folded(name): name for name in reversed(table.names)}
        self._spelled = {name: name for name in table.names}
        self._state = [self._spell(name) for name in mapping.state]
        if edits.rows and edits.file_digest != table.digest:
            edits = self._moved_to_this_file(edits)
        self.edits = edits
        self._changed = {edit.row: edit for edit in edits.rows if edit.row is not None}
        self._added = [edit for edit in edits.rows if edit.row is None]
        written = {name: None for edit in edits.rows for name in edit.cells or ()}
        added_names = dict.fromkeys(map(self._spell, (*written, *edits.new_columns)))
        self.names = table.names + [name for name in added_names if name not in table.names]
        self._column = {name: place for place, name in reversed([*enumerate(table.names)])}
        removed = [row for row, edit in self._changed.items() if edit.cells is None]
        self._kept: Sequence[int] = range(len(table))
        if removed:
            self._kept = np.delete(np.arange(len(table)), removed).tolist()

    def __len__(self) -> int:
        return len(self._kept) + len(self._added)

    def number(self, position: int) -> int:
        """A new row has the number that it would have at the end of the file."""
        if position < len(self._kept):
            return self.table.numbers[self._kept[position]]
        last = self.table.numbers[-1] if len(self.table) else self.table.header_row or 1
        return last + 1 + position - len(self._kept)

    def cell(self, position: int, name: str) -> Cell:
        if (edited := self._edited_cells(position)) and name in edited:
            return edited[name]
        if position < len(self._kept) and name in self._column:
            return self.table.columns[self._column[name]][self._kept[position]]
        return None

    def is_edited(self, position: int, name: str) -> bool:
        return name in self._edited_cells(position)

    def holds_json(self, name: str) -> bool:
        """Whether the file has objects or lists in this column, and not text."""
        cells = self.table.columns[self._column[name]] if name in self._column else []
        return isinstance(next((cell for cell in cells if cell is not None), ""), dict | list)

    def with_cells(self, changes: Mapping[int, Mapping[str, Cell]]) -> CaseEdits:
        """By position. Those past the end are new rows."""
        changed, added = dict(self._changed), list(self._added)
        for position, cells in sorted(changes.items()):
            cells = self._edited_cells(position) | dict(cells)
            if position >= len(self):
                added.append(CaseEdit(None, {}, cells))
            elif position >= len(self._kept):
                added[position - len(self._kept)] = CaseEdit(None, {}, cells)
            else:
                row = self._kept[position]
                before = self._row(row)
                # Typing a ragged row's cell again says that it is right as it stands.
                if row not in self.table.widths:
                    cells = {n: cell for n, cell in cells.items() if _differ(cell, before.get(n))}
                changed[row] = CaseEdit(row, before, cells)
        return self._gathered([e for e in changed.values() if e.cells != {}] + added)

    def without(self, positions: Iterable[int]) -> CaseEdits:
        gone, kept = set(positions), len(self._kept)
        rows = [self._kept[position] for position in gone if position < kept]
        changed = self._changed | {row: CaseEdit(row, self._row(row), None) for row in rows}
        added = [edit for n, edit in enumerate(self._added, start=kept) if n not in gone]
        return self._gathered([*changed.values(), *added])

    def with_column(self, name: str) -> CaseEdits:
        if not folded(name):
            raise CovelError(tr("A name is needed."))
        if folded(name) in map(folded, self.names):
            raise CovelError(tr("Two columns are named “{name}”.", name=name))
        return replace(self.edits, new_columns=(*self.edits.new_columns, name))

    def flattened(self) -> Table:
        if not self.edits:
            return self.table
        table, count = self.table, len(self._kept)
        blank = "" if table.width or not table.digest else None
        columns = [[*column] for column in table.columns]
        columns += [[blank] * len(table) for _ in self.names[len(columns) :]]
        place = {name: self.names.index(name) for name in self.names}
        for row, edit in self._changed.items():
            for name, cell in (edit.cells or {}).items():
                columns[place[self._spell(name)]][row] = blank if cell is None else cell
        if count < len(table):
            columns = [[column[row] for row in self._kept] for column in columns]
        for position in range(count, len(self)):
            cells = self._edited_cells(position)
            for name, column in zip(self.names, columns, strict=True):
                column.append(blank if cells.get(name) is None else cells[name])
        widths = {
            position: table.widths[row]
            for position, row in enumerate(self._kept if table.widths else ())
            if row in table.widths and not self._is_mended(row)
        }
        numbers = [*map(self.number, range(len(self)))]
        return replace(table, names=self.names, columns=columns, numbers=numbers, widths=widths)

    def _is_mended(self, row: int) -> bool:
        """With cells to spare the state may be cut short, and a new label does not mend that."""
        typed = self._changed[row].cells if row in self._changed else None
        if self.table.widths[row] > self.table.width:
            return any(self._spell(name) in self._state for name in typed or ())
        return bool(typed)

    def _spell(self, name: str) -> str:
        if name not in self._spelled:
            self._spelled[name] = self._spelling.setdefault(folded(name), name)
        return self._spelled[name]

    def _row(self, row: int) -> dict[str, Cell]:
        pairs = zip(self.table.names, self.table.columns, strict=True)
        return {name: column[row] for name, column in pairs}

    def _edited_cells(self, position: int) -> dict[str, Cell]:
        if position < len(self._kept):
            edit = self._changed.get(self._kept[position])
        else:
            edit = self._added[position - len(self._kept)] if position < len(self) else None
        return (
            {self._spell(name): cell for name, cell in (edit.cells or {}).items()} if edit else {}
        )

    def _gathered(self, rows: list[CaseEdit]) -> CaseEdits:
        if len(rows) > MOST_EDITS:
            raise CovelError(
                tr("At most {limit:,} rows can be changed at a time.", limit=MOST_EDITS),
                tr("Save the cases, and go on."),
            )
        if len(self._kept) + sum(edit.row is None for edit in rows) > MOST_CASES:
            raise too_many_cases()
        return CaseEdits(self.table.digest, tuple(rows), self.edits.new_columns)

    def _moved_to_this_file(self, edits: CaseEdits) -> CaseEdits:
        """Another program has changed it. An edit follows its state, or comes back as a new row."""

        def key(row: Mapping[str, Cell]) -> str:
            cells = {self._spell(name): cell for name, cell in row.items()}
            return compact_json([cells.get(name) for name in self._state])

        rows_by_state: dict[str, list[int]] = {key(e.before): [] for e in edits.rows if e.before}
        for row in range(len(self.table) if rows_by_state else 0):
            rows_by_state.get(key(self._row(row)), []).append(row)
        moved = []
        for edit in edits.rows:
            rows = rows_by_state[key(edit.before)] if edit.before else []
            if rows:
                row = min(
                    rows, key=lambda n: (self._row(n) != edit.before, abs(n - (edit.row or 0)))
                )
                rows.remove(row)
                moved.append(CaseEdit(row, self._row(row), edit.cells))
            elif edit.cells is not None:
                moved.append(CaseEdit(None, {}, edit.before | edit.cells))
        return CaseEdits(self.table.digest, tuple(moved), edits.new_columns)


def _differ(cell: Cell, other: Cell) -> bool:
    return cell != other and not (is_blank(cell) and is_blank(other))


def with_state_added(edits: CaseEdits, mapping: CaseMapping, state: Any) -> CaseEdits:
    """For the playground, which has not read the file. Labelling is left to the user."""
    if is_blank(state):
        raise CovelError(tr("The state is empty."))
    if mapping.is_object and not (isinstance(state, dict) and set(state) == set(mapping.state)):
        raise CovelError(
            tr(
                "In this set, a state is a JSON object with exactly these names: {names}.",
                names=listing([*mapping.state]),
            )
        )
    cells = dict(state) if mapping.is_object else {mapping.state[0]: state}
    if any(edit.row is None and cells.items() <= (edit.cells or {}).items() for edit in edits.rows):
        raise CovelError(tr("This state has already been added."))
    return replace(edits, rows=(*edits.rows, CaseEdit(None, {}, cells)))
