"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from covel_desktop.bench.cases.table import HEADER_WITHIN, Hints, Table, from_grid
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import listing, tr

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_MOST_UNPACKED_MEGABYTES = 2048
_MOST_CELLS = 50_000_000
_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')


def read_workbook(content: bytes, hints: Hints) -> Table:
    try:
        if content.startswith(SIGNATURES[0]):
            _check_size(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            sheet = _choose_sheet(book, names, hints)
            table = from_grid(_rows(sheet), hints)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise CovelError(
            tr("It is not a workbook that this app can read."),
            tr("Remove any password, and save it as .xlsx or .csv."),
        ) from None
    table.sheets, table.sheet = names, sheet.name
    return table


def _choose_sheet(book: CalamineWorkbook, names: list[str], hints: Hints) -> CalamineSheet:
    which = tr("Name one of these as “sheet”: {choices}.", choices=listing(names, 12))
    if hints.sheet:
        if hints.sheet not in names:
            raise CovelError(tr("It has no sheet named “{name}”.", name=hints.sheet), which)
        return book.get_sheet_by_name(hints.sheet)
    sheets = [sheet for sheet in map(book.get_sheet_by_name, names) if sheet.height]
    if not sheets:
        raise CovelError(tr("It is empty."))
    fitting = [
        sheet
        for sheet in sheets
        if any(map(hints.match, islice(filter(any, _rows(sheet)), HEADER_WITHIN)))
    ]
    if len(fitting) > 1:
        raise CovelError(tr("More than one of its sheets has these columns."), which)
    return fitting[0] if fitting else max(sheets, key=lambda sheet: sheet.height)


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    for row in sheet.iter_rows() if sheet.height else ():
        yield [cell if isinstance(cell, str) else _text(cell) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        # Excel keeps, and shows, 15 digits.
        return f"{cell:.15g}"
    return cell.isoformat(" ") if isinstance(cell, datetime) else str(cell)


def _check_size(content: bytes) -> None:
    """A sheet is loaded as a full grid, so one stray cell far away would use up all memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED_MEGABYTES * 2**20:
            raise CovelError(
                tr("Unpacked, it is larger than {limit} MB.", limit=_MOST_UNPACKED_MEGABYTES)
            )
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    _check_sheet(sheet)


def _check_sheet(sheet: IO[bytes]) -> None:
    piece = sheet.read(2**20)
    stated = _DIMENSION.search(piece)
    # Some programs state A1 whatever the size; others count cells that only have a colour.
    if stated and 1 < _column_number(stated[1]) * int(stated[2]) <= _MOST_CELLS:
        return
    widest, longest = b"A", 1
    while piece:
        if found := _FILLED_CELL.findall(piece):
            widest = max({widest, *(letters for letters, _ in found)}, key=_column_number)
            longest = max(longest, int(found[-1][1]))
        more = sheet.read(2**20)
        piece = more and piece[-200:] + more
    if _column_number(widest) * longest > _MOST_CELLS:
        raise CovelError(
            tr("A sheet reaches as far as cell {cell}.", cell=f"{widest.decode()}{longest}"),
            tr("Copy the cases to a new workbook, or save them as .csv."),
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
