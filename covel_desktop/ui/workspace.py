"""What every screen shares: the home, the gateway, and ways to tell the user something."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import NeedsConsent, NeedsKeyring, Operation
from covel_desktop.home.history.going_back import Change, undo
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from covel_desktop.i18n import tr
from covel_desktop.storage.preferences import Preferences
from covel_desktop.ui.connection_tests import ConnectionTests
from covel_desktop.ui.decisions.trial_keeper import TrialKeeper
from covel_desktop.ui.tasks import Tasks
from covel_desktop.ui.widgets.dialogs import confirm
from covel_desktop.ui.widgets.toast import Announcement

if TYPE_CHECKING:
    from covel_desktop.builtin.model import BuiltinModel
    from covel_desktop.gateway import Gateway
    from covel_desktop.playground.desk import Timeline

Failed = Callable[[CovelError], object]


def _nothing() -> None:
    pass


class Workspace(QObject):
    home_changed = Signal()
    announced = Signal(Announcement)
    provider_requested = Signal(str)
    playground_requested = Signal(str)
    """With the key of the target to select."""
    bench_requested = Signal(str)
    purpose_requested = Signal(str)
    screens: QWidget
    """What holds the pages."""
    finish_editing: Callable[[], bool]
    """Saves what is being typed on the current screen. The window sets this and `screens`."""

    def __init__(self, folder: Path, builtin: "BuiltinModel | None" = None) -> None:
        super().__init__()
        self.preferences = Preferences.load()
        self.store = HomeStore(folder)
        self.store.on_change = self.home_changed.emit
        self.tasks = Tasks()
        self.connection_tests = ConnectionTests(self)
        self.relay = TrialKeeper(self)
        self.saves = Tasks()
        """Unlike `tasks`, these are waited for when the window closes."""
        self.timeline: Timeline | None = None
        """The question set's. It is here to outlive the screens, which a new language rebuilds."""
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

    @property
    def front(self) -> QWidget:
        """The parent for a new dialog."""
        return QApplication.activeModalWidget() or self.screens.window()

    def change(
        self,
        operation: Operation,
        *,
        done: Callable[[], object] = _nothing,
        failed: Failed | None = None,
    ) -> None:
        """Save an operation, asking for any consent that it needs."""

        def go_on(agreed: list[str]) -> None:
            self.save(operation, agreed, done, partial(stop, agreed))

        def stop(agreed: list[str], error: CovelError) -> None:
            # A picker goes back to what is saved.
            self.home_changed.emit()
            if isinstance(error, NeedsConsent):
                self.ask(error, partial(go_on, [*agreed, error.cause]))
            elif failed and _is_alive(failed):
                failed(error)
            else:
                self.complain(error)

        go_on([])

    def save(
        self, operation: Operation, agreed: list[str], done: Callable[[], object], failed: Failed
    ) -> None:
        """`done` or `failed` is called at once, unless the keyring has to be waited for."""

        async def with_keyring() -> None:
            try:
                change = await self.store.apply_with_keyring(operation, agreed=agreed)
            except CovelError as error:
                self.announced.emit(Announcement("", "info"))
                failed(error)
            else:
                self._tell(operation, change)
                if _is_alive(done):
                    done()

        try:
            change = self.store.apply(operation, agreed=agreed)
        except NeedsKeyring as wait:
            self.announced.emit(Announcement(wait.message, "info"))
            self.saves.start(with_keyring())
        except CovelError as error:
            failed(error)
        else:
            self._tell(operation, change)
            done()

    def ask(self, question: NeedsConsent, go_on: Callable[[], object]) -> None:
        text = "\n\n".join(filter(None, [question.cause, question.advice]))
        confirm(self.front, tr("Are you sure?"), text, question.verb, go_on)

    def announce(self, text: str, undo: Callable[[], None] | None = None) -> None:
        self.announced.emit(Announcement(text, "success", undo))

    def complain(self, error: CovelError) -> None:
        self.announced.emit(Announcement(error.message, "error"))

    def attempt(self, action: Callable[[], object]) -> bool:
        """For an action with no field of its own to show a failure beside."""
        try:
            action()
        except CovelError as error:
            self.complain(error)
            return False
        return True

    async def end_tasks(self) -> None:
        await self.saves.wait()
        await self.tasks.cancel_all()
        # A cancelled call saves what was answered.
        await self.saves.wait()

    async def close(self) -> None:
        await self.relay.close()
        await self.end_tasks()
        if self._gateway:
            await self._gateway.close()

    def _tell(self, operation: Operation, change: Change | None) -> None:
        if change is None:
            if operation.goes_back:
                self.announce(tr("There was nothing to change."))
            return
        can_undo = change.can_undo and not operation.goes_back
        text = " · ".join([change.description, *change.remarks])
        self.announce(text, partial(self.change, undo(change)) if can_undo else None)


def _is_alive(callback: object) -> bool:
    """A dialog may have been closed while the keyring kept it waiting."""
    owner = getattr(callback, "__self__", None)
    return not isinstance(owner, QObject) or isValid(owner)
