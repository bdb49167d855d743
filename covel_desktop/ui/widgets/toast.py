"""A short message that floats over the page's title, where it covers no control."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QRect, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QWidget

from covel_desktop.i18n import tr
from covel_desktop.ui.theme import MEDIUM, SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Paragraph, Picture
from covel_desktop.ui.widgets.layout import row

_SHOWN_MILLISECONDS = 8000
_LEAST_TEXT_WIDTH = 120
# A narrower one would leave the end of the page's summary sticking out.
_USUAL_TEXT_WIDTH = 480


@dataclass(frozen=True)
class Announcement:
    text: str
    tone: str
    undo: Callable[[], None] | None = None


class Toast(QFrame):
    def __init__(self, parent: QWidget, free_area: Callable[[], QRect]) -> None:
        super().__init__(parent)
        self.setProperty("role", "toast")
        self._announcement = Announcement("", "success")
        self._free_area = free_area
        self._picture = Picture("success")
        self._text = Paragraph()
        self._undo = Button(tr("Undo"), self._run_undo, "link")
        dismiss = Button(tr("Close"), self.hide, "icon", "close")
        layout = row(self._picture, (self._text, 1), self._undo, dismiss, on=self)
        layout.setContentsMargins(MEDIUM, SMALL, SMALL, SMALL)
        self._timer = QTimer(self, singleShot=True, interval=_SHOWN_MILLISECONDS)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def display(self, announcement: Announcement) -> None:
        """One with no text takes the last one away."""
        self._announcement = announcement
        self._picture.display(announcement.tone)
        self._text.display(announcement.text)
        self._undo.setVisible(announcement.undo is not None)
        self.setVisible(bool(announcement.text))
        self.raise_()
        self.place()
        self._timer.start()
        if announcement.tone != "success":
            self._timer.stop()

    def drop_error(self) -> None:
        """It stays until it is closed, but would be out of place on another page."""
        if self._announcement.tone == "error":
            self.hide()

    def take_undo_key(self, takes: bool) -> None:
        """A text field that has the focus still keeps the key for its own undo."""
        self._undo.setShortcut(QKeySequence(QKeySequence.StandardKey.Undo if takes else ""))

    def place(self) -> None:
        area = self._free_area()
        self.ensurePolished()
        self._text.setFixedWidth(0)
        self.adjustSize()
        needed = self._text.fontMetrics().horizontalAdvance(self._text.text()) + SMALL
        room = area.width() + SMALL - self.sizeHint().width()
        self._text.setFixedWidth(max(_LEAST_TEXT_WIDTH, min(max(needed, _USUAL_TEXT_WIDTH), room)))
        height = self.heightForWidth(self.sizeHint().width())
        self.setGeometry(
            area.left() - SMALL, MEDIUM, self.sizeHint().width(), max(height, area.bottom() - SMALL)
        )

    def _run_undo(self) -> None:
        self.hide()
        if self._announcement.undo:
            self._announcement.undo()
