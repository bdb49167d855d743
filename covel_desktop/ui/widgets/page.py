"""What every screen has: a title, and a place in the window's life."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from covel_desktop.ui.theme import LARGE, MEDIUM, PAGE
from covel_desktop.ui.widgets.labels import Label, Line
from covel_desktop.ui.widgets.layout import column, row
from covel_desktop.ui.workspace import Workspace


class Page(QWidget):
    has_own_undo = False

    def __init__(self, workspace: Workspace, title: str, summary: str, *actions: QWidget) -> None:
        super().__init__(workspace.screens)
        self.workspace = workspace
        self._heading = heading = column(Label(title, "title"), Line(summary, "muted"), gap=0)
        self.body = column(row((heading, 1), *actions), gap=MEDIUM, on=self)
        self.body.setContentsMargins(PAGE, LARGE, PAGE, MEDIUM)
        workspace.home_changed.connect(self._redraw_if_visible)

    def redraw(self) -> None:
        """Show the current home. A hidden page waits until it is shown."""
        raise NotImplementedError

    @property
    def has_work_in_view(self) -> bool:
        """Whether building the page again would lose something."""
        return False

    def title_area(self) -> QRect:
        """In the window's coordinates. No control is there."""
        area = self._heading.geometry()
        return QRect(self.mapTo(self.window(), area.topLeft()), area.size())

    def select(self, key: str) -> None:
        """Bring forward the thing that another page pointed at."""

    def finish_editing(self) -> bool:
        """Save what is being typed. False if that failed, and the page should stay to show why."""
        return True

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()

    def _redraw_if_visible(self) -> None:
        if self.isVisible():
            self.redraw()
