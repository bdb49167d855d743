"""A new name for a purpose."""

from covel_desktop.home import operations
from covel_desktop.home.editing import Operation
from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.forms import Form
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.workspace import Workspace


class RenameDialog(Form):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, tr("Rename “{purpose}”", purpose=name), 440)
        self._old = name
        self._name = LineInput(tr("Name"), text=name)
        hint = tr("Its binding, its overrides and the fallbacks that lead to it follow.")
        self.lay_out(tr("Rename"), self.add_field("name", self._name, hint))
        self._name.selectAll()
        self._name.setFocus()
        self.accepted.connect(lambda: workspace.purpose_requested.emit(self._name.text().strip()))

    def operation(self) -> Operation:
        return operations.rename_purpose(self._old, self._name.text())
