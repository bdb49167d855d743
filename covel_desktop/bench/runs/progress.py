"""How far a job has come. The runner counts; any thread may read."""

import time
from collections import Counter, deque
from dataclasses import dataclass, field

from covel_desktop.contract.errors import Outcome
from covel_desktop.gateway.costs import Cost
from covel_desktop.gateway.spending import Spending
from covel_desktop.i18n import tr
from covel_desktop.playground.inspection import OUTCOME_LABELS
from covel_desktop.playground.readings import cost_text, percent

_RATE_OVER_SECONDS = 20


@dataclass
class Tally:
    """One candidate's, since this job began."""

    name: str
    outcomes: Counter[Outcome] = field(default_factory=lambda: Counter(dict.fromkeys(Outcome, 0)))
    judged: int = 0
    right: int = 0
    is_simulated: bool = False

    def in_words(self) -> str:
        parts = [f"{tr(OUTCOME_LABELS[name])} {n:,}" for name, n in self.outcomes.items() if n]
        if self.judged:
            parts.append(tr("{share} right so far", share=percent(self.right / self.judged)))
        parts += [tr("simulated")] * self.is_simulated
        return tr("{place}: {text}", place=self.name, text=" · ".join(parts) or "…")


class Progress:
    def __init__(self, total: int, left: int, names: list[str], spending: Spending) -> None:
        self.total = total
        self.left = left
        self.tallies = [Tally(name) for name in names]
        self.spending = spending
        self.is_cost_estimated = False
        self._samples: deque[tuple[float, int]] = deque()

    @property
    def done(self) -> int:
        return self.total - self.left

    def in_words(self) -> str:
        parts = [tr("{done:,} of {total:,} calls", done=self.done, total=self.total)]
        if rate := self._rate():
            parts.append(tr("{rate:,.{digits}f} a second", rate=rate, digits=int(rate < 10)))
            parts.append(_time_left(self.left / rate))
        if self.spending.dollars:
            parts.append(cost_text(Cost(self.spending.dollars, self.is_cost_estimated)))
        return " · ".join(parts)

    def _rate(self) -> float:
        samples, now = self._samples, time.monotonic()
        samples.append((now, self.left))
        while samples[0][0] < now - _RATE_OVER_SECONDS and len(samples) > 2:
            samples.popleft()
        then, left = samples[0]
        return max(0, left - self.left) / (now - then) if now - then > 0.5 else 0


def _time_left(seconds: float) -> str:
    if seconds < 90:
        return tr("about {number:.0f} s left", number=max(1, seconds))
    if seconds < 90 * 60:
        return tr("about {number:.0f} min left", number=seconds / 60)
    return tr("about {number:.1f} h left", number=seconds / 3600)
