"""What an .xlsx file's XML says that the workbook library does not."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import IO
from xml.etree import ElementTree

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr

_MOST_UNPACKED_MEGABYTES = 2048
_MOST_CELLS = 50_000_000
_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_ERROR_CELL = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]* t="e"[^>/]*>(?:<f[^>]*>[^<]*(?:</f>)?)?<v>(#[ -;=-~]*)<'
)


def error_cells(content: bytes, sheet_name: str) -> dict[int, dict[int, str]]:
    """By row and column, from 0. The library reads “#N/A” as blank, which would mean unlabelled."""
    found: dict[int, dict[int, str]] = defaultdict(dict)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for part in _parts_of(archive, sheet_name):
            with archive.open(part) as sheet:
                suspects = (piece for piece in _pieces(sheet) if b' t="e"' in piece)
                for letters, row, text in chain.from_iterable(map(_ERROR_CELL.findall, suspects)):
                    found[int(row) - 1][_column_number(letters) - 1] = text.decode()
    return found


def _parts_of(archive: zipfile.ZipFile, sheet_name: str) -> list[str]:
    def elements(part: str) -> list[ElementTree.Element]:
        is_there = part in archive.namelist()
        return [*ElementTree.fromstring(archive.read(part)).iter()] if is_there else []

    links = [
        value
        for element in elements("xl/workbook.xml")
        if element.get("name") == sheet_name
        for attribute, value in element.items()
        if attribute.endswith("}id")
    ]
    targets = {
        posixpath.join("/xl", element.get("Target", ""))[1:]
        for element in elements("xl/_rels/workbook.xml.rels")
        if element.get("Id") in links
    }
    return [part for part in archive.namelist() if part in targets]


def _pieces(sheet: IO[bytes]) -> Iterator[bytes]:
    """They overlap by more than the longest formula, so that no cell is lost at a seam."""
    piece = b""
    while more := sheet.read(2**20):
        yield (piece := piece[-(2**15) :] + more)


def check_size(content: bytes) -> None:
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
    pieces = _pieces(sheet)
    first = next(pieces, b"")
    stated = _DIMENSION.search(first)
    # Some programs state A1 whatever the size; others count cells that only have a colour.
    if stated and 1 < _column_number(stated[1]) * int(stated[2]) <= _MOST_CELLS:
        return
    widest, longest = b"A", 1
    for piece in chain([first], pieces):
        if found := _FILLED_CELL.findall(piece):
            widest = max({widest, *(letters for letters, _ in found)}, key=_column_number)
            longest = max(longest, int(found[-1][1]))
    if _column_number(widest) * longest > _MOST_CELLS:
        raise CovelError(
            tr("A sheet reaches as far as cell {cell}.", cell=widest.decode() + str(longest)),
            tr("Copy the cases to a new workbook, or save them as .csv."),
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
