"""Something to tell the user about an answer that would otherwise mislead."""

from dataclasses import dataclass
from enum import StrEnum


class Gap(StrEnum):
    """What we put right before sending, and the game would not."""

    ADDRESS = "address"
    NO_INSTRUCTIONS = "no instructions"
    NULL_CRITERION = "null criterion"
    NULL_LEVEL = "null level"
    NULL_STATE = "null state"


@dataclass(frozen=True)
class Note:
    text: str
    question: str | None = None
    """None when it is about the whole call."""
    is_warning: bool = True
    gap: Gap | None = None
