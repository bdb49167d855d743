"""Slips in a file that its author cannot see."""

from covel_desktop.i18n import tr

_FULL_WIDTH = "，：“”‘’｛｝【】［］＝＃\u3000"


def full_width_advice(text: str) -> str:
    """Advice if this stretch of broken syntax holds full-width punctuation; else empty."""
    found = next((character for character in text if character in _FULL_WIDTH), None)
    return tr("The sign {sign} is full-width; type the English one.", sign=found) if found else ""


def old_line_ends() -> str:
    return tr("Its lines end in CR alone, which Covel takes for one line. Save it with LF or CRLF.")
