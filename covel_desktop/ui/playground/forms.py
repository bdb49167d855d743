"""The state and the questions as forms. Of many questions, only the current one is unfolded."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSizePolicy, QWidget

from covel_desktop.contract.questions import QuestionType
from covel_desktop.i18n import tr
from covel_desktop.playground import edits
from covel_desktop.playground.checks import Finding, Level
from covel_desktop.playground.draft import QuestionDraft, Spot
from covel_desktop.playground.readings import TYPE_LABELS
from covel_desktop.ui.playground.commands import STRUCTURE_COMMANDS, Command, run_command
from covel_desktop.ui.playground.findings import FindingList, tone_of
from covel_desktop.ui.playground.inputs import FieldBox, FieldLine
from covel_desktop.ui.playground.question_card import QuestionCard
from covel_desktop.ui.playground.rows import RowView
from covel_desktop.ui.playground.session import Session, finish_composing
from covel_desktop.ui.playground.state_card import StateCard
from covel_desktop.ui.theme import MEDIUM, SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.labels import Label
from covel_desktop.ui.widgets.layout import STRETCH, Scroller, column, fill, row
from covel_desktop.ui.widgets.model_words import dotted

_MOST_UNFOLDED = 5


class _Folded(Button):
    def __init__(self, session: Session, index: int) -> None:
        super().__init__(
            "", partial(session.focus_requested.emit, Spot("instructions", index)), "folded"
        )
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._shown: object = None

    def describe(self, question: QuestionDraft, tone: str) -> None:
        if (question, tone) != self._shown:
            self._shown = question, tone
            about = " ".join(question.instructions.text[:60].split())
            self.display(
                dotted(question.name[:40], tr(TYPE_LABELS[question.type]), about), tone or "chevron"
            )


class Forms(Scroller):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent=parent)
        self._session = session
        self._current = 0
        self._findings: dict[int | None, list[Finding]] = {}
        self._drawing = Gradual(self)
        self._content = self.widget() or self
        self._state = StateCard(session, self._content)
        self.first_input: QWidget = self._state.input
        self._cards: list[QuestionCard] = []
        self._folded: list[_Folded] = []
        self._questions = column(gap=SMALL)
        self._overall = FindingList(session)
        adders = row(
            *(self._adder(kind, number) for number, kind in enumerate(TYPE_LABELS, 1)), STRETCH
        )
        fill(
            self.body,
            self._state,
            self._questions,
            self._overall,
            column(Label(tr("Add a question"), "hint"), adders, gap=TIGHT),
        )
        self.body.setSpacing(MEDIUM)
        for keys, (_, _, command) in STRUCTURE_COMMANDS.items():
            self._shortcut(keys).activated.connect(partial(self._run_at_caret, command))
        for keys, step in (("Ctrl+PgUp", -1), ("Ctrl+PgDown", 1)):
            self._shortcut(keys).activated.connect(partial(self._step_question, step))

    def minimumSizeHint(self) -> QSize:
        """In a narrow window the answers give way, since they can be drawn at any width."""
        width = (
            self._content.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width()
        )
        return QSize(width, super().minimumSizeHint().height())

    def redraw(self) -> None:
        draft = self._session.draft
        self._current = max(0, min(self._current, len(draft.questions) - 1))
        self._state.display(draft.state)
        start = self._drawing.start if self._cards else self._drawing.start_soon
        start(self._draw(draft.questions))

    def show_findings(self) -> None:
        self._findings = defaultdict(list)
        for finding in self._session.review.findings:
            self._findings[finding.spot.question].append(finding)
        overall = self._findings.get(None, [])
        self._state.findings.display([one for one in overall if one.spot.field == "state"])
        # A blank page is not yet a fault.
        is_due = self._session.insists or self._session.draft.questions
        self._overall.display([one for one in overall if one.spot.field != "state" and is_due])
        self.redraw()

    def go_to(self, spot: Spot) -> None:
        questions = self._session.draft.questions
        if spot.field == "questions":
            self.reveal(self._overall)
            return
        target: FieldLine | FieldBox = self._state.input
        if spot.question is not None and questions:
            finish_composing()
            self._current = min(spot.question, len(questions) - 1)
            self.redraw()
            self._drawing.finish()
            card = next(c for c in self._cards if c.index == self._current and not c.isHidden())
            target = card.input_at(spot)
            if spot.field == "name":
                # Otherwise a new question shows its name, and none of the fields to fill in.
                self.reveal(card)
        target.point_at(spot.offset)
        self.reveal(target)

    def _draw(self, questions: tuple[QuestionDraft, ...]) -> Iterator[None]:
        """What exists is redrawn at once, so that no input is left standing for another field."""
        is_folding = len(questions) > _MOST_UNFOLDED
        unfolded = [self._current] if is_folding else list(range(len(questions)))
        for index, folded in enumerate(self._folded):
            self._fold(folded, index, questions, is_folding)
        for position, card in enumerate(self._cards):
            if position < len(unfolded):
                self._unfold(card, unfolded[position], questions, is_folding)
            else:
                card.hide()
        while is_folding and len(self._folded) < len(questions):
            self._folded.append(folded := _Folded(self._session, len(self._folded)))
            self._questions.addWidget(folded)
            self._fold(folded, len(self._folded) - 1, questions, is_folding)
            if len(self._folded) - 1 == self._current and self._cards:
                self._unfold(self._cards[0], self._current, questions, is_folding)
            yield
        while len(self._cards) < len(unfolded):
            self._cards.append(card := QuestionCard(self._session, self._content))
            self._unfold(card, unfolded[len(self._cards) - 1], questions, is_folding)
            yield

    def _fold(
        self, folded: _Folded, index: int, questions: tuple[QuestionDraft, ...], is_folding: bool
    ) -> None:
        is_shown = is_folding and index < len(questions) and index != self._current
        if is_shown:
            gravest = [one for one in self._findings.get(index, [])[:1] if one.level < Level.HINT]
            folded.describe(
                questions[index], tone_of(gravest[0], self._session.insists) if gravest else ""
            )
        if is_shown == folded.isHidden() or not is_shown:
            folded.setVisible(is_shown)

    def _unfold(
        self, card: QuestionCard, index: int, questions: tuple[QuestionDraft, ...], is_folding: bool
    ) -> None:
        layout = self._questions
        before: QWidget | None = None
        if is_folding and index < len(self._folded):
            before = self._folded[index]
        if not is_folding and (position := self._cards.index(card)):
            before = self._cards[position - 1]
        if layout.indexOf(card) < 0 or (
            before and layout.indexOf(card) != layout.indexOf(before) + 1
        ):
            layout.removeWidget(card)
            layout.insertWidget(layout.indexOf(before) + 1 if before else 0, card)
        card.display(questions[index], index)
        card.findings.display(self._findings.get(index, []))
        card.show()

    def _adder(self, kind: QuestionType, number: int) -> Button:
        add = partial(self._session.edit, partial(edits.add_question, kind=kind))
        button = Button(tr(TYPE_LABELS[kind]), add, icon="add")
        button.setAccessibleName(tr("Add a question: {type}", type=tr(TYPE_LABELS[kind])))
        button.setToolTip(f"Alt+{number}")
        QShortcut(QKeySequence(f"Alt+{number}"), self).activated.connect(add)
        return button

    def _shortcut(self, keys: str) -> QShortcut:
        return QShortcut(
            QKeySequence(keys), self, context=Qt.ShortcutContext.WidgetWithChildrenShortcut
        )

    def caret(self) -> Spot:
        """For a button, the row or the question that it belongs to."""
        widget: QWidget | None = self.focusWidget()
        while widget:
            if isinstance(widget, FieldLine | FieldBox | RowView | QuestionCard):
                return widget.spot
            widget = widget.parentWidget()
        return Spot("state")

    def _run_at_caret(self, command: Command) -> None:
        spot = self.caret()
        if spot.question is not None:
            is_side = self._session.draft.questions[spot.question].type == "boolean"
            run_command(self._session, command, Spot("name", spot.question) if is_side else spot)

    def _step_question(self, step: int) -> None:
        index = self.caret().question
        index = (-1 if index is None else index) + step
        self.go_to(Spot("instructions", index) if index >= 0 else Spot("state"))
