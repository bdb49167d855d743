"""A provider's models."""

from functools import partial

from PySide6.QtWidgets import QFrame

from covel_desktop.contract.protocols import EVALUATION, TEXT, describe_protocol
from covel_desktop.home import operations
from covel_desktop.home.editing import why_settings_are_locked
from covel_desktop.home.models import Model, Provider, Source, source_label
from covel_desktop.home.purposes import tag_label
from covel_desktop.i18n import listing, sentences, tr, tr_count
from covel_desktop.playground.targets import model_key
from covel_desktop.ui.providers.dialogs import AddModelsDialog
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import confirm
from covel_desktop.ui.widgets.labels import Badge, Label, Line, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, clear, column, fill, row
from covel_desktop.ui.workspace import Workspace

_ROWS_AT_A_TIME = 12


class ModelsCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(gap=SMALL)
        self._workspace = workspace
        self._provider_id = ""
        self._models: list[Model] = []
        self._limit = _ROWS_AT_A_TIME
        self._drawn: object = None
        self._add = Button(tr("Add model"), self._add_models, "link", "add")
        self._more = Button("", self._show_more, "link")
        self._rows = column(gap=SMALL)
        fill(
            self.body,
            row(Label(tr("Models"), "strong"), STRETCH, self._add),
            self._rows,
            self._more,
        )

    def display(self, provider: Provider, models: list[Model]) -> None:
        if provider.id != self._provider_id:
            self._provider_id, self._limit = provider.id, _ROWS_AT_A_TIME
        self._models = models
        self._draw()

    def _draw(self) -> None:
        is_locked = bool(why_settings_are_locked(self._workspace.home))
        self._add.setEnabled(not is_locked)
        hidden = len(self._models) - self._limit
        self._more.setVisible(hidden > 0)
        self._more.display(
            tr_count("Show {count} more", "Show {count} more", min(hidden, 4 * _ROWS_AT_A_TIME))
        )
        shown = [(model, self._users(model)) for model in self._models[: self._limit]]
        # Rebuilding rows that have not changed would swallow a click that is under way.
        if (shown, is_locked) == self._drawn:
            return
        self._drawn = (shown, is_locked)
        clear(self._rows)
        fill(self._rows, *(self._row(model, users, is_locked) for model, users in shown))
        if not shown:
            self._rows.addWidget(
                Paragraph(tr("No models yet. Add one to use this provider."), "muted")
            )

    def _users(self, model: Model) -> list[str]:
        purposes = self._workspace.home.purposes.values()
        return [p.name for p in purposes if p.model and p.model.ref == model.ref]

    def _row(self, model: Model, users: list[str], is_locked: bool) -> QFrame:
        title = row(Line(model.label))
        if model.tag != TEXT:
            title.addWidget(Badge(tag_label(model.tag), "accent"))
        fill(title, Badge(source_label(model.source)), STRETCH)
        facts = [
            model.name and model.model_id,
            describe_protocol(model.protocol).label,
            model.shown_url,
        ]
        words = column(title, Line(" · ".join(filter(None, facts)), "hint"), gap=2)
        if users:
            words.addWidget(Line(tr("Used for: {purposes}", purposes=listing(users)), "hint"))
        frame = QFrame()
        frame.setProperty("role", "row")
        layout = row((words, 1), on=frame)
        layout.setContentsMargins(0, SMALL, 0, 0)
        if model.can(EVALUATION):
            try_it = partial(self._workspace.playground_requested.emit, model_key(model))
            layout.addWidget(Button(tr("Try it"), try_it, "link"))
        if model.source is Source.SETTINGS and not is_locked:
            layout.addWidget(
                Button(tr("Delete model"), partial(self._delete, model, users), "icon", "delete")
            )
        return frame

    def _show_more(self) -> None:
        self._limit += 4 * _ROWS_AT_A_TIME
        self._draw()

    def _add_models(self) -> None:
        AddModelsDialog(self.window(), self._workspace, self._provider_id).open()

    def _delete(self, model: Model, users: list[str]) -> None:
        effect = tr("These purposes will stop using it: {purposes}.", purposes=listing(users))
        remove = partial(self._workspace.change, operations.remove_model(model.ref, model.label))
        confirm(
            self.window(),
            tr("Delete {name}?", name=model.label),
            sentences(effect if users else "", tr("The provider and its key stay.")),
            tr("Delete"),
            lambda: self._workspace.attempt(remove),
        )
