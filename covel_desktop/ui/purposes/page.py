"""Every purpose, with the evaluation ones apart."""

from covel_desktop.contract.protocols import EVALUATION
from covel_desktop.home.purposes import DEFAULT_EVALUATION_PURPOSE
from covel_desktop.i18n import tr
from covel_desktop.ui.purposes.card import PurposeCard
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.home_banner import HomeBanner
from covel_desktop.ui.widgets.labels import Label, Paragraph
from covel_desktop.ui.widgets.layout import Scroller, clear, column, fill
from covel_desktop.ui.widgets.page import Page
from covel_desktop.ui.workspace import Workspace


class PurposesPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        summary = tr("Which model does each job in the game. A choice is saved at once.")
        super().__init__(workspace, tr("Purposes"), summary)
        self._trouble = HomeBanner(workspace)
        self._names: list[list[str]] = []
        self._cards: list[PurposeCard] = []
        self._groups = column(gap=SMALL), column(gap=SMALL)
        about = tr(
            "Evaluation models answer a plugin's questions. "
            "Choosing one changes nothing in play until a plugin uses it."
        )
        heading = column(Label(tr("Evaluation"), "strong"), Paragraph(about, "hint"), gap=2)
        heading.setContentsMargins(0, SMALL, 0, 0)
        fill(
            self.body,
            self._trouble,
            (Scroller(self._groups[0], heading, self._groups[1], gap=SMALL), 1),
        )

    def redraw(self) -> None:
        home = self.workspace.home
        purposes = [
            home.purpose(n) for n in dict.fromkeys([*home.purposes, DEFAULT_EVALUATION_PURPOSE])
        ]
        names = [
            [p.name for p in purposes if (p.tag == EVALUATION) is side] for side in (False, True)
        ]
        # Cards are kept while the list is the same, so that the keyboard focus stays put.
        if names != self._names:
            self._names, self._cards = names, []
            for group, members in zip(self._groups, names, strict=True):
                clear(group)
                cards = [PurposeCard(self.workspace, name) for name in members]
                fill(group, *cards)
                self._cards += cards
        can_edit = self._trouble.describe()
        for card in self._cards:
            card.display(can_edit)
