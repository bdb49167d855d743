"""How one candidate did in a run."""

from functools import cached_property

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.scorecard import Scorecard
from covel_desktop.bench.metrics.statistics import ratio
from covel_desktop.bench.runs.records import COMPLETED, OUTCOMES, Flags, Floats
from covel_desktop.bench.runs.store import Run
from covel_desktop.contract.errors import Outcome
from covel_desktop.contract.protocols import SIMULATED_MODEL
from covel_desktop.gateway.costs import Cost


class Standing:
    def __init__(self, run: Run, place: int) -> None:
        records = run.records
        self.run = run
        self.candidate = run.snapshot.candidates[place]
        is_ours = run.snapshot.parts_of(records.slots)[0] == place
        self.attempts: Ints = np.flatnonzero(is_ours)
        self.rows: Ints = records.last[is_ours[records.last]]
        """The last attempt of each slot."""
        self.cases: Ints = run.snapshot.parts_of(records.slots[self.rows])[1]
        self.completed: Ints = self.rows[records.outcomes[self.rows] == COMPLETED]
        self.replied = self.completed
        """With those that failed a check, which took their time all the same."""
        if run.chats:
            self.replied = np.union1d(self.completed, self.rows[run.chats.is_rejected[self.rows]])
        self._answers: dict[str, Answers] = {}

    @cached_property
    def scorecard(self) -> Scorecard | None:
        return Scorecard(self.run, self.rows) if self.run.snapshot.task else None

    @property
    def is_simulated(self) -> bool:
        names, models = self.run.records.model_names, self.run.records.models[self.attempts]
        return SIMULATED_MODEL in names and names.index(SIMULATED_MODEL) in models

    def answers(self, question: str) -> Answers:
        if question not in self._answers:
            card = self.scorecard if self.run.snapshot.is_whole_task(question) else None
            self._answers[question] = (
                Answers.of_task(card) if card else Answers.of(self.run, question, self.completed)
            )
        return self._answers[question]

    def with_outcome(self, outcome: Outcome) -> Ints:
        has_it: Flags = self.run.records.outcomes[self.rows] == OUTCOMES.index(outcome)
        return self.rows[has_it]

    @cached_property
    def outcomes(self) -> dict[Outcome, int]:
        return {outcome: len(self.with_outcome(outcome)) for outcome in Outcome}

    @property
    def not_asked(self) -> int:
        snapshot = self.run.snapshot
        return snapshot.case_count * snapshot.repeats - len(self.rows)

    @cached_property
    def versions(self) -> dict[str, Ints]:
        """The calls that each reported version answered, in the order of their first answers."""
        records, rows = self.run.records, np.sort(self.replied)
        order = np.argsort(records.models[rows], kind="stable")
        places, starts = np.unique(records.models[rows][order], return_index=True)
        groups = zip(places.tolist(), np.split(rows[order], starts[1:]), strict=False)
        return {records.model_names[p]: g for p, g in sorted(groups, key=lambda pair: pair[1][0])}

    def latency(self, percentile: int) -> float | None:
        """Of the try that answered."""
        seconds = self.run.records.seconds[self.replied]
        return float(np.percentile(seconds, percentile)) if len(seconds) else None

    @cached_property
    def first_tokens(self) -> tuple[Ints, Floats]:
        """The calls that had one, and the seconds to it."""
        chats = self.run.chats
        seconds = chats.first_tokens[self.rows] if chats else np.full(len(self.rows), np.nan)
        return self.rows[~np.isnan(seconds)], seconds[~np.isnan(seconds)]

    def first_token(self, percentile: int) -> float | None:
        seconds = self.first_tokens[1]
        return float(np.percentile(seconds, percentile)) if len(seconds) else None

    @cached_property
    def timeouts(self) -> Ints:
        chats, attempts = self.run.chats, self.attempts.tolist()
        return np.array([n for n in attempts if chats and chats.findings[n].timed_out], np.int64)

    @cached_property
    def cost(self) -> Cost | None:
        """Of every attempt, also those that were made again. None if an answer's is unknown."""
        records = self.run.records
        costs = records.costs[self.attempts]
        if np.isnan(records.costs[self.replied]).any() or np.isnan(costs).all():
            return None
        is_estimate = records.is_estimate[self.attempts].any() or np.isnan(costs).any()
        return Cost(float(np.nansum(costs)), bool(is_estimate))

    def labelled_rows(self, question: str) -> Ints:
        """Whatever their outcome."""
        return self.rows[self.run.labels(question)[self.cases] >= 0]

    def task_success(self, question: str) -> float | None:
        """Accuracy, with every call that gave no answer counted as wrong."""
        right = self.answers(question).labelled.is_right.sum()
        return ratio(right, len(self.labelled_rows(question)))

    @cached_property
    def successes(self) -> Ints:
        """The calls that have a label, and got every labelled question right."""
        if card := self.scorecard:
            return card.rows[card.is_success]
        each = [self.answers(name) for name in self.run.snapshot.questions]
        has_label: Flags = np.any([one.labels >= 0 for one in each], axis=0)
        is_wrong: Flags = np.any([(one.labels >= 0) & ~one.is_right for one in each], axis=0)
        return self.completed[has_label & ~is_wrong]

    @property
    def cost_per_success(self) -> Cost | None:
        """Calls for cases with no label could not succeed, so their cost is left out."""
        if self.cost is None or not len(self.successes):
            return None
        run, attempts = self.run, self.attempts
        has_label = np.any([run.labels(name) >= 0 for name in run.snapshot.subjects], axis=0)
        counted = attempts[has_label[run.snapshot.parts_of(run.records.slots[attempts])[1]]]
        dollars = float(np.nansum(run.records.costs[counted]))
        return Cost(dollars / len(self.successes), self.cost.is_estimate)


def standings(run: Run) -> list[Standing]:
    return [Standing(run, place) for place in range(len(run.snapshot.candidates))]
