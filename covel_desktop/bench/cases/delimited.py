"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, TextIO

from covel_desktop.bench.cases.formulas import GUARD_COLUMN, guarded, unguarded
from covel_desktop.bench.cases.table import (
    HEADER_WITHIN,
    Hints,
    Table,
    from_grid,
    header_index,
    row_error,
)
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr

_DELIMITERS = ",\t;|"
_EXCELS_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)

csv.field_size_limit(4 * 2**20)


@dataclass(frozen=True)
class Dialect:
    """The defaults are what Excel opens with a double click."""

    encoding: str = "utf-8-sig"
    delimiter: str = ","
    line_end: str = "\r\n"
    quoting: Literal[0, 1, 3] = csv.QUOTE_MINIMAL
    has_spaces: bool = False
    ends_in_line_end: bool = True
    is_guarded: bool = False

    def __call__(self, table: Table) -> bytes:
        content = io.StringIO(newline="")
        self.write(content, table.names, table.filled_rows())
        text = content.getvalue()
        return (text if self.ends_in_line_end else text.removesuffix(self.line_end)).encode(
            self.encoding
        )

    def write(self, file: TextIO, names: list[str], rows: Iterable[Sequence[str]]) -> None:
        # With LF alone as its line end, `csv` would leave a CR in a cell unquoted.
        writer = csv.writer(
            _LineEnds(file, self.line_end), delimiter=self.delimiter, quoting=self.quoting
        )
        if self.is_guarded:
            writer.writerow([*map(guarded, names), GUARD_COLUMN])
            writer.writerows([*map(guarded, row), ""] for row in rows)
        else:
            writer.writerow(names)
            writer.writerows(rows)


@dataclass(frozen=True)
class _LineEnds:
    file: TextIO
    line_end: str

    def write(self, line: str) -> None:
        self.file.write(line[:-2] + self.line_end)


def read_delimited(content: bytes, encoding: str, hints: Hints, usual: str) -> Table:
    """`usual` is the delimiter that the file's name suggests."""
    stated = _EXCELS_HINT.fullmatch(_lines(content, encoding).readline(20))
    delimiters = stated[1] if stated else dict.fromkeys(usual + _DELIMITERS)
    fits = [_fit(content, Dialect(encoding, delimiter), hints) for delimiter in delimiters]
    _, dialect = max(fits, key=lambda fit: fit[0])
    try:
        table = from_grid(_rows(content, dialect), hints)
    except _BadQuote:
        if dialect.delimiter != "\t":
            raise
        # Plain TSV has no quoting, and a player's line may well start with a quote.
        table = from_grid(_rows(content, replace(dialect, quoting=csv.QUOTE_NONE)), hints)
    if GUARD_COLUMN in table.names:
        dialect = replace(dialect, is_guarded=True)
        _remove_guard(table)
    line_end = "\r\n" if _lines(content, encoding).readline().endswith("\r\n") else "\n"
    table.writers = [
        replace(dialect, line_end=line_end, quoting=quoting, ends_in_line_end=ends)
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
        for ends in (True, False)
    ]
    return table


class _BadQuote(CovelError):
    pass


def _lines(content: bytes, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), encoding, newline="")


def _rows(content: bytes, dialect: Dialect, *, strict: bool = True) -> Iterator[list[str]]:
    lines = _lines(content, dialect.encoding)
    # Excel obeys this line, and does not count it as a row.
    if not _EXCELS_HINT.fullmatch(lines.readline(20)):
        lines = _lines(content, dialect.encoding)
    reader = csv.reader(
        lines,
        delimiter=dialect.delimiter,
        quoting=dialect.quoting,
        skipinitialspace=dialect.has_spaces,
        strict=strict,
    )
    number = 1
    try:
        for row in reader:
            yield row
            number += 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise row_error(
                number, tr("A cell is larger than 1 MB, or a quote is never closed.")
            ) from None
        found = row_error(
            number,
            tr("A quote is never closed, or text follows it."),
            tr('Put the whole cell in quotes, and write each quote inside it twice ("").'),
        )
        raise _BadQuote(found.cause, found.advice, details=found.details) from None


def _fit(content: bytes, dialect: Dialect, hints: Hints) -> tuple[tuple[int, ...], Dialect]:
    """How well a delimiter explains the first rows."""
    top: list[list[str]] = []
    with suppress(CovelError):
        rows = _rows(content, dialect, strict=False)
        filled = (row for row in rows if "".join(row).strip(_DELIMITERS).strip())
        top.extend(islice(filled, HEADER_WITHIN))
    if not top:
        return (), dialect
    index = header_index(top, replace(hints, header_row=0))
    header, below = top[index], top[index + 1 :]
    is_even = 2 * sum(len(row) == len(header) for row in below) >= len(below)
    # A space after every separator of the header is style. Any other belongs to its cell.
    has_spaces = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    has_spaces = has_spaces and not header[0].startswith(" ")
    score = hints.match(header), len(header) > 1 and is_even, index == 0, len(header)
    return score, replace(dialect, has_spaces=has_spaces)


def _remove_guard(table: Table) -> None:
    place = table.names.index(GUARD_COLUMN)
    del table.names[place], table.columns[place]
    table.names = [*map(unguarded, table.names)]
    table.columns = [[*map(unguarded, column)] for column in table.columns]
