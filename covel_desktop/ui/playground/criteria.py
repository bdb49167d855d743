"""The editors of a question's criteria, one for each type. They write straight into the draft."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from covel_desktop.contract.questions import MAX_LEVELS, MAX_OPTIONS
from covel_desktop.i18n import tr
from covel_desktop.playground.draft import Option, QuestionDraft
from covel_desktop.ui.theme import TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.inputs import LineInput
from covel_desktop.ui.widgets.labels import Badge
from covel_desktop.ui.widgets.layout import Item, clear, column, row


class CriteriaEditor(QWidget):
    edited = Signal()
    restructured = Signal(QWidget)
    """Rows were added or removed; with the input that now has the focus."""
    row_removed = Signal(object)
    """With a function that puts it back in the draft."""

    def __init__(self, question: QuestionDraft) -> None:
        super().__init__()
        self.question = question
        self.drawing = Gradual(self)
        self.inputs: list[LineInput] = []
        """The first input of each row."""
        self.rows = column(gap=TIGHT + 2)
        self.body = column(self.rows, gap=TIGHT, on=self)

    def bound_input(
        self, name: str, placeholder: str, text: str, store: Callable[[str], None]
    ) -> LineInput:
        line = LineInput(name, placeholder, text)
        line.textChanged.connect(store)
        line.textChanged.connect(self.edited)
        return line


class _ListEditor(CriteriaEditor):
    """Enter moves to the next row, and adds one at the end."""

    def __init__(self, question: QuestionDraft, add_label: str, most: int) -> None:
        super().__init__(question)
        self._most = most
        self._add = Button(add_label, self._add_row, "link", "add")
        self.body.addWidget(self._add)
        self._rebuild()

    @property
    def entries(self) -> list[Any]:
        raise NotImplementedError

    def blank(self) -> object:
        raise NotImplementedError

    def parts(self, index: int) -> tuple[list[Item], list[LineInput]]:
        raise NotImplementedError

    def _rebuild(self) -> None:
        clear(self.rows)
        self.inputs = []
        self.drawing.start(map(self._draw_row, range(len(self.entries))))

    def _draw_row(self, index: int) -> None:
        items, inputs = self.parts(index)
        remove = Button(tr("Remove this row"), partial(self._remove_row, index), "icon", "close")
        self.rows.addLayout(row(*items, remove, gap=TIGHT + 2))
        self.inputs.append(inputs[0])
        for line, following in pairwise(inputs):
            line.returnPressed.connect(following.setFocus)
        inputs[-1].returnPressed.connect(partial(self._advance, index))
        self._add.setEnabled(len(self.entries) < self._most)

    def _advance(self, index: int) -> None:
        self.drawing.finish()
        if index + 1 < len(self.inputs):
            self.inputs[index + 1].setFocus()
        elif self._add.isEnabled():
            self._add_row()

    def _add_row(self) -> None:
        self.drawing.finish()
        self.entries.append(self.blank())
        self._draw_row(len(self.inputs))
        self._changed(self.inputs[-1])

    def _remove_row(self, index: int) -> None:
        entry = self.entries.pop(index)
        self.setFocus()
        self._rebuild()
        self.drawing.finish()
        if entry != self.blank():
            self.row_removed.emit(partial(self.entries.insert, index, entry))
        self._changed(self.inputs[min(index, len(self.inputs) - 1)] if self.inputs else self._add)

    def _changed(self, focus: QWidget) -> None:
        self.edited.emit()
        self.restructured.emit(focus)


class OptionsEditor(_ListEditor):
    def __init__(self, question: QuestionDraft) -> None:
        super().__init__(question, tr("Add option"), MAX_OPTIONS)

    @property
    def entries(self) -> list[Option]:
        return self.question.options

    def blank(self) -> Option:
        return Option()

    def parts(self, index: int) -> tuple[list[Item], list[LineInput]]:
        option = self.entries[index]
        name = self.bound_input(
            tr("Option name"), tr("Name"), option.name, partial(setattr, option, "name")
        )
        description = self.bound_input(
            tr("Option description"),
            tr("What it means"),
            option.description,
            partial(setattr, option, "description"),
        )
        return [(name, 1), (description, 2)], [name, description]


class LevelsEditor(_ListEditor):
    def __init__(self, question: QuestionDraft) -> None:
        super().__init__(question, tr("Add level"), MAX_LEVELS)

    @property
    def entries(self) -> list[str]:
        return self.question.levels

    def blank(self) -> str:
        return ""

    def parts(self, index: int) -> tuple[list[Item], list[LineInput]]:
        level = self.bound_input(
            tr("Level description"),
            tr("The lowest level") if index == 0 else tr("The next level up"),
            self.entries[index],
            partial(self.entries.__setitem__, index),
        )
        return [Badge(str(index)), (level, 1)], [level]


class SidesEditor(CriteriaEditor):
    def __init__(self, question: QuestionDraft) -> None:
        super().__init__(question)
        for badge, field, prompt in (
            (Badge(tr("Yes")), "when_true", tr("What makes it true (optional)")),
            (Badge(tr("No")), "when_false", tr("What makes it false (optional)")),
        ):
            badge.setFixedWidth(self.fontMetrics().horizontalAdvance(tr("Yes")) + 20)
            badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
            line = self.bound_input(
                prompt, prompt, getattr(question, field), partial(setattr, question, field)
            )
            self.inputs.append(line)
            self.rows.addLayout(row(badge, (line, 1), gap=TIGHT + 2))


EDITORS: dict[str, Callable[[QuestionDraft], CriteriaEditor]] = {
    "choice": OptionsEditor,
    "score": LevelsEditor,
    "boolean": SidesEditor,
}
