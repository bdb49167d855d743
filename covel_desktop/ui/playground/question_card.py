"""One question's form."""

from functools import partial

from PySide6.QtWidgets import QWidget

from covel_desktop.contract.questions import QuestionType
from covel_desktop.i18n import mark, tr
from covel_desktop.playground import edits
from covel_desktop.playground.draft import QuestionDraft, Spot, Value
from covel_desktop.playground.readings import TYPE_LABELS
from covel_desktop.ui.playground.commands import structure_entries
from covel_desktop.ui.playground.findings import FindingList
from covel_desktop.ui.playground.inputs import FieldBox, FieldLine, kind_entries
from covel_desktop.ui.playground.rows import RowsEditor
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.theme import SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import MenuButton, MenuEntry, Segments
from covel_desktop.ui.widgets.layout import Card, fill, row

_PROMPTS = {
    "choice": mark("What should the model choose?"),
    "score": mark("What should the model rate?"),
    "boolean": mark("What should the model judge true or false?"),
}


class QuestionCard(Card):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(gap=SMALL, parent=parent)
        self.index = -1
        self._session = session
        self._question: QuestionDraft | None = None
        self._name = FieldLine(session, tr("Question name"))
        self._types = Segments({name: tr(label) for name, label in TYPE_LABELS.items()}, "choice")
        self._instructions = FieldBox(session, tr("Instructions"), (1, 6))
        self._rows = RowsEditor(session, self)
        self.findings = FindingList(session)
        more = MenuButton(tr("More for this question"), self._menu)
        heading = row((self._name, 1), self._types, more, gap=TIGHT + 2)
        fill(self.body, heading, self._instructions, self._rows, self.findings)
        self._types.picked.connect(self._set_type)
        self._name.returnPressed.connect(self._instructions.setFocus)

    @property
    def spot(self) -> Spot:
        return Spot("name", self.index)

    def display(self, question: QuestionDraft, index: int) -> None:
        if question is self._question and index == self.index:
            return
        self._question, self.index = question, index
        self._name.display(Spot("name", index), Value(question.name), tr("Name"))
        self._types.select(question.type)
        self._instructions.display(
            Spot("instructions", index), question.instructions, tr(_PROMPTS[question.type])
        )
        to_rows = partial(self._session.focus_requested.emit, Spot("rows", index, 0))
        self._instructions.on_enter = None if question.instructions.kind == "json" else to_rows
        self._rows.display(question, index)

    def input_at(self, spot: Spot) -> FieldLine | FieldBox:
        if spot.field == "name":
            return self._name
        in_rows = self._rows.input_at(spot) if spot.field in ("rows", "value") else None
        return in_rows or self._instructions

    def _set_type(self, kind: QuestionType) -> None:
        spot = Spot("instructions", self.index)
        self._session.edit(lambda draft: (edits.set_type(draft, self.index, kind), spot))

    def _menu(self) -> list[MenuEntry]:
        kinds = kind_entries(self._session, Spot("instructions", self.index))
        named = [
            (tr("{place}: {text}", place=tr("Instructions"), text=text), icon, action)
            for text, icon, action in kinds
        ]
        return [*structure_entries(self._session, Spot("name", self.index)), *named]
