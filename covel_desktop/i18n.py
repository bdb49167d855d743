"""Translation of visible text, shared by the core, the window and the command line."""

import gettext
import locale
import os

from covel_desktop.bundled import RESOURCES

ENGLISH = "en"
CHINESE = "zh_CN"
LANGUAGES = {ENGLISH: "English", CHINESE: "简体中文"}

_language = ENGLISH
_catalogue = gettext.NullTranslations()


def set_language(language: str) -> None:
    global _language, _catalogue
    if language == _language:
        return
    _language = language
    if language == ENGLISH:
        _catalogue = gettext.NullTranslations()
        return
    with (RESOURCES / "translations" / f"{language}.mo").open("rb") as compiled:
        _catalogue = gettext.GNUTranslations(compiled)


def current_language() -> str:
    return _language


def choose_language(*wishes: str | None) -> str:
    """The language for the first locale name given, else for the system's."""
    system = [os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")]
    name = next(filter(None, [*wishes, *system]), None) or locale.setlocale(locale.LC_CTYPE)
    # Windows spells it "Chinese (Simplified)_China".
    return CHINESE if name.lower().startswith(("zh", "chinese")) else ENGLISH


def tr(message: str, /, **values: object) -> str:
    return _catalogue.gettext(message).format(**values)


def tr_count(singular: str, plural: str, count: int, /, **values: object) -> str:
    return _catalogue.ngettext(singular, plural, count).format(count=count, **values)


def mark(message: str) -> str:
    """Put a constant in the catalogue; `tr` translates it when it is shown."""
    return message


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def listing(items: list[str], most: int | None = None) -> str:
    shown = items if most is None or len(items) <= most else [*items[:most], "…"]
    return ("、" if _language == CHINESE else ", ").join(shown)


def sentences(*parts: str) -> str:
    return ("" if _language == CHINESE else " ").join(filter(None, parts))


def gettext_only(message: str) -> str:
    """For a library that fills in the placeholders itself."""
    return _catalogue.gettext(message)
