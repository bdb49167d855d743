"""The window's own menu and keys. Each dialog is imported on first use."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut

from covel_desktop.i18n import tr
from covel_desktop.ui.shell.choices import Choices
from covel_desktop.ui.tools import Tool, open_tool
from covel_desktop.ui.widgets.buttons import MenuButton, MenuEntry, with_keys
from covel_desktop.ui.workspace import Workspace

MENU_KEYS, PREFERENCES_KEYS, HELP_KEYS, QUIT_KEYS = "F10", "Ctrl+,", "F1", "Ctrl+Q"


class AppMenu(MenuButton):
    """A button, since a menu bar would take a row from every screen."""

    def __init__(self, workspace: Workspace, choices: Choices) -> None:
        super().__init__(tr("Menu"), self._list, "quiet", "menu")
        self._workspace = workspace
        self._choices = choices
        shortcuts: dict[str, Callable[[], object]] = {
            MENU_KEYS: self.click,
            PREFERENCES_KEYS: self._open_preferences,
            HELP_KEYS: self._open_shortcuts,
            QUIT_KEYS: self._quit,
        }
        for keys, action in shortcuts.items():
            QShortcut(QKeySequence(keys), self).activated.connect(action)

    def open_welcome(self) -> None:
        from covel_desktop.ui.shell.welcome import WelcomeDialog

        WelcomeDialog(self._workspace, self._choices).open()

    def _list(self) -> list[MenuEntry]:
        tools = [
            (tr(tool.value[0]), tool.value[1], partial(open_tool, self._workspace, tool))
            for tool in (Tool.HEALTH, Tool.EDITOR, Tool.HISTORY)
        ]
        return [
            (tr("Getting started"), "examples", self.open_welcome),
            (with_keys(tr("Preferences"), PREFERENCES_KEYS), "preferences", self._open_preferences),
            *tools,
            (with_keys(tr("Keyboard shortcuts"), HELP_KEYS), "keyboard", self._open_shortcuts),
            (tr("Copy diagnostics"), "copy", self._copy_diagnostics),
            (tr("About"), "info", self._open_about),
            (with_keys(tr("Quit"), QUIT_KEYS), "close", self._quit),
        ]

    def _open_preferences(self) -> None:
        from covel_desktop.ui.shell.preferences_dialog import PreferencesDialog

        if self._workspace.finish_editing():
            PreferencesDialog(self._workspace, self._choices).open()

    def _open_shortcuts(self) -> None:
        from covel_desktop.ui.shell.shortcuts_dialog import ShortcutsDialog

        ShortcutsDialog(self.window()).open()

    def _copy_diagnostics(self) -> None:
        from covel_desktop.ui.shell.about import copy_diagnostics

        copy_diagnostics(self._workspace)

    def _open_about(self) -> None:
        from covel_desktop.ui.shell.about import AboutDialog

        AboutDialog(self._workspace).open()

    def _quit(self) -> None:
        self.window().close()
