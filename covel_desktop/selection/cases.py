"""A policy's set, and the runs that can serve as its evidence."""

from dataclasses import replace
from pathlib import Path

from covel_desktop.bench.cases.files import in_file
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.jobs import Source, cases_digest, questions_json
from covel_desktop.bench.runs.rescoring import with_facts_of
from covel_desktop.bench.runs.sources import read_source
from covel_desktop.bench.runs.store import Entry, Run
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.selection.policy import Policy
from covel_desktop.selection.policy_files import set_of
from covel_desktop.selection.quality_gates import require_known_names

GATE_PREFIX = "gate:"
"""Of the one candidate in a run by `gate`."""


def source_of(policy: Policy, path: Path, home: Home) -> Source:
    source = read_source(set_of(policy, path), home)
    try:
        require_fit(policy, source)
    except CovelError as error:
        raise in_file(path, error) from None
    return source


def require_fit(policy: Policy, source: Source) -> None:
    facts = source.checked.cases.facts
    require_known_names(policy, source.request, facts, is_task=source.task is not None)


def runs_of(source: Source) -> list[Entry]:
    """Those of exactly these cases and this wording, newest first; those by `gate` come last."""
    wanted = [questions_json(source.request), source.task and source.task.written]
    digest = cases_digest(source.checked.cases)
    found = [
        entry
        for entry in store.entries()
        if entry.snapshot.cases_digest == digest
        and compact_json([entry.snapshot.questions, entry.snapshot.written_task])
        == compact_json(wanted)
    ]
    return sorted(found, key=lambda one: one.snapshot.candidates[0].name.startswith(GATE_PREFIX))


def load_run(source: Source, run_id: int | None) -> Run:
    """The newest by default. It is judged by the labels that the set has now."""
    entries = [entry for entry in runs_of(source) if run_id in (None, entry.id)]
    if not entries:
        cause = (
            tr("This set has not been run, as it now is.")
            if run_id is None
            else tr("Run {run} is gone, or is not of this set as it now is.", run=run_id)
        )
        raise CovelError(cause, tr("Measure the current model and its rivals in one run."))
    run = store.load(entries[0].id)
    facts = with_facts_of(run, source.checked.cases, source.request)
    return replace(run, facts=facts) if facts else run


def evidence_run(policy: Policy, source: Source) -> Run:
    """Run numbers belong to one computer, so the time of the start has to agree too."""
    evidence = policy.evidence
    run = load_run(source, evidence.run) if evidence else None
    if run is None or evidence is None or run.entry.started_at != evidence.started_at:
        raise CovelError(
            tr("The run that this choice rests on is not on this computer."),
            tr("Compare the models again."),
        )
    return run
