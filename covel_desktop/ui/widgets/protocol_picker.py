"""The text protocols, and one Evaluation entry that reveals the evaluation ones."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from covel_desktop.contract.protocols import EVALUATION, PROTOCOLS, TEXT, describe_protocol
from covel_desktop.home.presets import evaluation_protocol
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.inputs import Entry, Picker
from covel_desktop.ui.widgets.layout import row


class ProtocolPicker(QWidget):
    changed = Signal()
    picked = Signal()
    """By the user."""

    def __init__(self, *, can_inherit: bool = True) -> None:
        super().__init__()
        self._can_inherit = can_inherit
        self._inherited = ""
        self._is_chosen = False
        self._kind = Picker(tr("Protocol"))
        self._evaluation = Picker(tr("Evaluation API"))
        self.setFocusProxy(self._kind)
        row((self._kind, 2), (self._evaluation, 3), on=self)
        self._evaluation.activated.connect(self._keep_choice)
        for picker in (self._kind, self._evaluation):
            picker.currentIndexChanged.connect(self._reveal)
            picker.activated.connect(self.picked)

    def describe(self, home: Home, family: str, inherited: str, saved: str | None = None) -> None:
        """`inherited` is what leaving it to the provider gives. With no `saved`, a choice stays."""
        self._inherited = inherited
        protocol = describe_protocol(inherited)
        inherit = tr("Use the provider's protocol ({protocol})", protocol=protocol.label)
        # Only the game knows which protocols its plugins add; we offer those that the home names.
        others = {saved, *(model.protocol for model in home.models.values())} - {*PROTOCOLS}
        kinds: list[Entry] = [
            *([(inherit, "")] if self._can_inherit else []),
            *_entries(TEXT),
            *((name, name) for name in sorted(filter(None, others))),
            (tr("Evaluation"), EVALUATION),
        ]
        is_evaluation = saved is not None and describe_protocol(saved).output == EVALUATION
        self._is_chosen = self._is_chosen if saved is None else is_evaluation
        usual = inherited if protocol.output == EVALUATION else evaluation_protocol(family)
        if is_evaluation or not self._is_chosen:
            self._evaluation.offer(_entries(EVALUATION), saved if is_evaluation else usual)
        kind = self._kind.value() if saved is None else saved
        self._kind.offer(kinds, EVALUATION if is_evaluation else kind)
        self._reveal()

    def pick_evaluation(self) -> None:
        self._kind.select(EVALUATION)

    def value(self) -> str:
        """A protocol's ID, or empty for the provider's."""
        return self._evaluation.value() if self._kind.value() == EVALUATION else self._kind.value()

    def effective(self) -> str:
        return self.value() or self._inherited

    def is_evaluation(self) -> bool:
        return describe_protocol(self.effective()).output == EVALUATION

    def _keep_choice(self) -> None:
        self._is_chosen = True

    def _reveal(self) -> None:
        self._evaluation.setVisible(self._kind.value() == EVALUATION)
        self.changed.emit()


def _entries(output: str) -> list[Entry]:
    return [(p.label, p.id) for p in PROTOCOLS.values() if p.output == output]
