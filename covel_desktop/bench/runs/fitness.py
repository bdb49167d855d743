"""Whether each candidate can do what a run asks. It is settled before anything is spent."""

from dataclasses import replace

from covel_desktop.bench.cases.checking import Checked
from covel_desktop.bench.cases.facts import Facts
from covel_desktop.bench.cases.table import folded
from covel_desktop.bench.runs.candidates import Candidate
from covel_desktop.bench.runs.snapshot import Snapshot
from covel_desktop.contract.chat import Format
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import listing, tr
from covel_desktop.structured.tasks import Task


def tuned(task: Task | None, candidates: list[Candidate]) -> list[Candidate]:
    """A candidate with no entry of its own runs with the task's prompt and budget."""
    entries = task.written.get("tuned", {}) if task else {}

    def with_tuning(candidate: Candidate) -> Candidate:
        names = candidate.name, f"{candidate.provider}:{candidate.model}", candidate.model
        if not (candidate.chat and (name := next((n for n in names if n in entries), ""))):
            return candidate
        format = Format(entries[name].get("format", candidate.chat.format))
        return replace(candidate, chat=replace(candidate.chat, tuning=name, format=format))

    if (changed := [*map(with_tuning, candidates)]) == candidates:
        raise CovelError(
            tr("None of these models has a prompt or a budget of its own."),
            tr("Give one to a model in the task, under “tuned”, or make a fixed comparison."),
        )
    return changed


def expected_cells(facts: Facts, field: str) -> list[str] | None:
    """For a field that is compared exactly."""
    return next((c for name, c in facts.columns.items() if folded(name) == folded(field)), None)


def require_fitting_cases(task: Task, checked: Checked) -> None:
    task.check_inputs(checked.mapping.state, checked.mapping.is_object)
    if lacking := [f for f in task.exact_fields if expected_cells(checked.cases.facts, f) is None]:
        raise CovelError(
            tr("No column is named “{name}”.", name=lacking[0]),
            tr(
                "Each of “exactFields” needs a column of expected values, outside the state: "
                "{names}.",
                names=listing(lacking, 5),
            ),
        )


def misfit(task: Task, checked: Checked) -> str:
    """Why these cases cannot be run yet, if they cannot."""
    try:
        require_fitting_cases(task, checked)
    except CovelError as error:
        return error.message
    return ""


def require_able_candidates(snapshot: Snapshot) -> None:
    for candidate in snapshot.candidates:
        if candidate.chat and (assignment := snapshot.assignment(candidate)):
            candidate.chat.abilities.require(assignment.request(""), candidate.name)
        try:
            if not candidate.is_builtin:
                snapshot.wire(candidate, "http://localhost", "")
        except CovelError as error:
            error.cause = tr("{place}: {text}", place=candidate.name, text=error.cause)
            raise
