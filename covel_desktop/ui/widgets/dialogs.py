"""Dialogs. They open with `open()`: `exec()` would nest an event loop under running tasks."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeyEvent
from PySide6.QtWidgets import QDialog, QWidget

from covel_desktop.i18n import tr
from covel_desktop.ui.theme import LARGE, MEDIUM, PAGE
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Item, Scroller, column, fill, row
from covel_desktop.ui.widgets.tab_order import move_focus


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int = 480) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(width)
        self.scroller: Scroller | None = None
        self._layout = column(Paragraph(title, "heading"), gap=MEDIUM, on=self)
        self._layout.setContentsMargins(PAGE, LARGE, PAGE, LARGE)

    def compose(self, *items: Item, buttons: list[Button], aside: tuple[Item, ...] = ()) -> None:
        """As tall as its content, which scrolls in a low window. Enter is the last button."""
        self.scroller = Scroller(*items, parent=self)
        self.compose_large((self.scroller, 1), buttons=buttons, aside=aside)

    def compose_large(
        self, *items: Item, buttons: list[Button], aside: tuple[Item, ...] = ()
    ) -> None:
        """Nearly as tall as the window, for content that scrolls by itself."""
        buttons[-1].setDefault(True)
        fill(self._layout, *items, row(*aside, STRETCH, *buttons))

    def cancel_button(self) -> Button:
        return Button(tr("Cancel"), self.reject)

    def close_button(self) -> Button:
        return Button(tr("Close"), self.accept, "primary")

    def open(self) -> None:
        self.fit_height()
        super().open()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Text holds no focus, so a long one could otherwise be scrolled only with the mouse.
        if self.scroller and event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.scroller.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def fit_height(self) -> None:
        """Qt misjudges the height of a window whose text wraps."""
        self.ensurePolished()
        width = self.width() if self.isVisible() else self.minimumWidth()
        main: QWidget = self
        while parent := main.parentWidget():
            main = parent
        height = min(main.height() - 2 * PAGE, 760)
        if self.scroller:
            self.scroller.setFixedHeight(0)
            self._layout.activate()
            frame = self._layout.totalHeightForWidth(width)
            height = min(height, frame + self.scroller.height_for(width - 2 * PAGE))
            self.scroller.setMinimumHeight(1)
            self.scroller.setMaximumHeight(self.maximumHeight())
        self.resize(width, height)
        # One that grows while it is open must keep its buttons in view.
        overhang = self.frameGeometry().bottom() - main.geometry().bottom()
        if self.isVisible() and overhang > 0:
            self.move(self.x(), max(main.y(), self.y() - overhang))


def confirm(
    parent: QWidget, title: str, text: str, verb: str, action: Callable[[], object]
) -> Dialog:
    dialog = Dialog(parent, title, 440)
    agree = Button(verb, dialog.accept, "primary")
    dialog.compose(Paragraph(text), buttons=[dialog.cancel_button(), agree])
    dialog.accepted.connect(action)
    dialog.open()
    return dialog


def choose_path(
    parent: QWidget,
    title: str,
    chosen: Callable[[Path], object],
    *,
    pattern: str = "",
    save_as: str = "",
    is_folder: bool = False,
    folder: Path | None = None,
) -> None:
    # PySide builds a class when it is imported, and the launch can do without this one.
    from PySide6.QtWidgets import QFileDialog

    dialog = QFileDialog(parent.window(), title, str(folder or Path.home()), pattern)
    # Qt's own catalogue lacks these two.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, tr("Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, tr("Files of type:"))
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(save_as)
    else:
        modes = QFileDialog.FileMode
        dialog.setFileMode(modes.Directory if is_folder else modes.ExistingFile)
    # Once it has closed, so that a question about the file is not opened behind it.
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def folder_button(text: str, folder: Path) -> Button:
    button = Button(
        text, lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(folder)), icon="folder"
    )
    button.setEnabled(folder.is_dir())
    return button
