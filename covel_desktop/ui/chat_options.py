"""How a chat model is asked: its output format, and whether a judge states probabilities."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from covel_desktop.contract.chat import FORMAT_LABELS, Format, Judging
from covel_desktop.i18n import tr
from covel_desktop.storage.preferences import Preferences
from covel_desktop.ui.widgets.inputs import Picker
from covel_desktop.ui.widgets.layout import row

_FORMAT, _ANSWERS, _GRADED = "output format", "judge's answers", "probabilities"


def saved_judging(preferences: Preferences) -> Judging:
    saved = preferences.run_options
    format = next((one for one in Format if one == saved.get(_FORMAT)), Format.SCHEMA)
    return Judging(format, saved.get(_ANSWERS) == _GRADED)


class ChatOptions(QWidget):
    changed = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self._format, self.answers = Picker(tr("Output format")), Picker(tr("A judge's answers"))
        self._format.offer([(tr(label), one.value) for one, label in FORMAT_LABELS.items()])
        self.answers.offer(
            [(tr("Answers only"), "discrete"), (tr("Self-reported probabilities"), _GRADED)]
        )
        for picker in (self._format, self.answers):
            picker.setToolTip(picker.accessibleName())
            picker.activated.connect(self.changed)
        row((self._format, 1), (self.answers, 1), on=self)
        self.load()

    @property
    def judging(self) -> Judging:
        return Judging(Format(self._format.value()), self.answers.value() == _GRADED)

    def load(self) -> None:
        saved = saved_judging(self._preferences)
        self._format.select(saved.format.value)
        self.answers.select(_GRADED if saved.states_probabilities else None)

    def remember(self) -> None:
        """The caller saves the preferences."""
        chosen = {_FORMAT: self._format.value(), _ANSWERS: self.answers.value()}
        self._preferences.run_options = self._preferences.run_options | chosen
