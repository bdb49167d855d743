"""Masking words in the events of a stream, which may split a word anywhere."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from covel_desktop.contract.jsontext import JsonError, compact_json, parse_json

MASK = "*"

_BACKSLASHES = r"\\{1,4}"
_SHORT_ESCAPES = {'"': '"', "/": "/", "\\": r"\\", "\n": "n", "\r": "r", "\t": "t"}
_Leaf = tuple[Any, str | int]


def pattern_of(words: Iterable[str]) -> re.Pattern[str]:
    """It also finds them however JSON may escape them, since models write JSON inside JSON."""
    longest_first = sorted(set(filter(None, words)), key=len, reverse=True)
    spelled = ("".join(map(_spellings, word)) for word in longest_first)
    return re.compile("|".join(spelled) or "(?!)", re.IGNORECASE)


def _spellings(sign: str) -> str:
    """Writers differ in which signs they escape, and each level of nesting adds backslashes."""
    ways = [re.escape(sign)]
    for cased in sorted({sign, sign.lower(), sign.upper()}):
        units = cased.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        ways.append("".join(f"{_BACKSLASHES}u{unit}" for unit in units))
    if sign in _SHORT_ESCAPES:
        ways.insert(0, _BACKSLASHES + _SHORT_ESCAPES[sign])
    return f"(?:{'|'.join(ways)})"


def mask_text(text: str, pattern: re.Pattern[str]) -> str:
    return pattern.sub(lambda found: MASK * len(found[0]), text)


def mask_events(events: list[str], pattern: re.Pattern[str]) -> list[str]:
    """Each is JSON or plain text. Texts in the same place of successive events are read as one."""
    holders, threads = [], defaultdict(list)
    for event in events:
        try:
            holder = {"json": parse_json(event, allow_repeats=True)}
        except JsonError:
            holder = {"text": event}
        holders.append(holder)
        for place, leaf in _leaves(holder):
            threads[place].append((len(holders) - 1, *leaf))
    masked = list(events)
    changed = set()
    for thread in threads.values():
        whole, start = mask_text("".join(parent[key] for _, parent, key in thread), pattern), 0
        for number, parent, key in thread:
            piece = whole[start : (start := start + len(parent[key]))]
            if piece != parent[key]:
                parent[key] = piece
                changed.add(number)
    for number in changed:
        holder = holders[number]
        masked[number] = holder["text"] if "text" in holder else compact_json(holder["json"])
    return masked


def _leaves(holder: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], _Leaf]]:
    """In the order of the text, without recursion: a server chooses the depth."""
    waiting: list[tuple[tuple[str, ...], Any, Any]] = [((), holder, next(iter(holder)))]
    while waiting:
        place, parent, key = waiting.pop()
        place, value = (*place, key) if isinstance(key, str) else place, parent[key]
        if isinstance(value, str):
            yield place, (parent, key)
        elif isinstance(value, dict | list):
            keys = list(value) if isinstance(value, dict) else range(len(value))
            waiting += [(place, value, inner) for inner in reversed(keys)]
