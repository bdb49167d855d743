"""Tells, above a page, that the game would reject one of the home's files."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from covel_desktop.home.backups import backup_folder, has_backups
from covel_desktop.home.editing import why_settings_are_locked
from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace


def folder_button(text: str, folder: Path) -> Button:
    return Button(text, lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(folder)), icon="folder")


class HomeBanner(Banner):
    def __init__(self, workspace: Workspace) -> None:
        folder = workspace.home.folder
        self._backups = folder_button(tr("Earlier copies of settings.json"), backup_folder(folder))
        super().__init__(
            "error", "", "", folder_button(tr("Open the folder"), folder), self._backups
        )
        self._workspace = workspace

    def describe(self) -> bool:
        """Returns whether the settings can be edited."""
        home = self._workspace.home
        locked = why_settings_are_locked(home)
        messages = [locked, *(rejection.message for rejection in home.toml.rejections[:1])]
        self.display(home.hide_keys("\n".join(filter(None, messages))))
        self._backups.setVisible(locked is not None and has_backups(home.folder))
        return locked is None
