"""Which of a candidate's calls a policy counts as successes, with the plugin's thresholds."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.metrics.statistics import Interval, mean, wilson
from covel_desktop.bench.runs.records import Flags, Floats
from covel_desktop.gateway.costs import Cost
from covel_desktop.playground.thresholds import Threshold, chosen_for

NO_ANSWER, UNSURE = -1, -2


class Marks:
    """Each array is in the order of `standing.rows`."""

    def __init__(self, standing: Standing, question: str, set_document: Mapping[str, Any]) -> None:
        run = standing.run
        self.standing, self.run, self.rows, self.cases = (
            standing,
            run,
            standing.rows,
            standing.cases,
        )
        places = np.zeros(len(run.records.ids), np.int64)
        places[self.rows] = np.arange(len(self.rows))
        self.labels = {name: one[self.cases] for name, one in run.facts.labels.items()}
        self.said: dict[str, Ints] = {}
        for name, asked in run.snapshot.request.questions.items():
            answers, chosen = standing.answers(name), chosen_for(set_document, name, asked)
            self.said[name] = np.full(len(self.rows), NO_ANSWER)
            self.said[name][places[answers.rows]] = (
                _acted_on(answers, chosen.threshold) if chosen else answers.predicted
            )
        self.is_counted: Flags = np.ones(len(self.rows), bool)
        if standing.scorecard and not question:
            self.is_success: Flags = standing.scorecard.is_success
            return
        names = [question] if question else list(self.said)
        self.is_counted = np.any([self.labels[name] >= 0 for name in names], axis=0)
        is_met = [(self.labels[n] < 0) | (self.labels[n] == self.said[n]) for n in names]
        self.is_success = self.is_counted & np.all(is_met, axis=0)

    def is_wrong(self, question: str) -> Flags:
        """It gave an answer that the plugin would act on, and the label says otherwise."""
        said, labels = self.said[question], self.labels[question]
        is_wrong: Flags = (np.minimum(said, labels) >= 0) & (said != labels)
        return is_wrong

    def case_count(self, chosen: Flags) -> int:
        return len(np.unique(self.cases[chosen]))

    def quality_among(self, chosen: Flags) -> tuple[float, Interval] | None:
        """A repeat is not a new sample, so the interval counts cases."""
        chosen = chosen & self.is_counted
        share = mean(self.is_success[chosen])
        return None if share is None else (share, wilson(share, self.case_count(chosen)))

    @cached_property
    def quality(self) -> float | None:
        return mean(self.is_success[self.is_counted])

    @cached_property
    def latency(self) -> float | None:
        return self.standing.latency(50)

    @cached_property
    def cost_per_success(self) -> Cost | None:
        standing, run = self.standing, self.run
        if standing.cost is None or not self.is_success.any():
            return None
        cases = run.snapshot.parts_of(run.records.slots[standing.attempts])[1]
        counted = standing.attempts[np.isin(cases, self.cases[self.is_counted])]
        dollars = float(np.nansum(run.records.costs[counted]) / self.is_success.sum())
        return Cost(dollars, standing.cost.is_estimate)

    def by_case(self, values: Floats | Flags) -> Floats:
        """The mean over each case's repeats; NaN for a case that does not count."""
        chosen, size = self.is_counted & ~np.isnan(values), len(self.run.facts)
        counts = np.bincount(self.cases[chosen], minlength=size)
        sums = np.bincount(self.cases[chosen], values[chosen], size)
        return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)

    @cached_property
    def success_by_case(self) -> Floats:
        return self.by_case(self.is_success)


def _acted_on(answers: Answers, threshold: Threshold) -> Ints:
    if answers.question.type != "boolean":
        return np.where(answers.confidence >= threshold.accept, answers.predicted, UNSURE)
    is_no = threshold.reject is None or answers.values <= threshold.reject
    return np.where(answers.values >= threshold.accept, 1, np.where(is_no, 0, UNSURE))
