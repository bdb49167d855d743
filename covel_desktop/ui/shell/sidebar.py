"""The way to each screen, and the choice of theme and language."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QMenu

from covel_desktop.i18n import LANGUAGES, current_language, mark, tr
from covel_desktop.ui import icons
from covel_desktop.ui.theme import LARGE, MEDIUM, SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Label, Picture
from covel_desktop.ui.widgets.layout import STRETCH, column, row

PAGES = {
    "providers": mark("Providers & Models"),
    "purposes": mark("Purposes"),
    "playground": mark("Playground"),
    "bench": mark("Test bench"),
    "decisions": mark("Decisions"),
}
_THEMES = {"system": mark("System theme"), "light": mark("Light"), "dark": mark("Dark")}


class Sidebar(QFrame):
    page_picked = Signal(str)
    theme_picked = Signal(str)
    language_picked = Signal(str)

    def __init__(self, theme: str) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self._pages = {name: self._page_button(name, n) for n, name in enumerate(PAGES, start=1)}
        brand = row(Picture("app", 26), Label("Covel Desktop", "strong"), STRETCH)
        brand.setContentsMargins(SMALL - 2, 0, 0, LARGE)
        themes = {name: tr(label) for name, label in _THEMES.items()}
        theme_button = _chooser("theme", themes, theme, self.theme_picked)
        self.theme_picked.connect(lambda name: theme_button.display(themes[name], "theme"))
        layout = column(
            brand,
            *self._pages.values(),
            STRETCH,
            theme_button,
            _chooser("language", LANGUAGES, current_language(), self.language_picked),
            gap=2,
            on=self,
        )
        layout.setContentsMargins(MEDIUM - 2, LARGE + 2, MEDIUM - 2, MEDIUM)
        self.setMinimumWidth(176)

    def mark_page(self, current: str) -> None:
        for name, button in self._pages.items():
            button.setChecked(name == current)
            button.setIcon(icons.icon(name, icons.ACCENT if name == current else None))

    def _page_button(self, name: str, number: int) -> Button:
        button = Button(tr(PAGES[name]), lambda: self.page_picked.emit(name), "nav", name)
        button.setCheckable(True)
        button.setShortcut(QKeySequence(f"Ctrl+{number}"))
        return button


def _chooser(icon: str, labels: Mapping[str, str], current: str, picked: SignalInstance) -> Button:
    button = Button(labels[current], role="quiet", icon=icon)
    menu = QMenu(button)

    for value, label in labels.items():
        menu.addAction(label, partial(picked.emit, value))
    button.drop_down(menu)
    return button
