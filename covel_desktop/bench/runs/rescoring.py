"""Correcting a run's labels. Its answers stay as they are, so no call is made."""

from dataclasses import replace

import numpy as np

from covel_desktop.bench.cases.facts import Cases, Facts, Ints, same_cases
from covel_desktop.bench.cases.labels import BLANK, labels_of
from covel_desktop.bench.runs.store import Run
from covel_desktop.contract.questions import EvaluationRequest, Question
from covel_desktop.structured.tasks import SHOULD_REFUSE

UNOFFERED = -3
"""For an answer that the other wording of a question did not have."""


def translation(source: Question, target: Question) -> Ints:
    """For each answer's place in one wording, its place in another. `BLANK` stays `BLANK`."""
    places = {key: place for place, key in enumerate(labels_of(target).keys)}
    return np.array([*(places.get(key, UNOFFERED) for key in labels_of(source).keys), BLANK])


def is_comparable(first: Question | None, second: Question) -> bool:
    """A score with more or fewer levels is another scale."""
    if first is None or first.type != second.type:
        return False
    return first.type != "score" or len(first.criteria) == len(second.criteria or ())


def with_facts_of(run: Run, cases: Cases, request: EvaluationRequest) -> Facts | None:
    """The run's facts, brought up to date from the same cases in a set. None if nothing differs."""
    ours, theirs = same_cases(run.fingerprints, cases.fingerprints)
    old, new = run.facts, cases.facts
    if not len(ours):
        return None

    def merged(was: Ints, given: Ints) -> Ints:
        result = was.copy()
        result[ours] = np.where(given[theirs] == UNOFFERED, was[ours], given[theirs])
        return result

    labels = dict(old.labels)
    for name, asked in run.snapshot.request.questions.items():
        # A file that has no labels for a question has nothing to say about them.
        is_blank_no = name == SHOULD_REFUSE and run.snapshot.task is not None
        if is_comparable(request.questions.get(name), asked) and (
            is_blank_no or new.labels[name].max() >= 0
        ):
            given = translation(request.questions[name], asked)[new.labels[name]]
            labels[name] = merged(labels[name], given)
    columns, pairs = dict(old.columns), list(zip(ours.tolist(), theirs.tolist(), strict=True))
    for name, cells in new.columns.items():
        columns[name] = column = [*columns.get(name, [""] * len(old))]
        for here, there in pairs:
            column[here] = cells[there]
    slices = list(dict.fromkeys([*old.slices, *new.slices]))
    facts = replace(
        old, labels=labels, kinds=merged(old.kinds, new.kinds), columns=columns, slices=slices
    )
    is_same = (
        (facts.columns, facts.slices) == (old.columns, old.slices)
        and np.array_equal(facts.kinds, old.kinds)
        and not facts.labels_changed_from(old)
    )
    return None if is_same else facts


def with_label(facts: Facts, question: str, case: int, label: int) -> Facts:
    labels = facts.labels[question].copy()
    labels[case] = label
    return replace(facts, labels=facts.labels | {question: labels})
