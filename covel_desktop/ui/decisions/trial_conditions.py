"""The canary's stop conditions, as fields."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from covel_desktop.contract import numbers
from covel_desktop.i18n import tr
from covel_desktop.serve.relay.conditions import Conditions
from covel_desktop.ui.run_options import NumberField
from covel_desktop.ui.theme import TIGHT
from covel_desktop.ui.widgets.fields import side_by_side
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import column

_PERCENT = numbers.Range(0, 100)


class ConditionFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        captions = tr("Disagrees, %"), tr("Refuses, %"), tr("Unsure, %"), tr("Fails, %")
        self._shares = [NumberField(caption, _PERCENT) for caption in captions]
        self._seconds = NumberField(tr("Seconds"), numbers.DEADLINE)
        self._dollars = NumberField(tr("$ a call"), numbers.COST_CAP, blank=tr("No limit"))
        self._fields = [*self._shares, self._seconds, self._dollars]
        lead = Paragraph(tr("Go back to the current model when the candidate is over:"), "muted")
        column(lead, side_by_side(*self._fields), gap=TIGHT, on=self)
        for field in self._fields:
            field.line.textEdited.connect(self.changed)
        self.fill_in(Conditions())

    def fill_in(self, given: Conditions) -> None:
        shares = given.disagreement, given.refusals, given.unsure, given.failures
        values = *(100 * share for share in shares), given.seconds, given.dollars_per_call
        for field, value in zip(self._fields, values, strict=True):
            field.line.setText("" if value is None else f"{value:.10f}".rstrip("0").rstrip("."))

    def value(self) -> Conditions:
        disagreement, refusals, unsure, failures = ((f.value() or 0) / 100 for f in self._shares)
        seconds = self._seconds.value() or Conditions.seconds
        return Conditions(disagreement, refusals, unsure, failures, seconds, self._dollars.value())
