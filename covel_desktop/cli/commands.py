"""Runs a command, and turns its failure into a message and an exit status."""

import atexit
import gc
import os
import sys
from argparse import Namespace
from importlib import import_module

from covel_desktop.cli.console import plain, say
from covel_desktop.cli.json_output import print_json
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr

FAILURE = 1
INTERRUPTED = 130

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
# A module and its function. Only the one that is used is imported.
_COMMANDS = {
    "evaluate": ("evaluate", "run"),
    "run": ("run", "run"),
    "runs": ("runs", "run"),
    "replay": ("replay", "run"),
    "check": ("check", "run"),
    "bind": ("bind", "run"),
    "test": ("connections", "run"),
    "policy": ("policy", "run"),
    "gate": ("gate", "run"),
    "serve": ("serve", "run"),
    "trust": ("keys", "trust"),
    "launch": ("keys", "launch"),
}


def run_command(arguments: Namespace) -> int:
    # A command makes little garbage that only the collector can free. Looking for it is slow,
    # most of all at exit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    module, function = _COMMANDS[arguments.command]
    try:
        return int(getattr(import_module(f"covel_desktop.cli.{module}"), function)(arguments))
    except CovelError as error:
        _report(error, arguments.json)
        return FAILURE
    except KeyboardInterrupt:
        _report(CovelError(tr("Cancelled."), details={"cancelled": True}), arguments.json)
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would flush into the pipe again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILURE


def _report(error: CovelError, as_json: bool) -> None:
    if as_json:
        print_json({"error": error.to_json()})
    else:
        say(plain(tr("Error: {message}", message=error.message), "red"), stderr=True)
