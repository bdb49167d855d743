"""From one run and a policy's gates to a recommendation."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np

from covel_desktop.bench.cases.labels import HIGH_RISK
from covel_desktop.bench.metrics.standing import Standing, standings
from covel_desktop.bench.runs.store import Run
from covel_desktop.contract.errors import CovelError
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.i18n import listing, sentences, tr
from covel_desktop.selection.checks import QUALITY_GATES, Check, Status
from covel_desktop.selection.gains import Gain, gain_of
from covel_desktop.selection.marks import Marks
from covel_desktop.selection.policy import Identity, Policy, Release
from covel_desktop.selection.quality_gates import (
    high_risk_check,
    quality_checks,
    require_known_names,
)
from covel_desktop.selection.service_gates import CAPABILITY_LABELS, capabilities_of, service_checks

_LEAST_REPLIED = 0.9


class Advice(StrEnum):
    SWITCH = "switch"
    KEEP = "keep"
    """The current model passes, and no switch is justified."""
    REWORK = "rework"
    NONE_PASSES = "none passes"


@dataclass
class Assessment:
    marks: Marks
    checks: list[Check]
    is_current: bool
    is_on_front: bool = False
    gain: Gain | None = None
    objections: dict[str, str] = field(default_factory=dict)
    """Why not to switch to it, although it passes."""

    @property
    def standing(self) -> Standing:
        return self.marks.standing

    @property
    def name(self) -> str:
        return self.standing.candidate.name

    @property
    def unmet(self) -> list[Check]:
        unmet = [check for check in self.checks if check.status is not Status.PASSED]
        return sorted(unmet, key=lambda check: check.status is not Status.FAILED)

    @property
    def status(self) -> Status:
        return self.unmet[0].status if self.unmet else Status.PASSED

    @property
    def why_not(self) -> str:
        return sentences(*(check.text for check in self.unmet[:3]), *self.objections.values())

    @property
    def position(self) -> tuple[float, float, float]:
        """Less is better in each: quality, cost and latency. What is unknown is worst."""
        marks, cost = self.marks, self.marks.cost_per_success
        latency = math.inf if marks.latency is None else marks.latency
        return -(marks.quality or 0), cost.dollars if cost else math.inf, latency


@dataclass(frozen=True)
class Decision:
    policy: Policy
    run: Run
    in_use: Identity | None
    assessments: list[Assessment]
    advice: Advice
    chosen: Assessment | None
    """The one to use: the new model, or the current one."""

    @property
    def current(self) -> Assessment | None:
        return next((one for one in self.assessments if one.is_current), None)


def identity_of(standing: Standing) -> Identity:
    candidate = standing.candidate
    return Identity(
        provider=normalise_id(candidate.provider) or candidate.provider,
        model=candidate.model or candidate.name,
        protocol=candidate.protocol or candidate.name,
        version=next(iter(standing.versions), ""),
    )


def standing_of(wanted: Release, run: Run) -> Standing:
    for standing in sorted(standings(run), key=lambda one: one.candidate.ref != wanted.ref):
        if identity_of(standing).called == wanted.called:
            return standing
    cause = tr("{model} was not in run {run}.", model=wanted.target, run=run.entry.id)
    raise CovelError(cause, tr("Compare the models again."))


def decide(
    policy: Policy,
    run: Run,
    set_document: Mapping[str, Any],
    in_use: Identity | None,
    preferred: str = "",
) -> Decision:
    """`in_use` is the purpose's model now. `preferred` limits the switch to one candidate."""
    require_known_names(policy, run.snapshot.request, run.facts, is_task=bool(run.snapshot.task))
    every = [Marks(one, policy.question, set_document) for one in standings(run)]
    names = [one.standing.candidate.name for one in every]
    if preferred and preferred not in names:
        raise CovelError(tr("Name one of these: {choices}.", choices=listing(names)))
    alike = (m for m in every if in_use and identity_of(m.standing).called == in_use.called)
    current = min(alike, key=lambda m: m.standing.candidate.purpose != policy.purpose, default=None)
    found = [_assess(policy, marks, current) for marks in every]
    passing = [one for one in found if not one.unmet]
    for one in passing:
        one.is_on_front = not any(_dominates(other, one) for other in passing)
    incumbent = next((one for one in found if one.is_current), None)
    for one in found:
        if incumbent and one is not incumbent:
            one.gain = gain_of(policy.goal, incumbent.marks, one.marks, len(found) - 1)
        if in_use and one is not incumbent and not one.unmet:
            one.objections = dict(_objections(policy, one, incumbent, in_use))
    first = ("quality", "cost", "latency").index(policy.goal)
    free = [o for o in passing if not (o.objections or o.is_current) and preferred in ("", o.name)]
    if free:
        best = min(free, key=lambda one: (one.position[first], one.position))
        return Decision(policy, run, in_use, found, Advice.SWITCH, best)
    if incumbent and not incumbent.unmet:
        return Decision(policy, run, in_use, found, Advice.KEEP, incumbent)
    needs_rework = not passing and _falls_short(policy, min(found, key=lambda one: one.position))
    return Decision(
        policy, run, in_use, found, Advice.REWORK if needs_rework else Advice.NONE_PASSES, None
    )


def _assess(policy: Policy, marks: Marks, current: Marks | None) -> Assessment:
    checks, most = [*quality_checks(policy, marks)], policy.forbidden.high_risk_regressions
    if most is not None and current and current is not marks:
        checks.append(high_risk_check(most, marks, current.success_by_case))
    return Assessment(marks, [*checks, *service_checks(policy, marks)], marks is current)


def _dominates(one: Assessment, other: Assessment) -> bool:
    pairs = zip(one.position, other.position, strict=True)
    return one.position != other.position and all(ours <= theirs for ours, theirs in pairs)


def _falls_short(policy: Policy, strongest: Assessment) -> bool:
    quality, floor = strongest.marks.quality, policy.quality_floors.overall
    standing = strongest.standing
    # An outage, or a run that was cut short, says nothing against the task.
    wanted = len(standing.rows) + standing.not_asked
    if len(standing.replied) < _LEAST_REPLIED * wanted or quality is None:
        return False
    failed = {check.gate for check in strongest.unmet if check.status is Status.FAILED}
    return quality < (floor or 0) or not failed.isdisjoint(QUALITY_GATES)


def _objections(
    policy: Policy, one: Assessment, current: Assessment | None, in_use: Identity
) -> Iterator[tuple[str, str]]:
    if current is None or identity_of(one.standing).called == in_use.called:
        text = sentences(
            tr("Measure it in one run with the current model, {model}.", model=in_use.target),
            tr("If that no longer answers, first choose another under Purposes."),
        )
        yield "notCompared", text if current is None else tr("It is the current model.")
        return
    # A model that plainly fails a gate has to go, even for one that is only as good.
    if current.status is not Status.FAILED:
        yield from _doubts_of_gain(policy, one, current)
    is_risky = one.marks.run.facts.kinds == HIGH_RISK
    change = np.nansum((one.marks.success_by_case - current.marks.success_by_case)[is_risky])
    # Thirds that cancel out leave a rounding error.
    if round(change, 6) < 0:
        yield "highRiskRegressed", tr("It does worse on the high-risk cases.")
    had, has = capabilities_of(current.standing), capabilities_of(one.standing)
    if lost := [tr(CAPABILITY_LABELS[n]) for n in had if had[n][0] and has[n][0] is False]:
        yield "capabilityLost", tr("It would lose: {what}.", what=listing(lost))


def _doubts_of_gain(
    policy: Policy, one: Assessment, current: Assessment
) -> Iterator[tuple[str, str]]:
    gain = one.gain
    if gain is None or not gain.is_proven:
        unpriced = tr("To compare costs, both models need a price.") * (policy.goal == "cost")
        why = gain.text if gain else unpriced
        yield "notProvenBetter", sentences(tr("It is not proven better."), why)
    elif policy.least_gain and gain.value < policy.least_gain:
        least = gain.amount(policy.least_gain)
        yield (
            "gainTooSmall",
            sentences(tr("The gain is below your minimum, {least}.", least=least), gain.text),
        )
    quality = gain_of("quality", current.marks, one.marks, 1)
    if policy.goal != "quality" and quality and quality.interval[1] < 0:
        yield "provenWorse", quality.text
