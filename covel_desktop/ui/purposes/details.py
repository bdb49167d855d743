"""One purpose: its model, its chain, its capabilities and its generation settings."""

from covel_desktop.ui.purposes.capabilities_card import CapabilitiesCard
from covel_desktop.ui.purposes.chain_card import ChainCard
from covel_desktop.ui.purposes.generation_card import GenerationCard
from covel_desktop.ui.purposes.model_card import ModelCard
from covel_desktop.ui.widgets.layout import Scroller, fill
from covel_desktop.ui.workspace import Workspace


class PurposeDetails(Scroller):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._model = ModelCard(workspace)
        self._chain = ChainCard(workspace)
        self._generation = GenerationCard(workspace)
        self._capabilities = CapabilitiesCard(workspace)
        fill(self.body, self._model, self._chain, self._generation, self._capabilities)

    def display(self, name: str, *, is_another: bool, can_edit: bool) -> None:
        purpose = self._workspace.home.purpose(name)
        if is_another:
            self.verticalScrollBar().setValue(0)
        self._model.display(purpose, is_another, can_edit)
        self._chain.display(purpose)
        self._generation.display(purpose, is_another, can_edit)
        self._capabilities.display(purpose, can_edit)

    def finish_editing(self) -> bool:
        return self._generation.finish_editing()
