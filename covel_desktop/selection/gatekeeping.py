"""Checking a policy's primary again, as a plugin's CI does."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.runs import jobs
from covel_desktop.bench.runs.candidates import model_candidate
from covel_desktop.bench.runs.jobs import Job, Source
from covel_desktop.bench.runs.snapshot import Pace
from covel_desktop.contract.chat import Format
from covel_desktop.gateway.spending import Caps
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import sentences, tr
from covel_desktop.recordings.folders import replay_paths
from covel_desktop.selection.applied import note_version
from covel_desktop.selection.cases import GATE_PREFIX
from covel_desktop.selection.checks import Basis, Check, Status, status_of
from covel_desktop.selection.marks import Marks
from covel_desktop.selection.policy import Policy
from covel_desktop.selection.quality_gates import high_risk_check, quality_checks
from covel_desktop.selection.releases import release_of, retest_reasons
from covel_desktop.selection.service_gates import declared_checks, service_checks
from covel_desktop.selection.switching import find_in, require_primary

_TRIES_FOR_A_CASE = 2


@dataclass(frozen=True)
class Verdict:
    checks: list[Check]
    changes: list[str]
    """Since the choice. They are why this is a retest, and are no breach."""

    @property
    def breaches(self) -> list[Check]:
        return [check for check in self.checks if check.status is not Status.PASSED]


def check_before_sending(policy: Policy, path: Path) -> Verdict:
    """It blocks. After a breach here, no case needs to go out, or may."""
    declared = declared_checks(policy, require_primary(policy).provider)
    unmet = [check for check in declared if check.status is not Status.PASSED]
    return Verdict([*_fixture_checks(policy, path), *unmet], [])


def _fixture_checks(policy: Policy, path: Path) -> Iterator[Check]:
    if not policy.fixtures:
        return
    files = replay_paths([path.parent / policy.fixtures])
    failed = [one for one in files if not one.passes]
    finding = sentences(
        tr(
            "{passed} of {count} replay as expected.",
            passed=len(files) - len(failed),
            count=len(files),
        ),
        *(tr("{place}: {text}", place=one.path.name, text=one.problem) for one in failed[:3]),
    )
    is_simulated = any(one.replayed and one.replayed.recording.is_simulated for one in files)
    basis = Basis.SIMULATED if is_simulated else Basis.LOCAL
    yield Check("fixtures", tr("Fixtures"), status_of(is_met=not failed), finding, basis)


def gate_job(policy: Policy, source: Source, home: Home, pace: Pace) -> Job:
    primary = require_primary(policy)
    model = find_in(home, primary, policy.purpose)
    format = Format(primary.output_format or Format.SCHEMA) if source.task else None
    candidate = model_candidate(home, model.ref, GATE_PREFIX + primary.target, format)
    return jobs.new_job(home, source, [candidate], 1, pace, is_tuned=primary.is_tuned)


def gate_caps(policy: Policy, job: Job, given: Caps) -> Caps:
    """Nobody is there to be asked, so there always is a cap."""
    return Caps(
        _TRIES_FOR_A_CASE * len(job.slots) if given.calls is None else given.calls,
        policy.budget.gate_dollars if given.dollars is None else given.dollars,
    )


def remember_version(standing: Standing, home: Home) -> None:
    if model := standing.candidate.find_in(home):
        note_version(home.folder, model, next(reversed(standing.versions), ""))


def judge_again(policy: Policy, source: Source, standing: Standing) -> Verdict:
    marks, run = Marks(standing, policy.question, source.document), standing.run
    checks, most = [*quality_checks(policy, marks)], policy.forbidden.high_risk_regressions
    if most is not None and policy.evidence and policy.evidence.high_risk_passed:
        passed = set(policy.evidence.high_risk_passed)
        before = np.array([f"{one:x}" in passed for one in run.fingerprints.tolist()], float)
        checks.append(high_risk_check(most, marks, before))
    release = release_of(standing, source.document)
    changes = list(retest_reasons(policy, release, run.snapshot.cases_digest))
    return Verdict([*checks, *service_checks(policy, marks)], changes)
