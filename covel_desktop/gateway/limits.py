"""How long and how often one call may try. The defaults are the game's."""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

_LONGEST_BACKOFF_SECONDS = 8


@dataclass(frozen=True)
class Limits:
    seconds: float = 120
    """For the whole call: retries, waits and fallbacks."""
    requests: int = 8
    """Likewise."""
    retries: int = 3
    """For each model."""
    backoff_seconds: float = 0.5
    longest_wait_seconds: float = 60
    longest_stream_seconds: float = 30 * 60

    def backoff(self, retry: int) -> float:
        jittered = self.backoff_seconds * 2.0**retry * random.uniform(0.75, 1.25)
        return min(jittered, _LONGEST_BACKOFF_SECONDS)


def retries_disabled(environment: Mapping[str, str]) -> bool:
    switch = environment.get("COVEL_LLM_RETRY_DISABLED", "").strip().lower()
    return switch not in ("", "0", "false", "no", "off")


def requested_wait(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asked for; None if it did not, or not readably."""
    milliseconds = headers.get("retry-after-ms", "").strip()
    if re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?", milliseconds):
        return float(milliseconds) / 1000
    hint = headers.get("retry-after", "").strip()
    if re.fullmatch("[0-9]{1,15}", hint):
        return float(hint)
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(hint)
    except (ValueError, OverflowError):
        return None
    return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
