"""`check`: what each purpose uses, and what would go wrong."""

from argparse import Namespace
from typing import Any

from rich.console import Console
from rich.table import Table

from covel_desktop.cli.console import plain, say
from covel_desktop.cli.json_output import print_json
from covel_desktop.contract.problems import Problem, Severity
from covel_desktop.health.problems import find_problems
from covel_desktop.home.purposes import Purpose, tag_label
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr


def run(arguments: Namespace) -> int:
    home = Home.read(arguments.home)
    problems = find_problems(home)
    purposes = [purpose_json(home, purpose) for purpose in home.purposes.values()]
    if arguments.json:
        print_json({"purposes": purposes, "problems": list(map(_problem_json, problems))})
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


def _problem_json(problem: Problem) -> dict[str, Any]:
    return {
        "severity": problem.severity,
        "purpose": problem.purpose,
        "message": problem.message,
        "file": problem.file,
        "line": problem.line,
    }


def _show_problems(problems: list[Problem]) -> None:
    say()
    if not problems:
        say(plain(tr("No problems found"), "green"))
    for problem in problems:
        if problem.severity is Severity.ERROR:
            say(plain(tr("Error: {message}", message=problem.message), "red"))
        else:
            say(plain(tr("Warning: {message}", message=problem.message), "yellow"))
