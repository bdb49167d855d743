"""Try in play: one button routes a purpose through the relay, and one restores it."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from covel_desktop.contract.errors import CovelError
from covel_desktop.health.problems import dead_relay
from covel_desktop.i18n import tr
from covel_desktop.selection.policy import Policy
from covel_desktop.serve.relay.trial import Trial
from covel_desktop.ui.decisions.trial_figures import TrialFigures
from covel_desktop.ui.decisions.trial_form import TrialForm
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.inputs import Tick
from covel_desktop.ui.widgets.labels import Line
from covel_desktop.ui.widgets.layout import Scroller, column, row
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace


class TrialView(QWidget):
    ended = Signal()
    """Once the trial has been noted in its policy."""

    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._workspace, self._keeper = workspace, workspace.relay
        self._ready: Trial | None = None
        self._agreeing_to = ""
        self._figures, self._form = TrialFigures(workspace), TrialForm(workspace)
        self._agree = Tick(tr("I agree"))
        self._consent, self._obstacle = Banner("info", beside=self._agree), Banner("warning")
        self._route = Button(tr("Route the game through this app"), self._begin, "primary", "run")
        self._restore = Button(tr("Stop and restore"), self._keeper.restore, "primary", "undo")
        self._scroller = Scroller(self._figures, self._form, parent=self)
        promise = Line(tr("Closing this app restores the game's settings too."), "hint")
        footer = row((promise, 1), self._route, self._restore)
        column((self._scroller, 1), self._consent, self._obstacle, footer, on=self)
        self._form.changed.connect(self._review)
        self._agree.toggled.connect(self._review)
        self._keeper.changed.connect(self._redraw)
        self._keeper.ended.connect(self.ended)
        workspace.home_changed.connect(self._redraw)

    @property
    def is_busy(self) -> bool:
        return self._keeper.is_busy

    def propose_shadow(self) -> None:
        self._form.propose_shadow()

    def follow(self, policy: Policy | None, path: Path | None) -> None:
        """A trial that is under way keeps the policy that it began with."""
        self._form.follow(policy, path)
        self._redraw()

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def _redraw(self) -> None:
        if not self.isVisible():
            return
        keeper = self._keeper
        self._figures.setVisible(keeper.trial is not None)
        if keeper.trial:
            self._figures.display(keeper.trial, keeper.is_running)
        self._form.setVisible(not keeper.is_running)
        self._form.setEnabled(not keeper.is_busy)
        if not keeper.is_busy:
            self._form.offer_choices()
        self._restore.setVisible(can_restore := keeper.can_restore)
        self._route.setVisible(not can_restore)
        self._review()

    def _review(self) -> None:
        workspace, self._ready, obstacle = self._workspace, None, ""
        if not self.is_busy:
            try:
                for problem in dead_relay(workspace.home):
                    raise CovelError(problem.text)
                self._ready = Trial(workspace.home, self._form.plan(), workspace.gateway.builtin)
            except CovelError as error:
                obstacle = error.message
        consent = self._ready.consent if self._ready else ""
        if consent != self._agreeing_to:
            self._agreeing_to = consent
            self._agree.setChecked(False)
        self._consent.display(consent)
        self._obstacle.display(obstacle)
        self._route.setEnabled(bool(self._ready) and (not consent or self._agree.isChecked()))

    def _begin(self) -> None:
        self._workspace.store.refresh()
        self._review()
        if self._ready and self._route.isEnabled():
            # The form is about to go, and would pass the focus on to the sidebar.
            self.setFocus()
            self._keeper.begin(self._ready)
            self._scroller.verticalScrollBar().setValue(0)
