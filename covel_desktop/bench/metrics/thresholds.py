"""Choosing a threshold on half of the cases, and checking it on the other half."""

import math
from dataclasses import dataclass

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.statistics import Interval, ratio, wilson
from covel_desktop.bench.runs.records import Flags, Floats
from covel_desktop.playground.thresholds import Threshold

FEWEST_CASES = 30
FEWEST_OF_A_SIDE = 10


@dataclass(frozen=True)
class Costs:
    wrong_yes: float
    """For a choice or a score: acting on a wrong answer."""
    wrong_no: float
    unsure: float


@dataclass(frozen=True)
class Split:
    """What a threshold makes of some answers. For a choice or a score, “yes” is acting on it."""

    right_yes: int
    wrong_yes: int
    right_no: int
    wrong_no: int
    unsure: int
    true: int

    @property
    def decided(self) -> int:
        return self.right_yes + self.wrong_yes + self.right_no + self.wrong_no

    @property
    def coverage(self) -> float | None:
        return ratio(self.decided, self.decided + self.unsure)

    @property
    def accuracy(self) -> float | None:
        return ratio(self.right_yes + self.right_no, self.decided)

    @property
    def precision(self) -> float | None:
        return ratio(self.right_yes, self.right_yes + self.wrong_yes)

    @property
    def recall(self) -> float | None:
        return ratio(self.right_yes, self.true)


class Part:
    """Answers in order of their probability, so that any threshold takes two searches."""

    def __init__(self, answers: Answers) -> None:
        self.is_boolean = answers.question.type == "boolean"
        values = answers.values if self.is_boolean else answers.confidence
        order = np.argsort(values, kind="stable")
        self.values: Floats = values[order]
        self.rows: Ints = answers.rows[order]
        self.is_true = (answers.labels == 1 if self.is_boolean else answers.is_right)[order]
        self.cases = answers.case_count
        self._true_below = np.append(0, self.is_true.cumsum())

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_too_small(self) -> bool:
        true = self._true_below[-1] / max(1, len(self)) * self.cases
        is_one_sided = self.is_boolean and min(true, self.cases - true) < FEWEST_OF_A_SIDE
        return self.cases < FEWEST_CASES or bool(is_one_sided)

    def cuts(self, threshold: Threshold) -> tuple[int, int]:
        """Answers before the first are “no”; from the second on, “yes”."""
        yes_from = int(np.searchsorted(self.values, threshold.accept, "left"))
        if threshold.reject is None:
            return yes_from if self.is_boolean else 0, yes_from
        return min(yes_from, int(np.searchsorted(self.values, threshold.reject, "right"))), yes_from

    def split(self, threshold: Threshold) -> Split:
        no_until, yes_from = self.cuts(threshold)
        true, wrong_no = int(self._true_below[-1]), int(self._true_below[no_until])
        right_yes = true - int(self._true_below[yes_from])
        wrong_yes = len(self) - yes_from - right_yes
        return Split(right_yes, wrong_yes, no_until - wrong_no, wrong_no, yes_from - no_until, true)

    def interval(self, share: float, answers: int) -> Interval:
        return wilson(share, answers * self.cases / len(self))

    def for_precision(self, target: float, *, has_band: bool) -> Threshold | None:
        """The one that says yes most often; or the narrowest band whose “no” is as precise."""
        cuts, true = self._possible_cuts(), self._true_below
        yes = cuts[cuts < len(self)]
        yes = yes[(true[-1] - true[yes]) >= (target - 1e-12) * (len(self) - yes)]
        if not len(yes):
            return None
        if not (has_band and self.is_boolean and yes[0]):
            return self._threshold(int(yes[0]), None)
        no = cuts[(cuts - true[cuts] >= (target - 1e-12) * cuts) & self._can_end_no(cuts)]
        if not len(no) or not len(yes := yes[yes >= no[0]]):
            return None
        nearest_no = no[np.searchsorted(no, yes, "right") - 1]
        narrowest = np.argmin(yes - nearest_no)
        return self._threshold(int(yes[narrowest]), int(nearest_no[narrowest]))

    def for_costs(self, costs: Costs, *, has_band: bool) -> Threshold:
        cuts, true = self._possible_cuts(), self._true_below
        above = costs.wrong_yes * (len(self) - cuts - (true[-1] - true[cuts]))
        below = costs.wrong_no * true[cuts]
        if not self.is_boolean:
            return self._threshold(int(cuts[np.argmin(above + costs.unsure * cuts)]), None)
        if not has_band:
            return self._threshold(int(cuts[np.argmin(above + below)]), None)
        below = np.where(self._can_end_no(cuts), below - costs.unsure * cuts, math.inf)
        # Saying yes to everything needs no band.
        least_below = np.append(0, np.minimum.accumulate(below)[1:])
        best = int(np.argmin(above + costs.unsure * cuts + least_below))
        return self._threshold(int(cuts[best]), int(cuts[np.argmin(below[: best + 1])]))

    def _possible_cuts(self) -> Ints:
        """Between unequal values. Nothing is above a probability of 1."""
        return np.flatnonzero(np.diff(self.values, prepend=-1, append=1) > 0)

    def _can_end_no(self, cuts: Ints) -> Flags:
        """Below any band, a probability of 0 is a “no”."""
        return cuts >= np.searchsorted(self.values, 0, "right")

    def _threshold(self, yes_from: int, no_until: int | None) -> Threshold:
        edges = np.concatenate([[-1], self.values, [2]])

        def between(cut: int, *, holds_low: bool) -> float:
            """The roundest number that makes this cut."""
            low, high = float(edges[cut]), float(edges[cut + 1])
            middle = (max(low, 0) + min(high, 1)) / 2
            rounded = (round(middle, digits) for digits in range(1, 17))
            fits = (n for n in rounded if (low <= n < high if holds_low else low < n <= high))
            return next(fits, max(low, 0) if holds_low else min(high, 1))

        accept = between(yes_from, holds_low=False)
        if no_until is None or no_until >= yes_from:
            return Threshold(accept)
        return Threshold(accept, between(no_until, holds_low=True))


def halves(answers: Answers, fingerprints: Ints) -> tuple[Part, Part]:
    """For choosing, and held out. A state is always in the same half, with all its repeats."""
    usable = answers.labelled.with_probabilities
    is_held_out = fingerprints[usable.cases] & 1 == 1
    return Part(usable.where(~is_held_out)), Part(usable.where(is_held_out))
