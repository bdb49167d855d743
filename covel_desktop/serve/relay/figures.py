"""What a trial has seen. The relay's thread writes it, and any thread may read it."""

import math
from collections import Counter, deque
from dataclasses import dataclass, field

from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.gateway.costs import Cost
from covel_desktop.i18n import tr
from covel_desktop.playground.readings import cost_text, duration, simulated_text
from covel_desktop.serve.relay.asking import Asked
from covel_desktop.serve.relay.conditions import Condition

_TIMED_CALLS = 10_000
_MOST_NOTES = 8


@dataclass
class Tally:
    """One model's calls."""

    calls: int = 0
    refusals: int = 0
    failures: int = 0
    dollars: float | None = 0
    """None once the cost of an answer is unknown."""
    last_error: str = ""
    _seconds: deque[float] = field(default_factory=lambda: deque(maxlen=_TIMED_CALLS))

    def add(self, asked: Asked) -> None:
        self._seconds.append(asked.seconds)
        if isinstance(asked.outcome, CovelError):
            self.last_error = asked.outcome.message
            self.refusals += asked.failed_as(Kind.REFUSED)
            self.failures += not asked.failed_as(Kind.REFUSED)
        if self.dollars is not None:
            self.dollars = None if asked.dollars is None else self.dollars + asked.dollars
        self.calls += 1

    def seconds(self, quantile: float) -> float | None:
        ordered = sorted(self._seconds)
        return ordered[math.ceil(quantile * len(ordered)) - 1] if ordered else None

    def in_words(self) -> dict[str, str]:
        def latency(quantile: float) -> str:
            seconds = self.seconds(quantile)
            return "–" if seconds is None else duration(seconds)

        cost = None if self.dollars is None else Cost(self.dollars, is_estimate=self.dollars > 0)
        return {
            tr("Calls"): f"{self.calls:,}",
            tr("Failed"): f"{self.failures:,}",
            tr("Refused"): f"{self.refusals:,}",
            tr("Median"): latency(0.5),
            "p95": latency(0.95),
            tr("Cost"): cost_text(cost) if self.calls else "–",
        }


@dataclass
class Figures:
    current: Tally = field(default_factory=Tally)
    candidate: Tally = field(default_factory=Tally)
    slips: Counter[Condition] = field(default_factory=Counter)
    compared: int = 0
    """The calls that both answered."""
    served: int = 0
    """The candidate's answers that the game got."""
    skipped: int = 0
    """Not shadowed, since too many calls to the candidate were still open."""
    share: float = 0
    stopped_by: Condition | None = None
    why_stopped: str = ""
    is_simulated: bool = False
    notes: tuple[str, ...] = ()
    last_turned_away: str = ""

    @property
    def warnings(self) -> list[str]:
        errors = self.current.last_error, self.candidate.last_error, self.last_turned_away
        return [*self.notes, *filter(None, errors)]

    @property
    def agreement(self) -> float | None:
        return 1 - self.slips[Condition.DISAGREEMENT] / self.compared if self.compared else None

    def add(self, tally: Tally, asked: Asked) -> None:
        if asked.is_simulated:
            self.is_simulated = True
            self.note(simulated_text())
        for warning in asked.warnings:
            self.note(warning)
        tally.add(asked)

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < _MOST_NOTES:
            self.notes += (text,)

    def comparison_in_words(self) -> list[str]:
        lines = []
        if (agreement := self.agreement) is not None:
            text = tr(
                "They agree on {share:.0%} of {count:,} calls.",
                share=agreement,
                count=self.compared,
            )
            lines.append(text)
        if self.share:
            lines.append(tr("The candidate now answers {share:.0%} of calls.", share=self.share))
        if self.skipped:
            lines.append(tr("Skipped while the candidate was busy: {count:,}.", count=self.skipped))
        return lines
