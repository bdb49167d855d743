"""Which calls the candidate answers, and when that ends."""

from collections import Counter, deque

from covel_desktop.serve.relay.conditions import (
    FEWEST_CALLS,
    LATEST_CALLS,
    SHARES,
    Condition,
    Conditions,
)

# Shares and prices are inexact, and a limit that is met exactly is not passed.
_SLACK = 1 + 1e-9


class Canary:
    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self._step = 0
        self._calls_in_step = 0
        # The first call is the candidate's, so that the user soon sees something.
        self._credit = 1 - SHARES[0]
        self._slips: deque[set[Condition]] = deque(maxlen=LATEST_CALLS)
        self._dollars: deque[float] = deque(maxlen=LATEST_CALLS)

    @property
    def share(self) -> float:
        return SHARES[self._step]

    def takes_next_call(self) -> bool:
        """Evenly spaced, so that the share is exact in a short session too."""
        self._credit += self.share
        is_due = self._credit * _SLACK >= 1
        self._credit -= is_due
        return is_due

    def judge(self, slips: set[Condition], dollars: float | None) -> Condition | None:
        """Takes in one of the candidate's calls, and gives the condition that has tripped."""
        self._slips.append(slips)
        self._dollars.append(dollars or 0)
        if dollars is None and self.conditions.dollars_per_call is not None:
            return Condition.COST
        if tripped := self._over_limit(max(len(self._slips), FEWEST_CALLS)):
            return tripped
        self._calls_in_step += 1
        is_due = self._calls_in_step >= self.conditions.step_calls
        if is_due and self._step + 1 < len(SHARES) and not self._over_limit(len(self._slips)):
            self._step, self._calls_in_step = self._step + 1, 0
        return None

    def _over_limit(self, calls: int) -> Condition | None:
        counts = Counter(slip for slips in self._slips for slip in slips)
        for condition, share in self.conditions.shares.items():
            if counts[condition] > share * calls * _SLACK:
                return condition
        most = self.conditions.dollars_per_call
        is_dear = most is not None and sum(self._dollars) > most * calls * _SLACK
        return Condition.COST if is_dear else None
