"""A purpose's model in llm.toml: creating one, and editing one."""

from dataclasses import replace

from covel_desktop.contract.protocols import EVALUATION, TEXT
from covel_desktop.home import operations
from covel_desktop.home.editing import Operation
from covel_desktop.home.models import Provider
from covel_desktop.home.presets import default_protocol
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.purposes import tag_label
from covel_desktop.home.toml_models import TomlModel, describe_toml_model
from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.forms import Form
from covel_desktop.ui.widgets.inputs import Entry, LineInput, Picker
from covel_desktop.ui.widgets.layout import Item
from covel_desktop.ui.widgets.model_words import dotted, effort_picker, url_preview
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.widgets.protocol_picker import ProtocolPicker
from covel_desktop.ui.workspace import Workspace

_TAGS = (TEXT, "image", "embedding", "speech", "music", "transcription")


class _TomlForm(Form):
    def __init__(self, workspace: Workspace, title: str) -> None:
        super().__init__(workspace, title, 600)
        self._provider = LineInput(tr("Provider ID"), "deepseek")
        self._model = LineInput(tr("Model ID"))
        self._address = LineInput(tr("API address"))
        self._protocol = ProtocolPicker(can_inherit=False)
        self._tag = Picker(tr("Kind"))
        self._effort = effort_picker()
        self._provider.textEdited.connect(self._follow_provider)
        self._protocol.changed.connect(self._follow_choices)
        self._tag.activated.connect(self._follow_choices)
        for line in (self._model, self._address):
            line.textChanged.connect(self._follow_choices)
        self._parts: list[Item] = [
            side_by_side(
                self.add_field("provider", self._provider), self.add_field("models", self._model)
            ),
            self.add_field("address", self._address),
            self.add_field("protocol", self._protocol, caption=tr("Protocol")),
            side_by_side(self.add_field("tag", self._tag), self.add_field("effort", self._effort)),
        ]

    def _fill(self, model: TomlModel) -> None:
        self._tags = list(dict.fromkeys([*_TAGS, TEXT if model.tag == EVALUATION else model.tag]))
        self._tag.offer([(tag_label(tag), tag) for tag in self._tags], model.tag)
        self._filled_provider = self._known(model.provider)
        self._provider.setText(model.provider)
        self._model.setText(model.model)
        self._address.setText(model.address)
        self._effort.select(model.effort)
        protocol = model.protocol or default_protocol(model.provider)
        self._protocol.describe(self.workspace.home, normalise_id(model.provider), "", protocol)

    def _typed(self) -> TomlModel:
        return TomlModel(
            provider=self._provider.text().strip(),
            model=self._model.text().strip(),
            address=self._address.text().strip(),
            protocol=self._protocol.value(),
            tag=self._tag.value(),
            effort=self._effort.value(),
        )

    def _known(self, typed: str) -> Provider:
        provider_id = normalise_id(typed)
        return self.workspace.home.providers.get(provider_id) or Provider(provider_id)

    def _follow_provider(self) -> None:
        """Another known provider brings its own address: the old one must not get its key."""
        provider = self._known(self._provider.text())
        if provider.address and provider.id != self._filled_provider.id:
            self._filled_provider = provider
            self._address.setText(
                provider.models[-1].shown_url if provider.models else provider.address
            )
            was_evaluation = self._protocol.is_evaluation()
            self._protocol.describe(self.workspace.home, provider.family, "", provider.protocol)
            if was_evaluation:
                self._protocol.pick_evaluation()

    def _follow_choices(self) -> None:
        is_evaluation = self._protocol.is_evaluation()
        tags = [EVALUATION] if is_evaluation else self._tags
        self._tag.offer([(tag_label(tag), tag) for tag in tags], self._tag.value())
        self._tag.setEnabled(not is_evaluation)
        typed = self._typed()
        self._effort.setEnabled(typed.tag == TEXT or bool(typed.effort))
        preview = url_preview(
            self.workspace.home, typed.address, typed.protocol, typed.model, typed.tag
        )
        variables = tr("{example} stands for an environment variable.", example="${NAME}")
        self.fields["address"].hint.display(preview or variables)


class TomlModelDialog(_TomlForm):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, tr("The model of “{purpose}” in llm.toml", purpose=name))
        self._name, purpose = name, workspace.home.purpose(name)
        self._shown = (
            describe_toml_model(workspace.home, purpose.base, purpose.tag)
            if purpose.base
            else TomlModel()
        )
        is_overridden = (
            tr("The purpose uses another model until you press “Reset”.") if purpose.binding else ""
        )
        self.lay_out(tr("Save"), Banner("info", is_overridden), *self._parts)
        self._fill(self._shown)
        self._opened_with = self._typed()
        self._model.setFocus()

    def operation(self) -> Operation:
        touched = dict(vars(self._typed()).items() - vars(self._opened_with).items())
        return operations.edit_toml_model(self._name, self._shown, replace(self._shown, **touched))


class NewPurposeDialog(_TomlForm):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("New purpose"))
        self._name = LineInput(tr("Name"))
        self._template = Picker(tr("Start from a model"))
        models = {
            (m.target, m.protocol, m.name): m
            for m in workspace.home.models.values()
            if not m.plugin_source
        }
        entries: list[Entry] = [(dotted(m.label, m.provider), m.ref) for m in models.values()]
        self._template.offer([(tr("Choose a model…"), None), *entries])
        name = self.add_field("name", self._name, tr("What a plugin will ask for."))
        self.lay_out(
            tr("Create"),
            side_by_side(name, Field(tr("Start from a model"), self._template)),
            *self._parts,
        )
        self._fill(TomlModel())
        self._template.activated.connect(self._copy_template)
        self._name.setFocus()

    @property
    def name(self) -> str:
        return self._name.text().strip()

    def operation(self) -> Operation:
        return operations.create_purpose(self.name, self._typed())

    def _copy_template(self) -> None:
        home = self.workspace.home
        if model := home.models.get(self._template.value()):
            self._fill(describe_toml_model(home, model))
