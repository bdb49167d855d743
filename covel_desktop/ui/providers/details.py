"""One provider: its connection, its key and its models."""

from covel_desktop.home import operations
from covel_desktop.home.editing import Operation
from covel_desktop.home.models import Model, Provider, Source, source_label
from covel_desktop.i18n import tr
from covel_desktop.ui.providers.key_field import KeyField
from covel_desktop.ui.providers.models_card import ModelsCard
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import confirm
from covel_desktop.ui.widgets.fields import Field, SavedField, may_leave, side_by_side
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.widgets.labels import Badge, Line
from covel_desktop.ui.widgets.layout import STRETCH, Card, Scroller, fill, row
from covel_desktop.ui.widgets.model_words import number_text, source_meaning, url_preview
from covel_desktop.ui.widgets.origin_banner import OriginBanner
from covel_desktop.ui.widgets.page import Page
from covel_desktop.ui.widgets.protocol_picker import ProtocolPicker


class ProviderDetails(Scroller):
    def __init__(self, page: Page) -> None:
        super().__init__(parent=page)
        workspace = page.workspace
        self._workspace = workspace
        self._provider = Provider("")
        self._title = Line(role="heading")
        self._sources = {source: Badge(source_label(source)) for source in Source}
        for source, badge in self._sources.items():
            badge.setToolTip(source_meaning(source))
        self._delete = Button(tr("Delete provider"), self._confirm_delete, "icon", "delete")
        self._new_origin = OriginBanner(workspace)
        self._address_input = LineInput(tr("API address"))
        self._address = SavedField(workspace, self._address_input, self._address_change)
        self._key = KeyField(workspace)
        self._protocol_picker = ProtocolPicker(can_inherit=False)
        self._protocol = Field(tr("Protocol"), self._protocol_picker)
        multiplier = LineInput(tr("Price multiplier"), "1")
        multiplier.setToolTip(tr("It changes only the game's cost estimates."))
        self._multiplier = SavedField(workspace, multiplier, self._multiplier_change)
        self._models = ModelsCard(workspace)
        connection = Card(
            row(self._title, *self._sources.values(), STRETCH, self._delete),
            self._new_origin,
            self._address,
            self._key,
            side_by_side((self._protocol, 3), self._multiplier),
        )
        fill(self.body, connection, self._models)
        self._address_input.textChanged.connect(self._explain_address)
        self._protocol_picker.picked.connect(self._save_protocol)

    def display(
        self, provider: Provider, models: list[Model], *, is_another: bool, can_edit: bool
    ) -> None:
        if is_another:
            self.verticalScrollBar().setValue(0)
        if provider is not self._provider:
            self._provider = provider
            self._show_connection(is_another, can_edit)
        self._new_origin.describe(provider.id)
        self._key.describe(provider, is_another)
        self._models.display(provider, models, is_another=is_another, can_edit=can_edit)

    def finish_editing(self) -> bool:
        return may_leave(self._address, self._key, self._multiplier)

    def _show_connection(self, is_another: bool, can_edit: bool) -> None:
        home, provider = self._workspace.home, self._provider
        connection = provider.connection
        self._title.display(provider.label)
        sources = {model.source for model in provider.base_models}
        for source, badge in self._sources.items():
            badge.setVisible(bool(connection) if source is Source.SETTINGS else source in sources)
        self._delete.setVisible(can_edit and not provider.base_models)
        is_editable = can_edit and connection is not None and not connection.source
        self._address_input.setEnabled(is_editable)
        self._address_input.setPlaceholderText(
            provider.models[0].shown_url if provider.models else ""
        )
        address = connection.base_url if connection else provider.models[0].shown_url
        self._address.display(address, discard_typing=is_another)
        self._explain_address()
        self._protocol_picker.setEnabled(is_editable)
        self._protocol.show_error("")
        self._show_protocol()
        multiplier = home.settings.models.multipliers.get(provider.id)
        self._multiplier.setEnabled(can_edit)
        self._multiplier.display(number_text(multiplier), discard_typing=is_another)

    def _show_protocol(self) -> None:
        provider = self._provider
        self._protocol_picker.describe(self._workspace.home, provider.family, "", provider.protocol)

    def _explain_address(self) -> None:
        home, provider = self._workspace.home, self._provider
        if not provider.base_models:
            note = ""
        elif provider.connection:
            note = tr("For the local models only. The others keep their own address.")
        elif home.toml.is_default:
            note = tr("This is the game's default, used while it has no llm.toml to read.")
        else:
            note = tr("Each model has its own, in llm.toml. Edit the model to change it.")
        address = self._address_input.text().strip() or self._address_input.placeholderText()
        model_id = provider.models[-1].model_id if provider.models else ""
        preview = url_preview(home, address, provider.protocol, model_id)
        self._address.hint.display("\n".join(filter(None, [preview, note])))

    def _address_change(self, address: str) -> Operation:
        return operations.set_address(self._provider.id, address)

    def _multiplier_change(self, typed: str) -> Operation:
        return operations.set_multiplier(self._provider.id, typed)

    def _save_protocol(self) -> None:
        operation = operations.set_protocol(self._provider.id, self._protocol_picker.value())
        self._workspace.change(operation, failed=lambda e: self._protocol.show_error(e.message))
        self._show_protocol()

    def _confirm_delete(self) -> None:
        removal = operations.remove_provider(self._provider.id)
        confirm(
            self.window(),
            tr("Delete {name}?", name=self._provider.id),
            tr("Its models and its saved key go too, and purposes stop using them."),
            tr("Delete"),
            lambda: self._workspace.change(removal),
        )
