"""The options of `policy` and `gate`."""

import argparse

from covel_desktop.cli.bench_arguments import action_adder, describe_pace, number_in
from covel_desktop.contract import numbers
from covel_desktop.i18n import tr


def describe_policy(policy: argparse.ArgumentParser) -> None:
    add_action = action_adder(policy, is_required=True)

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        action = add_action(name, summary)
        action.add_argument("policy", metavar="POLICY", help=tr("the policy's file"))
        return action

    new = add("new", tr("start a policy with the usual gates, to edit"))
    new.add_argument("set", metavar="SET", help=tr("a question set, a task, or example:NAME"))
    new.add_argument("--purpose", metavar="NAME", help=tr("the purpose's name"))
    decide = add("decide", tr("hold a run to the gates, and record the choice"))
    decide.add_argument(
        "--run",
        metavar="RUN",
        type=number_in(numbers.Range(1, 2**30, is_whole=True)),
        help=tr("the run's number (default: the set's newest)"),
    )
    decide.add_argument(
        "--candidate", metavar="NAME", default="", help=tr("switch only to this one")
    )
    drill = add("drill", tr("rehearse a bad switch and its rollback, on a copy"))
    drill.add_argument(
        "--owner", metavar="NAME", required=True, help=tr("who answers for the risk")
    )
    drill.add_argument("--risk", metavar="TEXT", default="", help=tr("a risk that remains"))
    for name, summary in (
        ("apply", tr("switch the purpose to the chosen model")),
        ("rollback", tr("put back what the switch replaced")),
    ):
        add(name, summary).add_argument("--yes", action="store_true", help=tr("do not ask first"))
    add("code", tr("print the parts that belong in the plugin")).add_argument(
        "--previous", action="store_true", help=tr("those from before the switch")
    )
    add("evidence", tr("export the evidence pack")).add_argument("folder", metavar="FOLDER")


def describe_gate(gate: argparse.ArgumentParser) -> None:
    gate.add_argument("policy", metavar="POLICY", help=tr("the policy's file"))
    describe_pace(gate)
