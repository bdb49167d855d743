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
    store, agreed = HomeStore(arguments.home), list[str]()
    known = store.home.purposes.get(arguments.purpose)
    operation = operations.bind(arguments.purpose, arguments.target, change_kind=True)
    while True:
        try:
            change = store.apply(operation, agreed=agreed)
            break
        except NeedsConsent as doubt:
            # A new name may be a typing slip; one that exists may be about to change its kind.
            if not (arguments.change_kind if known else arguments.new):
                way = tr("Add --change-kind to do so.") if known else tr("Add --new to create it.")
                doubt.advice = sentences(doubt.advice, way)
                raise
            agreed.append(doubt.cause)
    for remark in change.remarks if change else ():
        say(plain(remark), stderr=True)
    purpose = purpose_json(store.home, store.home.purpose(arguments.purpose))
    if arguments.json:
        print_json(purpose)
    else:
        show_purposes([purpose])
    return 0
