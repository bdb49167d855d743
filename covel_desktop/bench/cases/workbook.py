"""Excel workbooks."""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import islice
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from covel_desktop.bench.cases.table import HEADER_WITHIN, Hints, Table, from_grid
from covel_desktop.bench.cases.xlsx_parts import check_size, error_cells
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import listing, tr

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_workbook(content: bytes, hints: Hints) -> Table:
    is_xlsx = content.startswith(SIGNATURES[0])
    try:
        if is_xlsx:
            check_size(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            sheet = _choose_sheet(book, names, hints)
            errors = error_cells(content, sheet.name) if is_xlsx else {}
            table = from_grid(_filled_down(sheet, _rows(sheet, errors)), hints)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ParseError):
        raise CovelError(
            tr("It is not a workbook that this app can read."),
            tr("Remove any password, and save it as .xlsx or .csv."),
        ) from None
    table.sheets, table.sheet = names, sheet.name
    return table


def _choose_sheet(book: CalamineWorkbook, names: list[str], hints: Hints) -> CalamineSheet:
    load = partial(book.get_sheet_by_name, load_merged_cells=True)
    which = tr("Name one of these as “sheet”: {choices}.", choices=listing(names, 12))
    if hints.sheet:
        if hints.sheet not in names:
            raise CovelError(tr("It has no sheet named “{name}”.", name=hints.sheet), which)
        return load(hints.sheet)
    sheets = [sheet for sheet in map(load, names) if sheet.height]
    if not sheets:
        raise CovelError(tr("It is empty."))
    fitting = [
        sheet
        for sheet in sheets
        if any(map(hints.match, islice(filter(any, _rows(sheet, {})), HEADER_WITHIN)))
    ]
    if len(fitting) > 1:
        raise CovelError(tr("More than one of its sheets has these columns."), which)
    return fitting[0] if fitting else max(sheets, key=lambda sheet: sheet.height)


def _rows(sheet: CalamineSheet, errors: dict[int, dict[int, str]]) -> Iterator[list[str]]:
    if sheet.start is None:
        return
    # Empty rows above the first cell are given, but not empty columns to its left.
    left = sheet.start[1]
    for number, row in enumerate(sheet.iter_rows()):
        texts = [cell if isinstance(cell, str) else _text(cell) for cell in row]
        for column, text in errors.get(number, {}).items():
            texts[column - left] = text
        yield texts


def _filled_down(sheet: CalamineSheet, rows: Iterator[list[str]]) -> Iterator[list[str]]:
    """A label merged over several cases is stored only in the first."""
    left = sheet.start[1] if sheet.start else 0
    starts = defaultdict(list)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        if 0 <= column - left < sheet.width:
            starts[top].append((column - left, bottom))
    merged: list[tuple[int, int, str]] = []
    for number, row in enumerate(rows):
        merged = [(column, bottom, text) for column, bottom, text in merged if bottom >= number]
        for column, _, text in merged if any(row) else ():
            row[column] = text
        merged += [(column, bottom, row[column]) for column, bottom in starts.get(number, ())]
        yield row


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        # Excel keeps, and shows, 15 digits.
        return f"{cell:.15g}"
    return cell.isoformat(" ") if isinstance(cell, datetime) else str(cell)
