"""The text protocols, and one Evaluation entry that reveals the evaluation ones."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from covel_desktop.contract.protocols import EVALUATION, PROTOCOLS, TEXT, describe_protocol
from covel_desktop.home.presets import evaluation_protocol
from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.inputs import Entry, Picker
from covel_desktop.ui.widgets.layout import row


class ProtocolPicker(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._inherited = ""
        self._is_chosen = False
        self._kind = Picker(tr("Protocol"))
        self._evaluation = Picker(tr("Evaluation API"))
        row((self._kind, 1), (self._evaluation, 1), on=self)
        self._evaluation.activated.connect(self._keep_choice)
        self._kind.currentIndexChanged.connect(self._reveal)

    def describe(self, provider: str, inherited: str, *, reset: bool = False) -> None:
        """`inherited` is the protocol that leaving the choice to the provider gives."""
        self._inherited = inherited
        protocol = describe_protocol(inherited)
        inherit = tr("Use the provider's protocol ({protocol})", protocol=protocol.label)
        kinds = [(inherit, ""), *_entries(TEXT), (tr("Evaluation"), EVALUATION)]
        self._is_chosen &= not reset
        if not self._is_chosen:
            usual = inherited if protocol.output == EVALUATION else evaluation_protocol(provider)
            self._evaluation.offer(_entries(EVALUATION), usual)
        self._kind.offer(kinds, "" if reset else self._kind.value())
        self._reveal()

    def pick_evaluation(self) -> None:
        self._kind.select(EVALUATION)

    def value(self) -> str:
        """A protocol's ID, or empty for the provider's."""
        return self._evaluation.value() if self._kind.value() == EVALUATION else self._kind.value()

    def is_evaluation(self) -> bool:
        return describe_protocol(self.value() or self._inherited).output == EVALUATION

    def _keep_choice(self) -> None:
        self._is_chosen = True

    def _reveal(self) -> None:
        self._evaluation.setVisible(self._kind.value() == EVALUATION)
        self.changed.emit()


def _entries(output: str) -> list[Entry]:
    return [(p.label, p.id) for p in PROTOCOLS.values() if p.output == output]
