"""Opening a file of cases, and saving one without ever damaging the user's own."""

import codecs
import stat
from itertools import chain, count
from pathlib import Path

from covel_desktop.bench.cases.delimited import Dialect, read_delimited
from covel_desktop.bench.cases.formulas import is_risky
from covel_desktop.bench.cases.json_rows import JsonStyle, read_json
from covel_desktop.bench.cases.table import Cell, Hints, Table, Writer
from covel_desktop.bench.cases.workbook import SIGNATURES, read_workbook
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.playground.desk import digest
from covel_desktop.storage.atomic import save_file
from covel_desktop.storage.failures import cannot_read
from covel_desktop.storage.reading import detect_encoding

MOST_MEGABYTES = 1024
SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", ".xls")
ENCODINGS = ("utf-8", "gb18030", "big5", "utf-16", "cp1252")


def read_table(path: Path, hints: Hints) -> Table:
    try:
        if path.stat().st_size > MOST_MEGABYTES * 2**20:
            too_large = tr("It is larger than {limit} MB.", limit=MOST_MEGABYTES)
            raise in_file(path, CovelError(too_large))
        content = path.read_bytes()
    except OSError as error:
        raise cannot_read(path, error) from None
    try:
        table = _parse(content, path.suffix.lower(), hints)
    except CovelError as error:
        raise in_file(path, error) from None
    table.digest = digest(content)
    return table


def in_file(path: Path, error: CovelError) -> CovelError:
    error.cause = tr("{place}: {text}", place=path.name, text=error.cause)
    return error


def _parse(content: bytes, suffix: str, hints: Hints) -> Table:
    if content.startswith(SIGNATURES):
        return read_workbook(content, hints)
    is_json = suffix in (".json", ".jsonl", ".ndjson")
    encoding = hints.encoding or detect_encoding(content, () if is_json else ("big5", "cp1252"))
    try:
        encoding = codecs.lookup(encoding).name
        if encoding in ("ascii", "utf-8", "utf-8-sig"):
            encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
        if is_json:
            table = read_json(content, encoding, is_named_lines=suffix != ".json")
        else:
            table = read_delimited(content, encoding, hints, "\t" if suffix == ".tsv" else ",")
    except LookupError:
        raise CovelError(tr("“{name}” is not an encoding.", name=encoding)) from None
    except UnicodeError:
        raise CovelError(
            tr("It cannot be read as {encoding}.", encoding=encoding),
            tr("Name its encoding, or save it as UTF-8."),
        ) from None
    table.encoding = encoding
    return table


def save_in_place(
    path: Path, original: Table, edited: Table, new_cells: list[Cell], hints: Hints
) -> bool:
    """Only if writing the original would give the very bytes that the file has now."""
    faithful = (one for one in original.writers if _digest_by(one, original) == original.digest)
    if (writer := next(faithful, None)) is None:
        return False
    if isinstance(writer, Dialect) and not _can_hold(writer, original, new_cells):
        return False
    try:
        content = writer(edited)
        is_same = _cells(_parse(content, path.suffix.lower(), hints)) == _cells(edited)
        is_writable = path.stat().st_mode & stat.S_IWUSR
        if not (is_same and is_writable) or digest(path.read_bytes()) != original.digest:
            return False
    except (UnicodeError, OSError, CovelError):
        return False
    save_file(path, content, is_private=False)
    return True


def _can_hold(dialect: Dialect, original: Table, new_cells: list[Cell]) -> bool:
    """Without a guard against formulas, or a byte-order mark, that the file does not have."""
    texts = [cell for cell in new_cells if cell is not None]
    if not all(isinstance(text, str) for text in texts):
        return False
    if not dialect.is_guarded and any(map(is_risky, texts)):
        return False
    # Excel would garble the first Chinese in an English file.
    is_garbled = dialect.encoding == "utf-8" and not all(map(str.isascii, texts))
    return not (is_garbled and dialect(original).isascii())


def _cells(table: Table) -> tuple[list[str], list[tuple[Cell, ...]]]:
    """JSON gives its columns no order."""
    order = sorted(range(len(table.names)), key=table.names.__getitem__)
    ordered = Table(columns=[table.columns[place] for place in order])
    return sorted(table.names), [*ordered.filled_rows()]


def _digest_by(writer: Writer, table: Table) -> str:
    try:
        return digest(writer(table))
    except UnicodeError:
        return ""


def new_name(folder: Path, stem: str, table: Table) -> Path:
    """One that no file has, in a format that can hold these cells."""
    suffix = ".csv" if _is_all_text(table) else ".jsonl"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(path for name in names if not (path := folder / f"{name}{suffix}").exists())


def save_as_new(path: Path, table: Table) -> None:
    writer: Writer = JsonStyle()
    if path.suffix == ".csv":
        writer = Dialect(is_guarded=any(map(is_risky, chain(table.names, *table.columns))))
    try:
        save_file(path, writer(table), is_private=False)
    except UnicodeError:
        raise CovelError(tr("This holds a broken Unicode character.")) from None


def _is_all_text(table: Table) -> bool:
    return all(set(map(type, column)) <= {str} for column in table.columns)
