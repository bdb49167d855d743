"""`gate`: check a policy's primary again, and fail on a breach."""

import asyncio
from argparse import Namespace
from pathlib import Path

from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report import sections
from covel_desktop.bench.runs.estimate import estimate
from covel_desktop.bench.runs.runner import Runner
from covel_desktop.bench.runs.snapshot import Pace
from covel_desktop.cli.console import plain, say, say_note
from covel_desktop.cli.json_output import print_json
from covel_desktop.cli.run import work
from covel_desktop.contract.notes import Note
from covel_desktop.gateway import Gateway, Home
from covel_desktop.gateway.spending import Caps
from covel_desktop.i18n import tr
from covel_desktop.selection import gatekeeping
from covel_desktop.selection.cases import source_of
from covel_desktop.selection.checks import BASIS_LABELS, Check, Status
from covel_desktop.selection.gatekeeping import Verdict
from covel_desktop.selection.policy_files import open_policy

_SIGNS = {
    Status.PASSED: ("✓", "green"),
    Status.UNPROVEN: ("?", "yellow"),
    Status.FAILED: ("✗", "red"),
}


def run(arguments: Namespace) -> int:
    path, home = Path(arguments.policy), Home.read(arguments.home)
    policy = open_policy(path)
    source = source_of(policy, path, home)
    job = gatekeeping.gate_job(
        policy, source, home, Pace(arguments.concurrency or Pace.at_once, arguments.rate)
    )
    verdict, about = gatekeeping.check_before_sending(policy, path), {}
    if not verdict.breaches:
        say(plain(estimate(job, home).in_words()), stderr=True)
        caps = gatekeeping.gate_caps(policy, job, Caps(arguments.max_calls, arguments.max_cost))
        ending = asyncio.run(work(Runner(job, caps), Gateway(home)))
        standing = Standing(ending.run, 0)
        gatekeeping.remember_version(standing, home)
        again = gatekeeping.judge_again(policy, source, standing)
        verdict = Verdict([*verdict.checks, *again.checks], again.changes)
        about = {"run": str(ending.run.entry.id), "simulated": standing.is_simulated}
        stop = (
            [tr("Stopped early: {message}", message=ending.error.message)] if ending.error else []
        )
        for text in (*stop, *sections.warnings([standing]), *verdict.changes):
            say_note(Note(text), stderr=True)
    if arguments.json:
        gates = [check.to_json() for check in verdict.checks]
        result = {"passed": not verdict.breaches, "gates": gates, "changes": verdict.changes}
        print_json({"policy": policy.id, **about, **result})
    else:
        show_checks(verdict.checks)
        said = tr("The policy is breached.") if verdict.breaches else tr("The policy holds.")
        say(plain(said, "bold"))
    return int(bool(verdict.breaches))


def show_checks(checks: list[Check]) -> None:
    for check in checks:
        sign, style = _SIGNS[check.status]
        say(
            plain(f"  {sign} ", style),
            plain(check.text),
            plain(f"  {tr(BASIS_LABELS[check.basis])}", "dim"),
        )
