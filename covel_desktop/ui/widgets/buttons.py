"""Buttons, and a row of them that picks one value."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QSizePolicy

from covel_desktop.ui import icons
from covel_desktop.ui.widgets.layout import row

MenuEntry = tuple[str, str, Callable[[], object] | None]
"""With no action, the row is disabled."""

_ICON_COLOURS = {"primary": icons.ON_ACCENT, "link": icons.ACCENT}


def native_keys(keys: str) -> str:
    shown = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
    # What is printed on the key.
    return shown.replace("Return", "Enter")


def with_keys(label: str, keys: str) -> str:
    """For a menu, which shows what follows the tab on the right."""
    return f"{label}\t{native_keys(keys)}"


class Button(QPushButton):
    """With the role `icon`, the text is only its tooltip and accessible name."""

    def __init__(
        self,
        text: str,
        action: Callable[[], object] | None = None,
        role: str = "plain",
        icon: str | None = None,
    ) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setAutoDefault(False)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setIconSize(QSize(18, 18) if role in ("nav", "icon") else QSize(16, 16))
        # A click leaves the caret, and the focus ring, where they were.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if role != "nav":
            self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.display(text, icon)
        if action:
            self.clicked.connect(lambda: action())

    def display(self, text: str, icon: str | None = None) -> None:
        role = self.property("role")
        self.setAccessibleName(text)
        if icon:
            self.setIcon(icons.icon(icon, _ICON_COLOURS.get(role)))
        if role == "icon":
            self.setToolTip(text)
        else:
            gap = "  " if role in ("nav", "quiet") else " "
            self.setText((gap if icon else "") + text.replace("&", "&&"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class MenuButton(Button):
    """`entries` gives the menu's text, icon and action for each row, anew at each click."""

    def __init__(
        self,
        text: str,
        entries: Callable[[], list[MenuEntry]],
        role: str = "icon",
        icon: str = "more",
    ) -> None:
        super().__init__(text, self._drop, role, icon)
        self._entries = entries

    def _drop(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, icon, action in self._entries():
            item = menu.addAction(icons.icon(icon), text.replace("&", "&&"))
            item.setEnabled(action is not None)
            if action:
                item.triggered.connect(lambda _=False, run=action: run())
        # setMenu would open it in a nested event loop, under which no task can run.
        menu.popup(self._place_for(menu.sizeHint()))

    def _place_for(self, menu: QSize) -> QPoint:
        """Inside the window, where there is room."""
        window = self.window()
        corner = self.mapTo(window, self.rect().bottomRight())
        left = corner.x() - (menu.width() if corner.x() >= menu.width() else self.width())
        above = corner.y() - self.height() - menu.height()
        opens_up = corner.y() + menu.height() > window.height() and above >= 0
        return window.mapToGlobal(QPoint(left, above if opens_up else corner.y()))


class Segments(QFrame):
    picked = Signal(str)

    def __init__(self, labels: dict[str, str], current: str) -> None:
        super().__init__()
        self.setProperty("role", "segments")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        # In a QButtonGroup, Tab would stop at only one, and the arrows would not reach the rest.
        self._buttons = {
            value: Button(label, partial(self._pick, value), "segment")
            for value, label in labels.items()
        }
        for button in self._buttons.values():
            button.setCheckable(True)
        row(*self._buttons.values(), gap=0, on=self).setContentsMargins(2, 2, 2, 2)
        self.select(current)

    def select(self, value: str) -> None:
        for name, button in self._buttons.items():
            button.setChecked(name == value)

    def _pick(self, value: str) -> None:
        self.select(value)
        self.picked.emit(value)
