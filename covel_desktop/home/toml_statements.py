"""Where each header and assignment of a TOML text is, which tomlkit does not tell."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import tomlkit
from tomlkit.exceptions import TOMLKitError

Path = tuple[str, ...]
Span = tuple[int, int]

_BASIC, _LITERAL = r'"(?:[^"\\\n]|\\.)*+"', r"'[^'\n]*+'"
# Before Python 3.11.5, a possessive group loses its place if a lookahead or repeat in it fails.
_LONG = r'"""(?:[^\\]|\\[\s\S])*?"{3,5}' r"|'''[\s\S]*?'{3,5}"
_PIECE = re.compile(rf"{_LONG}|{_BASIC}|{_LITERAL}|#[^\n]*|[\[\]{{}}\n]")
_KEY = re.compile(rf"{_BASIC}|{_LITERAL}|[\w-]++")
_DOTTED = rf"(?:{_KEY.pattern})(?:[ \t]*\.[ \t]*(?:{_KEY.pattern}))*"
_START = re.compile(rf"[ \t\ufeff]*+(?:\[\[?[ \t]*({_DOTTED})[ \t]*\]|({_DOTTED})[ \t]*=[ \t]*)")
_DEPTH_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}


@dataclass(frozen=True)
class Statement:
    """Spans are offsets into the whole text."""

    path: Path
    """The full name, from the root."""
    table: Path
    """The header that it is under, or is."""
    line: int
    span: Span
    """With its indent, comment and line end."""
    keys: list[Span]
    """The last parts of `path`, as far as they are written here."""
    value: Span | None
    """None for a header."""


def statements(text: str, first: int = 0, last: int | None = None) -> Iterator[Statement]:
    """Between two offsets, of which the first is at a header or at the very start."""
    table: Path = ()
    line = 1
    for start, code_end, end in _logical_lines(text, first, len(text) if last is None else last):
        if found := _START.match(text, start, code_end):
            is_header = found[1] is not None
            keys = list(_KEY.finditer(text, *found.span(1 if is_header else 2)))
            names = tuple(_name(key[0]) for key in keys)
            table = names if is_header else table
            value = found.end(), found.end() + len(text[found.end() : code_end].rstrip(" \t\r\n"))
            yield Statement(
                path=table if is_header else table + names,
                table=table,
                line=line,
                span=(start + text.startswith("\ufeff", start), end),
                keys=[key.span() for key in keys],
                value=None if is_header else value,
            )
        line += text.count("\n", start, end)


def _logical_lines(text: str, start: int, last: int) -> Iterator[tuple[int, int, int]]:
    """The start of each, where its closing comment begins, and its end."""
    depth, comment = 0, None
    for piece in _PIECE.finditer(text, start, last):
        depth = max(0, depth + _DEPTH_CHANGE.get(piece[0], 0))
        if depth == 0 and piece[0].startswith("#"):
            comment = piece.start()
        elif depth == 0 and piece[0] == "\n":
            yield start, piece.end() if comment is None else comment, piece.end()
            start, comment = piece.end(), None
    yield start, last if comment is None else comment, last


def _name(key: str) -> str:
    if "\\" in key:
        with suppress(TOMLKitError):
            return str(tomlkit.value(key))
    return key[1:-1] if key[0] in "\"'" else key


class LineFinder:
    def __init__(self, text: str) -> None:
        self._lines: dict[tuple[str | int, ...], int] = {}
        found = list(statements(text))
        for length in (None, 2):
            # The second pass finds a purpose that is written only as dotted keys.
            for statement in found:
                self._lines.setdefault(statement.path[:length], statement.line)

    def line_of(self, *place: str | int) -> int | None:
        """The line of this value, else of the nearest table around it."""
        nearest = (self._lines.get(place[:length]) for length in range(len(place), 0, -1))
        return next(filter(None, nearest), None)
