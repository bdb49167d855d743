"""One question's form."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from covel_desktop.contract.questions import QuestionType
from covel_desktop.i18n import mark, tr
from covel_desktop.playground.draft import DraftError, QuestionDraft
from covel_desktop.playground.readings import TYPE_LABELS
from covel_desktop.ui.playground.criteria import EDITORS
from covel_desktop.ui.theme import SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.inputs import LineInput, TextInput
from covel_desktop.ui.widgets.labels import Paragraph, restyle
from covel_desktop.ui.widgets.layout import Card, clear, column, fill, row

_PROMPTS = {
    "choice": mark("What should the model choose?"),
    "score": mark("What should the model rate?"),
    "boolean": mark("What should the model judge true or false?"),
}


class QuestionCard(Card):
    edited = Signal()
    restructured = Signal(QWidget)
    removal_requested = Signal()
    row_removed = Signal(object)
    """With a function that undoes it."""

    def __init__(self, question: QuestionDraft) -> None:
        super().__init__(gap=SMALL)
        self.question = question
        self._for_builtin = False
        self._faulty: QWidget | None = None
        self.name = LineInput(tr("Question name"), tr("Name"), question.name)
        self.instructions = TextInput(tr("Instructions"), text=question.instructions)
        self._ignored = Paragraph(role="hint")
        self._error = Paragraph(role="fault")
        self._slot = column()
        types = Segments({name: tr(label) for name, label in TYPE_LABELS.items()}, question.type)
        remove = Button(tr("Delete question"), self.removal_requested.emit, "icon", "delete")
        heading = row((self.name, 1), types, remove, gap=TIGHT + 2)
        fill(self.body, heading, self.instructions, self._ignored, self._slot, self._error)
        self._draw_criteria()
        self.name.textChanged.connect(self._store)
        self.instructions.textChanged.connect(self._store)
        types.picked.connect(self._set_type)

    def describe_for(self, builtin: bool) -> None:
        self._for_builtin = builtin
        self._say_what_is_ignored()

    def show_error(self, error: DraftError) -> QWidget:
        """Returns the input at fault."""
        self._criteria.drawing.finish()
        inputs = self._criteria.inputs
        if error.field == "criteria" and inputs:
            self._faulty = inputs[error.offset or 0]
        else:
            self._faulty = self.name if error.field == "name" else self.instructions
        self._error.display(error.message)
        restyle(self._faulty, "invalid", True)
        return self._faulty

    def clear_error(self) -> None:
        if self._faulty:
            restyle(self._faulty, "invalid", False)
            self._faulty = None
            self._error.display("")

    def _store(self) -> None:
        self.question.name = self.name.text()
        self.question.instructions = self.instructions.text()
        self._after_edit()

    def _after_edit(self) -> None:
        self.clear_error()
        self._say_what_is_ignored()
        self.edited.emit()

    def _set_type(self, question_type: QuestionType) -> None:
        self.question.type = question_type
        self._after_edit()
        self._draw_criteria()
        self.restructured.emit(self.instructions)

    def _offer_undo(self, put_back: Callable[[], None]) -> None:
        def undo() -> None:
            put_back()
            self._set_type(self.question.type)

        self.row_removed.emit(undo)

    def _draw_criteria(self) -> None:
        clear(self._slot)
        self._criteria = EDITORS[self.question.type](self.question)
        self._criteria.edited.connect(self._after_edit)
        self._criteria.restructured.connect(self.restructured)
        self._criteria.row_removed.connect(self._offer_undo)
        self._slot.addWidget(self._criteria)
        self.instructions.setPlaceholderText(tr(_PROMPTS[self.question.type]))

    def _say_what_is_ignored(self) -> None:
        self._ignored.display(self.question.builtin_caveat() if self._for_builtin else "")
