"""A dialog that saves one operation."""

from PySide6.QtWidgets import QWidget

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Operation
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.fields import Field
from covel_desktop.ui.widgets.layout import Item
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace


class Form(Dialog):
    """It closes only once the save has succeeded; a failure is shown beside its field."""

    def __init__(self, workspace: Workspace, title: str, width: int = 560) -> None:
        super().__init__(workspace.front, title, width)
        self.workspace = workspace
        self.fields: dict[str, Field] = {}
        """By the place that an error names."""
        self._failure = Banner("error")

    def operation(self) -> Operation:
        raise NotImplementedError

    def add_field(
        self, place: str, control: QWidget, hint: str = "", *beside: QWidget, caption: str = ""
    ) -> Field:
        self.fields[place] = Field(caption or control.accessibleName(), control, hint, *beside)
        return self.fields[place]

    def lay_out(self, verb: str, *items: Item, aside: tuple[Item, ...] = ()) -> None:
        buttons = [self.cancel_button(), Button(verb, self._save, "primary")]
        self.compose(*items, self._failure, buttons=buttons, aside=aside)

    def clear_errors(self) -> None:
        for field in self.fields.values():
            field.show_error("")
        self._failure.display("")

    def show_failure(self, error: CovelError) -> None:
        at_fault = self.fields.get(str(error.place[0]) if error.place else "")
        if at_fault:
            at_fault.show_error(error.message)
            at_fault.control.setFocus()
        else:
            self._failure.display(error.message)
        self.fit_height()
        if self.scroller:
            self.scroller.reveal(at_fault or self._failure)

    def _save(self) -> None:
        self.clear_errors()
        try:
            operation = self.operation()
        except CovelError as error:
            self.show_failure(error)
        else:
            self.workspace.change(operation, done=self.accept, failed=self.show_failure)
