"""Masking a JSON value, or the events of a stream, which may split a word anywhere."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import deepcopy
from itertools import groupby
from typing import Any

from covel_desktop.contract.jsontext import JsonError, compact_json, parse_json
from covel_desktop.contract.masking import pattern_of
from covel_desktop.recordings.covering import cover_text, covered, found_in
from covel_desktop.recordings.structure import Leaf, Masker, Zone


def mask_value(value: Any, masker: Masker) -> Any:
    holder = [deepcopy(value)]
    for leaf in masker.leaves(holder):
        leaf.parent[leaf.key] = cover_text(leaf.text, masker.pattern)
    return holder[0]


def mask_body(body: str, masker: Masker) -> str:
    if (value := parsed(body.removeprefix("\ufeff"))) is None:
        return cover_text(body, masker.pattern)
    masked = mask_value(value, masker)
    return body if masked == value else _written(masked)


def mask_stream(events: Sequence[str], masker: Masker) -> list[str]:
    """An event in which nothing is masked keeps its bytes."""
    holders = [*map(_holder, events)]
    leaves = [leaf for holder in holders for leaf in masker.leaves(holder)]
    parts = _grouped(leaves, lambda leaf: leaf.part)
    # A word may also run on into the next part, or be broken by a piece that came twice.
    for thread in (*parts, *_grouped(leaves, lambda leaf: leaf.name)):
        _find([[leaf] for leaf in thread], masker.pattern)
        _find([[*same] for _, same in groupby(thread, lambda leaf: leaf.text)], masker.pattern)
    for thread in parts:
        _cover(thread)
    return [
        event if holder == _holder(event) else _written(holder[0])
        for event, holder in zip(events, holders, strict=True)
    ]


def joined_texts(events: Sequence[str]) -> list[str]:
    """Each text of a stream in one piece, thinking included."""
    reader = Masker(pattern_of([]), Zone.PROTOCOL)
    leaves = (leaf for event in events for leaf in reader.leaves(_holder(event)))
    # What every event says again, such as an ID, is no part of a text.
    threads = ([leaf.text for leaf in part] for part in _grouped(leaves, lambda leaf: leaf.part))
    return [texts[0] if len(set(texts)) == 1 else "".join(texts) for texts in threads]


def parsed(text: str) -> dict[str, Any] | list[Any] | None:
    try:
        value = parse_json(text, allow_repeats=True)
    except JsonError:
        return None
    return value if isinstance(value, dict | list) else None


def _holder(event: str) -> list[Any]:
    return [event if (value := parsed(event)) is None else value]


def _written(value: Any) -> str:
    text = value if isinstance(value, str) else compact_json(value)
    return text.encode(errors="backslashreplace").decode()


def _grouped(leaves: Iterable[Leaf], key: Callable[[Leaf], Hashable]) -> list[list[Leaf]]:
    groups = defaultdict(list)
    for leaf in leaves:
        groups[key(leaf) if isinstance(leaf.key, str) or not leaf.name else id(leaf)].append(leaf)
    return list(groups.values())


def _find(pieces: list[list[Leaf]], pattern: re.Pattern[str]) -> None:
    """The leaves of one piece have the same text, which is read once."""
    places, start = set(found_in("".join(same[0].text for same in pieces), pattern)), 0
    for same in pieces if places else ():
        length = len(same[0].text)
        for leaf in same:
            leaf.found.update(n for n in range(length) if start + n in places)
        start += length


def _cover(thread: list[Leaf]) -> None:
    places: set[int] = set()
    ends = [0]
    for leaf in thread:
        places.update(ends[-1] + n for n in leaf.found)
        ends.append(ends[-1] + len(leaf.text))
    if places:
        signs = covered("".join(leaf.text for leaf in thread), places)
        for leaf, start, end in zip(thread, ends, ends[1:], strict=False):
            leaf.parent[leaf.key] = "".join(signs[start:end])
