"""`runs`: what can be done with stored runs. None of it makes a call."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from covel_desktop.bench.metrics.comparison import Comparison
from covel_desktop.bench.metrics.standing import Standing, standings
from covel_desktop.bench.report import sections
from covel_desktop.bench.report.comparing import comparison_sections
from covel_desktop.bench.report.exports import export
from covel_desktop.bench.report.summary import comparison_json, entry_json, run_json
from covel_desktop.bench.report.verdicts import case_of
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.rescoring import with_facts_of
from covel_desktop.cli.console import plain, say, say_note
from covel_desktop.cli.json_output import print_json
from covel_desktop.cli.replay import save_fixture
from covel_desktop.cli.run import source_named
from covel_desktop.cli.sections import entry_line, show_run, show_section
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.notes import Note
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, tr
from covel_desktop.recordings.stored import from_row
from covel_desktop.structured.validators import Fault


def run(arguments: Namespace) -> int:
    _ACTIONS[arguments.action or "list"](arguments)
    return 0


def _list(arguments: Namespace) -> None:
    entries = store.entries()
    if arguments.json:
        print_json({"runs": [*map(entry_json, entries)]})
        return
    for line in [*map(entry_line, entries)] or [plain(tr("There are no runs yet."))]:
        say(line)


def _show(arguments: Namespace) -> None:
    stored = store.load(arguments.run)
    if arguments.json:
        print_json(run_json(stored))
    else:
        show_run(stored, is_brief=arguments.action != "show")


def _confirm(arguments: Namespace, text: str) -> None:
    if arguments.json:
        print_json({"run": str(arguments.run)})
    else:
        say(plain(text))


def _rename(arguments: Namespace) -> None:
    store.rename(arguments.run, Home.read(arguments.home).hide_keys(arguments.name))
    _confirm(arguments, tr("Renamed the run"))


def _delete(arguments: Namespace) -> None:
    store.delete(arguments.run)
    _confirm(arguments, tr("Deleted the run"))


def _export(arguments: Namespace) -> None:
    export(store.load(arguments.run), Path(arguments.file))
    _confirm(arguments, tr("Saved {file}", file=arguments.file))


def _rescore(arguments: Namespace) -> None:
    stored, source = store.load(arguments.run), source_named(arguments, Home.read(arguments.home))
    if not set(stored.fingerprints.tolist()) & set(source.checked.cases.fingerprints.tolist()):
        raise CovelError(tr("None of these cases is in that run."))
    if facts := with_facts_of(stored, source.checked.cases, source.request):
        store.correct(arguments.run, facts)
    _show(arguments)


def _classify(arguments: Namespace) -> None:
    standing, names = standing_named(*arguments.side), [fault.value for fault in Fault]
    if (name := arguments.fault.strip().lower()) not in names:
        raise CovelError(tr("Name one of these: {choices}.", choices=listing(names)))
    run, card = standing.run, standing.scorecard
    rows = [] if card is None else card.success.failing.tolist()
    if not (failed := [row for row in rows if run.facts.rows[case_of(run, row)] == arguments.row]):
        raise CovelError(tr("No call of a task failed on row {row}.", row=arguments.row))
    for call_id in run.records.ids[failed].tolist():
        store.correct_fault(call_id, Fault(name))
    arguments.run = run.entry.id
    _confirm(arguments, tr("Corrected the class"))


def _record(arguments: Namespace) -> None:
    recording = from_row(standing_named(*arguments.side), arguments.row)
    save_fixture(recording, Path(arguments.file), Home.read(arguments.home), arguments)
    if arguments.json:
        print_json({"run": str(arguments.side[0]), "file": arguments.file})


def _compare(arguments: Namespace) -> None:
    base = standing_named(*arguments.before)
    challenger = standing_named(*arguments.after)
    found, errors = {}, []
    for name in challenger.run.snapshot.subjects:
        try:
            found[name] = Comparison(base, challenger, name)
        except CovelError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    if arguments.json:
        print_json({"questions": {name: comparison_json(one) for name, one in found.items()}})
        return
    for warning in sections.warnings([base, challenger]):
        say_note(Note(warning))
    for name, comparison in found.items():
        say(plain(f"== {challenger.run.snapshot.title_of(name)} ==", "bold cyan"))
        for section in comparison_sections(comparison):
            show_section(section)


def standing_named(run_id: int, name: str) -> Standing:
    everyone = standings(store.load(run_id))
    matches = [one for one in everyone if name in ("", one.candidate.name)]
    if len(matches) != 1:
        choices = listing([f"{run_id}:{one.candidate.name}" for one in everyone])
        raise CovelError(tr("Name one of these: {choices}.", choices=choices))
    return matches[0]


_ACTIONS: dict[str, Callable[[Namespace], None]] = {
    "list": _list,
    "show": _show,
    "rename": _rename,
    "delete": _delete,
    "export": _export,
    "rescore": _rescore,
    "compare": _compare,
    "classify": _classify,
    "record": _record,
}
