"""Adding a provider, and adding models to one."""

from functools import partial

from PySide6.QtWidgets import QWidget

from covel_desktop.contract.errors import CovelError
from covel_desktop.home import operations
from covel_desktop.home.editing import NeedsConsent, Operation
from covel_desktop.home.models import Provider
from covel_desktop.home.presets import find_preset, presets
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.i18n import tr
from covel_desktop.ui.providers.protocol_picker import ProtocolPicker
from covel_desktop.ui.theme import MEDIUM
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog, confirm
from covel_desktop.ui.widgets.fields import Field
from covel_desktop.ui.widgets.inputs import Entry, KeyInput, LineInput, Picker, TextInput
from covel_desktop.ui.widgets.layout import STRETCH, Item, column, row
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace


class _ModelsForm(Dialog):
    """It closes only once the save has succeeded; a failure is shown beside its field."""

    def __init__(self, parent: QWidget, workspace: Workspace, title: str) -> None:
        super().__init__(parent, title, 560)
        self._workspace = workspace
        self._failure = Banner("error")
        self._protocol = ProtocolPicker()
        self._models = TextInput(tr("Model IDs"), lines=(2, 4))
        self._fields = {
            "protocol": Field(
                tr("Protocol"),
                self._protocol,
                tr("For a model that answers with probabilities, such as Jev, pick Evaluation."),
            ),
            "models": Field(
                tr("Model IDs"), self._models, tr("One on each line, as the provider writes them.")
            ),
        }
        self._protocol.changed.connect(self._suggest_model)

    @property
    def provider_id(self) -> str:
        raise NotImplementedError

    def _operation(self, model_ids: list[str]) -> Operation:
        raise NotImplementedError

    def _lay_out(self, *items: Item) -> None:
        self.compose(
            *items,
            self._failure,
            STRETCH,
            other=Button(tr("Cancel"), self.reject),
            main=Button(tr("Add"), self._save, "primary"),
        )

    def _describe_protocols(self, *, reset: bool = False) -> None:
        provider = self._workspace.home.providers.get(self.provider_id) or Provider(
            self.provider_id
        )
        self._protocol.describe(provider.family, provider.protocol, reset=reset)

    def _suggest_model(self) -> None:
        preset = find_preset(self.provider_id)
        example = (preset and preset.evaluation_model) or "jev-latest"
        hint = tr("For example: {example}", example=example)
        self._models.setPlaceholderText(hint if self._protocol.is_evaluation() else "")

    def _save(self, agreed: tuple[str, ...] = ()) -> None:
        for field in self._fields.values():
            field.show_error("")
        self._failure.display("")
        try:
            operation = self._operation(operations.split_model_ids(self._models.text()))
            self._workspace.change(operation, agreed=agreed)
        except NeedsConsent as warning:
            confirm(
                self,
                tr("Are you sure?"),
                warning.message,
                warning.verb,
                partial(self._save, (*agreed, warning.cause)),
            )
        except CovelError as error:
            if at_fault := self._fields.get(str(error.place[0]) if error.place else ""):
                at_fault.show_error(error.message)
                at_fault.control.setFocus()
            else:
                self._failure.display(error.message)
            self.fit_height()
        else:
            self.accept()


class AddModelsDialog(_ModelsForm):
    def __init__(self, parent: QWidget, workspace: Workspace, provider_id: str) -> None:
        super().__init__(parent, workspace, tr("Add models to {provider}", provider=provider_id))
        self._provider_id = provider_id
        self._lay_out(*self._fields.values())
        self._describe_protocols()
        self._models.setFocus()

    @property
    def provider_id(self) -> str:
        return self._provider_id

    def _operation(self, model_ids: list[str]) -> Operation:
        return operations.add_models(self.provider_id, model_ids, protocol=self._protocol.value())


class AddProviderDialog(_ModelsForm):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, workspace, tr("Add provider"))
        self._wants_evaluation = False
        self._preset = Picker(tr("Provider"))
        self._preset.offer(_preset_entries(), "")
        self._id = LineInput(tr("Provider ID"), "my-relay")
        self._address = LineInput(tr("API address"))
        self._key = KeyInput()
        self._fields |= {
            "provider": Field(tr("Provider ID"), self._id),
            "address": Field(tr("API address"), self._address),
            "key": Field(
                tr("API key"),
                self._key,
                tr("Saved in Covel's keys.env, and sent only to this provider."),
            ),
        }
        who = (Field(tr("Provider"), self._preset), self._fields["provider"])
        self._lay_out(
            row(*((column(field, STRETCH, gap=0), 1) for field in who), gap=MEDIUM),
            *(self._fields[name] for name in ("address", "key", "protocol", "models")),
        )
        self._preset.activated.connect(self._use_preset)
        self._id.textEdited.connect(self._follow_id)
        self._follow_id()

    @property
    def provider_id(self) -> str:
        return normalise_id(self._id.text())

    def _operation(self, model_ids: list[str]) -> Operation:
        return operations.add_provider(
            self._id.text(),
            model_ids,
            address=self._address.text(),
            protocol=self._protocol.value(),
            key=self._key.text(),
        )

    def ask_for_evaluation(self) -> None:
        self._wants_evaluation = True
        self._protocol.pick_evaluation()

    def _use_preset(self) -> None:
        self._id.setText(self._preset.value())
        self._follow_id()
        # A provider that the home already has keeps its own address, shown as the placeholder.
        preset, is_known = (
            find_preset(self.provider_id),
            self.provider_id in self._workspace.home.providers,
        )
        self._address.setText(preset.base_url if preset and not is_known else "")
        self._describe_protocols(reset=True)
        if self._wants_evaluation:
            self._protocol.pick_evaluation()

    def _follow_id(self) -> None:
        home, preset = self._workspace.home, find_preset(self.provider_id)
        self._preset.select(preset.id if preset else "")
        known = home.providers.get(self.provider_id)
        usual = known.models[-1].shown_url if known and known.models else preset and preset.base_url
        self._address.setPlaceholderText(usual or "https://api.example.com/v1")
        if self.provider_id and home.provider_key(self.provider_id):
            self._key.setPlaceholderText(tr("Leave blank to keep the saved key"))
        else:
            self._key.setPlaceholderText(
                tr("Not needed on this computer") if preset and preset.is_local else ""
            )
        self._describe_protocols()


def _preset_entries() -> list[Entry]:
    entries: list[Entry] = [(tr("Custom provider"), "")]
    ordered = sorted(presets().values(), key=lambda preset: preset.label.casefold())
    for heading, is_local in ((tr("Cloud services"), False), (tr("On this computer"), True)):
        entries.append((f"— {heading} —", None))
        entries += [(p.label, p.id) for p in ordered if p.is_local == is_local]
    return entries
