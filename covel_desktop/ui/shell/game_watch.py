"""Whether the game is running on this home, and whether it has yet to read llm.toml again."""

import asyncio

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from covel_desktop.health.game import is_game_running, toml_changed_since_start
from covel_desktop.home.files import LLM_TOML, HomeFile
from covel_desktop.i18n import tr
from covel_desktop.ui.theme import MEDIUM, PAGE
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.layout import column
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace

_PROBE_EVERY_SECONDS = 5


class GameWatch(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, owner: QObject) -> None:
        super().__init__(owner)
        self._workspace = workspace
        self._reloaded: HomeFile | None = None
        self.is_running = False
        workspace.home_changed.connect(self.changed)
        workspace.tasks.start(self._watch())

    @property
    def needs_reload(self) -> bool:
        home = self._workspace.home
        is_news = home.files[LLM_TOML] != self._reloaded and not home.toml.rejections
        return self.is_running and is_news and toml_changed_since_start(home)

    def note_reload(self) -> None:
        self._reloaded = self._workspace.home.files[LLM_TOML]
        self.changed.emit()

    async def _watch(self) -> None:
        while True:
            self.is_running = await is_game_running(self._workspace.home)
            self.changed.emit()
            await asyncio.sleep(_PROBE_EVERY_SECONDS)


class ReloadNotice(QWidget):
    """No other program can make the game reload: that takes a token which only the game has."""

    def __init__(self, game: GameWatch) -> None:
        super().__init__()
        self._game = game
        text = tr(
            "llm.toml has changed while Covel is running. "
            "In the game, open Settings → LLM and press “Reload config”."
        )
        banner = Banner("warning", text, beside=Button(tr("Done"), game.note_reload))
        column(banner, on=self).setContentsMargins(PAGE, 0, PAGE, MEDIUM)
        self.hide()
        game.changed.connect(self._redraw)

    def _redraw(self) -> None:
        self.setVisible(self._game.needs_reload)
