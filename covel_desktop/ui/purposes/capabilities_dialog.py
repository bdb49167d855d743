"""Overriding what the game takes a purpose's model to be able to do."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from covel_desktop.home import generation, operations
from covel_desktop.home.editing import Operation
from covel_desktop.home.generation import CHOICES, PRICES, TOKEN_LIMITS
from covel_desktop.home.operations.inputs import parse_number
from covel_desktop.i18n import tr
from covel_desktop.ui.purposes.capabilities_card import CHOICE_CAPTIONS, choice_label
from covel_desktop.ui.widgets.fields import side_by_side
from covel_desktop.ui.widgets.forms import Form
from covel_desktop.ui.widgets.inputs import LineInput, Tick
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.model_words import number_text
from covel_desktop.ui.workspace import Workspace

_COLUMNS = 4


class CapabilitiesDialog(Form):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, tr("Capabilities of “{purpose}”", purpose=name), 640)
        self._purpose = purpose = workspace.home.purpose(name)
        self._ticks: dict[str, dict[str, Tick]] = {}
        self._numbers: dict[str, LineInput] = {}
        own, overrides = generation.model_capabilities(purpose), purpose.capabilities
        usual, saved = own | own.get("pricing", {}), overrides | overrides.get("pricing", {})
        for field, scale in (TOKEN_LIMITS | PRICES).items():
            placeholder = number_text(usual.get(field)) or tr("The model's own")
            self._numbers[field] = LineInput(
                tr(scale.label), placeholder, number_text(saved.get(field))
            )
            self.add_field(field, self._numbers[field])
        about = tr(
            "Change these only where the game has the model wrong. "
            "It also consults a model database, which this app does not have."
        )
        self.lay_out(
            tr("Save"),
            Paragraph(about, "hint"),
            *(self._choices(field) for field in CHOICES),
            side_by_side(*(self.fields[field] for field in TOKEN_LIMITS)),
            side_by_side(*(self.fields[field] for field in PRICES)),
            Paragraph(tr("Prices are in US dollars for a million tokens."), "hint"),
        )
        self._shown = self._values()

    def operation(self) -> Operation:
        """Only what was touched becomes an override."""
        changes = {
            field: parse_number(value, field) if field in self._numbers else value
            for field, value in self._values().items()
            if value != self._shown[field]
        }
        return operations.set_capabilities(self._purpose.name, changes)

    def _choices(self, field: str) -> QWidget:
        ticked = generation.effective_capabilities(self._purpose).get(field, ())
        allowed, caption = (
            generation.allowed_choices(self._purpose)[field],
            tr(CHOICE_CAPTIONS[field]),
        )
        box, self._ticks[field] = QWidget(), {}
        grid = QGridLayout(box)
        grid.setContentsMargins(0, 0, 0, 0)
        for index, value in enumerate(CHOICES[field]):
            label = choice_label(value)
            tick = self._ticks[field][value] = Tick(
                label, tr("{place}: {text}", place=caption, text=label)
            )
            tick.setChecked(value in ticked)
            tick.setEnabled(value in allowed or value in ticked)
            grid.addWidget(tick, *divmod(index, _COLUMNS), Qt.AlignmentFlag.AlignLeft)
            grid.setColumnMinimumWidth(index % _COLUMNS, 140)
            grid.setColumnStretch(index % _COLUMNS, 1)
        return self.add_field(field, box, caption=caption)

    def _values(self) -> dict[str, Any]:
        ticked = {
            f: [v for v, tick in ticks.items() if tick.isChecked()]
            for f, ticks in self._ticks.items()
        }
        return ticked | {field: line.text() for field, line in self._numbers.items()}
