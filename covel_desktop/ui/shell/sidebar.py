"""The way to each screen, the choice of theme and language, and the menu."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame

from covel_desktop.i18n import LANGUAGES, current_language, mark, tr
from covel_desktop.ui import icons
from covel_desktop.ui.shell.app_menu import AppMenu
from covel_desktop.ui.shell.choices import THEMES, Choices
from covel_desktop.ui.theme import LARGE, MEDIUM, SMALL
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry
from covel_desktop.ui.widgets.labels import Label, Picture
from covel_desktop.ui.widgets.layout import STRETCH, column, row
from covel_desktop.ui.workspace import Workspace

PAGES = {
    "providers": mark("Providers & Models"),
    "purposes": mark("Purposes"),
    "playground": mark("Playground"),
    "bench": mark("Test bench"),
    "decisions": mark("Decisions"),
}


class Sidebar(QFrame):
    page_picked = Signal(str)

    def __init__(self, workspace: Workspace, choices: Choices) -> None:
        super().__init__()
        self._preferences = workspace.preferences
        self._choices = choices
        self.setObjectName("sidebar")
        self._pages = {name: self._page_button(name, n) for n, name in enumerate(PAGES, start=1)}
        brand = row(Picture("app", 26), Label("Covel Desktop", "strong"), STRETCH)
        brand.setContentsMargins(SMALL - 2, 0, 0, LARGE)
        self._theme = MenuButton("", self._themes, "quiet", "theme")
        self._show_theme()
        choices.theme_changed.connect(self._show_theme)
        self.menu = AppMenu(workspace, choices)
        layout = column(
            brand,
            *self._pages.values(),
            STRETCH,
            self._theme,
            MenuButton(LANGUAGES[current_language()], self._languages, "quiet", "language"),
            self.menu,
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

    def _show_theme(self) -> None:
        self._theme.display(tr(THEMES[self._preferences.theme]), "theme")

    def _themes(self) -> list[MenuEntry]:
        choose = self._choices.set_theme
        return [(tr(label), "theme", partial(choose, name)) for name, label in THEMES.items()]

    def _languages(self) -> list[MenuEntry]:
        choose = self._choices.set_language
        return [(label, "language", partial(choose, code)) for code, label in LANGUAGES.items()]
