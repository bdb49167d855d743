"""Making the change from `base` to `wanted` in something that has moved on to `current`."""

import re
from difflib import SequenceMatcher
from typing import Any

ABSENT: Any = object()

_IDENTITIES = ("ref", "id")


class Conflict(Exception):
    """Both changed the same place."""


def merge_json(base: Any, wanted: Any, current: Any) -> Any:
    if wanted in (base, current):
        return current
    if current == base:
        return wanted
    versions = (base, wanted, current)
    if all(isinstance(version, dict) for version in versions):
        merged = {
            name: merge_json(*(version.get(name, ABSENT) for version in versions))
            for name in {**current, **wanted}
        }
        return {name: value for name, value in merged.items() if value is not ABSENT}
    if all(isinstance(version, list) for version in versions):
        return list(merge_json(*map(_by_identity, versions)).values())
    raise Conflict


def _by_identity(items: list[Any]) -> dict[str, Any]:
    for name in _IDENTITIES:
        found = {str(one[name]): one for one in items if isinstance(one, dict) and name in one}
        if len(found) == len(items):
            return found
    raise Conflict


def split_lines(text: str) -> list[str]:
    """With their ends. Only LF ends a line, as in the game's parsers."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def merge_lines(base: str, wanted: str, current: str) -> str:
    if wanted in (base, current):
        return current
    if current == base:
        return wanted
    lines = split_lines(base)
    edits = sorted([*_edits(lines, split_lines(wanted)), *_edits(lines, split_lines(current))])
    merged: list[str] = []
    reached = -1
    for start, end, new in edits:
        # Edits that only touch could still put a field under another table's header.
        if start <= reached:
            raise Conflict
        merged += [*lines[max(reached, 0) : start], *new]
        reached = end
    return "".join(merged + lines[reached:])


def _edits(old: list[str], new: list[str]) -> list[tuple[int, int, list[str]]]:
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(a, b, new[c:d]) for kind, a, b, c, d in steps if kind != "equal"]
