"""Looking for model servers on this computer."""

from functools import partial

from covel_desktop.home.presets import Preset, presets
from covel_desktop.i18n import listing, tr, tr_count
from covel_desktop.ui.providers.add_dialogs import AddProviderDialog
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.labels import Line, Paragraph
from covel_desktop.ui.widgets.layout import Card, column, row
from covel_desktop.ui.widgets.model_words import dotted
from covel_desktop.ui.workspace import Workspace


class LocalServersDialog(Dialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.front, tr("Find local servers"), 520)
        self._workspace = workspace
        self._local = [preset for preset in presets().values() if preset.is_local]
        self._state = Paragraph(tr("Looking…"))
        self._found = column()
        where = tr(
            "It looks only on this computer, at the usual ports of {servers}. No key is sent.",
            servers=listing([preset.label for preset in self._local]),
        )
        self.compose(
            Paragraph(where, "hint"), self._state, self._found, buttons=[self.close_button()]
        )
        task = workspace.tasks.start(self._look())
        self.finished.connect(lambda: task.cancel())

    async def _look(self) -> None:
        from covel_desktop.gateway.model_lists import find_local_servers

        found = await find_local_servers(self._workspace.gateway, self._local)
        none = tr("None answered. Start one, or use “Add provider” if yours has another port.")
        self._state.display("" if found else none)
        for preset, models in found:
            add = Button(tr("Add…"), partial(self._add, preset, models))
            add.setAccessibleName(tr("Add {name}", name=preset.label))
            count = tr_count("{count} model", "{count} models", len(models))
            facts = Line(dotted(preset.base_url, count), "hint")
            card = Card(row((column(Line(preset.label, "strong"), facts, gap=2), 1), add))
            self._found.addWidget(card)
            card.show()
        self.fit_height()

    def _add(self, preset: Preset, models: list[str]) -> None:
        workspace = self._workspace
        self.accept()
        dialog = AddProviderDialog(workspace)
        dialog.use_preset(preset.id, models)
        dialog.accepted.connect(lambda: workspace.provider_requested.emit(dialog.provider_id))
        dialog.open()
