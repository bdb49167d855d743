"""One purpose: its model, its chain, its generation settings and its capabilities."""

from collections.abc import Iterator

from covel_desktop.ui.purposes.capabilities_card import CapabilitiesCard
from covel_desktop.ui.purposes.chain_card import ChainCard
from covel_desktop.ui.purposes.generation_card import GenerationCard
from covel_desktop.ui.purposes.model_card import ModelCard
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.layout import Scroller
from covel_desktop.ui.widgets.page import Page

_CARDS = (ModelCard, ChainCard, GenerationCard, CapabilitiesCard)


class PurposeDetails(Scroller):
    def __init__(self, page: Page) -> None:
        super().__init__(parent=page)
        self._workspace = page.workspace
        self._cards: list[ModelCard | ChainCard | GenerationCard | CapabilitiesCard] = []
        self._drawing = Gradual(self)

    def display(self, name: str, *, is_another: bool, can_edit: bool) -> None:
        if is_another:
            self.verticalScrollBar().setValue(0)
        for card in self._cards:
            card.display(self._workspace.home.purpose(name), is_another, can_edit)
        self._drawing.start(self._add_cards(name, can_edit))

    def finish_editing(self) -> bool:
        return all(
            card.finish_editing() for card in self._cards if isinstance(card, GenerationCard)
        )

    def _add_cards(self, name: str, can_edit: bool) -> Iterator[None]:
        for kind in _CARDS[len(self._cards) :]:
            self._cards.append(card := kind(self._workspace))
            self.body.addWidget(card)
            card.display(self._workspace.home.purpose(name), True, can_edit)
            yield
