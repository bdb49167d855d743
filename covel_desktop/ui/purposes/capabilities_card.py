"""What the game takes a purpose's model to be able to do, and what it costs."""

from covel_desktop.home import operations
from covel_desktop.home.capabilities import FEATURES
from covel_desktop.home.generation import PRICES, TOKEN_LIMITS, effective_capabilities
from covel_desktop.home.purposes import Purpose, tag_label
from covel_desktop.i18n import listing, mark, tr
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Badge, Label, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, fill, row
from covel_desktop.ui.widgets.model_words import dotted, number_text
from covel_desktop.ui.workspace import Workspace

CHOICE_CAPTIONS = {"input": mark("Input"), "output": mark("Output"), "features": mark("Features")}


def choice_label(value: str) -> str:
    return tr(FEATURES[value]) if value in FEATURES else tag_label(value)


class CapabilitiesCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(gap=SMALL)
        self._workspace = workspace
        self._name = ""
        self._overridden = Badge(tr("Overridden"), "warning")
        self._reset = Button(tr("Reset"), self._reset_all, "link")
        self._reset.setAccessibleName(tr("Reset capabilities"))
        self._edit = Button(tr("Edit capabilities"), self._open_dialog, "link")
        self._summary = Paragraph(role="hint")
        title = Label(tr("Capabilities and prices"), "strong")
        fill(
            self.body, row(title, self._overridden, STRETCH, self._reset, self._edit), self._summary
        )

    def display(self, purpose: Purpose, is_another: bool, can_edit: bool) -> None:
        self._name = purpose.name
        self._overridden.setVisible(bool(purpose.capabilities))
        self._reset.setVisible(can_edit and bool(purpose.capabilities))
        self._edit.setEnabled(can_edit)
        known = effective_capabilities(purpose)
        lists = [
            tr(
                "{place}: {text}",
                place=tr(caption),
                text=listing([*map(choice_label, known[name])]),
            )
            for name, caption in CHOICE_CAPTIONS.items()
            if known.get(name)
        ]
        limits = [
            f"{tr(one.label)} {known[n]:,.0f}" for n, one in TOKEN_LIMITS.items() if n in known
        ]
        lines = [
            dotted(*lists),
            dotted(*limits) or tr("Limits unknown"),
            self._prices(purpose, known["pricing"]),
        ]
        self._summary.display("\n".join(filter(None, lines)))

    def _prices(self, purpose: Purpose, pricing: dict[str, float]) -> str:
        prices = [
            f"{tr(one.label)} ${number_text(pricing[n])}"
            for n, one in PRICES.items()
            if n in pricing
        ]
        if not prices:
            return tr("Prices unknown")
        multipliers = self._workspace.home.settings.models.multipliers
        multiplier = multipliers.get(purpose.model.provider_id if purpose.model else "", 1)
        times = f"{tr('Price multiplier')} ×{number_text(multiplier)}" if multiplier != 1 else ""
        return dotted(*prices, tr("for a million tokens"), times)

    def _reset_all(self) -> None:
        self._workspace.change(operations.reset_capabilities(self._name))

    def _open_dialog(self) -> None:
        from covel_desktop.ui.purposes.capabilities_dialog import CapabilitiesDialog

        self._workspace.finish_editing()
        CapabilitiesDialog(self._workspace, self._name).open()
