"""A named change to a home, and the working copy that it is applied to."""

import copy
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.home import files
from covel_desktop.home.keys_file import edit_keys
from covel_desktop.home.settings_file import render_settings
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import sentences, tr


class NeedsConsent(CovelError):
    """Once the user has pressed `verb`, apply the operation again with `cause` among `agreed`."""

    def __init__(self, cause: str, advice: str, verb: str) -> None:
        super().__init__(cause, advice)
        self.verb = verb


class Edit:
    """Changes to the entries of settings.json and to keys, on top of a freshly read home."""

    def __init__(self, home: Home, agreed: Collection[str]) -> None:
        self.home = home
        self._agreed = agreed
        self.entries: dict[str, Any] = {}
        """The entries touched so far. None removes one."""
        self.keys: dict[str, str | None] = {}
        """By variable name. None removes a key."""
        self.remarks: list[str] = []
        """What else happened, for the user to read."""

    def ask(self, cause: str, advice: str, verb: str = "") -> None:
        """Go on only if the user has agreed to exactly this."""
        if cause not in self._agreed:
            raise NeedsConsent(cause, advice, verb)

    def entry(self, name: str, empty: Any) -> Any:
        """An entry to change in place."""
        if name not in self.entries:
            self.entries[name] = copy.deepcopy(self.home.settings.entries.get(name, empty))
        return self.entries[name]

    def changed_entries(self) -> dict[str, Any]:
        saved = self.home.settings.entries
        return {
            name: value
            for name, value in self.entries.items()
            if value != saved.get(name) and (value or name in saved)
        }

    def changed_keys(self) -> dict[str, str | None]:
        saved = self.home.keys_file.keys
        return {name: key for name, key in self.keys.items() if key != saved.get(name)}

    def render(self) -> dict[str, bytes]:
        """The new content of each file that changes."""
        contents = {}
        if keys := self.changed_keys():
            keys_file = self.home.files[files.KEYS_ENV]
            if keys_file.unusable:
                raise _read_only(keys_file.error(keys_file.unusable).message)
            contents[files.KEYS_ENV] = edit_keys(keys_file.content or b"", keys)
        if changed := self.changed_entries():
            if reason := why_settings_are_locked(self.home):
                raise CovelError(reason)
            settings = self.home.settings
            entries = {
                name: value
                for name, value in (settings.entries | changed).items()
                if value is not None or name not in changed
            }
            contents[files.SETTINGS_JSON] = render_settings(settings.document, entries)
        return contents


@dataclass(frozen=True)
class Operation:
    description: str
    """What it did, in the past tense."""
    apply: Callable[[Edit], None]
    is_undo: bool = False


def why_settings_are_locked(home: Home) -> str | None:
    """We never save over a settings.json that the game rejects, or that we could not keep whole."""
    problems = [*home.settings.rejections, *home.settings.warnings]
    return _read_only(problems[0].message).message if problems else None


def _read_only(reason: str) -> CovelError:
    return CovelError(sentences(reason, tr("This app leaves the file untouched meanwhile.")))
