"""One candidate's answers to one question, beside the labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.cases.labels import labels_of
from covel_desktop.bench.metrics import statistics
from covel_desktop.bench.metrics.scorecard import Scorecard
from covel_desktop.bench.metrics.statistics import DECIMALS, Bin, Curve, Interval, mean
from covel_desktop.bench.runs.records import Flags, Floats, Packing
from covel_desktop.bench.runs.snapshot import WHOLE_TASK
from covel_desktop.bench.runs.store import Run
from covel_desktop.contract.questions import Question

SURE = 0.9


@dataclass(frozen=True)
class Answers:
    question: Question
    rows: Ints
    """Places among the run's records."""
    cases: Ints
    labels: Ints
    predicted: Ints
    values: Floats
    """P(true), the score, or the chosen option's place."""
    confidence: Floats
    """The probability of the predicted answer; NaN if none was given."""
    squared_errors: Floats

    @staticmethod
    def of(run: Run, name: str, rows: Ints) -> "Answers":
        """`rows` are completed calls."""
        questions = run.snapshot.request.questions
        place = Packing(questions).places[name]
        if run.snapshot.task:
            rows = rows[~np.isnan(run.records.answers[rows, place.start])]
        numbers = run.records.answers[rows, place]
        candidates, cases, _ = run.snapshot.parts_of(run.records.slots[rows])
        labels, values, each = run.facts.labels[name][cases], numbers[:, 0], np.arange(len(rows))
        if questions[name].type == "boolean":
            predicted = (values >= 0.5).astype(np.int64)
            confidence = np.where(predicted, values, np.round(1 - values, DECIMALS))
            is_discrete = np.array([one.is_discrete for one in run.snapshot.candidates])
            confidence[is_discrete[candidates]] = np.nan
            errors = (values - labels) ** 2
        else:
            given = numbers[:, 1:]
            predicted = np.floor(values + 0.5).astype(np.int64)
            confidence = given[each, predicted]
            errors = np.maximum(
                np.einsum("ij,ij->i", given, given) - 2 * given[each, labels] + 1, 0
            )
        return Answers(questions[name], rows, cases, labels, predicted, values, confidence, errors)

    @staticmethod
    def of_task(card: Scorecard) -> "Answers":
        """Success from end to end, as a yes/no question whose label is always yes."""
        question, said = card.run.snapshot.subjects[WHOLE_TASK], card.is_success.astype(np.int64)
        labels, nothing = np.ones_like(said), np.full(len(said), np.nan)
        values = said.astype(float)
        return Answers(question, card.rows, card.cases, labels, said, values, nothing, nothing)

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, chosen: Flags) -> "Answers":
        names = ("rows", "cases", "labels", "predicted", "values", "confidence", "squared_errors")
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})

    @cached_property
    def labelled(self) -> "Answers":
        """What every figure below is to be read from, except the flips."""
        return self.where(self.labels >= 0)

    @cached_property
    def with_probabilities(self) -> "Answers":
        return self.where(~np.isnan(self.confidence))

    @cached_property
    def is_right(self) -> Flags:
        return np.equal(self.predicted, self.labels)

    @cached_property
    def case_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.cases)))

    @property
    def accuracy(self) -> float | None:
        return mean(self.is_right)

    @property
    def interval(self) -> Interval | None:
        accuracy = self.accuracy
        return None if accuracy is None else statistics.wilson(accuracy, self.case_count)

    @cached_property
    def confusion(self) -> Ints:
        return statistics.confusion(self.labels, self.predicted, len(labels_of(self.question).keys))

    @property
    def commonest(self) -> int:
        return int(self.confusion.sum(axis=1).argmax())

    @property
    def baseline(self) -> float | None:
        return mean(self.labels == self.commonest)

    @property
    def mean_error(self) -> float | None:
        return mean(np.abs(self.values - self.labels)) if self.question.type == "score" else None

    @property
    def brier(self) -> float | None:
        return mean(self.with_probabilities.squared_errors)

    @cached_property
    def reliability(self) -> list[Bin]:
        given = self.with_probabilities
        return statistics.reliability(given.confidence, given.is_right)

    @property
    def ece(self) -> float | None:
        return statistics.ece(self.reliability)

    @cached_property
    def yes_curve(self) -> Curve | None:
        is_ranked = self.question.type == "boolean" and len(self.with_probabilities) == len(self)
        return Curve.of(self.values, self.labels == 1) if is_ranked else None

    @cached_property
    def confidence_curve(self) -> Curve:
        """How well being sure goes with being right."""
        return Curve.of(self.with_probabilities.confidence, self.with_probabilities.is_right)

    @property
    def is_confidently_wrong(self) -> Flags:
        return ~self.is_right & (self.confidence >= SURE)

    @cached_property
    def flips(self) -> tuple[Flags, Flags]:
        """By case: whether it was answered more than once, and whether the answers differ."""
        counts = np.bincount(self.cases)
        any_one = np.zeros(len(counts), np.int64)
        any_one[self.cases] = self.predicted
        return counts > 1, np.bincount(self.cases, self.predicted != any_one[self.cases]) > 0

    @property
    def flip_rate(self) -> float | None:
        repeated, flipped = self.flips
        return statistics.ratio(flipped.sum(), repeated.sum())
