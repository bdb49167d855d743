"""Dialogs. They open with `open()`: `exec()` would nest an event loop under running tasks."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from covel_desktop.i18n import tr
from covel_desktop.ui.theme import LARGE, MEDIUM, PAGE
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Item, column, fill, row


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int = 480) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(width)
        self._layout = column(Paragraph(title, "heading"), gap=MEDIUM, on=self)
        self._layout.setContentsMargins(PAGE, LARGE, PAGE, LARGE)

    def compose(self, *items: Item, other: Button, main: Button) -> None:
        main.setDefault(True)
        fill(self._layout, *items, row(STRETCH, other, main))

    def open(self) -> None:
        if not self.testAttribute(Qt.WidgetAttribute.WA_Resized):
            self.fit_height()
        super().open()

    def fit_height(self) -> None:
        """Qt misjudges the height of a window whose text wraps."""
        self.ensurePolished()
        self._layout.activate()
        width = self.width() if self.isVisible() else self.minimumWidth()
        self.resize(width, self._layout.totalHeightForWidth(width))


def confirm(
    parent: QWidget, title: str, text: str, verb: str, action: Callable[[], object]
) -> None:
    dialog = Dialog(parent, title, 420)
    dialog.compose(
        Paragraph(text),
        other=Button(tr("Cancel"), dialog.reject),
        main=Button(verb, dialog.accept, "primary"),
    )
    dialog.accepted.connect(action)
    dialog.open()
