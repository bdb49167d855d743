"""What every screen shares: the home, the gateway, and ways to tell the user something."""

import asyncio
from collections.abc import Callable, Collection
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Operation
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import Change, HomeStore
from covel_desktop.i18n import tr
from covel_desktop.storage.preferences import Preferences
from covel_desktop.ui.tasks import Tasks
from covel_desktop.ui.widgets.toast import Announcement

if TYPE_CHECKING:
    from covel_desktop.builtin.model import BuiltinModel
    from covel_desktop.gateway import Gateway

_PRELOAD_AFTER_SECONDS = 0.3


class Workspace(QObject):
    home_changed = Signal()
    announced = Signal(Announcement)
    provider_requested = Signal(str)
    playground_requested = Signal(str)
    """With the key of the target to select."""

    def __init__(self, folder: Path, builtin: "BuiltinModel | None" = None) -> None:
        super().__init__()
        self.preferences = Preferences.load()
        self.store = HomeStore(folder)
        self.store.on_change = self.home_changed.emit
        self.tasks = Tasks()
        self._builtin = builtin
        self._gateway: Gateway | None = None

    @property
    def home(self) -> Home:
        return self.store.home

    @property
    def gateway(self) -> "Gateway":
        """Made on first use, since the first screen does not need it."""
        if self._gateway is None:
            from covel_desktop.gateway import Gateway

            self._gateway = Gateway(self.home, builtin=self._builtin)
        self._gateway.home = self.home
        return self._gateway

    async def preload(self) -> None:
        """Import what calls need once the window is up, so that no click has to wait for it."""
        await asyncio.sleep(_PRELOAD_AFTER_SECONDS)
        await asyncio.to_thread(import_module, "covel_desktop.playground.readings")

    def change(self, operation: Operation, *, agreed: Collection[str] = ()) -> None:
        """Save an operation and offer to undo it. A failure is raised, for the caller to place."""
        change = self.store.apply(operation, agreed=agreed)
        if change:
            self.announce(
                " · ".join([change.description, *change.remarks]), lambda: self._undo(change)
            )

    def announce(self, text: str, undo: Callable[[], None] | None = None) -> None:
        self.announced.emit(Announcement(text, "success", undo))

    def attempt(self, action: Callable[[], object]) -> bool:
        """For an action with no field of its own to show a failure beside."""
        try:
            action()
        except CovelError as error:
            self.announced.emit(Announcement(error.message, "error"))
            return False
        return True

    async def close(self) -> None:
        await self.tasks.cancel_all()
        if self._gateway:
            await self._gateway.close()

    def _undo(self, change: Change) -> None:
        if self.attempt(lambda: self.store.undo(change)):
            self.announce(tr("Undone: {change}", change=change.description))
