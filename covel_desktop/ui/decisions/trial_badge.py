"""In the status strip, for as long as a purpose is routed."""

from PySide6.QtWidgets import QWidget

from covel_desktop.home.trial_route import routed_purposes
from covel_desktop.i18n import listing, shorten, tr
from covel_desktop.ui.theme import TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Badge
from covel_desktop.ui.widgets.layout import row
from covel_desktop.ui.workspace import Workspace


class TrialBadge(QWidget):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._badge = Badge(tone="warning")
        self._restore = Button(tr("Restore"), workspace.relay.restore, "status")
        row(self._badge, self._restore, gap=TIGHT, on=self)
        workspace.home_changed.connect(self._redraw)
        workspace.relay.changed.connect(self._redraw)
        self._redraw()

    def _redraw(self) -> None:
        names = routed_purposes(self._workspace.home)
        self.setVisible(bool(names))
        if names:
            self._badge.setText(tr("In trial: {purpose}", purpose=shorten(listing(names), 24)))
            self._restore.setVisible(self._workspace.relay.can_restore)
