"""Which home is open, whether the game is running on it, and what is wrong with it."""

import asyncio

from PySide6.QtWidgets import QFrame

from covel_desktop.contract.problems import Problem, Severity
from covel_desktop.health.game import is_game_running
from covel_desktop.health.problems import find_problems
from covel_desktop.i18n import tr, tr_count
from covel_desktop.ui.theme import LARGE, SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.home_banner import folder_button
from covel_desktop.ui.widgets.labels import Label, Line
from covel_desktop.ui.widgets.layout import Scroller, row
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace

_PROBE_EVERY_SECONDS = 5
_MOST_PROBLEMS_SHOWN = 100


class StatusStrip(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("status")
        self._workspace = workspace
        self._problems: list[Problem] = []
        self._game = Label(role="hint")
        self._count = Button("", self._list_problems, "status")
        self._count.setObjectName("problems")
        home = Line(tr("Covel home: {path}", path=workspace.home.folder), "hint")
        layout = row((home, 1), self._game, self._count, gap=LARGE, on=self)
        layout.setContentsMargins(LARGE, 3, SMALL, 3)
        workspace.home_changed.connect(self._recount)
        self._recount()
        workspace.tasks.start(self._watch_game())

    def _recount(self) -> None:
        self._problems = find_problems(self._workspace.home)
        if self._problems:
            text = tr_count("{count} problem", "{count} problems", len(self._problems))
            self._count.display(text, self._problems[0].severity)
        else:
            self._count.display(tr("No problems found"), "success")

    async def _watch_game(self) -> None:
        while True:
            running = await is_game_running(self._workspace.home)
            self._game.setText(tr("Covel is running") if running else tr("Covel is not running"))
            await asyncio.sleep(_PROBE_EVERY_SECONDS)

    def _list_problems(self) -> None:
        dialog = Dialog(self.window(), tr("Problems in this Covel home"), 640)
        banners = [
            Banner("error" if problem.severity is Severity.ERROR else "warning", problem.message)
            for problem in self._problems[:_MOST_PROBLEMS_SHOWN]
        ]
        listed = Scroller(*(banners or [Banner("info", tr("No problems found"))]), gap=SMALL)
        folder = self._workspace.home.folder
        reveal = folder_button(tr("Open the folder"), folder)
        reveal.setEnabled(folder.is_dir())
        dialog.compose(
            (listed, 1), other=reveal, main=Button(tr("Close"), dialog.accept, "primary")
        )
        dialog.resize(dialog.minimumWidth(), min(150 + 70 * len(banners), 540))
        dialog.open()
