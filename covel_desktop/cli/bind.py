"""`bind`: choose the model of a purpose."""

from argparse import Namespace

from covel_desktop.cli.check import purpose_json, show_purposes
from covel_desktop.cli.console import plain, say
from covel_desktop.cli.json_output import print_json
from covel_desktop.home import operations
from covel_desktop.home.editing import NeedsConsent
from covel_desktop.home.store import HomeStore
from covel_desktop.i18n import sentences, tr


def run(arguments: Namespace) -> int:
    store, operation = (
        HomeStore(arguments.home),
        operations.bind(arguments.purpose, arguments.target),
    )
    try:
        change = store.apply(operation)
    except NeedsConsent as doubt:
        if not arguments.new:
            doubt.advice = sentences(doubt.advice, tr("Add --new to create it."))
            raise
        change = store.apply(operation, agreed=[doubt.cause])
    for remark in change.remarks if change else ():
        say(plain(remark), stderr=True)
    purpose = purpose_json(store.home, store.home.purpose(arguments.purpose))
    if arguments.json:
        print_json(purpose)
    else:
        show_purposes([purpose])
    return 0
