"""What the product is called, and where a build reads and writes."""

import platform
from importlib.metadata import metadata
from pathlib import Path

NAME = "Covel Desktop"
COMMAND = "covel-desktop"
VERSION = metadata(COMMAND)["Version"]
SUMMARY = metadata(COMMAND)["Summary"]

PACKAGING = Path(__file__).resolve().parents[1]
ROOT = PACKAGING.parent
WORK = ROOT / "build" / "work"
DOWNLOADS = ROOT / "dist"

DRAWING = ROOT / "resources" / "icons" / "app.svg"
NOTICES = WORK / "THIRD-PARTY-NOTICES.txt"
FROZEN = WORK / "frozen"


def download(system: str, ending: str) -> Path:
    return DOWNLOADS / f"{COMMAND}-{VERSION}-{system}-{platform.machine().lower()}{ending}"
