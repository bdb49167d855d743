"""A local model's ID, name, protocol and reasoning effort."""

from covel_desktop.home import operations
from covel_desktop.home.editing import Operation
from covel_desktop.home.models import Model
from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.forms import Form
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.widgets.model_words import effort_picker, url_preview
from covel_desktop.ui.widgets.protocol_picker import ProtocolPicker
from covel_desktop.ui.workspace import Workspace


class ModelDialog(Form):
    def __init__(self, workspace: Workspace, model: Model) -> None:
        super().__init__(workspace, tr("Edit {name}", name=model.label))
        self._model = model
        self._id = LineInput(tr("Model ID"), text=model.model_id)
        self._name = LineInput(tr("Name"), model.model_id, model.name)
        self._protocol = ProtocolPicker()
        self._effort = effort_picker(model.reasoning_effort or "")
        self.add_field("models", self._id, tr("Purposes that use this model follow a change."))
        self.add_field("name", self._name, tr("Only for you to read. The provider is sent the ID."))
        self.add_field("protocol", self._protocol, caption=tr("Protocol"))
        self.add_field("effort", self._effort)
        self.lay_out(tr("Save"), *self.fields.values())
        self._protocol.changed.connect(self._preview)
        self._id.textEdited.connect(self._preview)
        provider = workspace.home.provider_of(model)
        self._protocol.describe(
            workspace.home, provider.family, provider.protocol, model.protocol_override
        )
        self._shown = self._values()
        self._id.setFocus()

    def operation(self) -> Operation:
        changes = dict(self._values().items() - self._shown.items())
        return operations.edit_model(
            self._model.ref, self._model.label, dict(sorted(changes.items()))
        )

    def _values(self) -> dict[str, str]:
        return {
            "modelId": self._id.text(),
            "name": self._name.text(),
            "protocol": self._protocol.value(),
            "reasoningEffort": self._effort.value(),
        }

    def _preview(self) -> None:
        model, protocol = self._model, self._protocol.effective()
        self._effort.setEnabled(not self._protocol.is_evaluation() or bool(self._effort.value()))
        preview = url_preview(
            self.workspace.home, model.shown_url, protocol, self._id.text().strip()
        )
        self.fields["protocol"].hint.display(preview)
