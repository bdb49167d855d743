"""Keeping a key that a server echoes out of what is kept of its stream."""

import re
from collections.abc import Sequence
from itertools import chain

from covel_desktop.contract.masking import mask_events, mask_text, pattern_of
from covel_desktop.contract.redaction import HIDDEN, SHORTEST_SECRET, looks_secret
from covel_desktop.contract.streams import Step

# JSON inside JSON doubles the backslashes.
_ESCAPE = re.compile(r'\\\\{0,3}(?:u00([2-7][0-9a-fA-F])|([/"]))')


class Echoes:
    """Finds the keys however JSON escapes them."""

    def __init__(self, keys: Sequence[str], unfinished: Sequence[str]) -> None:
        """Output that broke off may end with the beginning of one."""
        secrets = {*filter(looks_secret, keys)}
        beginnings = {
            key[:length]
            for key in secrets
            for text in unfinished
            if key[:SHORTEST_SECRET] in text[-len(key) :]
            for length in range(SHORTEST_SECRET, len(key))
            if text.endswith(key[:length])
        }
        self._keys = sorted(secrets | beginnings, key=len, reverse=True)

    def hidden(self, text: str) -> str:
        return pattern_of(self._keys).sub(HIDDEN, text) if self._are_in(text) else text

    def masked(self, steps: list[Step], output: Sequence[str]) -> list[Step]:
        """`output` is what their pieces came to."""
        written = (f"{step.name} {step.data}" for step in steps)
        if not (any(map(self._are_in, chain(output, written))) or self._are_in_ignored(steps)):
            return steps
        pattern = pattern_of(self._keys)
        # A repeat between two pieces would keep them from being read as one.
        once = [step.data for step in steps if step.effect != "repeat"]
        masked = mask_events(once, pattern)
        in_turn, by_data = iter(masked), dict(zip(once, masked, strict=True))
        return [
            step._replace(
                name=mask_text(step.name, pattern),
                # Again as plain text, for a key that is not in a value.
                data=mask_text(
                    by_data[step.data] if step.effect == "repeat" else next(in_turn), pattern
                ),
            )
            for step in steps
        ]

    def _are_in(self, text: str) -> bool:
        """Many times quicker than the pattern."""
        if "\\" in text:
            text += _ESCAPE.sub(lambda found: found[2] or chr(int(found[1], 16)), text)
        return any(map(text.__contains__, self._keys))

    def _are_in_ignored(self, steps: list[Step]) -> bool:
        """Nothing has joined their pieces. The last output may hold a key's beginning."""
        ignored = [step.data for step in steps if _is_ignored(step)]
        if not (ignored and self._keys):
            return False
        taken = [step.data for step in steps if not (_is_ignored(step) or step.effect == "repeat")]
        suspects = [*taken[-len(self._keys[0]) :], *ignored]
        return mask_events(suspects, pattern_of(self._keys)) != suspects


def _is_ignored(step: Step) -> bool:
    return "late" in step.effect or step.effect == "unknown"
