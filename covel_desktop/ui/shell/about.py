"""The version and the licences, and what to paste into a bug report."""

from importlib.metadata import version

from PySide6.QtCore import qVersion
from PySide6.QtGui import QGuiApplication

from covel_desktop.health.diagnostics import diagnostics
from covel_desktop.i18n import tr
from covel_desktop.storage.folders import data_folder
from covel_desktop.ui.theme import MEDIUM
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog, folder_button
from covel_desktop.ui.widgets.labels import Paragraph, Picture
from covel_desktop.ui.widgets.layout import row
from covel_desktop.ui.workspace import Workspace


class AboutDialog(Dialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.front, tr("About"), 540)
        name = Paragraph(f"Covel Desktop {version('covel-desktop')}", "heading")
        qt_notice = tr(
            "It uses Qt and PySide6 {version}, © The Qt Company Ltd. and others, under the GNU "
            "LGPL version 3. You may replace those libraries with your own builds.",
            version=qVersion(),
        )
        sources = "https://www.gnu.org/licenses/lgpl-3.0.html\nhttps://code.qt.io"
        self.compose(
            row(Picture("app", 40), (name, 1), gap=MEDIUM),
            Paragraph(tr("Free software under the MIT licence, with no warranty.")),
            Paragraph(qt_notice, "muted"),
            Paragraph(sources, "hint"),
            aside=(
                Button(tr("Copy diagnostics"), lambda: copy_diagnostics(workspace), icon="copy"),
                folder_button(tr("App data"), data_folder()),
            ),
            buttons=[self.close_button()],
        )


def copy_diagnostics(workspace: Workspace) -> None:
    window = workspace.screens.window()
    about_window = {
        "Qt": f"{qVersion()} on {QGuiApplication.platformName()}",
        "Window": f"{window.width()}x{window.height()} at {window.devicePixelRatioF():.0%}",
        "Theme": workspace.preferences.theme,
    }
    QGuiApplication.clipboard().setText(diagnostics(workspace.home, about_window))
    workspace.announce(tr("Copied, with no keys, addresses or names"))
