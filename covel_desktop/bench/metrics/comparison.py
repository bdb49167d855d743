"""Two candidates, or two runs, on the cases that both answered."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from covel_desktop.bench.cases.facts import Cases, Ints, fingerprints_of, same_cases
from covel_desktop.bench.cases.labels import BLANK
from covel_desktop.bench.cases.table import folded
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.metrics.statistics import Interval, mean, paired_interval
from covel_desktop.bench.runs.records import Flags, Floats
from covel_desktop.bench.runs.rescoring import is_comparable, translation, with_facts_of
from covel_desktop.bench.runs.store import Run
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr

_ID_COLUMNS = ("id", "编号")
_LEAST_AGREEMENT = 0.95


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NOT_PROVEN = "not proven better"


@dataclass(frozen=True)
class Pairs:
    """For each case: the share of its answers that were right, before and after."""

    cases: Ints
    """Places in the challenger's run."""
    before: Floats
    after: Floats

    def __len__(self) -> int:
        return len(self.cases)

    def where(self, chosen: Flags | Ints) -> "Pairs":
        return replace(
            self, cases=self.cases[chosen], before=self.before[chosen], after=self.after[chosen]
        )

    @cached_property
    def changes(self) -> Floats:
        return self.after - self.before

    @property
    def gain(self) -> float:
        return float(self.changes.mean())

    @cached_property
    def interval(self) -> Interval:
        return paired_interval(self.changes)

    @property
    def fixed(self) -> Ints:
        return self.cases[self.changes > 0]

    @property
    def regressed(self) -> Ints:
        return self.cases[self.changes < 0]

    @property
    def verdict(self) -> Verdict:
        low, high = self.interval
        return Verdict.BETTER if low > 0 else Verdict.WORSE if high < 0 else Verdict.NOT_PROVEN


def _same_ids(first: Run, second: Run, question: str) -> tuple[Ints, Ints]:
    """For one set of cases in two languages, or with its states laid out in two ways."""

    def ids(run: Run) -> Ints:
        named = (cells for name, cells in run.facts.columns.items() if folded(name) in _ID_COLUMNS)
        cells = next(named, [])
        return fingerprints_of(cells if len(set(cells)) == len(cells) else [])

    in_first, in_second = same_cases(ids(first), ids(second))
    if question not in first.snapshot.questions:
        return in_first[:0], in_second[:0]
    asked = (run.snapshot.request.questions[question] for run in (first, second))
    was = translation(*asked)[first.labels(question)[in_first]]
    now = second.labels(question)[in_second]
    # Unrelated files also count from 1, but their labels then differ.
    agreement = mean((was == now)[(was != BLANK) & (now != BLANK)]) or 0
    return (in_first, in_second) if agreement >= _LEAST_AGREEMENT else (in_first[:0], in_second[:0])


def _with_labels_of(standing: Standing, other: Run) -> Standing:
    run, cases = standing.run, Cases([], other.fingerprints, other.facts)
    facts = with_facts_of(run, cases, other.snapshot.request)
    place = run.snapshot.candidates.index(standing.candidate)
    return Standing(replace(run, facts=facts), place) if facts else standing


class Comparison:
    """Both are judged by the challenger's labels, so that a corrected label favours neither."""

    def __init__(self, base: Standing, challenger: Standing, question: str) -> None:
        self.base, self.challenger, self.question = base, challenger, question
        asked = challenger.run.snapshot.subjects[question]
        if not is_comparable(base.run.snapshot.subjects.get(question), asked):
            raise CovelError(
                tr(
                    "The other run has no question “{name}” of the same type and scale.",
                    name=question,
                )
            )
        if base.run.snapshot.is_tuned != challenger.run.snapshot.is_tuned:
            raise CovelError(
                tr("One run is fixed and the other is tuned, so they cannot be ranked together."),
                tr("Compare fixed runs with fixed ones, and tuned with tuned."),
            )
        is_whole = challenger.run.snapshot.is_whole_task(question)
        if is_whole:
            self.base = base = _with_labels_of(base, challenger.run)
        size, labels = len(challenger.run.facts), challenger.run.labels(question)
        theirs, ours = same_cases(base.run.fingerprints, challenger.run.fingerprints)
        # Success is always the label of a whole task, so only a field can tell unrelated files.
        telling = next(iter(challenger.run.snapshot.questions)) if is_whole else question
        by_id = _same_ids(base.run, challenger.run, telling) if len(ours) < size else (theirs, ours)
        self.is_paired_by_id = len(by_id[1]) > len(ours)
        if self.is_paired_by_id:
            theirs, ours = by_id
        self.base_cases: Ints = np.full(size, -1)
        """For each of the challenger's cases, its place in the other run."""
        self.base_cases[ours] = theirs
        to_ours = np.full(len(base.run.facts), size)
        to_ours[theirs] = ours

        def counts(standing: Standing, places: Ints) -> tuple[Floats, ...]:
            answers = standing.answers(question)
            if is_whole:
                answers = answers.where(~standing.run.records.ask_again[answers.rows])
            said = translation(answers.question, asked)[answers.predicted]
            cases, records = places[answers.cases], standing.run.records
            finished = places[standing.cases[~records.ask_again[standing.rows]]]
            is_right = said == np.append(labels, -1)[cases]
            tallies = ((cases, is_right), (cases, None), (finished, None))
            return tuple(
                np.bincount(at, weights, size + 1)[:size].astype(float) for at, weights in tallies
            )

        right, answered, finished = counts(base, to_ours)
        new_right, new_answered, new_finished = counts(challenger, np.arange(size))

        def pairs(of: Floats, new_of: Floats) -> Pairs:
            cases = np.flatnonzero((labels >= 0) & (of > 0) & (new_of > 0))
            return Pairs(cases, right[cases] / of[cases], new_right[cases] / new_of[cases])

        self.answered = pairs(answered, new_answered)
        self.with_failures = pairs(finished, new_finished)
        """Here a call that gave no answer counts as wrong."""
        if not len(self.answered):
            raise CovelError(tr("They have no labelled case that both answered."))

    @property
    def is_tuned(self) -> bool:
        """Whether a task's prompt, schema or budget differs, or was free to."""
        sides = self.base, self.challenger
        asked = [side.run.snapshot.assignment(side.candidate) for side in sides]
        requests = [one.request("") if one else None for one in asked]
        snapshot = self.challenger.run.snapshot
        return snapshot.task is not None and (snapshot.is_tuned or requests[0] != requests[1])

    @property
    def verdict(self) -> Verdict:
        """Failing on the hard cases is no way to win."""
        verdict = self.answered.verdict
        is_confirmed = verdict is not Verdict.BETTER or self.with_failures.verdict is verdict
        return verdict if is_confirmed else Verdict.NOT_PROVEN
