"""The options that say how a chat model is asked."""

import argparse

from covel_desktop.contract.chat import Format, Judging
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr


def describe_chat(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--probabilities",
        action="store_true",
        help=tr("have a judge state probabilities, which are self-reported"),
    )
    command.add_argument(
        "--format",
        choices=[one.value for one in Format],
        help=tr("how a chat model is held to the schema (default: schema)"),
    )


def judging_of(arguments: argparse.Namespace, *, has_judge: bool, is_task: bool = False) -> Judging:
    """An option that would do nothing is refused, since it would seem to have worked."""
    if arguments.probabilities and not has_judge:
        raise CovelError(tr("{option} needs --judge TARGET.", option="--probabilities"))
    if arguments.format and not (has_judge or is_task):
        raise CovelError(tr("{option} needs --judge TARGET.", option="--format"))
    return Judging(Format(arguments.format or Format.SCHEMA), arguments.probabilities)
