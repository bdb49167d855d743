"""Setting a threshold by hand, by a target or by costs, and seeing what it would do."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from covel_desktop.bench.metrics.thresholds import Costs, Part
from covel_desktop.bench.report import deciding
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.numbers import Range
from covel_desktop.i18n import tr
from covel_desktop.playground.thresholds import Threshold
from covel_desktop.ui.bench.section_card import Picked
from covel_desktop.ui.charts.grid import GridChart
from covel_desktop.ui.charts.threshold_chart import ThresholdChart
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.inputs import LineInput, Tick
from covel_desktop.ui.widgets.labels import Label, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, fill, row

_PROBABILITY, _PERCENT, _COST = Range(0, 1), Range(1, 100), Range(0, 1_000_000)
_FIRST_BAND = 0.2


class _Number(QWidget):
    def __init__(self, caption: str, text: str, allowed: Range) -> None:
        super().__init__()
        self.line, self._allowed = LineInput(caption, text=text), allowed
        self.line.setFixedWidth(84)
        row(Label(caption), self.line, on=self)

    def value(self) -> float:
        return self._allowed.read(self.line.text().rstrip("%％ "))


class ThresholdCard(Card):
    changed = Signal(Threshold)

    def __init__(
        self, choosing: Part, held_out: Part, picked: Picked, use: Callable[[Threshold], object]
    ) -> None:
        super().__init__(gap=SMALL)
        self._choosing, self._held_out, is_boolean = choosing, held_out, choosing.is_boolean
        self._threshold, self._way = Threshold(0.5), "hand"
        self._ways = Segments(
            {"hand": tr("By hand"), "target": tr("By a target"), "costs": tr("By costs")}, "hand"
        )
        self._band = Tick(tr("With an unsure band"))
        self._accept = _Number(
            tr("Yes from") if is_boolean else tr("Act on it from"), "", _PROBABILITY
        )
        self._reject = _Number(tr("No up to"), "", _PROBABILITY)
        self._target = _Number(tr("Precision of at least (%)"), "90", _PERCENT)
        self._wrong_yes = _Number(
            tr("A wrong yes costs") if is_boolean else tr("A wrong answer costs"), "5", _COST
        )
        self._wrong_no = _Number(tr("A wrong no costs"), "5", _COST)
        self._unsure = _Number(tr("Unsure costs"), "1", _COST)
        self._inputs = (
            self._reject,
            self._accept,
            self._target,
            self._wrong_yes,
            self._wrong_no,
            self._unsure,
        )
        self._found, self._fault = Label(role="strong"), Paragraph(role="fault")
        self._chart = ThresholdChart(choosing)
        self._grid = GridChart(deciding.halves_grid(choosing, held_out, self._threshold))
        self._reading = Paragraph()
        how = tr(
            "The chart, the target and the costs use half of the cases. Choose by that half, "
            "and believe the held-out one."
        )
        self._use = Button(
            tr("Use it in the plugin code"), lambda: use(self._threshold), "primary", "code"
        )
        fill(
            self.body,
            row(self._ways, self._band, STRETCH, self._use),
            row(*self._inputs, STRETCH, self._found),
            self._fault,
            self._chart,
            self._grid,
            self._reading,
            Paragraph(how, "hint"),
        )
        self._band.setVisible(is_boolean)
        self._ways.picked.connect(self._set_way)
        self._band.clicked.connect(self._toggle_band)
        self._chart.moved.connect(self._follow_drag)
        self._grid.picked.connect(picked)
        for number in self._inputs:
            number.line.textEdited.connect(self._search)

    def display(self, threshold: Threshold) -> None:
        self._band.setChecked(threshold.reject is not None)
        self._show_inputs()
        self._show(threshold)

    def _show(self, threshold: Threshold, *, is_typed: bool = False) -> None:
        self._threshold = threshold
        self._fault.display("")
        self._use.setEnabled(True)
        if not is_typed:
            self._accept.line.setText(str(threshold.accept))
            self._reject.line.setText("" if threshold.reject is None else str(threshold.reject))
        ends = [str(end) for end in (threshold.reject, threshold.accept) if end is not None]
        self._found.setText("" if self._way == "hand" else "→ " + " … ".join(ends))
        self._chart.display(threshold)
        self._grid.display(deciding.halves_grid(self._choosing, self._held_out, threshold))
        self._reading.display(deciding.held_out_text(self._held_out, threshold))
        self.changed.emit(threshold)

    def _show_inputs(self) -> None:
        is_boolean, has_band, way = self._choosing.is_boolean, self._band.isChecked(), self._way
        shown = {
            "hand": [self._accept] + [self._reject] * has_band,
            "target": [self._target],
            "costs": [self._wrong_yes]
            + [self._wrong_no] * is_boolean
            + [self._unsure] * (has_band or not is_boolean),
        }[way]
        for number in self._inputs:
            number.setVisible(number in shown)

    def _set_way(self, way: str) -> None:
        self._way = way
        self._ways.select(way)
        if way == "hand":
            self.display(self._threshold)
        else:
            self._show_inputs()
            self._search()

    def _follow_drag(self, threshold: Threshold) -> None:
        if self._way != "hand":
            self._set_way("hand")
        self._show(threshold)

    def _toggle_band(self) -> None:
        accept = self._threshold.accept
        if self._way != "hand":
            self._set_way(self._way)
        elif self._band.isChecked():
            ends = min(1, accept + _FIRST_BAND), max(0, accept - _FIRST_BAND)
            self.display(Threshold(*(round(end, 2) for end in ends)))
        else:
            self.display(Threshold(accept))

    def _search(self) -> None:
        try:
            self._show(self._wanted(), is_typed=self._way == "hand")
        except CovelError as error:
            self._fault.display(error.message)
            self._found.setText("")
            self._use.setEnabled(False)

    def _wanted(self) -> Threshold:
        part, has_band = self._choosing, self._band.isChecked()
        if self._way == "costs":
            numbers = self._wrong_yes, self._wrong_no, self._unsure
            costs = Costs(*(one.value() if one.isVisible() else 0 for one in numbers))
            return part.for_costs(costs, has_band=has_band)
        if self._way == "target":
            if found := part.for_precision(self._target.value() / 100, has_band=has_band):
                return found
            raise CovelError(tr("No threshold reaches that on these cases."))
        typed = Threshold(self._accept.value(), self._reject.value() if has_band else None)
        if typed.reject is not None and typed.reject >= typed.accept:
            raise CovelError(tr("“No” must end below where “yes” begins."))
        return typed
