"""The list of purposes beside the selected one's details."""

from functools import partial

from covel_desktop.contract.protocols import EVALUATION
from covel_desktop.health.problems import why_unusable
from covel_desktop.home import operations
from covel_desktop.home.operations.bindings import automatic_assignments
from covel_desktop.home.plugin_choices import plugin_choices
from covel_desktop.home.purposes import WELL_KNOWN, Purpose
from covel_desktop.home.routing import stand_in
from covel_desktop.i18n import tr
from covel_desktop.ui.purposes.details import PurposeDetails
from covel_desktop.ui.tools import Tool, open_tool, tool_button
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry
from covel_desktop.ui.widgets.inputs import SearchInput, Tick
from covel_desktop.ui.widgets.item_list import ItemList, ItemRow
from covel_desktop.ui.widgets.list_page import ListPage
from covel_desktop.ui.widgets.model_words import dotted
from covel_desktop.ui.widgets.notices import Aside
from covel_desktop.ui.workspace import Workspace


class PurposesPage(ListPage):
    def __init__(self, workspace: Workspace) -> None:
        self._new = Button(tr("New purpose"), self._create, "primary", "add")
        actions = MenuButton(tr("More"), self._menu, "plain"), tool_button(workspace, Tool.TEST_ALL)
        summary = tr("Which model does each job in the game.")
        super().__init__(workspace, tr("Purposes"), summary, *actions, self._new)
        self._search = SearchInput(tr("Search purposes"))
        self._unassigned = Tick(tr("Unassigned only"))
        self._details = PurposeDetails(self)
        self._rows: list[ItemRow] = []
        self.lay_out(
            ItemList(tr("Purposes")), self._search, self._details, filters=(self._unassigned,)
        )
        self.body.addWidget(
            Aside(
                tr(
                    "Evaluation models answer a plugin's questions. "
                    "Choosing one changes nothing in play until a plugin uses it."
                )
            )
        )
        self._unassigned.toggled.connect(self.refilter)

    def redraw(self) -> None:
        home = self.workspace.home
        names = dict.fromkeys([*home.purposes, *plugin_choices(home), *WELL_KNOWN])
        self._rows = [self._row(home.purpose(name)) for name in names]
        super().redraw()
        self._new.setEnabled(not home.toml.rejections)

    def select(self, key: str) -> None:
        self._unassigned.setChecked(False)
        super().select(key)

    def finish_editing(self) -> bool:
        return self._details.finish_editing()

    def rows(self) -> list[ItemRow]:
        home, matches = self.workspace.home, self._search.matcher()
        return [
            row
            for row in self._rows
            if matches(row.id, row.summary, home.purpose(row.id).description)
            and not (self._unassigned.isChecked() and home.purpose(row.id).model)
        ]

    def show_details(self, key: str, *, is_another: bool) -> None:
        self._details.display(key, is_another=is_another, can_edit=self.can_edit)

    def _row(self, purpose: Purpose) -> ItemRow:
        home, model = self.workspace.home, purpose.model
        if purpose.binding_fault:
            summary = tr("Choose its model again")
        elif model:
            summary = dotted(model.label, model.provider)
        elif other := stand_in(home, purpose):
            summary = tr("Not set: uses “{purpose}”", purpose=other.name)
        else:
            summary = tr("Not set")
        is_troubled = bool(purpose.binding_fault or why_unusable(home, purpose))
        kind = tr("Evaluation") if purpose.tag == EVALUATION != purpose.name else ""
        return ItemRow(purpose.name, dotted(purpose.name, kind), summary, is_troubled)

    def _menu(self) -> list[MenuEntry]:
        workspace = self.workspace
        can_assign = self.can_edit and automatic_assignments(workspace.home)
        assign = partial(workspace.change, operations.assign_automatically())
        return [
            (tr("Assign automatically"), "purposes", assign if can_assign else None),
            (tr("Edit llm.toml"), "edit", partial(open_tool, workspace, Tool.EDITOR)),
        ]

    def _create(self) -> None:
        from covel_desktop.ui.purposes.toml_dialogs import NewPurposeDialog

        self.finish_editing()
        dialog = NewPurposeDialog(self.workspace)
        dialog.accepted.connect(lambda: self.select(dialog.name))
        dialog.open()
