"""Masking words in the events of a stream, which may split a word anywhere."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from covel_desktop.contract.jsontext import JsonError, compact_json, parse_json

MASK = "*"

_Leaf = tuple[Any, str | int]


def pattern_of(words: Iterable[str]) -> re.Pattern[str]:
    """It also finds them as JSON would escape them, since models write JSON inside JSON."""
    spellings = {
        spelling
        for word in words
        for spelling in (word, json.dumps(word)[1:-1], compact_json(word)[1:-1])
        if word
    }
    longest_first = sorted(spellings, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)", re.IGNORECASE)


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
