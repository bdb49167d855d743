"""One purpose, and the picker of its model."""

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import EVALUATION, describe_protocol
from covel_desktop.health.problems import why_unusable
from covel_desktop.home import operations
from covel_desktop.home.editing import Operation
from covel_desktop.home.models import Model, Source, source_label
from covel_desktop.home.purposes import Purpose, tag_label
from covel_desktop.home.routing import fallbacks
from covel_desktop.i18n import tr
from covel_desktop.playground.targets import purpose_key
from covel_desktop.ui.providers.dialogs import AddProviderDialog
from covel_desktop.ui.theme import LARGE, SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.inputs import Entry, Picker
from covel_desktop.ui.widgets.labels import Badge, Line, Paragraph, restyle
from covel_desktop.ui.widgets.layout import STRETCH, Card, column, fill, row
from covel_desktop.ui.workspace import Workspace


class PurposeCard(Card):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(gap=SMALL)
        self._workspace = workspace
        self._name = name
        self._tag = Badge()
        self._about = Paragraph(role="hint")
        self._picker = Picker(tr("Model for {purpose}", purpose=name))
        self._facts = Line(role="hint")
        self._fault = Paragraph(role="fault")
        self._reset = Button(tr("Reset"), lambda: self._save(operations.unbind(name)), "link")
        self._try = Button(
            tr("Try it"), lambda: workspace.playground_requested.emit(purpose_key(name)), "link"
        )
        self._add = Button(tr("Add a model"), self._add_provider, "link")
        about = column(
            row(Line(name, "heading"), self._tag, STRETCH), self._about, STRETCH, gap=TIGHT
        )
        choice = column(
            row((self._picker, 1), self._try, self._reset, self._add, gap=TIGHT),
            self._facts,
            self._fault,
            STRETCH,
            gap=TIGHT,
        )
        fill(self.body, row((about, 2), (choice, 4), gap=LARGE))
        self._picker.activated.connect(
            lambda: self._save(operations.bind(name, self._picker.value()))
        )

    def display(self, can_edit: bool) -> None:
        home = self._workspace.home
        purpose = home.purpose(self._name)
        self._tag.display(
            tag_label(purpose.tag or ""), "accent" if purpose.tag == EVALUATION else ""
        )
        self._tag.setVisible(bool(purpose.tag))
        spares = " → ".join(spare.name for spare in fallbacks(home, purpose.name))
        chain = tr("If it fails: {purposes}", purposes=spares) if spares else ""
        self._about.display("\n".join(filter(None, [purpose.description, chain])))

        fitting = [m for m in home.models.values() if m is purpose.base or purpose.fits(m)]
        model = None if purpose.binding_fault else purpose.model
        entries: list[Entry] = [(_label(purpose, one), one.ref) for one in fitting]
        if model is None:
            entries.insert(
                0, (tr("Choose a model…") if fitting else tr("No model of this kind yet"), None)
            )
        self._picker.offer(entries, model.ref if model else None)
        self._picker.setEnabled(can_edit and bool(fitting))
        self._facts.setVisible(model is not None)
        if model:
            self._facts.display(f"{describe_protocol(model.protocol).label} · {model.shown_url}")
        self._reset.setVisible(can_edit and purpose.binding is not None)
        self._try.setVisible(model is not None and model.can(EVALUATION))
        self._add.setVisible(can_edit and not fitting)
        self._show_fault(purpose.binding_fault or why_unusable(home, purpose) or "")

    def _add_provider(self) -> None:
        dialog = AddProviderDialog(self.window(), self._workspace)
        if self._workspace.home.purpose(self._name).tag == EVALUATION:
            dialog.ask_for_evaluation()
        dialog.open()

    def _show_fault(self, message: str) -> None:
        self._fault.display(message)
        restyle(self._picker, "invalid", bool(message))

    def _save(self, operation: Operation) -> None:
        try:
            self._workspace.change(operation)
        except CovelError as error:
            self.display(can_edit=True)
            self._show_fault(error.message)


def _label(purpose: Purpose, model: Model) -> str:
    parts = [model.label, model.provider]
    if model is purpose.base:
        parts.append(source_label(model.source))
    elif model.source is not Source.SETTINGS:
        parts.append(tr("as set for “{purpose}”", purpose=model.toml_purpose))
    return " · ".join(parts)
