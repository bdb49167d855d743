"""What can be done to a question or a row, from its menu or with a key."""

from collections.abc import Callable
from functools import partial

from covel_desktop.i18n import mark, tr
from covel_desktop.playground import edits
from covel_desktop.playground.draft import Draft, Spot
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.widgets.buttons import MenuEntry, with_keys

Command = Callable[[Draft, Spot], edits.Edited]

STRUCTURE_COMMANDS: dict[str, tuple[str, str, Command]] = {
    "Alt+Up": (mark("Move up"), "up", partial(edits.move, step=-1)),
    "Alt+Down": (mark("Move down"), "down", partial(edits.move, step=1)),
    "Ctrl+D": (mark("Duplicate"), "copy", edits.duplicate),
    "Alt+Del": (mark("Delete"), "delete", edits.remove),
}


def run_command(session: Session, command: Command, spot: Spot) -> None:
    session.edit(lambda draft: command(draft, spot))


def structure_entries(session: Session, spot: Spot) -> list[MenuEntry]:
    return [
        (with_keys(tr(label), keys), icon, partial(run_command, session, command, spot))
        for keys, (label, icon, command) in STRUCTURE_COMMANDS.items()
    ]
