"""Covering words in a text, so that if the text was JSON it still is."""

import re
from collections.abc import Iterator

from covel_desktop.contract.masking import MASK

_DIGIT_MASK = "9"
_JSON_START = re.compile(r"\s*(?:```\w*\s*)?[\[{]")
_TOKEN = re.compile(
    r'"(?P<string>(?:[^"\\]|\\.?)*+)"?|(?P<number>-?\d[\d.eE+-]*)'
    r"|\b(?:true|false|null)\b|[\[\]{}:,\s]|```(?:json)?",
    re.DOTALL | re.ASCII,
)
_SIGN = re.compile(
    r"\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u[0-9a-f]{4}|\\.|.", re.DOTALL | re.ASCII | re.IGNORECASE
)


def found_in(text: str, pattern: re.Pattern[str]) -> Iterator[int]:
    """The place of each character of each match, even where matches overlap."""
    start = 0
    while found := pattern.search(text, start):
        yield from range(*found.span())
        start = found.start() + 1


def covered(text: str, places: set[int]) -> list[str]:
    """What each character becomes. An escape becomes one mask, as the sign itself would."""
    signs = [MASK if place in places else sign for place, sign in enumerate(text)]
    for token in _TOKEN.finditer(text) if _JSON_START.match(text) else ():
        start, end = token.span()
        if places.isdisjoint(range(start, end)):
            continue
        signs[start:end] = token[0]
        if token["number"]:
            for place in places.intersection(range(start, end)):
                signs[place] = _DIGIT_MASK if text[place].isdigit() else text[place]
        for sign in _SIGN.finditer(text, *token.span("string")) if token["string"] else ():
            if places.issuperset(range(*sign.span())):
                signs[sign.start() : sign.end()] = [MASK, *[""] * (len(sign[0]) - 1)]
    return signs


def cover_text(text: str, pattern: re.Pattern[str]) -> str:
    places = set(found_in(text, pattern))
    return "".join(covered(text, places)) if places else text


def cover_number(number: float, pattern: re.Pattern[str]) -> float:
    """It stays a number, which a schema or a rule may need."""
    if not pattern.search(str(number)) or not abs(number) < float("inf"):
        return number
    return type(number)(cover_text(f"[{number}]", pattern)[1:-1])
