"""Starting the game with the keys from the system keyring."""

from pathlib import Path

from covel_desktop.contract.errors import CovelError
from covel_desktop.health.game import is_game_running
from covel_desktop.home.launching import game_environment, start_detached
from covel_desktop.i18n import listing, tr
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog, choose_path
from covel_desktop.ui.widgets.fields import Field
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import fill
from covel_desktop.ui.workspace import Workspace


class LaunchDialog(Dialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.front, tr("Start Covel with these keys"), 560)
        self._workspace = workspace
        self._path = LineInput(tr("Covel's program"), text=workspace.preferences.game_program)
        hint = tr("The file that starts the game, such as Covel.exe. It is remembered.")
        self._program = Field(tr("Covel's program"), self._path, hint)
        fill(self._program.heading, Button(tr("Browse…"), self._browse, "link"))
        self._start = Button(tr("Start"), self._begin, "primary")
        about = tr(
            "Covel cannot read the system keyring, so this hands it these keys as it starts: "
            "{keys}.",
            keys=listing(sorted(workspace.home.keys.records.keyring)),
        )
        self.compose(Paragraph(about), self._program, buttons=[self.cancel_button(), self._start])

    def _browse(self) -> None:
        choose_path(self, tr("Covel's program"), lambda path: self._path.setText(str(path)))

    def _begin(self) -> None:
        self._start.setEnabled(False)
        task = self._workspace.tasks.start(self._launch())
        self.finished.connect(lambda: task.cancel())

    async def _launch(self) -> None:
        # Windows' "Copy as path" adds the quotes.
        workspace, program = self._workspace, self._path.text().strip().strip('"')
        try:
            if not program:
                raise CovelError(tr("This cannot be empty."))
            if await is_game_running(workspace.home):
                raise CovelError(
                    tr("Covel is already running, and takes keys only as it starts. Quit it first.")
                )
            start_detached(program, await game_environment(workspace.home))
        except CovelError as error:
            self._program.show_error(error.message)
            self._start.setEnabled(True)
            self.fit_height()
            return
        workspace.announce(tr("Started {program}", program=Path(program).name))
        workspace.preferences.game_program = program
        workspace.attempt(workspace.preferences.save)
        self.accept()
