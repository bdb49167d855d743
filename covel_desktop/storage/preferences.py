"""The user's choices about the app itself."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from covel_desktop.contract.shapes import TEXT, fields, list_of, map_of, one_of, validator
from covel_desktop.storage.folders import data_folder
from covel_desktop.storage.records import load_record, save_record

_FORMAT = 1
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

    @staticmethod
    def load() -> "Preferences":
        return Preferences(**load_record(_path(), _validate) or {})

    def save(self) -> None:
        save_record(_path(), asdict(self))


def _path() -> Path:
    return data_folder() / "preferences.json"
