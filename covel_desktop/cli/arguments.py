"""The commands and their options, and the language that they are explained in."""

import argparse
import sys
from typing import NoReturn

from covel_desktop.cli.json_output import print_json
from covel_desktop.contract.errors import CovelError
from covel_desktop.home.files import locate_home
from covel_desktop.home.language import language_for
from covel_desktop.i18n import gettext_only, mark, set_language, tr
from covel_desktop.storage.preferences import Preferences

WRONG_USAGE = 2

# argparse's own words, for the catalogue.
mark("usage: ")
mark("options")
mark("positional arguments")
mark("show this help message and exit")
mark("%(prog)s: error: %(message)s\n")
mark("argument %(argument_name)s: %(message)s")
mark("the following arguments are required: %s")
mark("unrecognized arguments: %s")
mark("not allowed with argument %s")
mark("expected one argument")
mark("invalid choice: %(value)r (choose from %(choices)s)")


class _UsageError(Exception):
    def __init__(self, parser: argparse.ArgumentParser, message: str) -> None:
        super().__init__(message)
        self.parser = parser


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _UsageError(self, message)


def parse_arguments(argv: list[str]) -> argparse.Namespace:
    _prepare_console()
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--home", nargs="?")
    named, rest = early.parse_known_args(argv)
    opens_window = not rest and argv[-1:] != ["--home"]
    preferences = Preferences.load()
    # A script must not change its meaning with a choice made in the window.
    home = locate_home(named.home, preferences.home if opens_window else "")
    set_language(language_for(home, preferences.language))
    # argparse looks its words up through this name, and offers no other way in.
    argparse._ = gettext_only  # type: ignore[attr-defined]
    if opens_window:
        # The window need not wait for every command to be described.
        return argparse.Namespace(command=None, home=home)
    try:
        arguments = _parser().parse_args(argv)
    except _UsageError as usage:
        if "--json" in argv:
            print_json({"error": CovelError(str(usage)).to_json()})
            sys.exit(WRONG_USAGE)
        argparse.ArgumentParser.error(usage.parser, str(usage))
    arguments.home = home
    return arguments


def _prepare_console() -> None:
    # A GBK or Latin console cannot show every character; that must not end the command.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")


def _parser() -> argparse.ArgumentParser:
    from covel_desktop.cli.bench_arguments import (
        describe_run,
        describe_runs,
        describe_saving,
        number_in,
    )
    from covel_desktop.cli.chat_arguments import describe_chat
    from covel_desktop.cli.decision_arguments import describe_gate, describe_policy
    from covel_desktop.cli.serve_arguments import describe_serve
    from covel_desktop.contract.numbers import Range

    parser = _Parser(
        prog="covel-desktop",
        allow_abbrev=False,
        description=tr(
            "Set up Covel's models and try questions. With no command, opens the window."
        ),
    )
    parser.add_argument(
        "--home", metavar="DIR", help=tr("the Covel home (default: COVEL_HOME, else ~/.covel)")
    )
    commands = parser.add_subparsers(dest="command", title=tr("commands"), metavar="COMMAND")

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.add_argument("--json", action="store_true", help=tr("print one JSON document"))
        return command

    evaluate = add_command("evaluate", tr("ask the questions in a file"))
    evaluate.add_argument(
        "file", metavar="FILE", help=tr("a question set, - for standard input, or example:NAME")
    )
    who = evaluate.add_mutually_exclusive_group()
    who.add_argument(
        "--purpose", metavar="NAME", help=tr("the purpose to ask (default: evaluation)")
    )
    who.add_argument(
        "--model",
        metavar="TARGET",
        help=tr("provider:modelId, a model's ref or preset ID, or builtin"),
    )
    who.add_argument("--judge", metavar="TARGET", help=tr("let this chat model stand in"))
    describe_chat(evaluate)
    evaluate.add_argument("--no-fallback", action="store_true", help=tr("never try a fallback"))
    evaluate.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=number_in(Range(0.001, 86_400)),
        help=tr("the time limit (default: 120)"),
    )
    evaluate.add_argument(
        "--yes", action="store_true", help=tr("agree to download the built-in model")
    )
    evaluate.add_argument(
        "--record", metavar="FILE", help=tr("save the last attempt as a fixture, even if it fails")
    )
    describe_saving(evaluate)

    run = add_command("run", tr("measure models on labelled cases"))
    describe_run(run)
    describe_runs(add_command("runs", tr("list, compare, export or delete earlier runs")))
    serve = add_command("serve", tr("run a relay or a simulated provider on this computer"))
    describe_serve(serve)
    for command in (evaluate, run, serve):
        source = command.add_mutually_exclusive_group()
        source.add_argument(
            "--mirror", metavar="URL", help=tr("download the built-in model from this mirror")
        )
        source.add_argument("--model-folder", metavar="DIR", help=tr("copy it from this folder"))

    replay = add_command("replay", tr("replay fixtures offline, and check their outcomes"))
    replay.add_argument(
        "paths", metavar="FOLDER_OR_FILE", nargs="+", help=tr("a fixture, or a folder of them")
    )

    check = add_command("check", tr("explain the home and its problems, without sending anything"))
    check.add_argument(
        "--repair", action="store_true", help=tr("first make the repairs that are certain")
    )

    test = add_command("test", tr("send one small request to each model in use"))
    test.add_argument("targets", metavar="TARGET", nargs="*", help=tr("test only these models"))

    bind = add_command("bind", tr("choose the model of a purpose"))
    bind.add_argument("purpose", metavar="PURPOSE", help=tr("the purpose's name"))
    bind.add_argument(
        "target", metavar="TARGET", help=tr("provider:modelId, or a ref or preset ID")
    )
    bind.add_argument(
        "--new", action="store_true", help=tr("create it even if it looks like a typing slip")
    )
    bind.add_argument(
        "--change-kind",
        action="store_true",
        help=tr("let a purpose that is only a binding change its kind"),
    )

    describe_policy(add_command("policy", tr("choose a model by evidence, switch, and roll back")))
    describe_gate(add_command("gate", tr("check a policy's model again; exit 1 on a breach")))
    trust = add_command("trust", tr("let a provider's key go to its new address"))
    trust.add_argument("provider", metavar="PROVIDER", help=tr("the provider's ID"))

    launch = add_command("launch", tr("start Covel with the keys in the system keyring"))
    launch.add_argument(
        "program", metavar="COMMAND", nargs="+", help=tr("the command that starts it, after --")
    )
    return parser
