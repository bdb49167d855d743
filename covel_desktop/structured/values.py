"""Finding and comparing values in a case or a reply. A spreadsheet gives them all as text."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

from covel_desktop.contract.answers import is_number
from covel_desktop.contract.jsontext import JsonError, as_text, parse_json

WHOLE_STATE = "state"

_NUMBER = re.compile(r"[+-]?(\d{1,3}(,\d{3}){1,5}|\d{1,18})(\.\d{1,18})?", re.ASCII)
_DATE = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[ T]00:00(?::00)?)?", re.ASCII)
_SEPARATORS = re.compile(r"[,;，；、\n]")


def in_state(state: Any, path: str) -> Any:
    if isinstance(state, dict) and path in state:
        return state[path]
    is_column = isinstance(state, dict) and WHOLE_STATE in state
    is_whole = not is_column and path.partition(".")[0] == WHOLE_STATE
    return at({WHOLE_STATE: state} if is_whole else state, path)


def at(value: Any, path: str) -> Any:
    """A dotted path. Through a list it gives a list; where it leads nowhere, None."""
    if isinstance(value := _opened(value), list):
        found = (at(member, path) for member in value)
        return [one for some in found for one in members(some)]
    if not isinstance(value, dict):
        return None
    name, _, rest = path.partition(".")
    return value[path] if path in value else at(value.get(name), rest) if rest else None


def members(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def is_empty(value: Any) -> bool:
    return (value.strip() if isinstance(value, str) else value) in (None, "", [], {})


def ordered(value: Any) -> float | date | None:
    """The number or the date that a value stands for."""
    if is_number(value):
        return value
    text = value.strip() if isinstance(value, str) else ""
    if _NUMBER.fullmatch(text):
        return float(text.replace(",", ""))
    with suppress(ValueError):
        if found := _DATE.fullmatch(text):
            return date(*map(int, found.groups()))
    return None


def is_same(first: Any, second: Any) -> bool:
    """Whatever the letter case, the spaces around it or the order of a list."""
    first, second = _opened(first), _opened(second)
    if isinstance(first, list) or isinstance(second, list):
        return {*map(_plain, _listed(first))} == {*map(_plain, _listed(second))}
    if isinstance(first, dict) and isinstance(second, dict):
        return first == second
    # As text, 007 is an ID and not the number 7.
    as_numbers = is_number(first) or is_number(second) or isinstance(ordered(first), date)
    if as_numbers and None not in (pair := (ordered(first), ordered(second))):
        return pair[0] == pair[1]
    return _plain(first) == _plain(second)


def is_among(value: Any, others: Any) -> bool:
    """A member of a list, or a whole word of a text."""
    if isinstance(others := _opened(others), list):
        return any(is_same(value, other) for other in others)
    word = re.escape(_plain(value))
    around = rf"(?<![a-z0-9_])(?<![a-z0-9][.-]){word}(?![a-z0-9_]|[.-][a-z0-9])"
    return bool(word) and re.search(around, _plain(others)) is not None


def _opened(value: Any) -> Any:
    """A cell may hold a list or an object as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(JsonError):
            return parse_json(value)
    return value


def _listed(value: Any) -> list[Any]:
    parts = _SEPARATORS.split(value) if isinstance(value, str) else members(value)
    return [part for part in parts if not is_empty(part)]


def _plain(value: Any) -> str:
    return "" if value is None else as_text(value).strip().casefold()
