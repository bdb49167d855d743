"""A text purpose's sampling values, token limits and reasoning effort."""

from functools import partial

from PySide6.QtWidgets import QWidget

from covel_desktop.contract.protocols import TEXT
from covel_desktop.home import generation, operations
from covel_desktop.home.editing import Operation
from covel_desktop.home.generation import PARAMETER_RANGES, SAMPLING, TOKEN_LIMITS
from covel_desktop.home.operations.inputs import parse_number
from covel_desktop.home.purposes import Purpose
from covel_desktop.i18n import tr, tr_count
from covel_desktop.ui.purposes.sampling_field import SamplingField
from covel_desktop.ui.theme import MEDIUM, SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.fields import Field, SavedField, may_leave, side_by_side
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.widgets.labels import Badge, Label, Paragraph
from covel_desktop.ui.widgets.layout import STRETCH, Card, column, fill, row
from covel_desktop.ui.widgets.model_words import effort_label, effort_picker, number_text
from covel_desktop.ui.workspace import Workspace

_OUTPUT = "maxOutputTokens"
_EFFORT = "reasoningEffort"


class GenerationCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(gap=SMALL)
        self._workspace = workspace
        self._name = ""
        self._count = Badge(tone="warning")
        self._reset = Button(tr("Reset to defaults"), self._reset_all, "link")
        self._note = Paragraph(role="hint")
        self._sampling = {
            name: SamplingField(workspace, scale, partial(self._parameter_change, name))
            for name, scale in SAMPLING.items()
        }
        self._output_input = LineInput(tr(PARAMETER_RANGES[_OUTPUT].label))
        self._output = SavedField(workspace, self._output_input, self._output_change)
        self._limit_inputs = {name: LineInput(tr(one.label)) for name, one in TOKEN_LIMITS.items()}
        self._limits = {
            name: SavedField(workspace, line, partial(self._limit_change, name))
            for name, line in self._limit_inputs.items()
        }
        self._effort_picker = effort_picker()
        self._effort = Field(tr("Reasoning effort"), self._effort_picker)
        self._budget = Paragraph(role="hint")
        self._warning = Paragraph(role="fault")
        self._controls = QWidget()
        sliders = list(self._sampling.values())
        column(
            side_by_side(*sliders[:2]),
            side_by_side(*sliders[2:]),
            side_by_side(self._output, self._effort),
            side_by_side(*self._limits.values()),
            column(self._budget, self._warning, gap=2),
            gap=MEDIUM,
            on=self._controls,
        )
        heading = row(Label(tr("Generation"), "strong"), self._count, STRETCH, self._reset)
        fill(self.body, heading, self._note, self._controls)
        self._effort_picker.activated.connect(self._save_effort)

    def display(self, purpose: Purpose, is_another: bool, can_edit: bool) -> None:
        self._name, model = purpose.name, purpose.model
        count = len(purpose.parameters) + len(purpose.capabilities.keys() & TOKEN_LIMITS.keys())
        self._count.setText(tr_count("{count} override", "{count} overrides", count))
        self._count.setVisible(count > 0)
        self._reset.setVisible(can_edit and count > 0)
        writes = TEXT in purpose.output_of(model) if model else purpose.tag == TEXT
        is_usable = model is not None and not purpose.binding_fault
        self.setVisible(is_usable or count > 0)
        self._controls.setVisible(writes)
        self._controls.setEnabled(can_edit)
        self._note.display(
            tr("Grey values are not sent; the provider decides them.")
            if writes
            else tr("This model writes no text, so it has no generation settings.")
        )
        for name, field in self._sampling.items():
            usual = generation.toml_parameter(purpose, name)
            field.describe(purpose.parameters.get(name), usual, is_another)
        self._show_tokens(purpose, is_another)
        self._effort_picker.select(purpose.parameters.get(_EFFORT, ""))
        inherited = effort_label(model.reasoning_effort if model else None)
        self._effort_picker.setItemText(
            0, tr("As the model: {effort}", effort=inherited) if inherited else tr("Not set")
        )

    def finish_editing(self) -> bool:
        return may_leave(*self._sampling.values(), self._output, *self._limits.values())

    def _show_tokens(self, purpose: Purpose, is_another: bool) -> None:
        own, budget = generation.model_capabilities(purpose), generation.token_budget(purpose)
        self._output_input.setPlaceholderText(tr("Automatic"))
        self._output.display(
            number_text(purpose.parameters.get(_OUTPUT)), discard_typing=is_another
        )
        for name, field in self._limits.items():
            self._limit_inputs[name].setPlaceholderText(
                number_text(own.get(name)) or tr("The model's own")
            )
            field.display(number_text(purpose.capabilities.get(name)), discard_typing=is_another)
        if budget.input is None:
            text = tr(
                "Up to {output:,} tokens of output, or less if the model's limits are lower.",
                output=budget.output,
            )
        else:
            text = tr(
                "Up to {output:,} tokens of output, which leaves {input:,} for input.",
                output=budget.output,
                input=budget.input,
            )
        self._budget.display(text)
        self._warning.display(budget.warning)

    def _parameter_change(self, name: str, value: float | None) -> Operation:
        return operations.set_parameter(self._name, name, value)

    def _output_change(self, typed: str) -> Operation:
        return self._parameter_change(_OUTPUT, parse_number(typed, _OUTPUT))

    def _limit_change(self, name: str, typed: str) -> Operation:
        return operations.set_token_limit(self._name, name, parse_number(typed, name))

    def _save_effort(self) -> None:
        self._workspace.change(
            operations.set_parameter(self._name, _EFFORT, self._effort_picker.value())
        )

    def _reset_all(self) -> None:
        self._workspace.change(operations.reset_generation(self._name))
