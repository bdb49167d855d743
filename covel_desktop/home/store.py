"""The one road for every change to Covel's files.

An operation is applied to freshly read files, its result is judged by the game's rules, the old
settings are backed up, and the files are replaced atomically.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from covel_desktop.contract.address import origin
from covel_desktop.contract.errors import CovelError
from covel_desktop.home.backups import back_up_settings, backup_folder
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.faults import faults
from covel_desktop.home.files import SETTINGS_JSON, HomeFile, read_files
from covel_desktop.home.models import Provider
from covel_desktop.home.provider_ids import key_variable
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import sentences, tr
from covel_desktop.storage.atomic import staged, write_atomically
from covel_desktop.storage.failures import cannot_write

_TRIES = 3
_LOCK_SECONDS = 5


@dataclass(frozen=True)
class Change:
    """A saved operation. It lives only in memory, since it may hold a key."""

    description: str
    remarks: list[str]
    entries: dict[str, tuple[Any, Any]] = field(repr=False)
    """Before and after, by name."""
    keys: dict[str, tuple[str | None, str | None]] = field(repr=False)


class HomeStore:
    def __init__(self, folder: Path, environment: Mapping[str, str] = os.environ) -> None:
        self.home = Home.read(folder, environment)
        self.on_change: Callable[[], None] = lambda: None

    def refresh(self) -> None:
        """Pick up outside edits."""
        if read_files(self.home.folder) != self.home.files:
            self.reread()

    def reread(self) -> None:
        self._publish(Home.read(self.home.folder, self.home.environment))

    def apply(self, operation: Operation, *, agreed: Collection[str] = ()) -> Change | None:
        """Save the operation, or raise and change nothing. None means there was nothing to do."""
        with self._lock():
            for _ in range(_TRIES):
                self.refresh()
                before = self.home
                edit = Edit(before, agreed)
                operation.apply(edit)
                contents = edit.render()
                if not contents:
                    return None
                changed = {name: HomeFile(name, content) for name, content in contents.items()}
                after = Home(before.folder, {**before.files, **changed}, before.environment)
                _refuse_new_faults(before, after)
                if not operation.is_undo:
                    _ask_about_travelling_keys(edit, after)
                if _save(before, contents):
                    self._publish(after)
                    return _record(operation, edit)
        raise CovelError(tr("Another program keeps changing Covel's files."), tr("Try again."))

    def undo(self, change: Change) -> None:
        """Revert the entries and keys that a change touched, and nothing else."""

        def revert(edit: Edit) -> None:
            current = edit.home.settings.entries | edit.home.keys_file.keys
            touched = change.entries | change.keys
            if any(current.get(name) != after for name, (_, after) in touched.items()):
                raise CovelError(tr("This was changed again since, so it cannot be undone."))
            edit.entries |= {name: before for name, (before, _) in change.entries.items()}
            edit.keys |= {name: before for name, (before, _) in change.keys.items()}

        self.apply(Operation(change.description, revert, is_undo=True))

    def _publish(self, home: Home) -> None:
        self.home = home
        self.on_change()

    @contextmanager
    def _lock(self) -> Iterator[None]:
        """Keeps two copies of this app apart. The game takes no lock; `_save` watches for it."""
        from filelock import FileLock, Timeout

        folder = backup_folder(self.home.folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "write.lock", timeout=_LOCK_SECONDS):
                yield
        except Timeout:
            cause = tr("Another program keeps changing Covel's files.")
            raise CovelError(cause, tr("Try again.")) from None
        except OSError as error:
            raise cannot_write(folder, error) from None


def _refuse_new_faults(before: Home, after: Home) -> None:
    known = set(faults(before))
    for fault in faults(after):
        if fault not in known:
            lead = tr("Not saved, because it would break the game's settings.")
            raise CovelError(sentences(lead, fault.message))


def _ask_about_travelling_keys(edit: Edit, after: Home) -> None:
    """The game sends a saved key to whatever address its provider has."""
    before = edit.home
    for provider in after.providers.values():
        variable = key_variable(provider.id)
        key = before.keys_file.keys.get(variable)
        if key is None or key != after.keys_file.keys.get(variable):
            continue
        known = _origins(before.providers.get(provider.id) or Provider(provider.id))
        for new in sorted(_origins(provider) - known):
            edit.ask(
                tr(
                    "The saved key of {provider} would be sent to a new address: {address}.",
                    provider=provider.id,
                    address=new,
                ),
                tr("Go on only if you trust that address with this key."),
                tr("I trust this address"),
            )


def _origins(provider: Provider) -> set[str]:
    addresses = {provider.default_url, *(model.base_url for model in provider.models)}
    if provider.connection:
        addresses.add(provider.connection.base_url)
    return {known for known in map(origin, addresses) if known}


def _save(before: Home, contents: dict[str, bytes]) -> bool:
    """False if another writer got in first, in which case nothing was written."""
    if SETTINGS_JSON in contents and before.files[SETTINGS_JSON].content is not None:
        back_up_settings(before)
    paths = {before.folder / name: content for name, content in contents.items()}
    try:
        with staged(paths) as commit:
            if read_files(before.folder) != before.files:
                return False
            _commit_together(before, list(paths), commit)
    except OSError as error:
        raise cannot_write(before.folder, error) from None
    return True


def _commit_together(before: Home, paths: list[Path], commit: Callable[[Path], None]) -> None:
    first, *rest = paths
    commit(first)
    try:
        for path in rest:
            commit(path)
    except OSError:
        # Windows refuses to replace a file that another program holds open.
        old = before.files[first.name].content
        if old is None:
            first.unlink()
        else:
            write_atomically(first, old)
        raise


def _record(operation: Operation, edit: Edit) -> Change:
    entries, keys = edit.home.settings.entries, edit.home.keys_file.keys
    return Change(
        operation.description,
        edit.remarks,
        {name: (entries.get(name), after) for name, after in edit.changed_entries().items()},
        {name: (keys.get(name), after) for name, after in edit.changed_keys().items()},
    )
