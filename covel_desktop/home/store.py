"""The one road for every change to Covel's files.

An operation is applied to freshly read files, its result is judged by the game's rules, the old
files are backed up, and the new ones replace them as one change.
"""

import os
from collections import deque
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Edit, NeedsKeyring, Operation, why_settings_are_locked
from covel_desktop.home.files import FILE_NAMES, KEYS_ENV, LLM_TOML, SETTINGS_JSON, read_files
from covel_desktop.home.guards import judge
from covel_desktop.home.history import backups
from covel_desktop.home.history.going_back import Change, Version
from covel_desktop.home.history.masks import Masks
from covel_desktop.home.key_records import (
    fingerprint,
    keyring_index_path,
    read_records,
    render_keyring_index,
)
from covel_desktop.home.snapshot import Home
from covel_desktop.home.vault import Vault
from covel_desktop.i18n import tr
from covel_desktop.storage.atomic import remove_leftovers
from covel_desktop.storage.failures import cannot_write
from covel_desktop.storage.locks import locked
from covel_desktop.storage.transaction import finish_interrupted, replace_together

_TRIES = 3
_LOCK_SECONDS = 5


@dataclass(frozen=True, repr=False)
class Plan:
    edit: Edit
    after: Home
    contents: dict[str, bytes | None]
    keyring: dict[str, str | None]
    approvals: dict[str, list[str]]


class HomeStore:
    def __init__(self, folder: Path, environment: Mapping[str, str] = os.environ) -> None:
        self._folder = folder
        self._journal = backups.backup_folder(folder) / "unfinished.json"
        if os.path.exists(self._journal):  # noqa: PTH110 - never raises
            with suppress(CovelError), self._lock():
                pass
        self.home = Home.read(folder, environment, Vault(folder))
        self.masks = Masks()
        self.changes: deque[Change] = deque(maxlen=backups.KEPT)
        self.on_change: Callable[[], None] = lambda: None

    def refresh(self) -> None:
        """Pick up outside edits."""
        home = self.home
        if read_files(home.folder) != home.files or read_records(home.folder) != home.keys.records:
            self.reread()

    def reread(self) -> None:
        self._publish(Home.read(self._folder, self.home.environment, self.home.keys.vault))

    def rehearse(self, operation: Operation, agreed: Container[str] = ()) -> Plan | None:
        """Raise what applying it would, and write nothing. None means there is nothing to do."""
        edit = Edit(self.home, agreed)
        operation.apply(edit)
        contents, index = edit.render(), self.home.keys.records.keyring
        keyring = {name: key for name, key in edit.keyring.items() if key or name in index}
        if not contents and not keyring:
            return None
        after = self.home.with_changes(contents, edit.keyring_index())
        return Plan(edit, after, contents, keyring, judge(operation, edit, after))

    def apply(self, operation: Operation, *, agreed: Container[str] = ()) -> Change | None:
        """Save the operation, or raise and change nothing. None means there was nothing to do."""
        return self._apply(operation, agreed, {})

    async def apply_with_keyring(
        self, operation: Operation, *, agreed: Container[str] = ()
    ) -> Change | None:
        """A key is written to its new place before it leaves its old one."""
        self.refresh()
        vault, index = self.home.keys.vault, self.home.keys.records.keyring
        await vault.load(index)
        try:
            plan = self.rehearse(operation, agreed)
        except NeedsKeyring as need:
            raise vault.why_unread(need.variable) from None
        wanted = plan.keyring if plan else {}
        added = {name: key for name, key in wanted.items() if key}
        await vault.write(added)
        vault.seen |= {fingerprint(name, key): key for name, key in added.items()}
        try:
            change = self._apply(operation, agreed, wanted)
        except CovelError:
            old = {name: vault.seen.get(index.get(name, "")) for name in added}
            await vault.write({name: key for name, key in old.items() if key})
            await vault.delete([name for name in added if name not in index])
            raise
        try:
            await vault.delete([name for name in wanted if name not in added])
        except CovelError:
            if change:
                change.remarks.append(tr("The system keyring still has a copy of the key."))
        return change

    def approve_origins(self, provider_id: str, origins: list[str]) -> None:
        if key := self.home.keys.find(provider_id):
            self.home.approve({key.fingerprint: origins})
            self.on_change()

    def _apply(
        self, operation: Operation, agreed: Container[str], prepared: Mapping[str, str | None]
    ) -> Change | None:
        with self._lock():
            for _ in range(_TRIES):
                self.refresh()
                plan = self.rehearse(operation, agreed)
                if plan is None:
                    return None
                for name, _key in plan.keyring.items() - prepared.items():
                    raise NeedsKeyring(name)
                if stamp := self._save(operation, plan):
                    self.changes.append(_record(stamp, operation, plan))
                    self._publish(plan.after)
                    return self.changes[-1]
        raise _contended()

    def _save(self, operation: Operation, plan: Plan) -> str | None:
        """The backup's stamp; None if another writer got in first, and nothing was written."""
        before, folder = plan.edit.home, self._folder
        stamp = backups.back_up(operation.description, before, plan.after, self.masks)
        is_saved = False
        try:
            is_saved = replace_together(
                _in_safe_order(plan), self._journal, lambda: read_files(folder) == before.files
            )
        except OSError as error:
            raise cannot_write(folder, error) from None
        finally:
            if not is_saved:
                backups.discard(folder, stamp)
        if not is_saved:
            return None
        # The change stands. An approval that could not be kept is asked for again.
        with suppress(CovelError, OSError):
            plan.after.approve(plan.approvals)
            backups.discard_oldest(folder)
        return stamp

    def _publish(self, home: Home) -> None:
        self.home = home
        self.on_change()

    @contextmanager
    def _lock(self) -> Iterator[None]:
        """Keeps two copies of this app apart. The game takes no lock; `_save` watches for it."""
        ours = self._journal.parent
        try:
            with locked(ours / "write.lock", _contended, _LOCK_SECONDS):
                finish_interrupted(self._journal)
                targets = (Path(os.path.realpath(self._folder / name)) for name in FILE_NAMES)
                for folder in {ours, *(target.parent for target in targets)}:
                    remove_leftovers(folder)
                yield
        except OSError as error:
            raise cannot_write(ours, error) from None


def _in_safe_order(plan: Plan) -> dict[Path, bytes | None]:
    """At every moment between two renames, each key is in one of its two places."""
    before, after = plan.edit.home, plan.after
    gains_key = bool(after.keys_file.keys.items() - before.keys_file.keys.items())
    names = [KEYS_ENV] * gains_key + [LLM_TOML, SETTINGS_JSON, KEYS_ENV]
    files = [(before.folder / name, plan.contents[name]) for name in names if name in plan.contents]
    if plan.keyring:
        index = render_keyring_index(after.keys.records.keyring)
        files.insert(len(files) if gains_key else 0, (keyring_index_path(before.folder), index))
    return dict(files)


def _record(stamp: str, operation: Operation, plan: Plan) -> Change:
    home = plan.edit.home
    before, after = (Version(one.files, one.keys.records.keyring) for one in (home, plan.after))
    was_unusable = {
        LLM_TOML: home.toml.rejections,
        SETTINGS_JSON: why_settings_are_locked(home),
        KEYS_ENV: home.files[KEYS_ENV].unusable,
    }
    can_undo = not any(was_unusable[name] for name in plan.contents)
    return Change(stamp, operation.description, plan.edit.remarks, before, after, can_undo)


def _contended() -> CovelError:
    return CovelError(tr("Another program keeps changing Covel's files."), tr("Try again."))
