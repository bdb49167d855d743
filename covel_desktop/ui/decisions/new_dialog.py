"""Starting a decision: for which purpose, and on which cases."""

import asyncio
from pathlib import Path

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.playground.question_sets import labelled_examples, open_set, set_path
from covel_desktop.selection import steps
from covel_desktop.ui.decisions.dossier import Dossier
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog, choose_path
from covel_desktop.ui.widgets.fields import Field
from covel_desktop.ui.widgets.inputs import LineInput, Picker
from covel_desktop.ui.widgets.notices import Banner


class NewDecisionDialog(Dialog):
    def __init__(self, dossier: Dossier) -> None:
        super().__init__(dossier.workspace.front, tr("New decision"), 560)
        self._dossier, self._workspace = dossier, dossier.workspace
        self._work = Latest(self._workspace, self._fail)
        self._set, self._purpose = Picker(tr("Cases to decide on")), Picker(tr("Purpose"))
        self._name, self._error = LineInput(tr("Name")), Banner("error")
        browse = Button(tr("Open…"), self._browse, "link", "folder")
        self._go = Button(tr("Create"), lambda: self._work.start(self._create), "primary")
        self.compose(
            Field(
                self._set.accessibleName(),
                self._set,
                tr("A saved question set or task that has labelled cases."),
                browse,
            ),
            Field(tr("Purpose"), self._purpose, tr("The one whose model you are choosing.")),
            Field(tr("Name"), self._name),
            self._error,
            buttons=[self.cancel_button(), self._go],
        )
        self._set.activated.connect(lambda: self._work.start(self._follow_set))
        self.finished.connect(self._work.stop)
        self._offer_sets()
        self._set.setFocus()

    def _offer_sets(self, *first: Path) -> None:
        recent = [*first, *map(Path, self._workspace.preferences.recent_sets)]
        files = [(f"{one.name}  ({one.parent.name})", str(one)) for one in dict.fromkeys(recent)]
        samples = [(draft.name, f"example:{name}") for name, draft in labelled_examples().items()]
        self._set.offer(
            [*files, ("— " + tr("Examples") + " —", None), *samples], [*files, *samples][0][1]
        )
        self._work.start(self._follow_set)

    def _browse(self) -> None:
        choose_path(self, tr("Open a question set"), self._offer_sets, pattern="JSON (*.json)")

    async def _follow_set(self) -> None:
        self._go.setEnabled(False)
        path = set_path(self._set.value())
        _, task, _ = await asyncio.to_thread(open_set, path)
        names = steps.purposes_for(self._workspace.home, is_task=task is not None)
        self._purpose.offer([(name, name) for name in names], self._purpose.value())
        self._name.setPlaceholderText(path.name.partition(".")[0])
        self._error.display("")
        self._go.setEnabled(True)

    async def _create(self) -> None:
        name = self._name.text().strip() or self._name.placeholderText()
        path, home = steps.free_path(name), self._workspace.home
        await asyncio.to_thread(steps.begin, path, self._set.value(), self._purpose.value(), home)
        self._dossier.open(path)
        self.accept()

    def _fail(self, error: CovelError) -> None:
        self._error.display(error.message)
        self.fit_height()
