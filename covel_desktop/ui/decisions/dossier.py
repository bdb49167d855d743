"""The open decision: its policy's file, and the set that it is about."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from covel_desktop.bench.runs.jobs import Source
from covel_desktop.contract.errors import CovelError
from covel_desktop.selection.cases import source_of
from covel_desktop.selection.policy import Policy
from covel_desktop.selection.policy_files import amend_policy, open_policy
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.workspace import Workspace

_MOST_RECENT = 30


class Dossier(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.path = next(iter(self.recent), None)
        self.policy: Policy | None = None
        self.source: Source | None = None
        self.error: CovelError | None = None
        self._reading = Latest(workspace)

    @property
    def recent(self) -> list[Path]:
        return [*map(Path, self.workspace.preferences.recent_policies)]

    def open(self, path: Path) -> None:
        self._remember([path.absolute(), *self.recent])

    def forget(self) -> None:
        """The file stays where it is."""
        self._remember([one for one in self.recent if one != self.path])

    def reload(self) -> None:
        """The file, the set and the cases may all have been edited elsewhere."""
        self._reading.start(self._read)

    def amend(self, change: Callable[[Policy], Policy]) -> None:
        """Raises if it could not be saved."""
        if self.path:
            self._reading.stop()
            self.policy = amend_policy(self.path, self.workspace.home, change)
            self.changed.emit()
            if self.error or self.source is None:
                self.reload()

    def _remember(self, paths: list[Path]) -> None:
        preferences = self.workspace.preferences
        preferences.recent_policies = [*map(str, dict.fromkeys(paths))][:_MOST_RECENT]
        self.workspace.attempt(preferences.save)
        self.path = next(iter(self.recent), None)
        self.policy = self.source = self.error = None
        self.changed.emit()
        self.reload()

    async def _read(self) -> None:
        policy = source = error = None
        try:
            if path := self.path:
                policy = await asyncio.to_thread(open_policy, path)
                source = await asyncio.to_thread(source_of, policy, path, self.workspace.home)
        except CovelError as failure:
            error = failure
        self.policy, self.source, self.error = policy, source, error
        self.changed.emit()
