"""Connection tests that are under way or done, for every screen that shows the model."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from covel_desktop.home.models import Model
from covel_desktop.i18n import tr

if TYPE_CHECKING:
    from covel_desktop.health.connections import Subject
    from covel_desktop.ui.workspace import Workspace

Status = tuple[str, str]
"""What to say, and the role of the label that says it."""


class ConnectionTests(QObject):
    changed = Signal()

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._done: dict[Hashable, Status] = {}
        self._running: set[Hashable] = set()
        workspace.home_changed.connect(self.changed)

    def test(self, model: Model) -> None:
        from covel_desktop.health.connections import subject_for

        # A key that has just been pasted is the one that the user means to test.
        if self._workspace.finish_editing():
            home = self._workspace.home
            self.start(subject_for(home, home.models.get(model.ref, model)))

    def start(self, *subjects: "Subject") -> None:
        for subject in subjects:
            if not self.is_running(subject.model):
                self._running.add(setup := self._setup(subject.model))
                self._workspace.tasks.start(self._run(subject, setup))
        self.changed.emit()

    def is_running(self, model: Model) -> bool:
        return self._setup(model) in self._running

    def status(self, model: Model) -> Status:
        if self.is_running(model):
            return tr("Testing…"), "hint"
        return self._done.get(self._setup(model), ("", "hint"))

    def forget(self) -> None:
        self._done.clear()
        self._running.clear()

    async def _run(self, subject: "Subject", setup: Hashable) -> None:
        from covel_desktop.health.connections import try_connection

        try:
            verdict = await try_connection(self._workspace.gateway, subject)
        finally:
            self._running.discard(setup)
        role = "fault" if verdict.error else "hint" if verdict.skipped else "good"
        self._done[setup] = verdict.summary, role
        self.changed.emit()

    def _setup(self, model: Model) -> Hashable:
        """A result is shown only while all that it depended on is the same."""
        home = self._workspace.home
        key = home.key_for(model)
        is_approved = key and home.keys.is_approved(key, model.base_url)
        return model.target, model.base_url, model.protocol, model.output, key, is_approved
