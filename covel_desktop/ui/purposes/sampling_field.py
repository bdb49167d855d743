"""A sampling value: a slider, a number box that clamps, and a way back to the default."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSlider

from covel_desktop.home.editing import Operation
from covel_desktop.home.generation import Range
from covel_desktop.home.operations.inputs import parse_number, plain_number
from covel_desktop.i18n import tr
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.fields import SavedField
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.widgets.labels import restyle
from covel_desktop.ui.widgets.layout import fill, row
from covel_desktop.ui.widgets.model_words import number_text
from covel_desktop.ui.workspace import Workspace

_KEYS_PAUSE_MILLISECONDS = 500


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a page must never change a setting.
        event.ignore()


class SamplingField(SavedField):
    def __init__(
        self, workspace: Workspace, scale: Range, change: Callable[[float | None], Operation]
    ) -> None:
        self._box = LineInput(tr(scale.label))
        super().__init__(workspace, self._box, lambda typed: change(self._clamped(typed)))
        self._scale = scale
        self._box.setFixedWidth(64)
        self._slider = _Slider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName(tr("{name} slider", name=tr(scale.label)))
        self._slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._slider.setRange(self._position(scale.least), self._position(scale.most))
        self._slider.setPageStep(2)
        self._default = Button(tr("Use default"), self._use_default, "status")
        self._default.setAccessibleName(tr("Use the default for {name}", name=tr(scale.label)))
        policy = self._default.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._default.setSizePolicy(policy)
        fill(self.heading, self._default)
        self.body.removeWidget(self._box)
        self.body.insertLayout(1, row((self._slider, 1), self._box))
        # Each press of an arrow key would otherwise be a change of its own in the history.
        self._pause = QTimer(self, singleShot=True, interval=_KEYS_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._save_unless_held)
        self._slider.valueChanged.connect(self._follow_slider)
        self._slider.sliderReleased.connect(self.commit)

    def describe(self, value: float | None, usual: float | None, is_another: bool) -> None:
        usual = self._scale.usual if usual is None else usual
        self._box.setPlaceholderText(number_text(usual))
        self.display(number_text(value), discard_typing=is_another)
        self._default.setVisible(value is not None)
        restyle(self._slider, "unset", value is None)
        if not self._slider.isSliderDown():
            shown = min(max(usual if value is None else value, self._scale.least), self._scale.most)
            self._slider.blockSignals(True)
            self._slider.setValue(self._position(shown))
            self._slider.blockSignals(False)

    def _position(self, value: float) -> int:
        return round(value / self._scale.step)

    def _clamped(self, typed: str) -> float | None:
        value = parse_number(typed, "")
        return None if value is None else min(max(value, self._scale.least), self._scale.most)

    def _follow_slider(self, position: int) -> None:
        self._box.setText(number_text(plain_number(round(position * self._scale.step, 2))))
        self._pause.start()

    def _save_unless_held(self) -> None:
        if not self._slider.isSliderDown():
            self.commit()

    def _use_default(self) -> None:
        self._box.clear()
        self.commit()
