"""Which home is open, whether the game is running on it, and the ways to look after it."""

from PySide6.QtWidgets import QFrame

from covel_desktop.health.problems import find_problems
from covel_desktop.i18n import tr, tr_count
from covel_desktop.ui.decisions.trial_badge import TrialBadge
from covel_desktop.ui.shell.game_watch import GameWatch
from covel_desktop.ui.theme import LARGE, SMALL, TIGHT
from covel_desktop.ui.tools import Tool, tool_button
from covel_desktop.ui.widgets.labels import Label, Line
from covel_desktop.ui.widgets.layout import row
from covel_desktop.ui.workspace import Workspace


class StatusStrip(QFrame):
    def __init__(self, workspace: Workspace, game: GameWatch) -> None:
        super().__init__()
        self.setObjectName("status")
        self._workspace = workspace
        self._game = game
        self._running = Label(role="hint")
        self._launch = tool_button(workspace, Tool.LAUNCH, "status")
        self._count = tool_button(workspace, Tool.HEALTH, "status")
        self._count.setObjectName("problems")
        home = Line(tr("Covel home: {path}", path=workspace.home.folder), "hint")
        others = [tool_button(workspace, tool, "status") for tool in (Tool.EDITOR, Tool.HISTORY)]
        tools = row(self._launch, *others, self._count, gap=TIGHT)
        trial = TrialBadge(workspace, self)
        layout = row((home, 1), trial, self._running, tools, gap=LARGE, on=self)
        layout.setContentsMargins(LARGE, 3, SMALL, 3)
        workspace.home_changed.connect(self._recount)
        game.changed.connect(self._show_game)
        self._recount()

    def _recount(self) -> None:
        home = self._workspace.home
        self._launch.setVisible(bool(home.keys.records.keyring))
        if problems := find_problems(home):
            text = tr_count("{count} problem", "{count} problems", len(problems))
            self._count.display(text, problems[0].severity)
        else:
            self._count.display(tr("No problems found"), "success")

    def _show_game(self) -> None:
        is_running = self._game.is_running
        self._running.setText(tr("Covel is running") if is_running else tr("Covel is not running"))
