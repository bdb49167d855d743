"""The list of providers beside the selected one's details."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from covel_desktop.home.models import Model, Provider
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.i18n import tr, tr_count
from covel_desktop.playground.targets import BUILTIN_KEY
from covel_desktop.ui.providers.details import ProviderDetails
from covel_desktop.ui.providers.dialogs import AddProviderDialog
from covel_desktop.ui.providers.provider_list import ProviderList, ProviderRow
from covel_desktop.ui.theme import LARGE
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.home_banner import HomeBanner
from covel_desktop.ui.widgets.inputs import SearchInput
from covel_desktop.ui.widgets.layout import Scroller, column, fill, row
from covel_desktop.ui.widgets.notices import Banner, EmptyState
from covel_desktop.ui.widgets.page import Page
from covel_desktop.ui.workspace import Workspace


class ProvidersPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        self._add = Button(tr("Add provider"), self._add_provider, "primary", "add")
        summary = tr("The services that Covel can call, with their keys and models.")
        super().__init__(workspace, tr("Providers & Models"), summary, self._add)
        self._trouble = HomeBanner(workspace)
        self._welcome = Banner(
            "info",
            tr("Welcome! Covel has no settings in this folder yet."),
            tr("Add a provider and its key, then choose what each model does under Purposes."),
            Button(
                tr("Try evaluation without a key"),
                lambda: workspace.playground_requested.emit(BUILTIN_KEY),
            ),
        )
        self._search = SearchInput(tr("Search providers and models"))
        self._list = ProviderList()
        self._details = ProviderDetails(workspace)
        self._right = QStackedWidget()
        self._right.addWidget(self._details)
        self._right.addWidget(
            Scroller(
                EmptyState(
                    "search", tr("Nothing matches"), tr("Try another word, or add a provider.")
                )
            )
        )
        left = QWidget()
        left.setFixedWidth(240)
        column(self._search, self._list, on=left)
        fill(self.body, self._trouble, self._welcome, (row(left, (self._right, 1), gap=LARGE), 1))
        self._search.textChanged.connect(self.redraw)
        self._list.currentRowChanged.connect(
            self._switch_provider, Qt.ConnectionType.QueuedConnection
        )

    def redraw(self) -> None:
        self._show_providers(self._list.selected())

    def select(self, key: str) -> None:
        self._search.clear()
        self._show_providers(normalise_id(key))

    def finish_editing(self) -> bool:
        return self._details.finish_editing()

    def _show_providers(self, selected: str | None) -> None:
        home = self.workspace.home
        self._add.setEnabled(self._trouble.describe())
        self._welcome.setVisible(home.is_empty)
        matching = [p for p in home.providers.values() if self._is_named(p) or self._models(p)]
        self._list.display([self._row(provider) for provider in matching], selected)
        self._show_details()

    def _switch_provider(self) -> None:
        if self.finish_editing():
            self._show_details()
        else:
            self._show_providers(self._details.provider_id)

    def _show_details(self) -> None:
        provider = self.workspace.home.providers.get(self._list.selected() or "")
        self._right.setCurrentIndex(0 if provider else 1)
        if provider:
            self._details.display(provider, self._models(provider))

    def _is_named(self, provider: Provider) -> bool:
        return self._search.matches(provider.id, provider.label)

    def _models(self, provider: Provider) -> list[Model]:
        if self._is_named(provider):
            return provider.models
        return [
            model for model in provider.models if self._search.matches(model.model_id, model.name)
        ]

    def _row(self, provider: Provider) -> ProviderRow:
        summary = tr_count("{count} model", "{count} models", len(provider.models))
        lacks_key = any(map(self.workspace.home.lacks_key, provider.models[:1]))
        if lacks_key:
            summary += " · " + tr("no key")
        return ProviderRow(provider.id, provider.label, summary, lacks_key)

    def _add_provider(self) -> None:
        self.finish_editing()
        dialog = AddProviderDialog(self.window(), self.workspace)
        dialog.accepted.connect(lambda: self.select(dialog.provider_id))
        dialog.open()
