"""Finding and comparing values in a case or a reply. A spreadsheet gives them all as text."""

import json
import re
from contextlib import suppress
from datetime import date
from typing import Any

from covel_desktop.contract.answers import is_number
from covel_desktop.contract.jsontext import JsonError, as_text, parse_json
from covel_desktop.contract.questions import check_json

WHOLE_STATE = "state"

_NUMBER = re.compile(
    r"([+-]?)[$¥￥€£]? ?"
    r"((?:\d{1,3}(?:,\d{3}){1,5}|\d{1,30}|(?=\.\d))(?:\.\d{1,30})?(?:[eE][+-]\d\d?)?) ?元?",
    re.ASCII,
)
_DAY = r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?"
_DATE = re.compile(rf"{_DAY}(?:[ T]0?0:00(?::00)?)?", re.ASCII)
_MOMENT = re.compile(rf"({_DAY})[ T]\d\d?:\d\d[\d:.]* ?(?:Z|[+-][\d:]+)?", re.ASCII)
_LETTER = re.compile("[a-z0-9_]")
_WORD_START = re.compile("(?<![a-z0-9_])(?<![a-z0-9][.-])")
_WORD_END = re.compile("(?![a-z0-9_]|[.-][a-z0-9])")
# As a Chinese keyboard may type a number. NFKC would also read 5² as 52.
_NARROW = str.maketrans("０１２３４５６７８９．－＋／＄", "0123456789.-+/$")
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
    value = _opened(value)
    return value if isinstance(value, list) else [] if value is None else [value]


def is_empty(value: Any) -> bool:
    value = _opened(value)
    return (value.strip() if isinstance(value, str) else value) in (None, "", [], {})


def ordered(value: Any) -> float | date | None:
    """The number or the day that a value stands for."""
    moment = _MOMENT.fullmatch(value.strip()) if isinstance(value, str) else None
    return _quantity(moment[1] if moment else value)


def is_same(first: Any, second: Any) -> bool:
    """Whatever the letter case, the spaces around it or the order of a list."""
    first, second = _opened(first), _opened(second)
    if isinstance(first, list) or isinstance(second, list):
        first, second = _listed(first), _listed(second)
    else:
        first, second = [first], [second]
    return all(map(Pool(second).__contains__, first)) and all(map(Pool(first).__contains__, second))


class Pool:
    """The members of a list, or the whole words of a text, for many look-ups."""

    def __init__(self, others: Any) -> None:
        others = _opened(others)
        listed = others if isinstance(others, list) else []
        self._text = "" if isinstance(others, list) else _plain(others)
        self._plain = {*map(_plain, listed)}
        self._numbers = {*filter(is_number, listed)}
        self._quantities = {*map(_quantity, listed)}

    def __contains__(self, value: Any) -> bool:
        word, quantity = _plain(value), _quantity(value)
        # As text, 007 is an ID and not the number 7.
        is_typed = is_number(value) or isinstance(quantity, date)
        equals = self._quantities if is_typed else self._numbers
        return word in self._plain or quantity in equals or self._is_in_text(word)

    def _is_in_text(self, word: str) -> bool:
        text, start = self._text, -1
        while word and (start := text.find(word, start + 1)) >= 0:
            # Chinese has no spaces, so only a letter or a digit can run on into its neighbour.
            begins = not _LETTER.match(word[0]) or _WORD_START.match(text, start)
            if begins and (not _LETTER.match(word[-1]) or _WORD_END.match(text, start + len(word))):
                return True
        return False


def _quantity(value: Any) -> float | date | None:
    if is_number(value):
        return value
    text = value.strip().translate(_NARROW) if isinstance(value, str) else ""
    if found := _NUMBER.fullmatch(text):
        digits = found[2].replace(",", "")
        # A float would round a long order number.
        return (int if digits.isdigit() else float)(found[1] + digits)
    if found := _DATE.fullmatch(text):
        with suppress(ValueError):
            return date(*map(int, found.groups()))
    return None


def _opened(value: Any) -> Any:
    """A cell may hold a list or an object as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(JsonError, ValueError):
            check_json(opened := parse_json(value))
            return opened
    return value


def _listed(value: Any) -> list[Any]:
    parts = _SEPARATORS.split(value) if isinstance(value, str) else members(value)
    return [part for part in parts if not is_empty(part)]


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False, sort_keys=True)
    return "" if value is None else as_text(value).strip().casefold()
