"""The calls that are still to be made, for a new run or a stored one."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from typing import Any

import numpy as np

from covel_desktop.bench.cases.checking import Checked
from covel_desktop.bench.cases.facts import Cases, Ints
from covel_desktop.bench.runs import fitness, store
from covel_desktop.bench.runs.candidates import Candidate
from covel_desktop.bench.runs.records import OUTCOMES
from covel_desktop.bench.runs.snapshot import (
    MOST_CALLS,
    MOST_CANDIDATES,
    Pace,
    Snapshot,
)
from covel_desktop.bench.runs.store import Entry, Run, Status
from covel_desktop.contract.errors import CovelError, Outcome
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, shorten, tr
from covel_desktop.playground.desk import digest
from covel_desktop.structured.tasks import Task

_RETRIED = [OUTCOMES.index(Outcome.FAILED), OUTCOMES.index(Outcome.INCOMPLETE)]


@dataclass(frozen=True)
class Source:
    """A question set or a task, with its cases."""

    request: EvaluationRequest
    checked: Checked
    name: str
    set_path: str
    cases_path: str
    task: Task | None = None
    document: Mapping[str, Any] = field(default_factory=dict)
    """The whole set, if it was read from its file."""


@dataclass(frozen=True)
class Job:
    snapshot: Snapshot
    cases: Cases
    slots: Ints
    """In the order in which to ask."""
    run_id: int | None = None
    """None until a new run is stored."""
    attempts_before: int = 0

    @property
    def name(self) -> str:
        names = listing([candidate.name for candidate in self.snapshot.candidates])
        title = self.snapshot.set_name or time.strftime("%Y-%m-%d")
        return shorten(f"{title} · {names}", store.MOST_NAME_CHARACTERS)


def questions_json(request: EvaluationRequest) -> dict[str, Any]:
    return {name: one.model_dump(exclude_none=True) for name, one in request.questions.items()}


def cases_digest(cases: Cases) -> str:
    return digest(cases.fingerprints.tobytes())


def new_job(
    home: Home,
    source: Source,
    candidates: list[Candidate],
    repeats: int,
    pace: Pace,
    *,
    is_tuned: bool = False,
) -> Job:
    """Raises for whatever would make every call fail, or is past a limit."""
    request, checked = source.request, source.checked
    cases, layout, questions = checked.cases, checked.layout, questions_json(request)
    candidates = list(dict.fromkeys(candidates))
    if not cases.states:
        raise CovelError(tr("There are no cases."))
    if not 0 < len(candidates) <= MOST_CANDIDATES:
        raise CovelError(tr("Choose 1 to {most} models.", most=MOST_CANDIDATES))
    task = source.task
    if home.hide_keys(written := compact_json(task.written if task else questions)) != written:
        place = ("task" if task else "questions",)
        raise CovelError(tr("This holds one of your API keys."), place=place)
    if task:
        fitness.require_fitting_cases(task, checked)
    snapshot = Snapshot(
        home.hide_keys(source.name),
        source.set_path,
        source.cases_path,
        questions,
        list(checked.mapping.state),
        checked.mapping.is_object,
        {name: column.strip() for name, column in layout.labels.items()},
        {role: column.strip() for role, column in layout.roles.items()},
        len(cases.states),
        cases_digest(cases),
        fitness.tuned(task, candidates) if is_tuned else candidates,
        repeats,
        pace,
        version("covel-desktop"),
        written_task=task.written if task else None,
        is_tuned=is_tuned,
    )
    fitness.require_able_candidates(snapshot)
    if snapshot.slots > MOST_CALLS:
        raise CovelError(tr("A run makes at most {limit:,} calls.", limit=MOST_CALLS))
    return Job(snapshot, cases, np.arange(snapshot.slots))


def slots_left(run: Run) -> Ints:
    """The latest to have stopped the run come last, in case the fault was in their states."""
    records = run.records
    is_new = np.ones(run.snapshot.slots, bool)
    is_new[records.slots] = False
    again = np.sort(records.last[records.ask_again[records.last]])
    return np.concatenate([np.flatnonzero(is_new), records.slots[again]])


def slots_failed(run: Run) -> Ints:
    """Not refusals, nor replies that failed a check: both are answers of a kind."""
    records, last = run.records, run.records.last
    if run.chats:
        last = last[~run.chats.is_rejected[last]]
    return records.slots[last[np.isin(records.outcomes[last], _RETRIED)]]


def continued_job(run: Run, wanted: list[Ints], pace: Pace) -> Job:
    cases = Cases(store.all_states(run.entry.id), run.fingerprints, run.facts)
    slots = np.concatenate(wanted)
    slots = slots[np.sort(np.unique(slots, return_index=True)[1])]
    return Job(replace(run.snapshot, pace=pace), cases, slots, run.entry.id, len(run.records.ids))


def run_to_resume(wanted: Snapshot, *, any_repeats: bool, finished_too: bool) -> Entry | None:
    """The latest unfinished run of the same questions, cases and models; else the latest at all.

    Raises if this set's last run is unfinished but differs, since starting again costs money.
    """

    def differences(found: Snapshot) -> list[str]:
        models = [Counter(one.identity for one in s.candidates) for s in (found, wanted)]
        asked = [compact_json([s.questions, s.written_task]) for s in (found, wanted)]
        same = {
            tr("the task") if wanted.task else tr("questions"): asked[0] == asked[1],
            tr("cases"): found.cases_digest == wanted.cases_digest,
            tr("models"): models[0] == models[1],
            tr("repeats"): any_repeats or found.repeats == wanted.repeats,
        }
        return [what for what, is_same in same.items() if not is_same]

    entries = store.entries()
    if matches := [entry for entry in entries if not differences(entry.snapshot)]:
        return min(matches, key=lambda one: not finished_too and one.status is Status.FINISHED)
    last = next((entry for entry in entries if entry.snapshot.set_path == wanted.set_path), None)
    if last and last.status is not Status.FINISHED:
        raise CovelError(
            tr(
                "Run {run} of this set is unfinished, but these have changed: {what}.",
                run=last.id,
                what=listing(differences(last.snapshot)),
            ),
            tr("Put them back to resume it, or start a new run."),
        )
    return None
