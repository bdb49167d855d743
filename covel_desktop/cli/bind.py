"""`bind`: choose the model of a purpose."""

from argparse import Namespace

from covel_desktop.cli.check import purpose_json, show_purposes
from covel_desktop.cli.json_output import print_json
from covel_desktop.home import operations
from covel_desktop.home.store import HomeStore


def run(arguments: Namespace) -> int:
    store = HomeStore(arguments.home)
    store.apply(operations.bind(arguments.purpose, arguments.target))
    purpose = purpose_json(store.home, store.home.purpose(arguments.purpose))
    if arguments.json:
        print_json(purpose)
    else:
        show_purposes([purpose])
    return 0
