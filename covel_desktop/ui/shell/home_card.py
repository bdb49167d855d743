"""Which folder is the home, and the ways to another."""

from covel_desktop.home.files import locate_home
from covel_desktop.i18n import tr
from covel_desktop.ui.shell.choices import Choices
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Line, Paragraph, Picture
from covel_desktop.ui.widgets.layout import STRETCH, Card, fill, row
from covel_desktop.ui.workspace import Workspace


class HomeCard(Card):
    def __init__(self, workspace: Workspace, choices: Choices) -> None:
        folder, usual = workspace.home.folder, locate_home()
        browse = Button(tr("Choose another folder…"), choices.browse_for_home, "link")
        super().__init__(
            row(Picture("folder"), (Line(tr("Covel home"), "strong"), 1), browse),
            Line(str(folder), "muted"),
            gap=SMALL // 2,
        )
        if folder != usual:
            text = tr("Unless told otherwise, the game and commands use {path}.", path=usual)
            back = Button(tr("Use that folder"), lambda: choices.set_home(usual))
            fill(self.body, Paragraph(text, "caution"), row(back, STRETCH))
