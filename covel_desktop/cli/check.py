"""`check`: what each purpose uses, and what would go wrong."""

from argparse import Namespace
from itertools import starmap
from typing import Any

from rich.console import Console
from rich.table import Table

from covel_desktop.cli.console import plain, say
from covel_desktop.cli.json_output import print_json
from covel_desktop.contract.problems import Flaw, Problem, Severity
from covel_desktop.health.problems import find_problems
from covel_desktop.health.repairs import find_repairs, repair_all
from covel_desktop.home.purposes import Purpose, tag_label
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from covel_desktop.i18n import sentences, tr


def run(arguments: Namespace) -> int:
    store = HomeStore(arguments.home)
    for change in repair_all(store) if arguments.repair else ():
        say(plain(change.description, "green"), stderr=arguments.json)
    home = store.home
    problems = {
        problem: repair.remedy if repair else None
        for problem, repair in find_repairs(home, find_problems(home))
    }
    purposes = [purpose_json(home, purpose) for purpose in home.purposes.values()]
    if arguments.json:
        print_json(
            {"purposes": purposes, "problems": list(starmap(_problem_json, problems.items()))}
        )
    else:
        say(plain(tr("Covel home: {path}", path=home.folder), "bold"))
        if home.is_empty:
            say(
                plain(
                    tr("It holds none of Covel's files yet, so the game's defaults apply."), "dim"
                )
            )
        show_purposes(purposes)
        _show_problems(problems)
    return int(any(problem.severity is Severity.ERROR for problem in problems))


def purpose_json(home: Home, purpose: Purpose) -> dict[str, str | None]:
    model = purpose.model
    fields = {
        "name": purpose.name,
        "provider": model and model.provider,
        "model": model and model.model_id,
        "baseUrl": model and model.shown_url,
        "protocol": model and model.protocol,
        "tag": purpose.tag,
        "fallback": purpose.fallback,
        "source": purpose.source,
    }
    return {name: home.hide_keys(str(value)) if value else None for name, value in fields.items()}


def show_purposes(purposes: list[dict[str, str | None]]) -> None:
    table = Table(box=None, padding=(0, 2, 0, 0))
    for heading in (tr("Purpose"), tr("Kind"), tr("Model"), tr("Fallback"), tr("Source")):
        table.add_column(plain(heading), overflow="fold")
    for row in purposes:
        model = plain(f"{row['provider']}:{row['model']}" if row["model"] else "-")
        for detail in filter(None, (row["baseUrl"], row["protocol"])):
            model.append("\n").append(plain(detail, "dim"))
        name, fallback, source = (plain(row[n] or "-") for n in ("name", "fallback", "source"))
        table.add_row(name, plain(tag_label(row["tag"] or "-")), model, fallback, source)
    Console().print(table)


def _problem_json(problem: Problem, remedy: str | None) -> dict[str, Any]:
    return {
        "severity": problem.severity,
        "purpose": problem.purpose,
        "message": _message(problem),
        "file": problem.file,
        "line": problem.line,
        "repair": remedy,
    }


def _message(problem: Problem) -> str:
    if problem.flaw is not Flaw.NEW_ORIGIN:
        return problem.message
    way = tr("To approve, run: covel-desktop trust {provider}", provider=problem.provider)
    return sentences(problem.message, way)


def _show_problems(problems: dict[Problem, str | None]) -> None:
    say()
    if not problems:
        say(plain(tr("No problems found"), "green"))
    for problem, remedy in problems.items():
        if problem.severity is Severity.ERROR:
            say(plain(tr("Error: {message}", message=_message(problem)), "red"))
        else:
            say(plain(tr("Warning: {message}", message=_message(problem)), "yellow"))
        if remedy:
            say(plain("  " + tr("--repair would: {remedy}", remedy=remedy), "dim"))
