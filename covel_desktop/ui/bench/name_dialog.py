"""Asking for one name."""

from collections.abc import Callable

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.fields import Field
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.workspace import Workspace


class NameDialog(Dialog):
    def __init__(
        self, workspace: Workspace, title: str, name: str, use: Callable[[str], object]
    ) -> None:
        super().__init__(workspace.front, title)
        line = LineInput(tr("Name"), text=name)
        field = Field(tr("Name"), line)

        def finish() -> None:
            try:
                use(workspace.home.hide_keys(line.text().strip()))
            except CovelError as error:
                field.show_error(error.message)
                self.fit_height()
            else:
                self.accept()

        self.compose(field, buttons=[self.cancel_button(), Button(tr("Done"), finish, "primary")])
        line.selectAll()
        line.setFocus()
