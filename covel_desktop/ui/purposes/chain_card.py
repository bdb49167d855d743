"""Where a purpose's requests go: its model, then each fallback."""

from PySide6.QtWidgets import QBoxLayout

from covel_desktop.contract.address import is_loopback
from covel_desktop.home import operations
from covel_desktop.home.lapses import CHAINED_TAGS, fallback_complaint
from covel_desktop.home.models import Model, source_label
from covel_desktop.home.purposes import Purpose
from covel_desktop.home.routing import fallbacks
from covel_desktop.i18n import tr
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.fields import Field
from covel_desktop.ui.widgets.inputs import Entry, Picker
from covel_desktop.ui.widgets.labels import Badge, Label, Line
from covel_desktop.ui.widgets.layout import STRETCH, Card, clear, column, fill, row
from covel_desktop.ui.widgets.model_words import dotted, route
from covel_desktop.ui.workspace import Workspace

# One call makes at most this many requests.
_MOST_SHOWN = 8


class ChainCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(gap=SMALL)
        self._workspace = workspace
        self._name = ""
        self._drawn: list[list[str]] = []
        self._hops = column(gap=SMALL)
        self._picker = Picker(tr("If it fails, use"))
        self._fallback = Field(tr("If it fails, use"), self._picker)
        fill(self.body, Label(tr("Where its requests go"), "strong"), self._hops, self._fallback)
        self._picker.activated.connect(self._save)

    def display(self, purpose: Purpose, is_another: bool, can_edit: bool) -> None:
        home = self._workspace.home
        self._name = purpose.name
        self.setVisible(purpose.model is not None)
        can_fall_back = purpose.tag in CHAINED_TAGS
        chain = [purpose, *(fallbacks(home, purpose.name) if can_fall_back else ())][:_MOST_SHOWN]
        hops = [self._describe(one, purpose) for one in chain]
        if hops != self._drawn:
            self._drawn = hops
            clear(self._hops)
            fill(self._hops, *(_hop(number, *lines) for number, lines in enumerate(hops, start=1)))
        spares = {
            other.name: dotted(other.name, other.model.label)
            for other in home.purposes.values()
            if other.model
            and not other.binding_fault
            and not fallback_complaint(home, purpose, other)
        }
        entries: list[Entry] = [(tr("No fallback"), ""), *((spares[name], name) for name in spares)]
        is_bad = purpose.fallback is not None and purpose.fallback not in spares
        if is_bad:
            entries.append((purpose.fallback or "", None))
        self._picker.offer(entries, None if is_bad else purpose.fallback or "")
        self._picker.setEnabled(can_edit and not home.toml.rejections)
        self._fallback.setVisible(can_fall_back)
        how = tr("A fallback is another purpose of the same kind. Make one with “New purpose”.")
        self._fallback.hint.display("" if spares else how)
        bad = tr("The game cannot use this fallback: it is missing, of another kind, or a loop.")
        self._fallback.show_error(bad if is_bad else "")

    def _describe(self, hop: Purpose, first: Purpose) -> list[str]:
        model = hop.model
        if model is None:
            return [hop.name, tr("Skipped: it has no model")]
        is_skipped = hop is not first and (hop.binding_fault or not model.can(first.tag or ""))
        title = dotted("" if hop is first else hop.name, model.label, model.provider)
        if is_skipped:
            return [title, tr("Skipped: it is of another kind")]
        facts = dotted(
            model.name and model.model_id, source_label(model.source), self._key_source(model)
        )
        return [title, route(model), facts]

    def _key_source(self, model: Model) -> str:
        if model.plugin_source:
            return tr("Signed in by a plugin")
        if key := self._workspace.home.key_for(model):
            return tr("Key: {place}", place=key.place.label)
        return tr("No key needed") if is_loopback(model.base_url) else tr("No key")

    def _save(self) -> None:
        operation = operations.set_fallback(self._name, self._picker.value())
        self._workspace.change(operation, failed=lambda e: self._fallback.show_error(e.message))


def _hop(number: int, title: str, *facts: str) -> QBoxLayout:
    badge = Badge(str(number), "accent" if number == 1 else "")
    words = column(Line(title), *(Line(fact, "hint") for fact in facts), gap=0)
    return row(column(badge, STRETCH, gap=0), (words, 1))
