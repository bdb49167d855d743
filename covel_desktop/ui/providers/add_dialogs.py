"""Adding a provider, and adding models to one."""

from dataclasses import replace

from PySide6.QtCore import QTimer

from covel_desktop.home import operations
from covel_desktop.home.editing import Operation
from covel_desktop.home.models import Provider, Source
from covel_desktop.home.presets import find_preset, presets
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, tr
from covel_desktop.ui.providers.efforts_dialog import EffortsDialog
from covel_desktop.ui.providers.model_list import ModelListButton
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.forms import Form
from covel_desktop.ui.widgets.inputs import Entry, KeyInput, LineInput, Picker, TextInput
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import fill
from covel_desktop.ui.widgets.model_words import url_preview
from covel_desktop.ui.widgets.protocol_picker import ProtocolPicker
from covel_desktop.ui.workspace import Workspace


class _ModelsForm(Form):
    def __init__(self, workspace: Workspace, title: str) -> None:
        super().__init__(workspace, title, 600)
        self._efforts: dict[str, str] = {}
        self._protocol = ProtocolPicker()
        self._models = TextInput(tr("Model IDs"), lines=(2, 4))
        hint = tr("For a model that answers with probabilities, such as Jev, pick Evaluation.")
        self.add_field("protocol", self._protocol, hint, caption=tr("Protocol"))
        models = self.add_field(
            "models", self._models, tr("One on each line, as the provider writes them.")
        )
        self._set_efforts = Button(tr("Reasoning effort…"), self._choose_efforts, "link")
        self._read_list = ModelListButton(self, self._models, self._typed_service)
        fill(models.heading, self._read_list, self._set_efforts)
        self._protocol.changed.connect(self._follow_choices)
        self._models.textChanged.connect(self._follow_choices)
        # The box grows with its lines, once Qt has laid them out.
        self._models.blockCountChanged.connect(lambda: QTimer.singleShot(0, self, self.fit_height))

    @property
    def provider_id(self) -> str:
        raise NotImplementedError

    @property
    def _provider(self) -> Provider:
        return self.workspace.home.providers.get(self.provider_id) or Provider(self.provider_id)

    @property
    def _model_ids(self) -> list[str]:
        return operations.split_model_ids(self._models.text())

    def _typed_service(self) -> tuple[str, str, str, str]:
        """The provider's ID, and the address, protocol and key as far as they are typed."""
        return self.provider_id, "", self._protocol.effective(), ""

    def _describe_protocols(self, saved: str | None = None) -> None:
        provider = self._provider
        self._protocol.describe(self.workspace.home, provider.family, provider.protocol, saved)

    def _follow_choices(self) -> None:
        preset, is_evaluation = find_preset(self.provider_id), self._protocol.is_evaluation()
        example = (preset and preset.evaluation_model) or "jev-latest"
        hint = tr("For example: {example}", example=example)
        self._models.setPlaceholderText(hint if is_evaluation else "")
        self._set_efforts.setEnabled(bool(self._model_ids) and not is_evaluation)
        self._show_preview()

    def _preview(self) -> str:
        _, address, protocol, _ = self._typed_service()
        model_id = next(iter(self._model_ids), "")
        known = (
            self._provider.models[-1].shown_url if self._provider.models else self._provider.address
        )
        return url_preview(self.workspace.home, address.strip() or known, protocol, model_id)

    def _show_preview(self) -> None:
        raise NotImplementedError

    def _choose_efforts(self) -> None:
        EffortsDialog(self, self._model_ids, self._efforts).open()


class AddModelsDialog(_ModelsForm):
    def __init__(self, workspace: Workspace, provider_id: str) -> None:
        super().__init__(workspace, tr("Add models to {provider}", provider=provider_id))
        self._provider_id = provider_id
        self._url = Paragraph(role="hint")
        self.lay_out(tr("Add"), *self.fields.values(), self._url)
        self._describe_protocols()
        self._models.setFocus()

    @property
    def provider_id(self) -> str:
        return self._provider_id

    def operation(self) -> Operation:
        return operations.add_models(
            self.provider_id,
            self._model_ids,
            protocol=self._protocol.value(),
            efforts=self._efforts,
        )

    def _show_preview(self) -> None:
        self._url.display(self._preview())


class AddProviderDialog(_ModelsForm):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Add provider"))
        self._wants_evaluation = False
        self._purpose = ""
        self._preset = Picker(tr("Provider"))
        self._preset.offer(_preset_entries(workspace.home), "")
        self._id = LineInput(tr("Provider ID"), "my-relay")
        self._address = LineInput(tr("API address"))
        self._key = KeyInput()
        self.lay_out(
            tr("Add"),
            side_by_side(Field(tr("Provider"), self._preset), self.add_field("provider", self._id)),
            self.add_field("address", self._address),
            self.add_field(
                "key", self._key, tr("Saved in Covel's keys.env, and sent only to this provider.")
            ),
            self.fields["protocol"],
            self.fields["models"],
        )
        self._preset.activated.connect(self._pick_preset)
        self._id.textEdited.connect(self._follow_id)
        self._address.textChanged.connect(self._show_preview)
        self._follow_id()

    @property
    def provider_id(self) -> str:
        return normalise_id(self._id.text())

    def operation(self) -> Operation:
        operation = operations.add_provider(
            self._id.text(),
            self._model_ids,
            address=self._address.text(),
            protocol=self._protocol.value(),
            key=self._key.text(),
            efforts=self._efforts,
            purpose=self._purpose,
        )
        if self._provider.connection is None:
            return operation
        # In the history, undoing “Added my-relay” would seem to take the whole provider away.
        return replace(operation, description=tr("Added {name}", name=listing(self._model_ids, 3)))

    def ask_for_evaluation(self, purpose: str = "") -> None:
        self._purpose = purpose
        self._wants_evaluation = True
        self._protocol.pick_evaluation()

    def use_preset(self, preset_id: str, model_ids: list[str] | None = None) -> None:
        self._id.setText(preset_id)
        self._follow_id()
        # A provider that the home already has keeps its own address, shown as the placeholder.
        preset, is_known = find_preset(preset_id), preset_id in self.workspace.home.providers
        self._address.setText(preset.base_url if preset and not is_known else "")
        self._describe_protocols("")
        if self._wants_evaluation:
            self._protocol.pick_evaluation()
        if model_ids:
            self._models.setPlainText("\n".join(model_ids))

    def _pick_preset(self) -> None:
        """For the game's default provider, a key is all that the user need know."""
        is_untouched = self._model_ids in ([], self._default_models())
        self.use_preset(self._preset.value())
        if is_untouched and not self._wants_evaluation:
            self._models.setPlainText("\n".join(self._default_models()))

    def _default_models(self) -> list[str]:
        return [one.model_id for one in self._provider.models if one.source is Source.DEFAULT]

    def _typed_service(self) -> tuple[str, str, str, str]:
        return self._id.text(), self._address.text(), self._protocol.effective(), self._key.text()

    def _show_preview(self) -> None:
        # The line is always there, so that the form does not jump at the first letter.
        self.fields["address"].hint.display(
            self._preview() or tr("The provider's documentation calls it the base URL.")
        )

    def _follow_id(self) -> None:
        home, preset, provider = self.workspace.home, find_preset(self.provider_id), self._provider
        self._preset.select(preset.id if preset else self.provider_id)
        is_altered = self.provider_id not in ("", self._id.text().strip().lower())
        altered = tr(
            "Saved as “{provider}”: only a–z, 0–9 and “-” are kept.", provider=self.provider_id
        )
        self.fields["provider"].hint.display(altered if is_altered else "")
        usual = provider.models[-1].shown_url if provider.models else preset and preset.base_url
        self._address.setPlaceholderText(usual or "https://api.example.com/v1")
        if self.provider_id and home.keys.find(self.provider_id):
            self._key.setPlaceholderText(tr("Leave blank to keep the saved key"))
        else:
            self._key.setPlaceholderText(
                tr("Not needed on this computer") if preset and preset.is_local else ""
            )
        self._describe_protocols()


def _preset_entries(home: Home) -> list[Entry]:
    entries: list[Entry] = [(tr("Custom provider"), "")]
    if own := [p for p in home.providers.values() if p.connection and not find_preset(p.id)]:
        heading = tr("Already added")
        entries += [(f"— {heading} —", None), *((p.label, p.id) for p in own)]
    ordered = sorted(presets().values(), key=lambda preset: preset.label.casefold())
    for heading, is_local in ((tr("Cloud services"), False), (tr("On this computer"), True)):
        entries.append((f"— {heading} —", None))
        entries += [(p.label, p.id) for p in ordered if p.is_local == is_local]
    return entries
