"""One model of a provider, and what can be done with it."""

from functools import partial

from PySide6.QtWidgets import QFrame

from covel_desktop.contract.protocols import EVALUATION, TEXT
from covel_desktop.home import operations
from covel_desktop.home.models import Model, source_label
from covel_desktop.home.purposes import tag_label
from covel_desktop.i18n import listing, sentences, tr
from covel_desktop.ui.theme import SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry
from covel_desktop.ui.widgets.connection_status import ConnectionStatus
from covel_desktop.ui.widgets.dialogs import confirm
from covel_desktop.ui.widgets.labels import Badge, Line
from covel_desktop.ui.widgets.layout import STRETCH, column, row
from covel_desktop.ui.widgets.model_words import (
    abilities,
    dotted,
    effort_label,
    route,
    source_meaning,
)
from covel_desktop.ui.workspace import Workspace


class ModelRow(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("role", "row")
        self._workspace = workspace
        self._can_edit = True
        self._name, self._route, self._facts = Line(), Line(role="hint"), Line(role="hint")
        self._tag, self._source = Badge(tone="accent"), Badge()
        self._status = ConnectionStatus(workspace.connection_tests)
        self._try = Button(tr("Try it"), self._try_it, "link")
        self._test = Button(
            tr("Test"), lambda: workspace.connection_tests.test(self._model), "link"
        )
        self._more = MenuButton(tr("More"), self._menu)
        title = row(self._name, self._tag, self._source, STRETCH)
        words = column(title, self._route, self._facts, gap=2)
        above = row((words, 1), self._try, self._test, self._more, gap=TIGHT)
        column(above, self._status, gap=2, on=self).setContentsMargins(0, SMALL, 0, 0)

    def display(self, model: Model, can_edit: bool) -> None:
        self._model, self._can_edit = model, can_edit
        self._name.display(model.label)
        self._tag.setText(tag_label(model.tag))
        self._tag.setVisible(model.tag != TEXT)
        self._source.setText(source_label(model.source))
        self._source.setToolTip(source_meaning(model.source))
        self._route.display(dotted(model.name and model.model_id, route(model)))
        users = tr("Used for: {purposes}", purposes=listing(self._users)) if self._users else ""
        effort = tr("Reasoning: {effort}", effort=effort_label(model.reasoning_effort))
        self._facts.display(dotted(users, model.reasoning_effort and effort, abilities(model)))
        self._status.follow(model)
        self._try.setVisible(model.can(EVALUATION))
        self._test.setAccessibleName(tr("Test {model}", model=model.label))
        self._more.setAccessibleName(tr("More for {name}", name=model.label))
        self.show()

    @property
    def _users(self) -> list[str]:
        purposes = self._workspace.home.purposes.values()
        return [p.name for p in purposes if p.model and p.model.ref == self._model.ref]

    def _menu(self) -> list[MenuEntry]:
        model, workspace = self._model, self._workspace
        if model.toml_purpose is not None:
            show = partial(workspace.purpose_requested.emit, model.toml_purpose)
            return [
                (
                    tr("Edit…"),
                    "edit",
                    None if workspace.home.toml.rejections else partial(self._edit, model),
                ),
                (tr("Go to its purpose"), "purposes", show),
            ]
        duplicate = partial(workspace.change, operations.duplicate_model(model.ref, model.label))
        entries: list[MenuEntry] = [
            (tr("Edit…"), "edit", partial(self._edit, model)),
            (tr("Duplicate"), "copy", duplicate),
            (tr("Delete"), "delete", partial(self._delete, model, self._users)),
        ]
        return [(text, icon, action if self._can_edit else None) for text, icon, action in entries]

    def _try_it(self) -> None:
        from covel_desktop.playground.targets import model_key

        self._workspace.playground_requested.emit(model_key(self._model))

    def _edit(self, model: Model) -> None:
        if model.toml_purpose is None:
            from covel_desktop.ui.providers.model_dialog import ModelDialog

            ModelDialog(self._workspace, model).open()
        else:
            from covel_desktop.ui.purposes.toml_dialogs import TomlModelDialog

            TomlModelDialog(self._workspace, model.toml_purpose).open()

    def _delete(self, model: Model, users: list[str]) -> None:
        effect = tr("These purposes will stop using it: {purposes}.", purposes=listing(users))
        confirm(
            self.window(),
            tr("Delete {name}?", name=model.label),
            sentences(effect if users else "", tr("The provider and its key stay.")),
            tr("Delete"),
            partial(self._workspace.change, operations.remove_model(model.ref, model.label)),
        )
