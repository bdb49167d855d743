"""Each home has its own draft, so that two windows never write the same file."""

from contextlib import suppress
from pathlib import Path

from covel_desktop.storage.folders import data_folder, home_data_folder


def draft_path(home: Path) -> Path:
    """The first home to ask keeps the one draft that earlier releases had."""
    own = home_data_folder("drafts", home)
    owner = data_folder() / "drafts" / "first"
    with suppress(OSError):
        owner.parent.mkdir(parents=True, exist_ok=True)
        with owner.open("xb") as unclaimed:
            unclaimed.write(own.name.encode())
    with suppress(OSError):
        if owner.read_bytes() != own.name.encode():
            return own / "draft.json"
    return data_folder() / "draft.json"
