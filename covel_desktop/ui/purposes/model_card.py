"""A purpose's name and kind, and the pickers of its model."""

from functools import partial

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import EVALUATION, TEXT
from covel_desktop.health.problems import why_unusable
from covel_desktop.home import operations
from covel_desktop.home.editing import Operation
from covel_desktop.home.models import Model, Source, source_label
from covel_desktop.home.plugin_choices import plugin_choices
from covel_desktop.home.purposes import Purpose, tag_label
from covel_desktop.home.routing import stand_in
from covel_desktop.i18n import listing, tr
from covel_desktop.playground.targets import purpose_key
from covel_desktop.ui.theme import SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry
from covel_desktop.ui.widgets.connection_status import ConnectionStatus
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.inputs import Entry, Picker, Tick
from covel_desktop.ui.widgets.labels import Badge, Line, Paragraph, restyle
from covel_desktop.ui.widgets.layout import STRETCH, Card, column, fill, row
from covel_desktop.ui.widgets.model_words import dotted, effort_label
from covel_desktop.ui.widgets.origin_banner import OriginBanner
from covel_desktop.ui.workspace import Workspace


class ModelCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(gap=SMALL)
        self._workspace = workspace
        self._purpose = Purpose("", None)
        self._can_edit = True
        self._fitting: dict[str, list[Model]] = {}
        self._name = Line(role="heading")
        self._tag = Badge()
        self._default = Badge(tr("Default"))
        self._overridden = Badge(tr("Overridden"), "warning")
        self._about = Paragraph(role="hint")
        self._provider = Picker("")
        self._model = Picker("")
        self._any_kind = Tick(tr("Show models of other kinds"))
        self._fault = Paragraph(role="fault")
        self._status = ConnectionStatus(workspace.connection_tests)
        self._new_origin = OriginBanner(workspace)
        self._test = Button(tr("Test"), self._test_model, "link")
        self._try = Button(tr("Try it"), self._try_it, "link")
        self._reset = Button(
            tr("Reset"), lambda: self._save(operations.unbind(self._purpose.name)), "link"
        )
        self._add = Button(tr("Add a model"), self._add_provider, "link")
        self._open_provider = Button(tr("Go to its provider"), self._show_provider, "link")
        self._more = MenuButton(tr("More"), self._menu)
        title = row(self._name, self._tag, self._default, self._overridden, STRETCH, self._more)
        links = self._test, self._try, self._reset, self._add, self._open_provider
        fill(
            self.body,
            column(title, self._about, gap=2),
            side_by_side(
                (Field(tr("Provider"), self._provider), 2), (Field(tr("Model"), self._model), 3)
            ),
            self._fault,
            row(*links, STRETCH, self._any_kind, gap=TIGHT),
            self._status,
            self._new_origin,
        )
        self._provider.activated.connect(self._pick_provider)
        self._model.activated.connect(lambda: self._bind(self._model.value()))
        self._any_kind.clicked.connect(self._offer_models)

    def display(self, purpose: Purpose, is_another: bool, can_edit: bool) -> None:
        home = self._workspace.home
        if is_another or purpose.tag != self._purpose.tag:
            self._any_kind.setChecked(False)
        self._purpose, self._can_edit = purpose, can_edit and not home.toml.rejections
        self._name.display(purpose.name)
        self._more.setAccessibleName(tr("More for {name}", name=purpose.name))
        self._tag.display(
            tag_label(purpose.tag or ""), "accent" if purpose.tag == EVALUATION else ""
        )
        self._tag.setVisible(bool(purpose.tag))
        self._default.setVisible(purpose.name == next(iter(home.toml.purposes)))
        self._overridden.setVisible(bool(purpose.base and purpose.binding))
        self._about.display(self._describe())
        self._offer_models()
        model = self._usable
        self._any_kind.setVisible(self._can_edit and purpose.takes_kind_from_model and bool(model))
        self._test.setVisible(model is not None)
        self._try.setVisible(model is not None and model.can(EVALUATION))
        self._reset.setVisible(can_edit and purpose.binding is not None)
        self._add.setVisible(
            can_edit and not self._fitting and purpose.tag in (None, TEXT, EVALUATION)
        )
        unusable = why_unusable(home, purpose)
        self._open_provider.setVisible(bool(unusable))
        self._status.follow(model)
        self._new_origin.describe(model.provider_id if model else "")
        self._show_fault(purpose.binding_fault or unusable or "")

    @property
    def _usable(self) -> Model | None:
        return None if self._purpose.binding_fault else self._purpose.model

    def _describe(self) -> str:
        home, purpose = self._workspace.home, self._purpose
        plugins, other = plugin_choices(home).get(purpose.name), stand_in(home, purpose)
        followers = [one.name for one in home.purposes.values() if one.fallback == purpose.name]
        facts = dotted(
            purpose.description,
            (plugins and tr("Chosen by the plugin {plugins}", plugins=listing(plugins))) or "",
            (followers and tr("Fallback of {purposes}", purposes=listing(followers, 5))) or "",
            tr("Not in llm.toml") if purpose.binding and not purpose.base else "",
        )
        if other:
            note = tr("While it is not set, the game uses “{purpose}”.", purpose=other.name)
        elif purpose.model is None and purpose.tag not in (None, TEXT, EVALUATION):
            note = tr("To use a local model here, first tick its output under “Edit capabilities”.")
        else:
            note = ""
        return "\n".join(filter(None, [facts, note]))

    def _offer_models(self) -> None:
        home, purpose, model = self._workspace.home, self._purpose, self._usable
        takes_any = self._any_kind.isChecked()
        choices = {
            provider.id: [
                m for m in provider.models if takes_any or m is purpose.base or purpose.fits(m)
            ]
            for provider in home.providers.values()
        }
        self._fitting = {provider_id: models for provider_id, models in choices.items() if models}
        current = home.provider_of(model).id if model else None
        listed = [
            m for name, models in self._fitting.items() if current in (None, name) for m in models
        ]
        providers: list[Entry] = [(home.providers[name].label, name) for name in self._fitting]
        models: list[Entry] = [(self._label(one, model is None), one.ref) for one in listed]
        if model is None:
            providers.insert(0, (tr("Choose a provider…"), None))
            models.insert(
                0, (tr("Choose a model…") if listed else tr("No model of this kind yet"), None)
            )
        self._provider.setAccessibleName(tr("Provider for {purpose}", purpose=purpose.name))
        self._model.setAccessibleName(tr("Model for {purpose}", purpose=purpose.name))
        self._provider.offer(providers, current)
        self._model.offer(models, model.ref if model else None)
        for picker in (self._provider, self._model):
            picker.setEnabled(self._can_edit and bool(listed))

    def _label(self, model: Model, names_provider: bool) -> str:
        whose = ""
        if model is self._purpose.base:
            whose = source_label(model.source)
        elif model.source is not Source.SETTINGS:
            whose = tr("as set for “{purpose}”", purpose=model.toml_purpose)
        provider = model.provider if names_provider else ""
        return dotted(model.label, provider, effort_label(model.reasoning_effort), whose)

    def _pick_provider(self) -> None:
        models = self._fitting[self._provider.value()]
        if self._usable not in models:
            fitting = [*filter(self._purpose.fits, models), *models]
            self._bind(
                self._purpose.base.ref
                if self._purpose.base in models and self._purpose.base
                else fitting[0].ref
            )

    def _bind(self, ref: str) -> None:
        self._save(operations.bind(self._purpose.name, ref, change_kind=self._any_kind.isChecked()))

    def _save(self, operation: Operation) -> None:
        self._workspace.change(operation, failed=self._show_failure)

    def _show_failure(self, error: CovelError) -> None:
        self._show_fault(error.message)

    def _show_fault(self, message: str) -> None:
        self._fault.display(message)
        restyle(self._model, "invalid", bool(self._purpose.binding_fault))

    def _menu(self) -> list[MenuEntry]:
        workspace, purpose = self._workspace, self._purpose
        exists = self._can_edit and purpose.name in workspace.home.purposes
        delete = partial(workspace.change, operations.delete_purpose(purpose.name))
        return [
            (
                tr("Edit its model in llm.toml…"),
                "edit",
                self._edit if exists and purpose.base else None,
            ),
            (tr("Rename…"), "edit", self._rename if exists else None),
            (tr("Delete"), "delete", delete if exists else None),
        ]

    def _edit(self) -> None:
        from covel_desktop.ui.purposes.toml_dialogs import TomlModelDialog

        TomlModelDialog(self._workspace, self._purpose.name).open()

    def _rename(self) -> None:
        from covel_desktop.ui.purposes.rename_dialog import RenameDialog

        RenameDialog(self._workspace, self._purpose.name).open()

    def _add_provider(self) -> None:
        from covel_desktop.ui.providers.add_dialogs import AddProviderDialog

        dialog = AddProviderDialog(self._workspace)
        if self._purpose.tag == EVALUATION:
            dialog.ask_for_evaluation(self._purpose.name)
        dialog.open()

    def _test_model(self) -> None:
        if self._usable:
            self._workspace.connection_tests.test(self._usable)

    def _try_it(self) -> None:
        self._workspace.playground_requested.emit(purpose_key(self._purpose.name))

    def _show_provider(self) -> None:
        if self._usable:
            self._workspace.provider_requested.emit(self._usable.provider)
