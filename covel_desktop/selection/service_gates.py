"""The gates on how a model serves: its failures, speed, cost, abilities and whereabouts."""

import re
from collections.abc import Iterator

import numpy as np

from covel_desktop.adapters.wire import member
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.metrics.statistics import wilson
from covel_desktop.bench.report.parts import interval_text
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.chats import unpack_steps
from covel_desktop.contract.chat import Format
from covel_desktop.contract.jsontext import JsonError, parse_json
from covel_desktop.gateway.costs import Cost
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.i18n import listing, mark, sentences, tr
from covel_desktop.playground.readings import cost_text, duration, percent
from covel_desktop.selection.checks import (
    Basis,
    Check,
    Status,
    basis_of,
    status_of,
    what_would_prove,
)
from covel_desktop.selection.marks import Marks
from covel_desktop.selection.policy import Capability, Declared, Policy

CAPABILITY_LABELS: dict[Capability, str] = {
    "probabilities": mark("Probabilities"),
    "jsonSchema": mark("Structured output"),
    "tools": mark("Tool calls"),
    "streaming": mark("Streaming"),
}

_FEWEST_TIMED = 20


def service_checks(policy: Policy, marks: Marks) -> Iterator[Check]:
    standing, service = marks.standing, policy.service
    yield from _soundness(standing)
    if service.failure_rate is not None:
        yield _failure_check(standing, service.failure_rate)
    if service.deadline_seconds is not None:
        yield _deadline_check(standing, service.deadline_seconds)
    if policy.budget.cost_per_success is not None:
        yield _cost_check(marks, policy.budget.cost_per_success)
    known = capabilities_of(standing) if policy.required_capabilities else {}
    for name in policy.required_capabilities:
        has_it, basis = known[name]
        finding = {True: tr("Yes"), False: tr("No"), None: tr("Not stated")}[has_it]
        status = status_of(is_met=bool(has_it), is_missed=has_it is False)
        yield Check("capability", tr(CAPABILITY_LABELS[name]), status, finding, basis)
    if service.pinned_version:
        yield _pin_check(standing)
    if service.reports_usage_and_version:
        yield _reporting_check(standing)
    yield from declared_checks(policy, normalise_id(standing.candidate.provider))


def capabilities_of(standing: Standing) -> dict[Capability, tuple[bool | None, Basis]]:
    """What was seen in the run counts before what the settings state."""
    chat, card, seen = standing.candidate.chat, standing.scorecard, basis_of(standing)
    each = [standing.answers(name) for name in standing.run.snapshot.questions]
    has_numbers = not chat and all(len(one.with_probabilities) == len(one) for one in each)
    found: dict[Capability, tuple[bool | None, Basis]] = dict.fromkeys(
        CAPABILITY_LABELS, (False, Basis.VENDOR)
    )
    found["probabilities"] = (has_numbers if len(standing.completed) else None, seen)
    if chat is None:
        return found
    is_enforced = chat.format is Format.SCHEMA and card is not None and card.schema.share == 1
    shown: dict[Capability, tuple[bool, bool | None]] = {
        "jsonSchema": (is_enforced, chat.abilities.json_schema),
        "tools": (card is not None and card.tool_arguments.passed > 0, chat.abilities.tools),
        "streaming": (len(standing.first_tokens[0]) > 0, chat.abilities.streaming),
    }
    for name, (was_seen, stated) in shown.items():
        unseen = (stated, Basis.UNTESTED if stated is None else Basis.VENDOR)
        found[name] = (True, seen) if was_seen else unseen
    return found


def _soundness(standing: Standing) -> Iterator[Check]:
    """These are no one's choice, so they show only when they fail."""
    candidate, basis = standing.candidate, basis_of(standing)
    if candidate.is_builtin or candidate.judging:
        finding = tr("The game cannot use it.")
        yield Check("usable", tr("Usable in the game"), Status.FAILED, finding, Basis.LOCAL)
    if standing.not_asked:
        finding = tr("Not yet asked: {count:,}.", count=standing.not_asked)
        yield Check("complete", tr("A whole run"), Status.UNPROVEN, finding, Basis.UNTESTED)
    if len(standing.versions) > 1:
        finding = listing([*standing.versions], 4)
        yield Check("oneVersion", tr("One version"), Status.UNPROVEN, finding, basis)


def _failure_check(standing: Standing, most: float) -> Check:
    card = standing.scorecard
    title = tr("Calls with no valid answer") if card else tr("Calls with no answer")
    served = np.union1d(standing.completed, card.right_refusals if card else standing.completed)
    failed = np.setdiff1d(standing.rows, served)
    if not len(standing.rows):
        return Check("failureRate", title, Status.UNPROVEN, tr("Nothing was sent."), Basis.UNTESTED)
    share = len(failed) / len(standing.rows)
    low, high = wilson(share, len(standing.rows))
    finding = tr(
        "{share} (likely {interval}); the limit is {limit}.",
        share=percent(share),
        interval=interval_text((low, high)),
        limit=percent(most),
    )
    status = status_of(is_met=high <= most, is_missed=low > most or (most == 0 < share))
    if status is Status.UNPROVEN:
        finding = sentences(finding, what_would_prove(1 - share, 1 - most))
    return Check("failureRate", title, status, finding, basis_of(standing), lambda: failed)


def _deadline_check(standing: Standing, deadline: float) -> Check:
    """A call that gave no answer counts too, if it was waited for past the deadline."""
    late = standing.rows[standing.run.records.seconds[standing.rows] > deadline]
    rows = np.union1d(standing.replied, late)
    seconds, title = standing.run.records.seconds[rows], tr("Slow time (p95)")
    if len(rows) < _FEWEST_TIMED:
        finding = tr("It takes {count} answers to tell.", count=_FEWEST_TIMED)
        return Check("deadline", title, Status.UNPROVEN, finding, Basis.UNTESTED)
    slow = float(np.nanpercentile(seconds, 95))
    finding = tr("{value}; the limit is {limit}.", value=duration(slow), limit=duration(deadline))
    status, basis = status_of(is_met=slow <= deadline), basis_of(standing)
    return Check("deadline", title, status, finding, basis, lambda: rows[seconds > deadline])


def _cost_check(marks: Marks, most: float) -> Check:
    title, cost = tr("Cost per success"), marks.cost_per_success
    if cost is None:
        return Check("cost", title, Status.UNPROVEN, tr("cost unknown"), Basis.UNTESTED)
    limit = cost_text(Cost(most, is_estimate=False))
    finding = tr("{value}; the limit is {limit}.", value=cost_text(cost), limit=limit)
    basis = basis_of(marks.standing)
    basis = Basis.VENDOR if cost.is_estimate and basis is not Basis.SIMULATED else basis
    return Check("cost", title, status_of(is_met=cost.dollars <= most), finding, basis)


def _pin_check(standing: Standing) -> Check:
    """An ID is pinned if it has a number in it, and is what answers."""
    asked, versions = standing.candidate.model, [*standing.versions]
    stem = asked.rpartition("/")[2]
    is_numbered = re.search(r"\d", stem) is not None and "latest" not in stem.lower()
    is_pinned = is_numbered and [one.rpartition("/")[2] for one in versions] == [stem]
    if is_pinned and not _reports_version(standing):
        finding = tr("Missing: {what}.", what=tr("Version that answered"))
        return Check("pinned", tr("A pinned version"), Status.UNPROVEN, finding, Basis.UNTESTED)
    finding = tr(
        "Asked for “{model}”; answered by “{version}”.", model=asked, version=listing(versions, 3)
    )
    status = status_of(is_met=is_pinned, is_missed=bool(versions))
    return Check("pinned", tr("A pinned version"), status, finding, basis_of(standing))


def _reporting_check(standing: Standing) -> Check:
    records, rows, title = (
        standing.run.records,
        standing.completed,
        tr("Usage and version reported"),
    )
    if not len(rows):
        return Check("reporting", title, Status.UNPROVEN, tr("No answer"), Basis.UNTESTED)
    lacks = {
        tr("Tokens"): not records.input_tokens[rows].all(),
        tr("Version that answered"): not _reports_version(standing),
    }
    missing = [what for what, is_lacking in lacks.items() if is_lacking]
    finding = tr("Missing: {what}.", what=listing(missing)) if missing else tr("Yes")
    return Check("reporting", title, status_of(is_met=not missing), finding, basis_of(standing))


def _reports_version(standing: Standing) -> bool:
    """Where a reply names no version we store the ID that was asked for, so only it can tell."""
    (record,) = store.full_records([int(standing.run.records.ids[standing.replied[0]])])
    replies = [step.data for step in unpack_steps(record.trace)] or [record.response]
    return any(map(_names_version, replies))


def _names_version(reply: str) -> bool:
    try:
        body = parse_json(reply, allow_repeats=True)
    except JsonError:
        return False
    paths = (["model"], ["modelVersion"], ["message", "model"], ["response", "model"])
    return any(member(body, *path) for path in paths)


def declared_checks(policy: Policy, provider_id: str) -> Iterator[Check]:
    service, declared = policy.service, policy.declared.get(provider_id, Declared())
    if (needed := service.calls_per_minute) is not None:
        title, offered = tr("Calls a minute"), declared.calls_per_minute
        if offered is None:
            finding = tr("Declare the rate limit of “{provider}”.", provider=provider_id)
            yield Check("rateLimit", title, Status.UNPROVEN, finding, Basis.UNTESTED)
        else:
            finding = tr(
                "{offered:,g} declared; {needed:,g} needed.", offered=offered, needed=needed
            )
            yield Check(
                "rateLimit", title, status_of(is_met=offered >= needed), finding, Basis.VENDOR
            )
    if service.providers or service.regions:
        barred = policy.bars_data(provider_id)
        finding = barred or listing([*filter(None, [provider_id, declared.region])])
        is_listed = not policy.with_value("service.regions", []).bars_data(provider_id)
        if barred and is_listed and not declared.region:
            status, basis = Status.UNPROVEN, Basis.UNTESTED
        else:
            status, basis = status_of(is_met=not barred), Basis.VENDOR
        yield Check("allowed", tr("Where the data goes"), status, finding, basis)
