"""Rehearsing a bad switch: would the gate catch it, and would the rollback work?"""

import math
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from covel_desktop.bench.cases.labels import HIGH_RISK
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.runs.jobs import Source
from covel_desktop.bench.runs.records import Packing
from covel_desktop.contract.errors import CovelError
from covel_desktop.home.files import LLM_TOML, SETTINGS_JSON
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from covel_desktop.i18n import sentences, tr
from covel_desktop.selection import switching
from covel_desktop.selection.cases import evidence_run
from covel_desktop.selection.checks import Status
from covel_desktop.selection.choosing import standing_of
from covel_desktop.selection.gatekeeping import judge_again
from covel_desktop.selection.marks import Marks
from covel_desktop.selection.policy import Drill, Policy
from covel_desktop.selection.rollback import rollback_operation
from covel_desktop.storage.folders import data_folder, home_data_folder
from covel_desktop.structured.validators import Fault, Findings

SPOILT_ONE_IN = 5


def run_drill(policy: Policy, source: Source, home: Home, owner: str, risk: str = "") -> Drill:
    """It blocks. It makes no call, and works on a copy of the home. It raises if it fails."""
    primary = switching.primary_of(policy)
    if not owner.strip():
        raise CovelError(tr("Name who answers for the remaining risk."), place=("owner",))
    switching.require_unrouted(home, policy.purpose)
    standing = standing_of(primary, evidence_run(policy, source))
    if breaches := judge_again(policy, source, standing).breaches:
        raise CovelError(breaches[0].text, tr("Compare the models again."))
    _require_writable(home)
    with _copy_of(home) as store:
        before = store.home
        store.apply(switching.switch_operation(policy))
        started = time.perf_counter()
        spoilt = _spoilt(standing)
        if not (blocking := judge_again(policy, source, spoilt).breaches):
            left = Marks(spoilt, policy.question, source.document).quality or 0
            raise CovelError(
                tr("The gates let a model through after one answer in five was spoilt."),
                tr(
                    "Raise the least quality to {floor}%, or guard the high-risk cases.",
                    floor=math.ceil(100 * left),
                ),
            )
        detected = time.perf_counter()
        setting = switching.setting_of(before, policy.purpose)
        store.apply(rollback_operation(policy.purpose, setting, primary.called))
        restored = time.perf_counter()
        store.reread()
        if _in_effect(store.home) != _in_effect(before):
            raise CovelError(tr("The rollback did not restore the settings."))
    failed = [check for check in blocking if check.status is Status.FAILED]
    seconds = np.nansum(standing.run.records.seconds[standing.rows]) / standing.run.snapshot.repeats
    return Drill(
        at=time.time(),
        rehearsed=switching.rehearsal_digest(policy, home),
        blocked_by=[check.text for check in failed or blocking],
        detect_seconds=detected - started,
        rerun_seconds=float(seconds / standing.run.snapshot.pace.at_once),
        restore_seconds=restored - detected,
        could_be_lost=tr(
            "Answers given before the rollback stay in saved games. The game keeps the new model "
            "until it reloads its settings, and a call that is under way then may be repeated."
        ),
        remaining_risk=sentences(
            risk.strip(),
            tr("The gate sees only mistakes that the cases cover, and only when it is run."),
        ),
        owner=owner.strip(),
    )


def _in_effect(home: Home) -> object:
    return home.settings.entries, {
        name: (one.tag, one.model and one.model.ref, switching.setting_of(home, name))
        for name, one in home.purposes.items()
    }


def _spoilt(standing: Standing) -> Standing:
    """Sure and wrong on every high-risk case, and on some of the others."""
    run, rows = standing.run, standing.completed
    cases = run.snapshot.parts_of(run.records.slots[rows])[1]
    is_hit = (run.facts.kinds[cases] == HIGH_RISK) | (cases % SPOILT_ONE_IN == 0)
    chats = run.chats
    if chats and run.snapshot.task:
        # A task may have no labelled field to get wrong.
        findings, wrongly = [*chats.findings], Findings(True, True, fault=Fault.REASONING)
        for row in rows[is_hit].tolist():
            findings[row] = wrongly
        chats = replace(chats, findings=findings)
    answers = run.records.answers.copy()
    for name, place in Packing(run.snapshot.request.questions).places.items():
        options = place.stop - place.start - 1
        wrong = (run.facts.labels[name][cases[is_hit]] + 1) % (options or 2)
        answers[rows[is_hit], place.start] = wrong
        answers[rows[is_hit], place.start + 1 : place.stop] = np.equal.outer(wrong, range(options))
    spoilt = replace(run, chats=chats, records=replace(run.records, answers=answers))
    return Standing(spoilt, run.snapshot.candidates.index(standing.candidate))


def _require_writable(home: Home) -> None:
    """Windows calls every folder writable, and marks only files."""
    for path in (home.folder, home.folder / LLM_TOML, home.folder / SETTINGS_JSON):
        if path.exists() and not os.access(path, os.W_OK):
            raise CovelError(tr("{path} cannot be written to.", path=path))


@contextmanager
def _copy_of(home: Home) -> Iterator[HomeStore]:
    """No key is copied. Those that llm.toml may name are passed on in memory."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in (LLM_TOML, SETTINGS_JSON):
            if (content := home.files[name].content) is not None:
                Path(scratch, name).write_bytes(content)
        try:
            yield HomeStore(Path(scratch), dict(home.variables))
        finally:
            for subject in data_folder().glob("*"):
                shutil.rmtree(home_data_folder(subject.name, Path(scratch)), ignore_errors=True)
