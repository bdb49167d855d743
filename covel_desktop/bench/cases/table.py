"""A file of cases as columns, whatever its format."""

import unicodedata
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from statistics import median_high
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr

MOST_CASES = 1_000_000
MOST_COLUMNS = 1000
HEADER_WITHIN = 30

_ROWS_AT_A_TIME = 2000
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200c\u200d\u2060"))

Cell = Any
"""Text. In a JSON file it is any value, and None where a row lacks it."""


def folded(text: str) -> str:
    """What names and labels are compared by."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).split()).casefold()


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


@dataclass(frozen=True)
class Hints:
    """What is known about a file before it is read."""

    state: tuple[str, ...] = ()
    """Columns that its header must have."""
    others: tuple[str, ...] = ()
    """Columns that it may have."""
    encoding: str = ""
    sheet: str = ""
    header_row: int = 0
    """0 if it is to be found."""

    def match(self, row: Sequence[str]) -> int:
        """How much a row looks like the header: 0 without the state's columns."""
        names = {folded(cell[:200]) for cell in row}
        if not self.state or not names.issuperset(map(folded, self.state)):
            return 0
        return 1 + len(names.intersection(map(folded, self.others)))


@dataclass
class Table:
    names: list[str] = field(default_factory=list)
    columns: list[list[Cell]] = field(default_factory=list)
    numbers: Sequence[int] = ()
    """Each row's, as a spreadsheet shows it."""
    width: int = 0
    """How many cells the file's header has."""
    widths: dict[int, int] = field(default_factory=dict)
    """For each row that had more or fewer cells than the header, how many."""
    header_row: int = 0
    encoding: str = ""
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    digest: str = ""
    writers: "list[Writer]" = field(default_factory=list)
    """The styles that the file may have been written in."""

    def __len__(self) -> int:
        return len(self.numbers)

    def find(self, name: str) -> int | None:
        """Raises if two columns have the name."""
        wanted = folded(name)
        found = [n for n, one in enumerate(self.names) if wanted and folded(one) == wanted]
        exact = [n for n in found if self.names[n] == name]
        if len(found) > 1 and len(exact) != 1:
            raise CovelError(
                tr("Two columns are named “{name}”.", name=name),
                tr("Rename or remove one of them."),
            )
        return next(iter(exact or found), None)

    def rows(self) -> Iterator[tuple[Cell, ...]]:
        return zip(*self.columns, strict=True)

    def filled_rows(self) -> Iterator[tuple[Cell, ...]]:
        return (row for row in self.rows() if not all(map(is_blank, row)))


Writer = Callable[[Table], bytes]


def row_error(number: int, text: str, advice: str = "") -> CovelError:
    cause = tr("Row {number}: {text}", number=number, text=text)
    return CovelError(cause, advice, details={"row": number})


def too_many_cases() -> CovelError:
    return CovelError(
        tr("It has more than {limit:,} cases.", limit=MOST_CASES), tr("Split it, or take a sample.")
    )


def too_many_columns() -> CovelError:
    return CovelError(tr("It has more than {limit:,} columns.", limit=MOST_COLUMNS))


def header_index(top: Sequence[Sequence[str]], hints: Hints) -> int:
    """People put titles, notes and empty rows above it."""
    if hints.header_row:
        return min(hints.header_row, len(top)) - 1
    filled = [sum(not is_blank(cell) for cell in row) for row in top]
    matches = [hints.match(row) for row in top]
    for n in range(1, len(top)):
        # Under a row as full as its own, a lone “text” or “state” is somebody's cell.
        if matches[n] == 1 and filled[n - 1] and max(filled[:n]) >= max(filled[n], 2):
            matches[n] = 0
    if best := max(matches):
        equals = [n for n, match in enumerate(matches) if match == best]
        # A title may be the very word that names the state's column.
        return next((n for n in equals if filled[n] > 1), equals[0])
    used = [row for row, count in zip(top, filled, strict=True) if count]
    least = max(
        median_high([count for count in filled if count]), min(2, median_high(map(len, used)))
    )
    return next((n for n, count in enumerate(filled) if count >= least), top.index(used[0]))


def from_grid(rows: Iterator[list[str]], hints: Hints) -> Table:
    """The rows of a spreadsheet, from its first."""
    top: list[list[str]] = []
    skipped = 0
    for row in rows:
        if top or hints.header_row or _has_text(row):
            top.append(row)
        else:
            skipped += 1
        if len(top) >= max(HEADER_WITHIN, hints.header_row):
            break
    if not any(map(_has_text, top)):
        raise CovelError(tr("It is empty."))
    index = header_index(top, hints)
    names, header_row = top[index], skipped + index + 1
    if len(names) > MOST_COLUMNS:
        raise too_many_columns()
    numbers = array("q")
    table = Table(names, [[] for _ in names], numbers, len(names), header_row=header_row)
    body = enumerate(chain(top[index + 1 :], rows), start=header_row + 1)
    while batch := list(islice(body, _ROWS_AT_A_TIME)):
        kept = []
        for number, row in batch:
            if not _has_text(row):
                continue
            if len(row) != len(names):
                if len(row) < len(names) or _has_text(row[len(names) :]):
                    table.widths[len(numbers)] = len(row)
                row = (row + [""] * len(names))[: len(names)]
            kept.append(row)
            numbers.append(number)
        if len(numbers) > MOST_CASES:
            raise too_many_cases()
        _extend(table.columns, zip(*kept, strict=True))
    return table


def _has_text(row: Iterable[str]) -> bool:
    return bool("".join(row).strip())


def _extend(columns: list[list[Cell]], parts: Iterable[Collection[str]]) -> None:
    for column, part in zip(columns, parts, strict=False):
        # Labels repeat, and a million copies of one would take 50 MB.
        first: dict[str, str] = {}
        column += map(first.setdefault, part, part)
