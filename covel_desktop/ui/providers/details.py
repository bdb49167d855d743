"""One provider: its address, its key and its models."""

from functools import partial

from covel_desktop.home import operations
from covel_desktop.home.editing import why_settings_are_locked
from covel_desktop.home.models import Model, Provider
from covel_desktop.home.provider_ids import key_variable
from covel_desktop.i18n import tr
from covel_desktop.ui.providers.models_card import ModelsCard
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import confirm
from covel_desktop.ui.widgets.fields import SavedField
from covel_desktop.ui.widgets.inputs import KeyInput, LineInput
from covel_desktop.ui.widgets.labels import Badge, Line
from covel_desktop.ui.widgets.layout import Card, Scroller, fill, row
from covel_desktop.ui.workspace import Workspace


class ProviderDetails(Scroller):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.provider_id = ""
        self._title = Line(role="heading")
        self._delete = Button(tr("Delete provider"), self._confirm_delete, "icon", "delete")
        self._address_input = LineInput(tr("API address"))
        self._address = SavedField(tr("API address"), self._address_input, self._save_address)
        self._key_input = KeyInput(tr("Paste the key here; it is saved when you leave the field"))
        self._key_state = Badge()
        self._key = SavedField(tr("API key"), self._key_input, self._save_key, self._key_state)
        self._models = ModelsCard(workspace)
        connection = Card(row((self._title, 1), self._delete), self._address, self._key)
        fill(self.body, connection, self._models)

    def display(self, provider: Provider, models: list[Model]) -> None:
        is_another = provider.id != self.provider_id
        if is_another:
            self._key_input.conceal()
            self.verticalScrollBar().setValue(0)
        self.provider_id = provider.id
        self._title.display(provider.label)
        is_locked = bool(why_settings_are_locked(self._workspace.home))
        self._delete.setVisible(not provider.base_models and not is_locked)
        self._show_address(provider, is_another, is_locked)
        self._show_key(provider, is_another)
        self._models.display(provider, models)

    def finish_editing(self) -> bool:
        return all([self._address.may_leave(), self._key.may_leave()])

    def _show_address(self, provider: Provider, is_another: bool, is_locked: bool) -> None:
        connection = provider.connection
        self._address_input.setEnabled(connection is not None and not is_locked)
        self._address_input.setPlaceholderText(
            provider.models[0].shown_url if provider.models else ""
        )
        address = connection.base_url if connection else provider.models[0].shown_url
        self._address.display(address, discard_typing=is_another)
        if not provider.base_models:
            hint = ""
        elif connection:
            hint = tr("For the local models only. The others keep their own address.")
        elif self._workspace.home.toml.is_default:
            hint = tr("This is the game's default, used while it has no llm.toml to read.")
        else:
            hint = tr("It is set in llm.toml.")
        self._address.hint.display(hint)

    def _show_key(self, provider: Provider, is_another: bool) -> None:
        key = self._workspace.home.provider_key(provider.id)
        self._key.display(
            key.value if key and not key.from_environment else "", discard_typing=is_another
        )
        self._key.hint.display(
            tr("Kept in keys.env as {variable}.", variable=key_variable(provider.id))
        )
        if key:
            state = tr("From the environment") if key.from_environment else tr("Configured")
            self._key_state.display(state, "success")
        elif provider.is_local:
            self._key_state.display(tr("Not needed on this computer"))
        else:
            self._key_state.display(tr("Not configured"), "warning")

    def _save_address(self, address: str, agreed: list[str]) -> None:
        operation = operations.set_address(self.provider_id, address)
        self._workspace.change(operation, agreed=agreed)

    def _save_key(self, key: str, _: list[str]) -> None:
        self._workspace.change(operations.set_key(self.provider_id, key))

    def _confirm_delete(self) -> None:
        remove = partial(self._workspace.change, operations.remove_provider(self.provider_id))
        confirm(
            self.window(),
            tr("Delete {name}?", name=self.provider_id),
            tr("Its models and its saved key go too, and purposes stop using them."),
            tr("Delete"),
            lambda: self._workspace.attempt(remove),
        )
