"""From a table to cases, with every row that is wrong named before anything is spent."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from covel_desktop.bench.cases.facts import Cases, Facts, fingerprints_of, language_of, length_of
from covel_desktop.bench.cases.labels import BLANK, UNREADABLE, Vocabulary, kinds, vocabularies
from covel_desktop.bench.cases.mapping import CaseMapping, Layout, lay_out
from covel_desktop.bench.cases.table import Cell, Table, folded, is_blank
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.questions import Question, check_json
from covel_desktop.i18n import sentences, tr, tr_count

MOST_STATE_BYTES = 2**20

_MOST_NAMED = 10
_MOST_LISTED = 1000
_SEARCHED_AT_A_TIME = 1000
_TOTAL = re.compile(r"((grand )?totals?|sum|[合总總共][计計]|汇总|总数)[\d\s:,.()条行个例]*")


@dataclass(frozen=True)
class RowProblem:
    row: int
    """As a spreadsheet numbers it."""
    text: str

    @property
    def message(self) -> str:
        return tr("Row {number}: {text}", number=self.row, text=self.text)


@dataclass(frozen=True)
class Checked:
    cases: Cases
    """Of the rows that have no problem."""
    problems: dict[int, RowProblem]
    """By place in the table."""
    layout: Layout
    mapping: CaseMapping

    def require_clean(self) -> None:
        if not (problems := list(self.problems.values())):
            return
        more = len(problems) - _MOST_NAMED
        raise CovelError(
            sentences(
                *(problem.message for problem in problems[:_MOST_NAMED]),
                tr_count(
                    "{count:,} more row has a problem.", "{count:,} more rows have problems.", more
                )
                if more > 0
                else "",
            ),
            tr("Nothing was sent."),
            details={
                "row": problems[0].row,
                "rows": [{"row": p.row, "message": p.text} for p in problems[:_MOST_LISTED]],
            },
        )


def check_cases(
    table: Table,
    mapping: CaseMapping,
    questions: Mapping[str, Question],
    hide_keys: Callable[[str], str],
) -> Checked:
    if hide_keys(names := "\n".join(table.names)) != names:
        raise CovelError(tr("The name of a column holds one of your API keys."))
    layout = lay_out(table, mapping, questions)
    found: dict[int, str] = {}

    def cells(name: str) -> list[Cell]:
        return table.columns[table.names.index(name)] if name in table.names else [""] * len(table)

    def places(name: str, vocabulary: Vocabulary) -> list[int]:
        column = cells(name)
        read = vocabulary.read_all(column) if name in table.names else [BLANK] * len(table)
        complaints: dict[str, str] = {}
        for index in np.flatnonzero(np.equal(read, UNREADABLE)).tolist():
            if (text := as_text(column[index])) not in complaints:
                complaint = hide_keys(vocabulary.complaint(hide_keys(text)))
                complaints[text] = tr("{place}: {text}", place=name.strip(), text=complaint)
            found.setdefault(index, complaints[text])
        return read

    if _ends_in_total(table, layout, questions):
        found[len(table) - 1] = tr("This looks like a total, not a case. Remove it, or label it.")
    found.update((n, why) for n, why in ragged_rows(table, layout) if n not in found)
    states = _states([cells(name) for name in layout.state], mapping)
    texts = list(map(as_text, states))
    for index, problem in _state_problems(states, texts, mapping.is_object):
        found.setdefault(index, problem)
    labels = {name: places(layout.labels[name], v) for name, v in vocabularies(questions).items()}
    case_kinds = places(layout.roles["kind"], kinds())
    used = {*layout.state, *layout.labels.values(), layout.roles["kind"]} - set(layout.slices)
    others = {
        name: [cell if type(cell) is str else _shown(cell) for cell in column]
        for name, column in zip(table.names, table.columns, strict=True)
        if name.strip() and name not in used
    }
    for column in (texts, *others.values()):
        for index, problem in _unsafe_text(column, hide_keys):
            found.setdefault(index, problem)

    def good(column: list[Any]) -> list[Any]:
        return [cell for n, cell in enumerate(column) if n not in found] if found else column

    def numbers(column: Any) -> Any:
        return np.array(good(list(column)), np.int64)

    facts = Facts(
        numbers(table.numbers),
        {name: numbers(read) for name, read in labels.items()},
        np.maximum(numbers(case_kinds), 0),
        numbers(map(language_of, texts)),
        numbers(map(length_of, texts)),
        {name.strip(): good(column) for name, column in others.items()},
        [name.strip() for name in layout.slices if name in others],
    )
    problems = {index: RowProblem(table.numbers[index], found[index]) for index in sorted(found)}
    cases = Cases(good(states), fingerprints_of(good(texts)), facts)
    return Checked(cases, problems, layout, mapping)


def first_state(table: Table, mapping: CaseMapping) -> Any:
    """None if there are no rows."""
    places = map(table.find, mapping.state)
    columns = [[""] if place is None else table.columns[place][:1] for place in places]
    return _states(columns, mapping)[0] if len(table) else None


def ragged_rows(table: Table, layout: Layout) -> Iterator[tuple[int, str]]:
    """Cells may be missing at the end of a row, but not one that is read."""
    if not table.widths:
        return
    read = {*layout.state, *layout.labels.values()}
    needed = max(
        (n + 1 for n, name in enumerate(table.names[: table.width]) if name in read), default=0
    )
    for index, width in table.widths.items():
        if not needed <= width <= table.width:
            yield (
                index,
                sentences(
                    tr_count(
                        "It has {count} cell, and the header has {expected}.",
                        "It has {count} cells, and the header has {expected}.",
                        width,
                        expected=table.width,
                    ),
                    tr("Text with a separator or a line break in it needs quotes."),
                ),
            )


def _ends_in_total(table: Table, layout: Layout, questions: Mapping[str, Question]) -> bool:
    """A spreadsheet's last row that begins with the word, and has no label to vouch for it."""
    if not table.header_row or len(table) < 2:
        return False
    row = dict(zip(table.names, (column[-1] for column in table.columns), strict=True))
    first = next((as_text(cell) for cell in row.values() if not is_blank(cell)), "")
    return bool(_TOTAL.fullmatch(folded(first[:200]))) and all(
        vocabulary.read(row.get(layout.labels[name])) < 0
        for name, vocabulary in vocabularies(questions).items()
    )


def _shown(cell: Cell) -> str:
    return "" if cell is None else as_text(cell)


def _states(columns: list[list[Cell]], mapping: CaseMapping) -> list[Any]:
    if mapping.is_object:
        return [dict(zip(mapping.state, row, strict=True)) for row in zip(*columns, strict=True)]
    return [cell if isinstance(cell, str | dict | list) else _shown(cell) for cell in columns[0]]


def _state_problems(
    states: list[Any], texts: list[str], is_object: bool
) -> Iterator[tuple[int, str]]:
    for index, (state, text) in enumerate(zip(states, texts, strict=True)):
        if all(map(is_blank, state.values())) if is_object else not text or text.isspace():
            yield index, tr("The state is empty.")
        elif (
            4 * len(text) > MOST_STATE_BYTES
            and len(text.encode(errors="replace")) > MOST_STATE_BYTES
        ):
            yield index, tr("The state is larger than 1 MB.")
        elif state is not text:
            try:
                check_json(state)
            except ValueError as error:
                yield index, str(error)


def _unsafe_text(texts: list[str], hide_keys: Callable[[str], str]) -> Iterator[tuple[int, str]]:
    def problem(text: str) -> str:
        try:
            check_json(text)
        except ValueError as error:
            return str(error)
        return "" if hide_keys(text) == text else tr("This holds one of your API keys.")

    for start in range(0, len(texts), _SEARCHED_AT_A_TIME):
        batch = texts[start : start + _SEARCHED_AT_A_TIME]
        if problem("\n".join(batch)):
            yield from ((n, why) for n, text in enumerate(batch, start) if (why := problem(text)))
