"""Writing a decision into its policy, and telling when that has to be tested again."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from covel_desktop.adapters.registry import ADAPTER_VERSION
from covel_desktop.bench.cases.labels import HIGH_RISK
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.questions import parse_request
from covel_desktop.i18n import tr
from covel_desktop.playground.code.literals import JAVASCRIPT
from covel_desktop.playground.code.plugin import plugin_call
from covel_desktop.selection.choosing import Advice, Assessment, Decision, identity_of
from covel_desktop.selection.policy import Evidence, Json, Policy, Release

_SENT_BY_THE_PLUGIN = (
    "system",
    "prompt",
    "schema",
    "tools",
    "maxOutputTokens",
    "reasoning",
    "temperature",
)


def release_of(standing: Standing, set_document: Mapping[str, Any]) -> Release:
    snapshot, chat = standing.run.snapshot, standing.candidate.chat
    plugin: Json = {
        "questions": snapshot.questions,
        "thresholds": set_document.get("thresholds", {}),
    }
    if snapshot.is_object:
        plugin["state"] = dict.fromkeys(snapshot.state_columns, "")
    if task := snapshot.task_of(standing.candidate):
        plugin = {"task": {n: task.written[n] for n in _SENT_BY_THE_PLUGIN if n in task.written}}
    return Release(
        **dict(identity_of(standing)),
        ref=standing.candidate.ref,
        adapter_version=ADAPTER_VERSION,
        prompt_version=chat.prompt_version if chat else None,
        output_format=chat.format.value if chat else None,
        is_tuned=bool(chat and chat.tuning),
        plugin=plugin,
    )


def with_decision(policy: Policy, decision: Decision, set_document: Mapping[str, Any]) -> Policy:
    """With no model to use, an earlier choice is withdrawn if this run speaks against it."""
    chosen, current = decision.chosen, decision.current
    if chosen is None:
        unfit = [identity_of(one.standing).called for one in decision.assessments if one.unmet]
        if policy.primary and policy.primary.called not in unfit:
            return policy
        return policy.changed(primary=None, compatible=[], previous=None, evidence=None, drill=None)
    primary = release_of(chosen.standing, set_document)
    others = [one for one in decision.assessments if one is not chosen]
    passing = (identity_of(one.standing) for one in others if not one.unmet)
    previous = policy.previous
    if decision.advice is Advice.SWITCH:
        previous = release_of(current.standing, set_document) if current else None
        if previous and policy.primary and policy.primary.called == previous.called:
            # The plugin was last verified with that wording, not with today's.
            previous = policy.primary
    is_same_choice = primary == policy.primary and not policy.is_stale
    return policy.changed(
        drill=policy.drill if is_same_choice else None,
        primary=primary,
        compatible=[one for one in dict.fromkeys(passing) if one.called != primary.called],
        previous=previous,
        evidence=_evidence(decision, chosen, others),
    )


def figures_of(one: Assessment) -> Json:
    marks, cost = one.marks, one.marks.cost_per_success
    measured = marks.quality_among(marks.is_counted)
    return {
        "quality": marks.quality,
        "interval": list(measured[1]) if measured else None,
        "latencySeconds": {"p50": marks.latency, "p95": one.standing.latency(95)},
        "costPerSuccess": cost.dollars if cost else None,
        "gain": one.gain.value if one.gain else None,
        "gainInterval": list(one.gain.interval) if one.gain else None,
    }


def gates_came_first(decision: Decision) -> bool:
    set_at = decision.policy.gates_set
    return set_at is not None and set_at[0] <= decision.run.entry.started_at


def _evidence(decision: Decision, chosen: Assessment, others: list[Assessment]) -> Evidence:
    run, gates_set = decision.run, decision.policy.gates_set
    was_right = (run.facts.kinds == HIGH_RISK) & (chosen.marks.success_by_case == 1)
    return Evidence(
        run=run.entry.id,
        started_at=run.entry.started_at,
        cases=run.snapshot.case_count,
        cases_digest=run.snapshot.cases_digest,
        scorer_version=run.snapshot.scorer_version,
        app_version=run.snapshot.app_version,
        is_simulated=any(one.standing.is_simulated for one in decision.assessments),
        gates_came_first=gates_came_first(decision),
        gates_digest=gates_set[1] if gates_set else "",
        against=decision.in_use,
        figures=figures_of(chosen),
        high_risk_passed=[f"{one:x}" for one in run.fingerprints[was_right].tolist()],
        rejected={one.name: why_rejected(one) for one in others},
    )


def why_rejected(one: Assessment) -> str:
    return one.why_not or tr("It passes, but another is the better choice.")


def retest_reasons(policy: Policy, now: Release, cases_digest: str) -> Iterator[str]:
    """How today's combination differs from the one that was verified."""
    was, evidence = policy.primary, policy.evidence
    if was is None or evidence is None:
        return

    def differs(*parts: str) -> bool:
        written = (compact_json([one.plugin.get(part) for part in parts]) for one in (was, now))
        return len(set(written)) > 1

    changes = {
        "version": (
            bool(now.version) and now.version != was.version,
            tr("The version was “{was}”, and is now “{now}”.", was=was.version, now=now.version),
        ),
        "wording": (differs("questions", "task"), tr("The questions or the task have changed.")),
        "thresholds": (differs("thresholds"), tr("The thresholds have changed.")),
        "cases": (cases_digest != evidence.cases_digest, tr("The cases have changed.")),
        "adapter": (
            (was.adapter_version, was.prompt_version) != (now.adapter_version, now.prompt_version),
            tr("This version of the app words its requests differently."),
        ),
    }
    yield from (changes[name][1] for name in policy.retest.on_change_of if changes[name][0])
    if (due := retest_due(policy)) and time.time() > due:
        yield tr("The evidence is over {days:g} days old.", days=policy.retest.after_days)


def retest_due(policy: Policy) -> float | None:
    days = policy.retest.after_days
    return policy.evidence.started_at + days * 86_400 if days and policy.evidence else None


def plugin_code(release: Release, purpose: str) -> str:
    """The parts of a release that the author has to put into the plugin."""
    if "task" in release.plugin:
        advice = tr("Send exactly this to the purpose, with each name in double braces filled in.")
        task = {
            "presetId": purpose,
            "outputFormat": release.output_format,
            **release.plugin["task"],
        }
        return f"// {advice}\nconst task = {JAVASCRIPT.literal(task, 0)};\n"
    request = parse_request({"state": "", "questions": None} | release.plugin)
    return plugin_call(request, purpose, release.plugin)
