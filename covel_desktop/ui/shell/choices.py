"""Changing the theme, the language and the home, wherever the user asks for it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from covel_desktop.home.files import locate_home
from covel_desktop.home.language import game_locale
from covel_desktop.i18n import choose_language, current_language, mark, set_language, tr
from covel_desktop.ui.widgets.dialogs import choose_path, confirm
from covel_desktop.ui.workspace import Workspace

THEMES = {"system": mark("System theme"), "light": mark("Light"), "dark": mark("Dark")}


class Choices(QObject):
    theme_changed = Signal()
    language_changed = Signal()
    home_chosen = Signal(Path)

    def __init__(
        self, workspace: Workspace, has_work_in_view: Callable[[], bool], owner: QObject
    ) -> None:
        super().__init__(owner)
        self._workspace = workspace
        self._has_work_in_view = has_work_in_view

    def set_theme(self, theme: str) -> None:
        self._workspace.preferences.theme = theme
        self.theme_changed.emit()
        self._save()

    def set_language(self, wish: str) -> None:
        """An empty wish follows the game."""
        workspace = self._workspace
        language = choose_language(wish or game_locale(workspace.home.folder))

        def keep() -> None:
            workspace.preferences.language = wish
            self._save()

        async def switch() -> None:
            # A screen in view would start new work when the home is read again.
            workspace.screens.hide()
            await workspace.end_tasks()
            workspace.connection_tests.forget()
            set_language(language)
            # The home's problems were worded when it was read.
            workspace.store.reread()
            workspace.preferences.language = wish
            self.language_changed.emit()
            self._save()

        if language == current_language():
            keep()
        else:
            self._after_warning(tr("Change the language?"), lambda: workspace.tasks.start(switch()))

    def browse_for_home(self) -> None:
        from covel_desktop.home.first_run import has_covel_files, home_within

        def take(picked: Path) -> None:
            folder = home_within(picked)
            if has_covel_files(folder):
                self.set_home(folder)
            else:
                text = tr("Covel has no settings in {path} yet.", path=folder)
                title, front = tr("Change the home?"), self._workspace.front
                confirm(front, title, text, tr("Change"), lambda: self.set_home(folder))

        choose_path(self._workspace.front, tr("Covel home"), take, is_folder=True)

    def set_home(self, folder: Path) -> None:
        workspace = self._workspace

        def keep() -> None:
            workspace.preferences.home = "" if folder == locate_home() else str(folder)
            self._save()

        def switch() -> None:
            keep()
            self.home_chosen.emit(folder)

        if folder.resolve() == workspace.home.folder.resolve():
            keep()
        elif workspace.relay.is_busy:
            text = tr("This ends the trial and restores the settings.")
            title = tr("Change the home?")
            confirm(
                workspace.front,
                title,
                text,
                tr("Change"),
                lambda: self._after_warning(title, switch),
            )
        else:
            self._after_warning(tr("Change the home?"), switch)

    def _after_warning(self, title: str, go_on: Callable[[], object]) -> None:
        if not self._workspace.finish_editing():
            return
        if self._has_work_in_view():
            text = tr(
                "This clears the playground's answers. "
                "A download or a run stops, and can be resumed. "
                "What you typed is kept."
            )
            confirm(self._workspace.front, title, text, tr("Change"), go_on)
        else:
            go_on()

    def _save(self) -> None:
        self._workspace.attempt(self._workspace.preferences.save)
