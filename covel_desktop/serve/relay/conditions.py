"""What stops a canary. All of it is fixed before the first call."""

from dataclasses import dataclass
from enum import StrEnum

from covel_desktop.i18n import mark, tr
from covel_desktop.selection.policy import Policy

SHARES = (0.1, 0.25, 0.5, 1.0)
"""Of the game's calls, step by step."""
SLOW_SHARE = 0.05
"""The limit on latency is one on the 95th percentile."""
FEWEST_CALLS = 20
"""Until then a share counts as one of this many, so that a single early slip does not stop it."""
LATEST_CALLS = 100
"""Only these are judged, so that a long good start cannot hide a bad turn."""


class Condition(StrEnum):
    DISAGREEMENT = "disagreement"
    REFUSALS = "refusals"
    UNSURE = "unsure"
    FAILURES = "failures"
    LATENCY = "latency"
    COST = "cost"
    CALLS = "calls"


_SHARE_LIMITS = {
    Condition.DISAGREEMENT: mark("It disagrees with the current model on over {share} of calls."),
    Condition.REFUSALS: mark("It refuses over {share} of calls."),
    Condition.UNSURE: mark("It is unsure on over {share} of calls."),
    Condition.FAILURES: mark("It fails on over {share} of calls."),
    Condition.LATENCY: mark("It takes more than {seconds:g} s on over {share} of calls."),
}


@dataclass(frozen=True)
class Conditions:
    disagreement: float = 0.2
    refusals: float = 0.05
    unsure: float = 0.3
    failures: float = 0.1
    seconds: float = 3
    dollars_per_call: float | None = None
    step_calls: int = 10
    """The candidate's calls before its share rises."""

    @classmethod
    def of(cls, policy: Policy) -> "Conditions":
        """The policy's own limits where it has them."""
        rate = policy.service.failure_rate
        return cls(
            failures=cls.failures if rate is None else rate,
            seconds=policy.service.deadline_seconds or cls.seconds,
            dollars_per_call=policy.budget.cost_per_success,
        )

    @property
    def shares(self) -> dict[Condition, float]:
        return {
            Condition.DISAGREEMENT: self.disagreement,
            Condition.REFUSALS: self.refusals,
            Condition.UNSURE: self.unsure,
            Condition.FAILURES: self.failures,
            Condition.LATENCY: SLOW_SHARE,
        }

    def in_words(self) -> dict[Condition, str]:
        percents = {name: f"{100 * share:g}%" for name, share in self.shares.items()}
        words = {
            name: tr(_SHARE_LIMITS[name], share=share, seconds=self.seconds)
            for name, share in percents.items()
        }
        if self.dollars_per_call is not None:
            dollars = f"{self.dollars_per_call:.10f}".rstrip("0").removesuffix(".")
            words[Condition.COST] = tr(
                "A call costs over ${dollars} on average, or its price is unknown.",
                dollars=dollars,
            )
        return words
