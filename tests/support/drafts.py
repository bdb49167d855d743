"""Drafts for the playground, written as the JSON of a question set."""

from covel_desktop.playground.desk import Desk
from covel_desktop.playground.documents import from_document

CHOICE = {"type": "choice", "instructions": "Which?", "criteria": {"a": "First", "b": "Second"}}

AWKWARD_TEXT = (
    "\"double\" 'single' “curly” `tick` ${x} $(id) $env:x %s \\ \\n </script> <!-- */\n"
    "'@\nEOF\r\n\t第二行 😀 \u2028 \u00a0 \x00"
)


def draft_of(questions, state="The gate."):
    return from_document({"state": state, "questions": questions})


def leave_on_desk(questions, state="The gate.", targets=()):
    """As if it had been typed before the last quit."""
    Desk(draft_of(questions, state), targets=tuple(targets)).save()


def numbered_options(count):
    return CHOICE | {"criteria": {f"o{number}": f"Option {number}" for number in range(count)}}
