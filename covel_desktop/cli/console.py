"""Output for people. Text from files and servers is never read as markup or terminal commands."""

import re
import sys

from rich.console import Console
from rich.text import Text

from covel_desktop.contract.notes import Note

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROL.sub(" ", text), style)


def say(*parts: Text, stderr: bool = False) -> None:
    # The terminal does the wrapping, so that a path or an address can be copied whole.
    Console(stderr=stderr, soft_wrap=True).print(Text.assemble(*parts))


def agrees(question: str) -> bool:
    print(question, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "是")


def say_note(note: Note, *, stderr: bool = False) -> None:
    sign, style = ("! ", "yellow") if note.is_warning else ("i ", "dim")
    about = f"{note.question}: " if stderr and note.question else ""
    say(plain(sign + about + note.text, style), stderr=stderr)
