"""The user's choices about the app itself."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from covel_desktop.storage.folders import data_folder
from covel_desktop.storage.records import load_record, save_record

Theme = Literal["system", "light", "dark"]


class Preferences(BaseModel):
    # Extra fields are a later release's; keep them.
    model_config = ConfigDict(extra="allow")

    format: Literal[1] = 1
    language: str | None = None
    """None follows the game, else the system."""
    theme: Theme = "system"
    page: str | None = None

    @staticmethod
    def load() -> "Preferences":
        return load_record(_path(), Preferences) or Preferences()

    def save(self) -> None:
        save_record(_path(), self)


def _path() -> Path:
    return data_folder() / "preferences.json"
