"""Something to tell the user about an answer that would otherwise mislead."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    text: str
    question: str | None = None
    """None when it is about the whole call."""
    is_warning: bool = True
