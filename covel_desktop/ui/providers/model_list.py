"""Reading a service's model list, and ticking models off it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import NeedsConsent
from covel_desktop.home.operations import split_model_ids
from covel_desktop.i18n import tr, tr_count
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.forms import Form
from covel_desktop.ui.widgets.inputs import SearchInput, TextInput
from covel_desktop.ui.widgets.labels import Label


class ModelListButton(Button):
    def __init__(
        self, form: Form, typed: TextInput, service: Callable[[], tuple[str, str, str, str]]
    ) -> None:
        super().__init__(tr("Read the model list"), lambda: self._start([]), "link", "download")
        self._form = form
        self._typed = typed
        self._service = service

    def _start(self, agreed: list[str]) -> None:
        self._form.clear_errors()
        self.setEnabled(False)
        self.display(tr("Reading…"), "download")
        task = self._form.workspace.tasks.start(self._read(agreed))
        self._form.finished.connect(lambda: task.cancel())

    async def _read(self, agreed: list[str]) -> None:
        from covel_desktop.gateway.model_lists import Service, list_models

        workspace = self._form.workspace
        try:
            listed = await list_models(workspace.gateway, Service(*self._service()), agreed)
        except NeedsConsent as question:
            cause = question.cause
            workspace.ask(question, lambda: self._start([cause]))
        except CovelError as error:
            self._form.show_failure(error)
        else:
            _Checklist(self._form, listed, self._typed).open()
        self.setEnabled(True)
        self.display(tr("Read the model list"), "download")


class _Checklist(Dialog):
    """Each tick changes the text box at once. IDs that were typed by hand stay."""

    def __init__(self, parent: QWidget, listed: list[str], typed: TextInput) -> None:
        super().__init__(
            parent, tr_count("{count} model found", "{count} models found", len(listed))
        )
        self._listed = listed
        self._typed = typed
        self._search = SearchInput(tr("Search these models"))
        self._count = Label(role="hint")
        self._list = QListWidget()
        self._list.setAccessibleName(tr("Models"))
        self._list.setProperty("role", "checklist")
        self._list.setLayoutMode(QListWidget.LayoutMode.Batched)
        self._list.ensurePolished()
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.addItems(listed)
        ticked = set(split_model_ids(typed.text()))
        on, off = Qt.CheckState.Checked, Qt.CheckState.Unchecked
        for index, model in enumerate(listed):
            self._list.item(index).setCheckState(on if model in ticked else off)
        done = Button(tr("Done"), self.accept, "primary")
        self.compose_large(self._search, (self._list, 1), buttons=[done], aside=(self._count,))
        self._search.textChanged.connect(self._filter)
        self._list.itemChanged.connect(self._follow_tick)
        self._list.itemPressed.connect(self._note_press)
        self._list.itemClicked.connect(self._tick_row)
        self._show_count()

    def _filter(self) -> None:
        matches = self._search.matcher()
        for index, model in enumerate(self._listed):
            self._list.setRowHidden(index, not matches(model))

    def _note_press(self, item: QListWidgetItem) -> None:
        self._pressed_state = item.checkState()

    def _tick_row(self, item: QListWidgetItem) -> None:
        """Qt ticks only for a click on the small box itself."""
        if item.checkState() == self._pressed_state:
            states = Qt.CheckState
            item.setCheckState(
                states.Unchecked if item.checkState() == states.Checked else states.Checked
            )

    def _follow_tick(self, item: QListWidgetItem) -> None:
        others = [model for model in split_model_ids(self._typed.text()) if model != item.text()]
        is_ticked = item.checkState() == Qt.CheckState.Checked
        self._typed.setPlainText("\n".join(others + [item.text()] * is_ticked))
        self._show_count()

    def _show_count(self) -> None:
        self._count.setText(tr("{count} chosen", count=len(split_model_ids(self._typed.text()))))
