"""The list of providers beside the selected one's details."""

from functools import partial
from pathlib import Path

from covel_desktop.home.models import Provider, Source
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.i18n import tr, tr_count
from covel_desktop.ui.providers.details import ProviderDetails
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry
from covel_desktop.ui.widgets.dialogs import choose_path
from covel_desktop.ui.widgets.inputs import SearchInput
from covel_desktop.ui.widgets.item_list import ItemList, ItemRow
from covel_desktop.ui.widgets.list_page import ListPage
from covel_desktop.ui.widgets.model_words import dotted
from covel_desktop.ui.widgets.notices import Banner
from covel_desktop.ui.workspace import Workspace


class ProvidersPage(ListPage):
    def __init__(self, workspace: Workspace) -> None:
        self._add = Button(tr("Add provider"), self._add_provider, "primary", "add")
        more = MenuButton(tr("More"), self._menu, "plain")
        summary = tr("The services that Covel can call, with their keys and models.")
        super().__init__(workspace, tr("Providers & Models"), summary, more, self._add)
        self._welcome = Banner(
            "info",
            tr("Welcome! Covel has no settings in this folder yet."),
            tr("Add a provider and its key, then choose what each model does under Purposes."),
            Button(tr("Find local servers"), self._find_local_servers),
            Button(tr("Try evaluation without a key"), self._try_builtin),
        )
        self._search = SearchInput(tr("Search providers and models"))
        self._search.setPlaceholderText(tr("Search"))
        self._details = ProviderDetails(self)
        self._rows: list[tuple[ItemRow, str]] = []
        """Each with all the words that find it."""
        self.lay_out(
            ItemList(tr("Providers")), self._search, self._details, notices=(self._welcome,)
        )
        own = (p.id for p in workspace.home.providers.values() if not _is_only_the_default(p))
        self._shown = next(own, "")

    def redraw(self) -> None:
        self._rows = [(self._row(p), _words(p)) for p in self.workspace.home.providers.values()]
        super().redraw()
        self._add.setEnabled(self.can_edit)
        self._welcome.setVisible(self.workspace.home.is_empty)

    def select(self, key: str) -> None:
        super().select(normalise_id(key))

    def finish_editing(self) -> bool:
        return self._details.finish_editing()

    def rows(self) -> list[ItemRow]:
        matches = self._search.matcher()
        return [row for row, words in self._rows if matches(words)]

    def show_details(self, key: str, *, is_another: bool) -> None:
        provider, matches = self.workspace.home.providers[key], self._search.matcher()
        is_named = matches(key, provider.label)
        models = [
            model for model in provider.models if is_named or matches(model.model_id, model.name)
        ]
        self._details.display(provider, models, is_another=is_another, can_edit=self.can_edit)

    def _row(self, provider: Provider) -> ItemRow:
        home, worry = self.workspace.home, ""
        if home.unapproved_origins(provider.id):
            worry = tr("new address")
        elif any(map(home.lacks_key, provider.models[:1])):
            worry = tr("no key")
        count = tr_count("{count} model", "{count} models", len(provider.models))
        return ItemRow(
            provider.id, provider.label, dotted(count, worry), bool(worry), provider.id[:2].upper()
        )

    def _menu(self) -> list[MenuEntry]:
        return [
            (
                tr("Find local servers"),
                "search",
                self._find_local_servers if self.can_edit else None,
            ),
            (tr("Import…"), "download", self._import if self.can_edit else None),
            (tr("Export…"), "upload", self._export),
        ]

    def _add_provider(self) -> None:
        from covel_desktop.ui.providers.add_dialogs import AddProviderDialog

        self.finish_editing()
        dialog = AddProviderDialog(self.workspace)
        dialog.accepted.connect(lambda: self.select(dialog.provider_id))
        dialog.open()

    def _try_builtin(self) -> None:
        from covel_desktop.playground.targets import BUILTIN_KEY

        self.workspace.playground_requested.emit(BUILTIN_KEY)

    def _find_local_servers(self) -> None:
        from covel_desktop.ui.providers.local_servers import LocalServersDialog

        LocalServersDialog(self.workspace).open()

    def _import(self) -> None:
        from covel_desktop.home.operations.transfer import import_providers, read_providers

        def take(path: Path) -> None:
            self.workspace.attempt(
                lambda: self.workspace.change(import_providers(read_providers(path)))
            )

        choose_path(self, tr("Import providers"), take, pattern="JSON (*.json)")

    def _export(self) -> None:
        from covel_desktop.home.operations.transfer import FILE_NAME, export_providers

        def write(path: Path) -> None:
            export = partial(export_providers, self.workspace.home, path)
            self.workspace.attempt(lambda: self.workspace.announce(export()))

        choose_path(self, tr("Export providers"), write, pattern="JSON (*.json)", save_as=FILE_NAME)


def _is_only_the_default(provider: Provider) -> bool:
    return not provider.connection and all(m.source is Source.DEFAULT for m in provider.models)


def _words(provider: Provider) -> str:
    return "\n".join(
        [provider.id, provider.label, *(f"{m.model_id}\n{m.name}" for m in provider.models)]
    )
