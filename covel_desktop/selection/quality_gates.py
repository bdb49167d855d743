"""The gates on what a model answers."""

from collections.abc import Iterator

import numpy as np

from covel_desktop.bench.cases.facts import Facts
from covel_desktop.bench.cases.labels import HIGH_RISK, Vocabulary, kinds, labels_of
from covel_desktop.bench.cases.table import folded
from covel_desktop.bench.metrics.slices import Division, column_key, divide
from covel_desktop.bench.report.parts import interval_text
from covel_desktop.bench.runs.records import Flags, Floats
from covel_desktop.contract.errors import Place
from covel_desktop.contract.questions import EvaluationRequest, RequestError
from covel_desktop.i18n import listing, sentences, tr
from covel_desktop.playground.readings import percent
from covel_desktop.selection.checks import (
    Basis,
    Check,
    Status,
    basis_of,
    status_of,
    what_would_prove,
)
from covel_desktop.selection.marks import NO_ANSWER, Marks
from covel_desktop.selection.policy import NeverError, Policy, SliceFloor
from covel_desktop.structured.validators import FAULT_LABELS

FEWEST_CASES = 5
"""With fewer chances to make a mistake, not making it shows nothing."""

_MOST_SLICES = 50


def require_known_names(
    policy: Policy, request: EvaluationRequest, facts: Facts, *, is_task: bool
) -> None:
    """A gate that names something that the set lacks would never trip."""
    if policy.question:
        _question(request, policy.question, ("question",))
    for number, floor in enumerate(policy.quality_floors.slices):
        _groups(facts, floor, ("qualityFloors", "slices", number))
    for number, error in enumerate(policy.forbidden.errors):
        place = ("forbidden", "errors", number)
        _read(kinds(), error.kind, (*place, "kind"))
        if error.question:
            answers = _question(request, error.question, (*place, "question"))
            label = _read(answers, error.label, (*place, "label"))
            if _read(answers, error.answer, (*place, "answer")) == label and error.label:
                raise RequestError(place, tr("An answer that equals the label is no mistake."))
        if error.fault and not is_task:
            raise RequestError((*place, "class"), tr("Only a task's failures have a class."))


def quality_checks(policy: Policy, marks: Marks) -> Iterator[Check]:
    floors = policy.quality_floors
    if floors.overall is not None:
        yield _floor_check("quality", tr("Quality"), marks, marks.is_counted, floors.overall)
    for floor in floors.slices:
        division, groups = _groups(marks.run.facts, floor, ())
        # Cases that are still to be labelled make no slice of their own.
        labelled = set(division.groups[marks.cases[marks.is_counted]].tolist())
        for group in [one for one in groups if one in labelled] or groups:
            chosen = np.equal(division.groups[marks.cases], group)
            yield _floor_check("slice", division.name(group), marks, chosen, floor.floor)
    for error in policy.forbidden.errors:
        yield _never_check(error, marks)


def high_risk_check(most: int, marks: Marks, before: Floats) -> Check:
    """`before` is each case's share of successes with the model that it would replace."""
    after, title = marks.success_by_case, tr("High-risk cases")
    is_risky = (marks.run.facts.kinds == HIGH_RISK) & ~np.isnan(after - before)
    if not is_risky.any():
        finding = tr(
            "No labelled case is marked high-risk. Mark some in the bench's Kind column, "
            "or empty the high-risk field in Requirements."
        )
        if marks.standing.not_asked:
            finding = tr("Not yet asked: {count:,}.", count=marks.standing.not_asked)
        return Check("highRisk", title, Status.UNPROVEN, finding, Basis.UNTESTED)
    got_worse = is_risky & (after < before)
    finding = tr(
        "{worse:,} of {count:,} got worse; at most {most:,} may.",
        worse=int(got_worse.sum()),
        count=int(is_risky.sum()),
        most=most,
    )
    return Check(
        "highRisk",
        title,
        status_of(is_met=bool(got_worse.sum() <= most)),
        finding,
        basis_of(marks.standing),
        lambda: marks.rows[got_worse[marks.cases] & ~marks.is_success],
    )


def describe_never(error: NeverError) -> str:
    parts = [
        error.question,
        tr("labelled “{label}”", label=error.label) if error.label else "",
        tr("answered “{answer}”", answer=error.answer) if error.answer else "",
        tr("in a case of the kind “{kind}”", kind=error.kind) if error.kind else "",
        tr(FAULT_LABELS[error.fault]) if error.fault else "",
    ]
    return tr("Never a mistake: {what}", what=listing([*filter(None, parts)]))


def _floor_check(gate: str, title: str, marks: Marks, chosen: Flags, floor: float) -> Check:
    if (measured := marks.quality_among(chosen)) is None:
        return Check(gate, title, Status.UNPROVEN, tr("No case has a label."), Basis.UNTESTED)
    share, (low, high) = measured
    status = status_of(is_met=low >= floor, is_missed=high < floor)
    finding = tr(
        "{share} (likely {interval}) on {count:,} cases; the floor is {floor}.",
        share=percent(share),
        interval=interval_text((low, high)),
        count=marks.case_count(chosen & marks.is_counted),
        floor=percent(floor),
    )
    more = what_would_prove(share, floor) if status is Status.UNPROVEN else ""
    failing = chosen & marks.is_counted & ~marks.is_success
    basis = basis_of(marks.standing)
    worst = max(marks.said, key=lambda name: (marks.is_wrong(name) & failing).sum())
    subject = "" if marks.standing.scorecard else worst
    finding = sentences(finding, more)
    return Check(gate, title, status, finding, basis, lambda: marks.rows[failing], subject)


def _never_check(error: NeverError, marks: Marks) -> Check:
    card, names = marks.standing.scorecard, [error.question] if error.question else [*marks.said]
    could: Flags = np.any([marks.labels[name] >= 0 for name in names], axis=0)
    did: Flags = np.any([marks.is_wrong(name) for name in names], axis=0)
    if card and not error.question:
        could, did = np.ones_like(could), ~card.is_success
    elif not error.fault:
        # A call with no answer had no chance to be wrong.
        could &= np.any([marks.said[name] != NO_ANSWER for name in names], axis=0)
    if card and error.fault:
        # Most classes leave no answer to be wrong, so here the question only picks the cases.
        did = np.array([fault is error.fault for fault in card.faults], bool)
    if error.kind:
        could &= marks.run.facts.kinds[marks.cases] == kinds().read(error.kind)
    if error.question:
        answers = labels_of(marks.run.snapshot.request.questions[error.question])
        if error.label:
            could &= marks.labels[error.question] == answers.read(error.label)
        if error.answer:
            could &= marks.labels[error.question] != answers.read(error.answer)
            did &= marks.said[error.question] == answers.read(error.answer)
    made, chances = marks.case_count(could & did), marks.case_count(could)
    finding = tr(
        "It happened in {made:,} of the {count:,} cases where it could.", made=made, count=chances
    )
    return Check(
        "neverError",
        describe_never(error),
        status_of(is_met=not made and chances >= FEWEST_CASES, is_missed=made > 0),
        finding,
        basis_of(marks.standing),
        lambda: marks.rows[could & did],
        error.question,
    )


def _question(request: EvaluationRequest, name: str, place: Place) -> Vocabulary:
    if name not in request.questions:
        raise RequestError(place, tr("No question has this name."))
    return labels_of(request.questions[name])


def _read(vocabulary: Vocabulary, word: str, place: Place) -> int:
    if word and vocabulary.read(word) < 0:
        raise RequestError(place, vocabulary.complaint(word))
    return vocabulary.read(word)


def _groups(facts: Facts, floor: SliceFloor, place: Place) -> tuple[Division, list[int]]:
    columns = {folded(name): column_key(name) for name in facts.columns} | {"kind": "kind"}
    if folded(floor.by) not in columns:
        raise RequestError((*place, "by"), tr("No column is named “{name}”.", name=floor.by))
    division = divide(facts, columns[folded(floor.by)])
    if not floor.value:
        if len(groups := np.unique(division.groups).tolist()) > _MOST_SLICES:
            finding = tr("It has over {limit} values. Name one.", limit=_MOST_SLICES)
            raise RequestError((*place, "by"), finding)
        return division, groups
    values = division.values
    words = kinds() if division.key == "kind" else Vocabulary(values, values, [()] * len(values))
    return division, [_read(words, floor.value, (*place, "value"))]
