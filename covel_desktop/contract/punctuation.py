"""The commonest slip in a file typed with a Chinese input method."""

from covel_desktop.i18n import tr

_FULL_WIDTH = "，：“”‘’｛｝【】［］＝＃\u3000"


def full_width_advice(text: str) -> str:
    """Advice if this stretch of broken syntax holds full-width punctuation; else empty."""
    found = next((character for character in text if character in _FULL_WIDTH), None)
    return tr("The sign {sign} is full-width; type the English one.", sign=found) if found else ""
