"""A question's options, levels or sides. A long list scrolls through a few rows of widgets."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from covel_desktop.contract.questions import MAX_LEVELS, MAX_OPTIONS
from covel_desktop.i18n import tr
from covel_desktop.playground import edits
from covel_desktop.playground.draft import QuestionDraft, Row, Spot, Value
from covel_desktop.ui.playground.commands import structure_entries
from covel_desktop.ui.playground.inputs import FieldLine, kind_entries
from covel_desktop.ui.playground.session import Session, finish_composing
from covel_desktop.ui.theme import TIGHT
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry
from covel_desktop.ui.widgets.labels import Badge, Label
from covel_desktop.ui.widgets.layout import STRETCH, column, row

_ROWS_IN_VIEW = 8
_SHORT_NAME = 11
_STEPS = {
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_PageUp: -_ROWS_IN_VIEW,
    Qt.Key.Key_PageDown: _ROWS_IN_VIEW,
}


class RowView(QWidget):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._badge = Badge()
        self._badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.name = FieldLine(session, tr("Option name"))
        self.value = FieldLine(session, "")
        self.name.on_list_pasted = self._paste_list
        more = MenuButton(tr("More for this row"), self._menu)
        self._row = row(self._badge, self.name, self.value, more, gap=TIGHT + 2, on=self)

    @property
    def spot(self) -> Spot:
        return self.value.spot

    def display(self, question: QuestionDraft, index: int, number: int) -> None:
        entry, kind = question.rows[number], question.type
        if kind == "choice":
            badge, name, prompt = "", tr("Option description"), tr("What it means")
        elif kind == "score":
            badge, name = str(number), tr("Level description")
            prompt = tr("The next level up") if number else tr("The lowest level")
        elif entry.name == "true":
            badge, name = tr("Yes"), (prompt := tr("What makes it true (optional)"))
        else:
            badge, name = tr("No"), (prompt := tr("What makes it false (optional)"))
        has_long_names = any(len(one.name) > _SHORT_NAME for one in question.rows)
        self._row.setStretchFactor(self.name, 5 if has_long_names else 2)
        self._row.setStretchFactor(self.value, 4)
        self._badge.setText(badge)
        self._badge.setVisible(bool(badge))
        self._badge.setMinimumWidth(40 if kind == "boolean" else 0)
        self.name.setVisible(kind == "choice")
        self.name.display(Spot("rows", index, number), Value(entry.name), tr("Name"))
        self.value.setAccessibleName(name)
        self.value.display(Spot("value", index, number), entry.value, prompt)
        self.value.on_list_pasted = self._paste_list if kind == "score" else None
        self.show()

    def _paste_list(self, text: str) -> None:
        self._session.edit(partial(edits.paste_rows, spot=self.spot, text=text))

    def _menu(self) -> list[MenuEntry]:
        is_side = self._session.draft.questions[self.spot.question or 0].type == "boolean"
        return [
            *([] if is_side else structure_entries(self._session, self.spot)),
            *kind_entries(self._session, self.spot),
        ]


class RowsEditor(QWidget):
    """Enter goes to the next field, and adds a row at the end. Up and Down walk the list."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._question, self._index = QuestionDraft(), 0
        self._views: list[RowView] = []
        self._column = column(gap=TIGHT + 2)
        self._bar = QScrollBar(Qt.Orientation.Vertical)
        self._bar.setPageStep(_ROWS_IN_VIEW)
        self._add = Button("", self._add_row, "link", "add")
        self._paste = Button(tr("Paste a list…"), self._ask_for_list, "link")
        self._count = Label(role="hint")
        rows = row((self._column, 1), self._bar, gap=0)
        column(
            rows, row(self._add, self._paste, STRETCH, self._count, gap=TIGHT), gap=TIGHT, on=self
        )
        self._bar.valueChanged.connect(self._scroll)

    def display(self, question: QuestionDraft, index: int) -> None:
        is_another = index != self._index
        self._question, self._index = question, index
        count, is_list = len(question.rows), question.type != "boolean"
        self._bar.blockSignals(True)
        self._bar.setMaximum(max(0, count - _ROWS_IN_VIEW))
        if is_another:
            self._bar.setValue(0)
        self._bar.blockSignals(False)
        self._bar.setVisible(count > _ROWS_IN_VIEW)
        self._add.display(tr("Add option") if question.type == "choice" else tr("Add level"), "add")
        self._add.setEnabled(count < (MAX_OPTIONS if question.type == "choice" else MAX_LEVELS))
        self._add.setVisible(is_list)
        self._paste.setVisible(is_list)
        self._draw()

    def input_at(self, spot: Spot) -> FieldLine | None:
        """It scrolls that row into view."""
        number = min(spot.row or 0, len(self._question.rows) - 1)
        if number < 0:
            return None
        self._bar.setValue(min(max(self._bar.value(), number - _ROWS_IN_VIEW + 1), number))
        view = self._views[number - self._bar.value()]
        return view.name if spot.field == "rows" and self._question.type == "choice" else view.value

    def keyPressEvent(self, event: QKeyEvent) -> None:
        line = self.focusWidget()
        if (
            not isinstance(line, FieldLine)
            or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        ):
            event.ignore()
        elif event.key() in _STEPS:
            number = max(0, (line.spot.row or 0) + _STEPS[Qt.Key(event.key())])
            self._session.focus_requested.emit(replace(line.spot, row=number))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._advance(line.spot)
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        before = self._bar.value()
        self._bar.setValue(before - round(event.angleDelta().y() / 60))
        event.setAccepted(self._bar.value() != before)

    def _advance(self, spot: Spot) -> None:
        following = (spot.row or 0) + 1
        if spot.field == "rows":
            self._session.focus_requested.emit(replace(spot, field="value"))
        elif following < len(self._question.rows):
            self._session.focus_requested.emit(Spot("rows", self._index, following))
        elif self._add.isVisible() and self._add.isEnabled():
            self._add_row()
        else:
            self.focusNextChild()

    def _scroll(self) -> None:
        # Each input is about to stand for another row, and the caret must not stay to type into it.
        finish_composing()
        if isinstance(self.focusWidget(), FieldLine) and self.focusWidget().hasFocus():
            self.setFocus()
        self._draw()

    def _draw(self) -> None:
        first, count = self._bar.value(), len(self._question.rows)
        shown = min(count, _ROWS_IN_VIEW)
        while len(self._views) < shown:
            self._views.append(RowView(self._session, self))
            self._column.addWidget(self._views[-1])
        for offset, view in enumerate(self._views):
            if offset < shown:
                view.display(self._question, self._index, first + offset)
            else:
                view.hide()
        where = tr("{first}–{last} of {count}", first=first + 1, last=first + shown, count=count)
        self._count.setText(where if count > shown else "")

    def _add_row(self) -> None:
        self._session.edit(lambda draft: edits.add_rows(draft, Spot("rows", self._index), Row()))

    def _ask_for_list(self) -> None:
        from covel_desktop.ui.playground.paste_dialog import PasteDialog

        PasteDialog(self._session, self._index).open()
