"""A JSON list of cases, and JSON Lines."""

import io
import json
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from covel_desktop.bench.cases.table import (
    MOST_CASES,
    MOST_COLUMNS,
    Table,
    folded,
    row_error,
    too_many_cases,
    too_many_columns,
)
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import JsonError, parse_json
from covel_desktop.i18n import tr


@dataclass(frozen=True)
class JsonStyle:
    is_list: bool = False
    line_end: str = "\n"
    ends_in_line_end: bool = True
    is_compact: bool = False
    has_nulls: bool = True
    is_ascii: bool = False

    def __call__(self, table: Table) -> bytes:
        encoder = json.JSONEncoder(
            ensure_ascii=self.is_ascii,
            separators=(",", ":") if self.is_compact else None,
            indent=2 if self.is_list and not self.is_compact else None,
        )
        rows = (
            {
                name: cell
                for name, cell in zip(table.names, row, strict=True)
                if self.has_nulls or cell is not None
            }
            for row in table.rows()
        )
        lines = map(encoder.encode, [list(rows)] if self.is_list else rows)
        text = "\n".join(lines) + "\n" * self.ends_in_line_end
        return text.replace("\n", self.line_end).encode()


def read_json(content: bytes, encoding: str, *, is_named_lines: bool) -> Table:
    def lines() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding)

    filled = (line.strip() for line in lines() if not line.isspace())
    first, second = next(filled, ""), next(filled, "")
    if not first:
        raise CovelError(tr("It is empty."))
    # Either kind is often saved under the other's name.
    is_whole_object = first.startswith("{") and first.endswith("}")
    is_list = first.startswith("[") or not (is_named_lines or (is_whole_object and second))
    table = _table(_items(lines().read()) if is_list else _parsed(lines()))
    ends = "\r\n" if b"\r\n" in content else "\n", content.endswith(b"\n")
    table.writers = [
        JsonStyle(is_list, *ends, *flags) for flags in product((False, True), repeat=3)
    ]
    return table


def _items(text: str) -> Iterable[tuple[int, Any]]:
    document = parse_json(text)
    if isinstance(document, dict):
        lists = [one for one in document.values() if isinstance(one, list)]
        document = document.get("cases", lists[0] if len(lists) == 1 else None)
    if not isinstance(document, list):
        raise CovelError(tr("It must be a list of cases, or hold one under “cases”."))
    if len(document) > MOST_CASES:
        raise too_many_cases()
    return enumerate(document, start=1)


def _parsed(lines: io.TextIOWrapper) -> Iterator[tuple[int, Any]]:
    if sum(not line.isspace() for line in lines) > MOST_CASES:
        raise too_many_cases()
    lines.seek(0)
    for number, line in enumerate(lines, start=1):
        try:
            if not line.isspace():
                yield number, parse_json(line)
        except JsonError as error:
            cause = tr("It is not valid JSON.") if error.offset is not None else error.cause
            raise row_error(number, cause, error.advice) from None


def _table(items: Iterable[tuple[int, Any]]) -> Table:
    numbers = array("q")
    table = Table(numbers=numbers)
    by_spelling: dict[str, list[Any]] = {}
    by_name: dict[str, list[Any]] = {}
    for number, item in items:
        if not isinstance(item, dict | str):
            raise row_error(number, tr("This must be a group of named fields."))
        for name, cell in (item if isinstance(item, dict) else {"state": item}).items():
            if (column := by_spelling.get(name)) is None:
                if len(by_spelling) >= MOST_COLUMNS:
                    raise too_many_columns()
                if folded(name) not in by_name:
                    table.names.append(name)
                    table.columns.append(by_name.setdefault(folded(name), []))
                column = by_spelling[name] = by_name[folded(name)]
            if (missing := len(numbers) - len(column)) < 0:
                raise row_error(number, tr("Two columns are named “{name}”.", name=name))
            if missing:
                column += [None] * missing
            column.append(cell)
        numbers.append(number)
    for column in table.columns:
        column += [None] * (len(numbers) - len(column))
    return table
