"""The options of `run` and `runs`."""

import argparse
import re
from collections.abc import Callable
from functools import partial

from covel_desktop.cli.chat_arguments import describe_chat
from covel_desktop.contract import numbers
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr


def describe_run(run: argparse.ArgumentParser) -> None:
    _add_set(run)
    for option, metavar, summary in (
        ("purpose", "NAME", tr("a purpose to measure; may be repeated (default: evaluation)")),
        ("model", "TARGET", tr("a model to measure; may be repeated")),
        ("judge", "TARGET", tr("a chat model to measure as a stand-in judge; may be repeated")),
    ):
        run.add_argument(
            f"--{option}",
            metavar=metavar,
            dest="candidates",
            action="append",
            type=partial(_tagged, option),
            help=summary,
        )
    describe_pace(run)
    run.add_argument(
        "--repeats",
        metavar="N",
        type=number_in(numbers.REPEATS),
        help=tr("how often to ask each case (default: 1)"),
    )
    for option, summary in (
        ("--yes", tr("agree to the spending, and to any download")),
        ("--resume", tr("go on with the latest unfinished run of these cases and models")),
        ("--retry-failed", tr("ask again only the calls that failed in the latest such run")),
        ("--tuned", tr("give each model of a task its own prompt and budget")),
    ):
        run.add_argument(option, action="store_true", help=summary)
    describe_chat(run)
    run.add_argument(
        "--export",
        metavar="FILE",
        action="append",
        default=[],
        help=tr("also save the run as .csv, .jsonl or .html"),
    )


def describe_pace(command: argparse.ArgumentParser) -> None:
    for option, metavar, allowed, summary in (
        ("--concurrency", "N", numbers.AT_ONCE, tr("calls at a time (default: 8)")),
        ("--rate", "PER_SECOND", numbers.PER_SECOND, tr("the most calls to start each second")),
        ("--max-calls", "N", numbers.CALL_CAP, tr("stop after this many calls, retries included")),
        ("--max-cost", "USD", numbers.COST_CAP, tr("stop before spending more than this")),
    ):
        command.add_argument(option, metavar=metavar, type=number_in(allowed), help=summary)


def action_adder(
    command: argparse.ArgumentParser, *, is_required: bool
) -> Callable[[str, str], argparse.ArgumentParser]:
    """For a command with actions of its own. `--json` may come before or after the action."""
    actions = command.add_subparsers(
        dest="action", title=tr("commands"), metavar="ACTION", required=is_required
    )

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        action.add_argument(
            "--json",
            action="store_true",
            default=argparse.SUPPRESS,
            help=tr("print one JSON document"),
        )
        return action

    return add


def describe_runs(runs: argparse.ArgumentParser) -> None:
    add_action = action_adder(runs, is_required=False)

    def add(name: str, summary: str, *, takes_run: bool = True) -> argparse.ArgumentParser:
        action = add_action(name, summary)
        if takes_run:
            run_number = number_in(numbers.Range(1, 2**30, is_whole=True))
            action.add_argument("run", metavar="RUN", type=run_number, help=tr("the run's number"))
        return action

    add("list", tr("list the runs (the default)"), takes_run=False)
    add("show", tr("show every figure of a run"))
    add("rename", tr("rename a run")).add_argument("name", metavar="NAME")
    add("delete", tr("delete a run and its answers"))
    add("export", tr("save a run as .csv, .jsonl or .html")).add_argument("file", metavar="FILE")
    _add_set(add("rescore", tr("take a set's corrected labels, with no new calls")))
    classify = add("classify", tr("correct the class of a task's failure"), takes_run=False)
    classify.add_argument("side", metavar="RUN", type=run_side, help=tr("RUN, or RUN:CANDIDATE"))
    classify.add_argument("row", metavar="ROW", type=int, help=tr("the case's row"))
    classify.add_argument("fault", metavar="CLASS", help=tr("such as fact, reasoning or citation"))
    record = add("record", tr("save one call as a fixture"), takes_run=False)
    record.add_argument("side", metavar="RUN", type=run_side, help=tr("RUN, or RUN:CANDIDATE"))
    record.add_argument("row", metavar="ROW", type=int, help=tr("the case's row"))
    record.add_argument("file", metavar="FILE")
    describe_saving(record)
    compare = add("compare", tr("tell whether one is better than another"), takes_run=False)
    for side in ("before", "after"):
        compare.add_argument(
            side, metavar=side.upper(), type=run_side, help=tr("RUN, or RUN:CANDIDATE")
        )


def describe_saving(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--mask",
        metavar="TEXT",
        action="append",
        default=[],
        help=tr("mask this in the fixture; may be repeated"),
    )
    command.add_argument(
        "--overwrite", action="store_true", help=tr("let the fixture replace an existing file")
    )


def _add_set(command: argparse.ArgumentParser) -> None:
    command.add_argument("set", metavar="SET", help=tr("a question set, a task, or example:NAME"))
    command.add_argument("--cases", metavar="FILE", help=tr("use this file in place of the set's"))
    command.add_argument("--encoding", metavar="NAME", help=tr("the file's encoding, such as gbk"))
    command.add_argument("--sheet", metavar="NAME", help=tr("the sheet of a workbook"))


def number_in(allowed: numbers.Range) -> Callable[[str], float]:
    def read(typed: str) -> float:
        try:
            return allowed.read(typed)
        except CovelError as error:
            raise argparse.ArgumentTypeError(error.message) from None

    return read


def _tagged(option: str, name: str) -> tuple[str, str]:
    """Purposes, models and judges share one list, which keeps their order."""
    return option, name


def run_side(typed: str) -> tuple[int, str]:
    if not (found := re.fullmatch(r"([0-9]{1,9})(?::(.*))?", typed)):
        raise argparse.ArgumentTypeError(tr("RUN, or RUN:CANDIDATE"))
    return int(found[1]), found[2] or ""
