"""A provider's key: its value, which one is in use, and where it is kept."""

from covel_desktop.contract.errors import CovelError
from covel_desktop.home import operations
from covel_desktop.home.editing import Operation
from covel_desktop.home.keys import Key, KeyPlace
from covel_desktop.home.models import Provider
from covel_desktop.home.provider_ids import key_variable
from covel_desktop.i18n import sentences, tr
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.fields import SavedField
from covel_desktop.ui.widgets.inputs import KeyInput
from covel_desktop.ui.widgets.labels import Badge
from covel_desktop.ui.widgets.layout import fill
from covel_desktop.ui.workspace import Workspace


class KeyField(SavedField):
    def __init__(self, workspace: Workspace) -> None:
        self._input = KeyInput()
        self._state = Badge()
        self._places = Segments(
            {p: p.label for p in (KeyPlace.FILE, KeyPlace.KEYRING)}, KeyPlace.FILE
        )
        self._remove = Button(tr("Remove the key"), self._remove_key, "icon", "delete")
        super().__init__(workspace, self._input, self._key_change, self._state)
        self._provider = Provider("")
        self._place = KeyPlace.FILE
        fill(self.heading, self._places, self._remove)
        self._places.picked.connect(self._pick_place)

    def describe(self, provider: Provider, is_another: bool) -> None:
        self._provider = provider
        key = self._workspace.home.keys.find(provider.id)
        if is_another:
            self._input.conceal()
        if not self.is_typing or is_another:
            self._place = (
                key.place
                if key and self._saved_key
                else KeyPlace.FILE
                if is_another
                else self._place
            )
        self._places.select(self._place)
        self._remove.setVisible(self._saved_key is not None)
        self.setVisible(not provider.models or not all(m.plugin_source for m in provider.models))
        self.display(
            key.value if key and key.place is KeyPlace.FILE else "", discard_typing=is_another
        )
        self._input.setPlaceholderText(
            tr("Saved. Paste another key here to replace it")
            if key and key.place is KeyPlace.KEYRING
            else tr("Paste the key here; it is saved when you leave the field")
        )
        self._show_state(key)

    @property
    def _saved_key(self) -> Key | None:
        key = self._workspace.home.keys.find(self._provider.id)
        return key if key and key.place is not KeyPlace.ENVIRONMENT else None

    def _show_state(self, key: Key | None) -> None:
        home, variable = self._workspace.home, key_variable(self._provider.id)
        if key:
            is_inherited = key.place is KeyPlace.ENVIRONMENT
            self._state.display(
                tr("From the environment") if is_inherited else tr("Configured"), "success"
            )
        elif self._provider.is_local:
            self._state.display(tr("Not needed"))
        else:
            self._state.display(tr("Not configured"), "warning")
        if key and key.place is KeyPlace.ENVIRONMENT:
            hint = tr(
                "The environment variable {variable} is in use. A key saved here comes first.",
                variable=variable,
            )
        elif self._place is KeyPlace.KEYRING:
            hint = tr(
                "Kept in the system keyring as {variable}. "
                "The game gets it only through “Start Covel with these keys”.",
                variable=variable,
            )
        else:
            hint = tr("Kept in keys.env as {variable}.", variable=variable)
        is_shadowed = key and key.place is KeyPlace.FILE and variable in home.keys.records.keyring
        shadowed = tr("It comes before the one in the system keyring.") if is_shadowed else ""
        self.hint.display(sentences(hint, shadowed))

    def _key_change(self, key: str) -> Operation:
        return operations.set_key(self._provider.id, key, self._place)

    def _pick_place(self, chosen: str) -> None:
        place = KeyPlace(chosen)
        if self.is_typing or self._saved_key is None:
            # At once, so that a key which has just been pasted never passes through the file.
            self._place = place
            self.describe(self._provider, is_another=False)
        self._workspace.tasks.start(self._use_place(place, self._provider.id))

    async def _use_place(self, place: KeyPlace, provider_id: str) -> None:
        try:
            if place is KeyPlace.KEYRING:
                await self._workspace.home.keys.vault.require()
        except CovelError as error:
            self._workspace.complain(error)
            # What has been pasted must not slip into the file unless the user says so.
            self._place = self._place if self.is_typing else KeyPlace.FILE
            self.describe(self._provider, is_another=False)
            return
        if provider_id != self._provider.id:
            return
        if self.is_typing:
            self.commit()
        elif self._saved_key:
            self._workspace.change(operations.move_key(provider_id, place))

    def _remove_key(self) -> None:
        self._workspace.change(operations.set_key(self._provider.id, ""))
