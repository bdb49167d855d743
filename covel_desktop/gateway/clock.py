"""The time that one call has."""

import asyncio
import math
import time


class Clock:
    def __init__(self, seconds: float | None, longest_seconds: float) -> None:
        self.seconds = seconds
        self.deadline = asyncio.timeout(seconds)
        self.started = time.perf_counter()
        self._longest_seconds = longest_seconds
        self._renewed = 0.0

    def has_run_out(self) -> bool:
        return self.deadline.expired()

    def seconds_left(self) -> float:
        when = self.deadline.when()
        return math.inf if when is None else when - asyncio.get_running_loop().time()

    def renew(self) -> None:
        """For as long as streamed output arrives."""
        used = time.perf_counter() - self.started
        # Each renewal leaves a dead timer in the loop, so not every token gets one.
        if self.seconds is not None and used - self._renewed > self.seconds / 100:
            self._renewed = used
            self.allow(min(self.seconds, self._longest_seconds - used))

    def allow(self, seconds: float) -> None:
        """At least this long from now."""
        if not self.has_run_out() and seconds > self.seconds_left():
            self.deadline.reschedule(asyncio.get_running_loop().time() + seconds)
