"""Provider IDs, and the variable that holds each one's key."""

import re
from functools import lru_cache

_KEY_SUFFIX = "_API_KEY"


@lru_cache(maxsize=1024)
def normalise_id(typed: str) -> str:
    """Empty when nothing is left, as with an all-Chinese name."""
    name = re.sub(f"(?<=.){_KEY_SUFFIX}$", "", typed.strip(), flags=re.IGNORECASE)
    return re.sub("[^A-Za-z0-9]+", "-", name).strip("-").lower()


def key_variable(provider_id: str) -> str:
    return provider_id.upper().replace("-", "_") + _KEY_SUFFIX
