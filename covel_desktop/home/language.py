"""The language that the player reads the game in."""

import json
import os
from pathlib import Path

from covel_desktop.home.files import SETTINGS_JSON, read_file
from covel_desktop.i18n import choose_language


def language_for(folder: Path, preferred: str) -> str:
    wish = os.environ.get("COVEL_DESKTOP_LANGUAGE") or preferred
    return choose_language(wish or game_locale(folder))


def game_locale(folder: Path) -> str | None:
    """Read apart from the rest of the home, whose problems are worded in this language."""
    try:
        locale = json.loads(read_file(folder, SETTINGS_JSON).text)["entries"]["ui.locale"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return locale if isinstance(locale, str) else None
