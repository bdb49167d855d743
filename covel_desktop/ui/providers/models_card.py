"""A provider's models."""

from collections.abc import Iterator

from covel_desktop.home.models import Model, Provider, Source, source_label
from covel_desktop.i18n import tr, tr_count
from covel_desktop.ui.providers.model_row import ModelRow
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.inputs import SearchInput
from covel_desktop.ui.widgets.labels import Label, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, column, fill, one_relayout, row
from covel_desktop.ui.workspace import Workspace

_FIRST_ROWS, _MORE_ROWS = 12, 48
_MOST_WITHOUT_SEARCH = 5
_ALL = "all"


class ModelsCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(gap=SMALL)
        self._workspace = workspace
        self._provider = Provider("")
        self._models: list[Model] = []
        self._can_edit = True
        self._limit = _FIRST_ROWS
        self._source = _ALL
        self._add = Button(tr("Add model"), self._add_models, "link", "add")
        self._search = SearchInput(tr("Search these models"))
        sources = {
            _ALL: tr("All"),
            Source.TOML: "llm.toml",
            Source.SETTINGS: source_label(Source.SETTINGS),
        }
        self._sources = Segments(sources, _ALL)
        self._none = Paragraph(role="muted")
        self._more = Button("", self._show_more, "link")
        # Rows are used again: building them is slow, and would swallow a click that is under way.
        self._rows: list[ModelRow] = []
        self._column = column(gap=SMALL)
        self._drawing = Gradual(self)
        heading = row(Label(tr("Models"), "strong"), self._sources, STRETCH, self._add)
        fill(self.body, heading, self._search, self._column, self._none, self._more)
        self._search.textChanged.connect(self._draw)
        self._sources.picked.connect(self._filter_source)

    def display(
        self, provider: Provider, models: list[Model], *, is_another: bool, can_edit: bool
    ) -> None:
        if provider is self._provider and models == self._models:
            return
        self._provider, self._models, self._can_edit = provider, models, can_edit
        has_both = 0 < len(provider.base_models) < len(provider.models)
        has_many = len(provider.models) > _MOST_WITHOUT_SEARCH
        if is_another or not has_both:
            self._source = _ALL
            self._sources.select(_ALL)
        if is_another or not has_many:
            self._limit = _FIRST_ROWS
            self._search.clear()
        self._sources.setVisible(has_both)
        self._search.setVisible(has_many)
        self._add.setEnabled(can_edit)
        self._draw()

    def _draw(self) -> None:
        matches = self._search.matcher()
        models = [
            model
            for model in self._models
            if matches(model.model_id, model.name)
            and self._source in (_ALL, Source.TOML if model.toml_purpose else Source.SETTINGS)
        ]
        hidden = len(models) - self._limit
        self._more.setVisible(hidden > 0)
        self._more.display(
            tr_count("Show {count} more", "Show {count} more", min(hidden, _MORE_ROWS))
        )
        none = (
            tr("Nothing matches")
            if self._models
            else tr("No models yet. Add one to use this provider.")
        )
        self._none.display("" if models else none)
        for spare in self._rows[min(len(models), self._limit) :]:
            spare.hide()
        self._drawing.start(self._fill(models[: self._limit]))

    def _fill(self, models: list[Model]) -> Iterator[None]:
        # Rows that exist are all redrawn at once, so that none stands for another model meanwhile.
        with one_relayout(self.body):
            for existing, model in zip(self._rows, models, strict=False):
                existing.display(model, self._can_edit)
        for model in models[len(self._rows) :]:
            self._rows.append(ModelRow(self._workspace))
            self._column.addWidget(self._rows[-1])
            self._rows[-1].display(model, self._can_edit)
            yield

    def _filter_source(self, source: str) -> None:
        self._source = source
        self._draw()

    def _show_more(self) -> None:
        self._limit += _MORE_ROWS
        self._draw()

    def _add_models(self) -> None:
        from covel_desktop.ui.providers.add_dialogs import AddModelsDialog

        self._workspace.finish_editing()
        AddModelsDialog(self._workspace, self._provider.id).open()
