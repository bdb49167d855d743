"""How fast requests go out: never above the user's rate, and slower once a provider objects."""

import asyncio
import math
import time
from collections import deque
from contextlib import suppress

_WINDOW_SECONDS = 1.0
_FEWEST_TO_JUDGE_BY = 5
_CAUTIOUS_RATE = 4.0
_SLOWEST_RATE = 0.2
# A timer that fires late, as on Windows, is made up for; a longer pause is not.
_CATCH_UP_SECONDS = 0.02


class Pacer:
    def __init__(self, per_second: float | None, stopped: asyncio.Event) -> None:
        self._most = self._rate = per_second or math.inf
        self._stopped = stopped
        self._next = 0.0
        self._slowed_at = -math.inf
        self._known_limit = math.inf
        self._accepted: deque[float] = deque()
        self._queue, self._front = asyncio.Lock(), asyncio.Lock()

    @property
    def is_pacing(self) -> bool:
        return self._rate < math.inf

    @property
    def is_slowed(self) -> bool:
        return time.monotonic() < self._slowed_at + 10 * _WINDOW_SECONDS

    async def turn(self) -> None:
        """Like every wait here, it ends early when the run stops."""
        async with self._queue:
            await self.turn_to_retry(0)

    async def turn_to_retry(self, seconds: float) -> None:
        """It goes ahead of new calls, since its time limit is already running."""
        await self._sleep(seconds)
        async with self._front:
            while (wait := self._next - time.monotonic()) > 0 and not self._stopped.is_set():
                await self._sleep(wait)
            self._next = max(self._next, time.monotonic() - _CATCH_UP_SECONDS) + 1 / self._rate

    def note_accepted(self) -> None:
        now = time.monotonic()
        self._accepted.append(now)
        while self._accepted[0] < now - _WINDOW_SECONDS:
            self._accepted.popleft()
        # Quickly up to what the provider was seen to take, then a tenth more each second.
        step = 1 if self._rate + 1 < 0.9 * self._known_limit else 0.1
        self._rate = min(self._rate + step, self._most)

    def note_limited(self, seconds: float) -> None:
        """A 429 holds back every call, not only its own."""
        now = time.monotonic()
        self._next = max(self._next, now + seconds)
        if now < self._slowed_at + _WINDOW_SECONDS:
            return
        accepted = sum(moment > now - _WINDOW_SECONDS for moment in self._accepted)
        if accepted >= _FEWEST_TO_JUDGE_BY:
            self._known_limit = accepted / _WINDOW_SECONDS
            self._rate = min(self._rate, 0.9 * self._known_limit)
        else:
            self._known_limit = self._rate
            self._rate = min(max(self._rate / 2, _SLOWEST_RATE), _CAUTIOUS_RATE, self._most)
        self._slowed_at = now

    async def _sleep(self, seconds: float) -> None:
        if seconds > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._stopped.wait()
