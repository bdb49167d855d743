"""Tells, above a page, that the game would reject one of the home's files."""

from covel_desktop.home.editing import why_settings_are_locked
from covel_desktop.i18n import tr
from covel_desktop.ui.tools import Tool, open_tool
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace


class HomeBanner(Banner):
    def __init__(self, workspace: Workspace) -> None:
        mend = Button(tr("Mend it…"), lambda: open_tool(workspace, Tool.HEALTH))
        super().__init__("error", beside=mend)
        self._workspace = workspace

    def describe(self) -> bool:
        """Returns whether the settings can be edited."""
        home = self._workspace.home
        locked = why_settings_are_locked(home)
        messages = [locked, *(rejection.message for rejection in home.toml.rejections[:1])]
        self.display(home.hide_keys("\n".join(filter(None, messages))))
        return locked is None
