"""Changing llm.toml so that every byte outside the change stays.

tomlkit writes each key and value and checks the result, but is never asked to write the whole
file: it drops the comments that follow a deleted table, and ends new lines in LF.
"""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from itertools import accumulate, pairwise
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.toml_statements import Path, Span, Statement, statements
from covel_desktop.home.toml_text import TomlError, parse_toml
from covel_desktop.home.variables import VariableMask
from covel_desktop.i18n import tr

TableEdit = Callable[[Any, str], object]
"""Gets a table, and the name of the member to change."""

_BLANK_LINE = re.compile(r"[ \t]*\r?\n")


class TomlEditor:
    """Paths and values are as written, with any `${NAME}` in them."""

    def __init__(self, content: bytes) -> None:
        text = content.decode(errors="surrogateescape")
        self._mask = VariableMask(text)
        self._text = self._mask.hide(text)
        self._sections = _sections(self._text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._expected = parse_toml(self._text)

    def set(self, path: Path, value: Any) -> None:
        path, value = self._masked(path), self._mask.hide(value) if type(value) is str else value
        is_new = path[-1] not in _member(self._expected, path[:-1])
        if self._change(path, lambda table, name: table.__setitem__(name, value)):
            return
        written = tomlkit.item(value).as_string()
        if not is_new:
            self._splice({s.value: written for s in self._under(path) if s.value})
            return
        siblings = [s for s in self._under(path[:-1]) if len(s.table) < len(path)]
        if not siblings:
            raise _too_unusual()
        last = siblings[-1]
        indent = self._text[last.span[0] : last.keys[0][0]] if last.value else ""
        self._insert(last.span[1], [f"{indent}{_dotted(path[len(last.table) :])} = {written}"])

    def add_table(self, path: Path, fields: Mapping[str, Any]) -> None:
        fields = {n: self._mask.hide(v) if type(v) is str else v for n, v in fields.items()}
        self._expected.setdefault(path[0], {})
        if self._change(path, lambda table, name: table.__setitem__(name, dict(fields))):
            return
        lines = [f"[{_dotted(path)}]", *tomlkit.dumps(fields).split("\n")[:-1]]
        is_apart = not self._text.strip() or self._text.endswith(2 * self._newline)
        self._insert(len(self._text), lines if is_apart else ["", *lines])

    def remove(self, path: Path) -> None:
        """Comments on lines of their own stay, and so does the one after a single field."""
        path = self._masked(path)
        if path[-1] not in _member(self._expected, path[:-1]):
            return
        if self._change(path, lambda table, name: table.pop(name)):
            return
        removed = self._under(path)
        starts = {statement.span[0] for statement in removed}
        cuts: dict[Span, str] = {}
        follows_blank = False
        for statement in removed:
            start, end = statement.span
            comment = self._text[statement.value[1] : end] if statement.value else ""
            if statement.path == path and "#" in comment:
                cuts[start, end] = comment.lstrip(" \t")
                continue
            if not any(start == cut_end for _, cut_end in cuts):
                follows_blank = self._text.endswith(("\n\n", "\n\r\n"), 0, start)
            gap = _BLANK_LINE.match(self._text, end)
            if gap and (follows_blank or gap.end() in starts):
                end = gap.end()
            cuts[start, end] = ""
        was_last = any(end == len(self._text) for _, end in cuts)
        self._splice(cuts)
        if was_last and follows_blank and (blank := re.search(r"(?<=\n)\r?\n\Z", self._text)):
            self._splice({blank.span(): ""})

    def comment_out(self, path: Path) -> None:
        path = self._masked(path)
        if self._change(path, lambda table, name: table.pop(name)):
            raise _too_unusual()
        spans = [statement.span for statement in self._under(path)]
        self._splice({s: re.sub(r"(?m)^(?=.)", "# ", self._text[slice(*s)]) for s in spans})

    def rename(self, path: Path, new: str) -> None:
        def rename_member(table: Any, old: str) -> None:
            names = list(table)
            for name in names[names.index(old) :]:
                table[new if name == old else name] = table.pop(name)

        path = self._masked(path)
        if not self._change(path, rename_member):
            places = (
                (s.keys, len(path) - 1 - len(s.path) + len(s.keys)) for s in self._under(path)
            )
            self._splice({keys[index]: _dotted((new,)) for keys, index in places if index >= 0})

    def content(self) -> bytes:
        """Raises unless the new text means exactly what the changes asked for."""
        try:
            is_exact = _canonical(parse_toml(self._text)) == _canonical(self._expected)
        except TomlError:
            is_exact = False
        if not is_exact:
            raise _too_unusual()
        return self._mask.reveal(self._text).encode(errors="surrogateescape")

    def _masked(self, path: Path) -> Path:
        return tuple(map(self._mask.hide, path))

    def _under(self, path: Path) -> list[Statement]:
        return [s for s in self._around(path) if s.path[: len(path)] == path]

    def _around(self, path: Path) -> Iterator[Statement]:
        """Only the sections that can hold the path are read, so that many edits stay quick."""
        start = 0
        for header, length in self._sections:
            if header[: len(path)] == path[: len(header)]:
                yield from statements(self._text, start, start + length)
            start += length

    def _change(self, path: Path, edit: TableEdit) -> bool:
        """Note what is expected. True if the path is in an inline table, which is then edited."""
        edit(_member(self._expected, path[:-1]), path[-1])
        for statement in self._around(path):
            depth = len(statement.path)
            if statement.value and depth < len(path) and path[:depth] == statement.path:
                try:
                    inline = tomlkit.value(self._text[slice(*statement.value)])
                    edit(_member(inline, path[depth:-1]), path[-1])
                except (TOMLKitError, ValueError):
                    raise _too_unusual() from None
                self._splice({statement.value: inline.as_string()})
                return True
        return False

    def _insert(self, offset: int, lines: list[str]) -> None:
        added = "".join(line + self._newline for line in lines)
        if self._text[:offset].lstrip("\ufeff") and self._text[offset - 1] != "\n":
            added = self._newline + added
        self._splice({(offset, offset): added})

    def _splice(self, replacements: Mapping[Span, str]) -> None:
        if not replacements:
            return
        starts = [0, *accumulate(length for _, length in self._sections)]
        # From the section before the first change, in case that change removes a header.
        first = max(0, bisect_left(starts, min(replacements)[0]) - 1)
        last = min(bisect_right(starts, max(replacements)[1]), len(self._sections))
        after = len(self._text) - starts[last]
        for (start, end), new in sorted(replacements.items(), reverse=True):
            self._text = self._text[:start] + new + self._text[end:]
        self._sections[first:last] = _sections(self._text[starts[first] : len(self._text) - after])


def _sections(text: str) -> list[tuple[Path, int]]:
    """The header and the length of each. What comes before any header has an empty one."""
    headers = [(s.path, s.span[0]) for s in statements(text) if s.value is None]
    starts = [((), 0), *headers, ((), len(text))]
    return [(path, end - start) for (path, start), (_, end) in pairwise(starts) if end > start]


def _member(document: Any, path: Path) -> Any:
    try:
        return reduce(getitem, path, document)
    except (KeyError, TypeError):
        raise _too_unusual() from None


def _dotted(path: Path) -> str:
    return ".".join(tomlkit.key(name).as_string() for name in path)


def _canonical(document: dict[str, Any]) -> str:
    """Order means something only among purposes."""
    return json.dumps([list(document.get("covel", ())), document], sort_keys=True, default=repr)


def _too_unusual() -> CovelError:
    return CovelError(
        tr("This part of llm.toml is written in a way that cannot be changed safely here."),
        tr("Make the change with “Edit llm.toml”."),
    )
