"""The state and the question cards, kept in step with a draft."""

from functools import partial
from itertools import pairwise, starmap

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QWidget

from covel_desktop.contract.questions import QuestionType
from covel_desktop.i18n import tr
from covel_desktop.playground.draft import Draft, DraftError, QuestionDraft
from covel_desktop.playground.readings import TYPE_LABELS
from covel_desktop.ui.playground.question_card import QuestionCard
from covel_desktop.ui.theme import MEDIUM, SMALL
from covel_desktop.ui.widgets.buttons import Button, Segments
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.inputs import TextInput
from covel_desktop.ui.widgets.labels import Label, Paragraph, restyle
from covel_desktop.ui.widgets.layout import STRETCH, Card, Scroller, clear, column, fill, row
from covel_desktop.ui.workspace import Workspace


class DraftEditor(Scroller):
    edited = Signal()

    def __init__(self, workspace: Workspace, draft: Draft) -> None:
        super().__init__()
        self._workspace = workspace
        self._for_builtin = False
        self._drawing = Gradual(self)
        self._cards: list[QuestionCard] = []
        self._state = TextInput(tr("State"), lines=(3, 12))
        self._state_error = Paragraph(role="fault")
        self._state_kind = Segments({"text": tr("Text"), "json": "JSON"}, "text")
        self._card_column = column(gap=MEDIUM)
        self._no_questions = Paragraph(role="fault")
        adders = [
            Button(tr(label), partial(self._add_question, name), icon="add")
            for name, label in TYPE_LABELS.items()
        ]
        for adder in adders:
            adder.setAccessibleName(tr("Add a question: {type}", type=adder.accessibleName()))
        state_heading = row(Label(tr("State"), "strong"), STRETCH, self._state_kind)
        fill(
            self.body,
            Card(state_heading, self._state, self._state_error, gap=SMALL),
            self._card_column,
            column(Label(tr("Add a question"), "hint"), row(*adders, STRETCH), self._no_questions),
        )
        self.load(draft)
        self._state.textChanged.connect(self._store_state)
        self._state_kind.picked.connect(self._set_state_kind)

    def load(self, draft: Draft) -> None:
        self.draft = draft
        self._state.setPlainText(draft.state)
        self._set_state_kind("json" if draft.state_is_json else "text")
        clear(self._card_column)
        self._cards = []
        self._drawing.start(starmap(self._insert_card, enumerate(list(draft.questions))))
        self.edited.emit()

    def describe_for(self, builtin: bool) -> None:
        self._for_builtin = builtin
        for card in self._cards:
            card.describe_for(builtin)

    def show_error(self, error: DraftError) -> None:
        self._drawing.finish()
        if error.question is not None:
            self._focus(self._cards[error.question].show_error(error))
        elif error.field == "state":
            self._show_state_error(error.message)
            if error.offset is not None:
                cursor = self._state.textCursor()
                # Qt counts UTF-16 units.
                cursor.setPosition(
                    len(self.draft.state[: error.offset].encode("utf-16-le", "replace")) // 2
                )
                self._state.setTextCursor(cursor)
            self._focus(self._state)
        else:
            self._no_questions.display(error.message)
            self.reveal(self._no_questions)

    def clear_errors(self) -> None:
        self._show_state_error("")
        for card in self._cards:
            card.clear_error()

    def _show_state_error(self, message: str) -> None:
        self._state_error.display(message)
        restyle(self._state, "invalid", bool(message))

    def _store_state(self) -> None:
        self.draft.state = self._state.text()
        self._show_state_error("")
        self.edited.emit()

    def _set_state_kind(self, kind: str) -> None:
        self.draft.state_is_json = kind == "json"
        self._state_kind.select(kind)
        self._state.setPlaceholderText(
            '{"player": "…", "scene": "…"}'
            if kind == "json"
            else tr("What the questions are about: a player's line, a scene, a memory…")
        )
        self._store_state()

    def _add_question(self, question_type: QuestionType) -> None:
        question = QuestionDraft(name=self.draft.unused_name(tr("question")), type=question_type)
        self._restore(len(self.draft.questions), question)

    def _restore(self, index: int, question: QuestionDraft) -> None:
        self._drawing.finish()
        index = min(index, len(self._cards))
        self.draft.questions.insert(index, question)
        card = self._insert_card(index, question)
        self.edited.emit()
        self._focus(card.instructions)
        self.reveal(card)

    def _insert_card(self, index: int, question: QuestionDraft) -> QuestionCard:
        card = QuestionCard(question)
        self._cards.insert(index, card)
        self._card_column.insertWidget(index, card)
        card.describe_for(self._for_builtin)
        card.edited.connect(self.edited)
        card.restructured.connect(self._focus)
        card.row_removed.connect(partial(self._workspace.announce, tr("Removed the row")))
        card.removal_requested.connect(partial(self._remove, card))
        self._no_questions.display("")
        return card

    def _remove(self, card: QuestionCard) -> None:
        self._drawing.finish()
        index = self._cards.index(card)
        del self._cards[index]
        question = self.draft.questions.pop(index)
        # Else Qt hands the focus to some distant field, and scrolls there.
        self.setFocus()
        self._card_column.removeWidget(card)
        card.hide()
        card.deleteLater()
        self.edited.emit()
        undo = partial(self._restore, index, question)
        self._workspace.announce(tr("Deleted {name}", name=question.name), undo)

    def _focus(self, widget: QWidget) -> None:
        widget.setFocus()
        self.reveal(widget)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab follows the layout. Qt would put a row that was made later after everything else."""
        for first, second in pairwise(_tab_stops(self.body)):
            if first.nextInFocusChain() is not second:
                QWidget.setTabOrder(first, second)
        return super().focusNextPrevChild(forward)


def _tab_stops(layout: QLayout) -> list[QWidget]:
    stops = []
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        widget = item.widget()
        if widget and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            stops.append(widget)
        elif inner := widget.layout() if widget else item.layout():
            stops += _tab_stops(inner)
    return stops
