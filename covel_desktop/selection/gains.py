"""Whether a candidate is better than the current model, at what the policy cares about."""

from dataclasses import dataclass

import numpy as np

from covel_desktop.bench.metrics.statistics import Interval, paired_interval
from covel_desktop.bench.report.parts import points_text
from covel_desktop.bench.runs.records import COMPLETED, Floats
from covel_desktop.i18n import tr
from covel_desktop.selection.marks import Marks
from covel_desktop.selection.policy import Goal

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Gain:
    """In quality, a difference of shares. In cost or time, the share that is saved."""

    goal: Goal
    value: float
    interval: Interval

    @property
    def is_proven(self) -> bool:
        return self.interval[0] > 0

    def amount(self, value: float) -> str:
        return points_text(value) if self.goal == "quality" else f"{100 * value:+.1f}%"

    @property
    def text(self) -> str:
        words = {
            "quality": tr("Change in quality"),
            "cost": tr("Cost saved"),
            "latency": tr("Time saved"),
        }
        low, high = map(self.amount, self.interval)
        figures = tr(
            "{value}, likely from {low} to {high}.",
            value=self.amount(self.value),
            low=low,
            high=high,
        )
        return tr("{place}: {text}", place=words[self.goal], text=figures)


def gain_of(goal: Goal, current: Marks, candidate: Marks, rivals: int) -> Gain | None:
    """The interval widens with the number of rivals, or the luckiest of many would win."""
    before, after = (_by_case(goal, marks) for marks in (current, candidate))
    is_paired = ~np.isnan(before - after)
    before, after = before[is_paired], after[is_paired]
    if not len(before) or (goal != "quality" and not before.mean() > 0):
        return None
    changes = after - before if goal == "quality" else (before - after) / before.mean()
    confidence = 1 - (1 - CONFIDENCE) / max(1, rivals)
    # The interval ends at -100%, but a model can cost many times as much.
    scale = 1 if goal == "quality" else max(1, -2 * float(changes.mean()))
    low, high = paired_interval(changes / scale, confidence)
    return Gain(goal, float(changes.mean()), (low * scale, high * scale))


def _by_case(goal: Goal, marks: Marks) -> Floats:
    records = marks.run.records
    if goal == "quality":
        return marks.success_by_case
    # A call that fails at once is neither cheap nor quick.
    spent = (records.costs if goal == "cost" else records.seconds)[marks.rows]
    return marks.by_case(np.where(records.outcomes[marks.rows] == COMPLETED, spent, np.nan))
