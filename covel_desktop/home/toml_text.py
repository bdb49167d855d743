"""Parsing TOML as the game does, and finding the line that a value is on."""

import re
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from covel_desktop.contract.errors import CovelError, Place
from covel_desktop.contract.punctuation import full_width_advice
from covel_desktop.i18n import tr

_KEY = r"""(?:"[^"\n]*"|'[^'\n]*'|[\w-]+)"""
_DOTTED_KEY = rf"{_KEY}(?:[ \t]*\.[ \t]*{_KEY})*"
_STATEMENT = re.compile(rf"[ \t\ufeff]*(?:\[[ \t]*({_DOTTED_KEY})[ \t]*\]|({_DOTTED_KEY})[ \t]*=)")


class TomlError(CovelError):
    """The parser's own message is left out: it can quote a substituted key."""

    def __init__(self, advice: str, line: int | None) -> None:
        super().__init__(tr("This is not valid TOML."), advice)
        self.line = line


def parse_toml(text: str) -> dict[str, Any]:
    # tomlkit refuses a BOM and miscounts CRLF lines; the game's parser accepts both.
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    try:
        return tomlkit.parse(text).unwrap()
    except (TOMLKitError, ValueError, RecursionError) as error:
        if "already exists" in str(error) or "Redefinition" in str(error):
            raise TomlError(tr("A name is defined twice."), _first_repeat(text)) from None
        lines = text.split("\n")
        line = min(error.line, len(lines)) if hasattr(error, "line") else None
        raise TomlError(_advice(lines[line - 1] if line else ""), line) from None


def _advice(line: str) -> str:
    if re.match(r"""\s*\[[^"'\]]*[^\x00-\x7f]""", line):
        return tr('Put a name that has Chinese in double quotes: [covel."name"].')
    return full_width_advice(line.partition("#")[0]) or tr("Check its quotes and brackets.")


def _statements(text: str) -> list[tuple[Place, int]]:
    """The full name and the line of each header and assignment. Good enough to point at."""
    found: list[tuple[Place, int]] = []
    table: Place = ()
    for number, line in enumerate(text.split("\n"), start=1):
        if statement := _STATEMENT.match(line):
            header, key = statement.groups()
            parts = tuple(part.strip("\"'") for part in re.findall(_KEY, header or key))
            table = parts if header else table
            found.append((table if header else table + parts, number))
    return found


def _first_repeat(text: str) -> int | None:
    seen: set[Place] = set()
    for place, line in _statements(text):
        if place in seen:
            return line
        seen.add(place)
    return None


class LineFinder:
    def __init__(self, text: str) -> None:
        self._lines = dict(reversed(_statements(text)))

    def line_of(self, *place: str | int) -> int | None:
        """The line of this value, else of the nearest table around it."""
        nearest = (self._lines.get(place[:length]) for length in range(len(place), 0, -1))
        return next(filter(None, nearest), None)
