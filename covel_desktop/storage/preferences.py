"""The user's choices about the app itself."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.shapes import TEXT, fields, list_of, map_of, one_of, validator
from covel_desktop.storage.failures import cannot_write
from covel_desktop.storage.folders import data_folder
from covel_desktop.storage.records import load_record, save_record

_FORMAT = 1
_LOCK_SECONDS = 2
_validate = validator(
    fields(
        {},
        {
            "format": one_of(_FORMAT),
            "language": TEXT,
            "theme": one_of("system", "light", "dark"),
            "game_program": TEXT,
            "recent_sets": list_of(TEXT),
            "recent_policies": list_of(TEXT),
            "keeps_history": one_of(True, False),
            "run_options": map_of(TEXT),
            "home": TEXT,
            "window": TEXT,
            "was_welcomed": one_of(True, False),
        },
    )
)


@dataclass
class Preferences:
    format: int = _FORMAT
    language: str = ""
    """Empty follows the game, else the system."""
    theme: str = "system"
    game_program: str = ""
    recent_sets: list[str] = field(default_factory=list)
    recent_policies: list[str] = field(default_factory=list)
    keeps_history: bool = True
    run_options: dict[str, str] = field(default_factory=dict)
    """The pace and the caps of the last run, as they were typed."""
    home: str = ""
    """The window's, if it is not the usual one. Commands do not follow it."""
    window: str = ""
    """Its size and place, in Qt's own encoding."""
    was_welcomed: bool = False

    def __post_init__(self) -> None:
        self._known: dict[str, Any] | None = None

    @staticmethod
    def load() -> "Preferences":
        """The defaults if the file cannot be read just now. Saving does not overwrite it then."""
        preferences = Preferences()
        with suppress(CovelError):
            preferences = _read()
        preferences._known = asdict(preferences)
        return preferences

    def save(self) -> None:
        """Only what has changed here, so that another window's choices stay."""
        from filelock import FileLock

        ours, known = asdict(self), self._known or asdict(Preferences())
        locks = data_folder() / "locks"
        try:
            locks.mkdir(parents=True, exist_ok=True)
            with FileLock(locks / "preferences", timeout=_LOCK_SECONDS):
                theirs = asdict(_read())
                save_record(_path(), {k: _merged(known[k], ours[k], theirs[k]) for k in ours})
        except OSError as error:
            raise cannot_write(data_folder(), error) from None
        self._known = ours


def _read() -> Preferences:
    return Preferences(**load_record(_path(), _validate) or {})


def _merged(known: Any, ours: Any, theirs: Any) -> Any:
    if ours == known:
        return theirs
    if isinstance(ours, list):
        added = [one for one in theirs if one not in known and one not in ours]
        return [*ours[:1], *added, *ours[1:]]
    return ours


def _path() -> Path:
    return data_folder() / "preferences.json"
