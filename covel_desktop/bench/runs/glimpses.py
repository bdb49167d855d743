"""The little of a state that fits in a row of a list."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from covel_desktop.contract.jsontext import as_text

_MOST_CHARACTERS = 300


def variety_of(states: Iterable[Any]) -> Counter[str]:
    """How many different values each part has."""
    objects = (state for state in states if isinstance(state, dict))
    seen = {(name, _beginning(part)) for state in objects for name, part in state.items()}
    return Counter(name for name, _ in seen)


def glimpse(state: Any, variety: Counter[str]) -> str:
    """An object's names are the same in every row, so only its values are shown."""
    if isinstance(state, dict):
        parts = [_beginning(state[name]) for name in sorted(state, key=lambda n: -variety[n])]
        state = " · ".join(filter(None, parts)) or state
    return _beginning(state)


def _beginning(value: Any) -> str:
    return as_text(value)[:_MOST_CHARACTERS]
