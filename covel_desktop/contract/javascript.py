"""How the game's language treats JSON, where that differs from ours."""

import re

MAX_SAFE_INTEGER = 2**53 - 1

_ARRAY_INDEX = re.compile(r"0|[1-9][0-9]{0,9}")
_LAST_INDEX = 2**32 - 2


def javascript_order(name: str) -> tuple[int, int]:
    """For a stable sort: an object's all-digit keys come first, from the smallest."""
    is_index = _ARRAY_INDEX.fullmatch(name) and int(name) <= _LAST_INDEX
    return (0, int(name)) if is_index else (1, 0)
