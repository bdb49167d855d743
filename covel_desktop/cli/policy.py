"""`policy`: the steps of a decision."""

import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from covel_desktop.cli.console import agrees, plain, say, say_note
from covel_desktop.cli.gate import show_checks
from covel_desktop.cli.json_output import print_json
from covel_desktop.cli.sections import show_section
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.notes import Note
from covel_desktop.home.editing import Operation
from covel_desktop.home.history.difference import Sign
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from covel_desktop.i18n import tr
from covel_desktop.selection import report, rollback, steps, switch_words, switching
from covel_desktop.selection.cases import source_of
from covel_desktop.selection.choosing import Advice
from covel_desktop.selection.drill import run_drill
from covel_desktop.selection.evidence import write_pack
from covel_desktop.selection.policy_files import amend_policy, open_policy, save_policy
from covel_desktop.selection.releases import plugin_code, with_decision

_COLOURS = {Sign.ADDED: "green", Sign.REMOVED: "red", Sign.HEADING: "bold", Sign.SAME: "dim"}


def run(arguments: Namespace) -> int:
    return _ACTIONS[arguments.action](arguments, Path(arguments.policy)) or 0


def _tell(arguments: Namespace, document: dict[str, Any], *lines: str) -> None:
    if arguments.json:
        print_json(document)
    for line in lines:
        say(plain(line), stderr=arguments.json)


def _new(arguments: Namespace, path: Path) -> None:
    if path.exists():
        raise CovelError(tr("{path} already exists.", path=path))
    policy = steps.begin(path, arguments.set, arguments.purpose, Home.read(arguments.home))
    advice = tr("Set the gates in it, then run the current model and its rivals on the set.")
    _tell(arguments, policy.model_dump(mode="json"), tr("Saved {file}", file=path), advice)


def _decide(arguments: Namespace, path: Path) -> int:
    home, policy = Home.read(arguments.home), open_policy(path)
    source = source_of(policy, path, home)
    decision = steps.compare(policy, source, home, arguments.run, arguments.candidate)
    policy = save_policy(with_decision(policy, decision, source.document), path, home)
    needs_drill = decision.advice is Advice.SWITCH and not switching.is_rehearsed(policy, home)
    if arguments.json:
        print_json(report.decision_json(decision) | {"rollbackUntried": needs_drill})
    else:
        for one in decision.assessments:
            say(plain(report.heading_of(decision, one), "bold cyan"))
            show_checks(one.checks)
        say()
        show_section(report.front_section(decision))
        say()
        show_section(report.advice_section(decision))
    for caution in report.cautions(decision):
        say_note(Note(caution), stderr=True)
    if needs_drill:
        say_note(Note(switching.untried_rollback().message), stderr=True)
    return int(decision.chosen is None)


def _drill(arguments: Namespace, path: Path) -> None:
    home, policy = Home.read(arguments.home), open_policy(path)
    drill = run_drill(policy, source_of(policy, path, home), home, arguments.owner, arguments.risk)
    amend_policy(path, home, lambda saved: saved.changed(drill=drill))
    facts = report.drill_facts(drill).items()
    lines = (tr("{place}: {text}", place=name, text=text) for name, text in facts)
    _tell(arguments, drill.model_dump(mode="json"), *lines)


def _agreed_difference(arguments: Namespace, store: HomeStore, operation: Operation) -> list[str]:
    lines = switching.difference(store, operation)
    for line in lines:
        say(plain(line.sign + line.text, _COLOURS[line.sign]), stderr=arguments.json)
    if lines and not (arguments.yes or (sys.stdin.isatty() and agrees(tr("Go on? [y/N]")))):
        raise CovelError(tr("Nothing was changed."), tr("Add --yes to agree."))
    return [line.sign + line.text for line in lines]


def _apply(arguments: Namespace, path: Path) -> None:
    store, policy = HomeStore(arguments.home), open_policy(path)
    operation = switching.switch_operation(policy)
    switching.require_ready(store, policy)
    for caution in switch_words.cautions(policy):
        say_note(Note(caution), stderr=True)
    lines = _agreed_difference(arguments, store, operation)
    switching.switch(store, policy)
    document = {"purpose": policy.purpose, "difference": lines}
    _tell(arguments, document, operation.description, switch_words.what_is_left(policy))


def _rollback(arguments: Namespace, path: Path) -> None:
    store, policy = HomeStore(arguments.home), open_policy(path)
    operation = rollback.pending_rollback(store.home, policy)
    for shortfall in rollback.shortfalls(store.home, policy):
        say_note(Note(shortfall), stderr=True)
    lines = _agreed_difference(arguments, store, operation)
    rollback.roll_back(store, policy)
    _tell(arguments, {"purpose": policy.purpose, "difference": lines}, operation.description)


def _code(arguments: Namespace, path: Path) -> None:
    policy = open_policy(path)
    release = policy.previous if arguments.previous else switching.require_primary(policy)
    if release is None:
        raise CovelError(tr("This policy records no earlier model."))
    code = plugin_code(release, policy.purpose)
    if arguments.json:
        print_json({"code": code})
    elif sys.stdout.isatty():
        print(code, end="")
    else:
        # Windows would write its own code page, and lose or garble Chinese questions.
        sys.stdout.buffer.write(code.encode(errors="backslashreplace"))


def _evidence(arguments: Namespace, path: Path) -> None:
    home, policy, folder = Home.read(arguments.home), open_policy(path), Path(arguments.folder)
    write_pack(steps.as_recorded(policy, source_of(policy, path, home), home), folder)
    _tell(arguments, {"folder": str(folder)}, tr("Saved {file}", file=folder / "index.html"))


_ACTIONS: dict[str, Callable[[Namespace, Path], int | None]] = {
    "new": _new,
    "decide": _decide,
    "drill": _drill,
    "apply": _apply,
    "rollback": _rollback,
    "code": _code,
    "evidence": _evidence,
}
