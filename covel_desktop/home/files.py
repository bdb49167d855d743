"""Where a Covel home is, and the bytes of its four files."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.problems import Problem, Severity
from covel_desktop.i18n import tr
from covel_desktop.storage.failures import cannot_read
from covel_desktop.storage.reading import read_within_limit

LLM_TOML = "llm.toml"
SETTINGS_JSON = "settings.json"
KEYS_ENV = "keys.env"
CONFIG_TOML = "config.toml"
FILE_NAMES = (LLM_TOML, SETTINGS_JSON, KEYS_ENV, CONFIG_TOML)

_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def locate_home(chosen: str | Path | None = None, remembered: str = "") -> Path:
    written = chosen or os.environ.get("COVEL_HOME") or remembered or "~/.covel"
    # Path.expanduser raises on "~nobody".
    return Path(os.path.expanduser(written)).absolute()  # noqa: PTH111


@dataclass(frozen=True, repr=False)
class HomeFile:
    name: str
    content: bytes | None = None
    """None if the file is missing or cannot be read."""
    unusable: str | None = None

    @property
    def text(self) -> str:
        """As Node reads it: always UTF-8, with U+FFFD for bad bytes, and any BOM kept."""
        return "" if self.unusable else (self.content or b"").decode(errors="replace")

    @property
    def legible_text(self) -> str:
        """For showing and copying: UTF-16 is decoded, and other stray bytes survive as escapes."""
        if self.content and self.content.startswith(_UTF16_MARKS):
            return self.content.decode("utf-16", errors="replace")
        return (self.content or b"").decode(errors="surrogateescape")

    def error(self, text: str, line: int | None = None, **about: Any) -> Problem:
        return Problem(Severity.ERROR, text, self.name, line, **about)

    def warning(self, text: str, line: int | None = None, **about: Any) -> Problem:
        return Problem(Severity.WARNING, text, self.name, line, **about)


def legible_line(line: str) -> str:
    """The game tolerates comments in GBK, so a file may hold both encodings."""
    try:
        content = line.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return line.encode(errors="replace").decode()
    is_utf8 = content.decode(errors="replace") == line
    return line if is_utf8 else content.decode("gb18030", "replace")


def read_file(folder: Path, name: str) -> HomeFile:
    try:
        with (folder / name).open("rb") as file:
            content = read_within_limit(file)
    except FileNotFoundError:
        return HomeFile(name)
    except OSError as error:
        return HomeFile(name, unusable=cannot_read(folder / name, error).message)
    except CovelError as error:
        return HomeFile(name, unusable=error.message)
    if content.startswith(_UTF16_MARKS):
        reason = tr("It is saved as UTF-16, which Covel cannot read. Save it again as UTF-8.")
        return HomeFile(name, content, reason)
    return HomeFile(name, content)


def refuse_own_file(folder: Path, path: Path) -> None:
    """Before saving something else under a name that the user chose."""
    if os.path.realpath(path) in {os.path.realpath(folder / name) for name in FILE_NAMES}:
        raise CovelError(tr("That is one of Covel's own files. Choose another name."))


def read_files(folder: Path) -> dict[str, HomeFile]:
    return {name: read_file(folder, name) for name in FILE_NAMES}
