"""The window's relay. It outlives the screens, and loads nothing until there is a trial."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from covel_desktop.contract.errors import CovelError
from covel_desktop.health.problems import dead_relay
from covel_desktop.home.trial_route import has_route, is_abandoned, is_routed
from covel_desktop.i18n import tr
from covel_desktop.ui.tasks import Tasks
from covel_desktop.ui.widgets.dialogs import confirm

if TYPE_CHECKING:
    from covel_desktop.serve.relay.trial import Trial
    from covel_desktop.ui.workspace import Workspace

_LOOK_MILLISECONDS = 400


class TrialKeeper(QObject):
    changed = Signal()
    ended = Signal()

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self.trial: Trial | None = None
        """The latest, which keeps its figures after its end."""
        self.is_running = False
        self.is_in_transit = False
        self._workspace = workspace
        self._tasks = Tasks()
        self._was_abandoned = False
        self._has_told_of_stop = False
        self._timer = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._timer.timeout.connect(self._look)
        workspace.home_changed.connect(self._watch_if_routed)
        self._watch_if_routed()

    @property
    def is_busy(self) -> bool:
        return self.is_running or self.is_in_transit

    @property
    def can_restore(self) -> bool:
        return self.is_running or is_abandoned(self._workspace.home)

    def begin(self, trial: "Trial") -> None:
        if not self.is_busy:
            self.is_in_transit = True
            self._tasks.start(self._begin(trial))
            self.changed.emit()

    def restore(self) -> None:
        """If the home cannot be written the relay goes on, so that the game does too."""
        workspace, trial = self._workspace, self.trial
        if trial and self.is_running:
            if workspace.attempt(lambda: trial.restore(workspace.store)):
                self.is_running, self.is_in_transit = False, True
                workspace.announce(tr("Ended the trial and restored the settings"))
                self._tasks.start(self._end(trial))
                self.changed.emit()
        elif is_abandoned(workspace.home):
            from covel_desktop.home.operations.trial import restore

            workspace.change(restore())

    def offer_to_restore(self) -> None:
        for problem in dead_relay(self._workspace.home):
            title = tr("Restore the settings?")
            confirm(self._workspace.front, title, problem.text, tr("Restore"), self.restore)

    async def close(self) -> None:
        await self._tasks.wait()
        if self.is_running:
            self.restore()
            await self._tasks.wait()
        if self.trial and self.is_running:
            self.is_running = False
            await self._end(self.trial)
        self._timer.stop()

    async def _begin(self, trial: "Trial") -> None:
        try:
            await asyncio.to_thread(trial.start)
            trial.route(self._workspace.store)
        except CovelError as error:
            self._workspace.complain(error)
            await asyncio.to_thread(trial.stop)
        else:
            self.trial, self.is_running, self._has_told_of_stop = trial, True, False
            text = tr("Routed “{purpose}” through the relay", purpose=trial.plan.purpose)
            self._workspace.announce(text, self.restore)
        finally:
            self.is_in_transit = False
            self._watch_if_routed()
            self.changed.emit()

    async def _end(self, trial: "Trial") -> None:
        try:
            await asyncio.to_thread(trial.stop)
        except CovelError as error:
            self._workspace.complain(error)
        finally:
            self.is_in_transit = False
            self._watch_if_routed()
            self.changed.emit()
        self.ended.emit()

    def _watch_if_routed(self) -> None:
        if self.is_running or has_route(self._workspace.home):
            self._timer.start()
        else:
            self._timer.stop()

    def _look(self) -> None:
        home, trial = self._workspace.home, self.trial
        if not (trial and self.is_running):
            # A relay of another process dies without touching the home's files.
            if (is_dead := is_abandoned(home)) != self._was_abandoned:
                self._was_abandoned = is_dead
                self._workspace.home_changed.emit()
            return
        if trial.figures.why_stopped and not self._has_told_of_stop:
            self._has_told_of_stop = True
            self._workspace.complain(CovelError(trial.figures.why_stopped))
        if not (home.settings.rejections or is_routed(home, trial.plan.purpose)):
            # Its routing was undone, or it was given another model.
            self.restore()
        self.changed.emit()
