"""Keeping keys out of copies of files, in a way that can be reversed while the key is at hand."""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache, partial

from covel_desktop.contract.redaction import mask_secrets
from covel_desktop.home.files import LLM_TOML, SETTINGS_JSON
from covel_desktop.home.snapshot import Home

MASK = re.compile(r"\[hidden(?:-[0-9a-f]{6})?\]")


class Masks:
    """It remembers, in memory only, what each mask that it has made stands for."""

    def __init__(self) -> None:
        self._secrets: dict[str, str] = {}
        # What one change leaves is what the next one backs up.
        self._hide = lru_cache(maxsize=4)(partial(mask_secrets, mask=self._mask))

    def hide(self, text: str, keys: Iterable[str]) -> str:
        return self._hide(text, frozenset(keys))

    def reveal(self, text: str, home: Home) -> str:
        """Masks stay where the secret is neither remembered nor still somewhere in the home."""
        if not MASK.search(text):
            return text
        for key in home.keys.secrets:
            self._mask(key)
        for name in (LLM_TOML, SETTINGS_JSON):
            self.hide(home.files[name].legible_text, ())
        return MASK.sub(lambda found: self._secrets.get(found[0], found[0]), text)

    def _mask(self, secret: str) -> str:
        # Six digits tell one home's secrets apart, and are far too few to give one away.
        mask = f"[hidden-{hashlib.sha256(secret.encode(errors='replace')).hexdigest()[:6]}]"
        self._secrets[mask] = secret
        return mask
