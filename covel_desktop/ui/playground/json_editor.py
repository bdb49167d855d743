"""The draft as JSON. Each readable edit goes straight into the forms."""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from covel_desktop.i18n import tr
from covel_desktop.playground import json_view
from covel_desktop.playground.checks import Level
from covel_desktop.playground.draft import Draft, Spot
from covel_desktop.ui.playground.findings import FindingList
from covel_desktop.ui.playground.inputs import is_the_pages_key
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.code import JSON_COLOURS, CodeView, place_caret
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import column
from covel_desktop.ui.widgets.notices import Banner

_READ_AFTER_MILLISECONDS = 150


class _Text(CodeView):
    def event(self, event: QEvent) -> bool:
        """With no typing of its own to take back, it leaves Ctrl+Z to the draft."""
        if isinstance(event, QKeyEvent) and is_the_pages_key(event):
            document, is_undo = self.document(), event.matches(QKeySequence.StandardKey.Undo)
            if not (document.isUndoAvailable() if is_undo else document.isRedoAvailable()):
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Qt would type the digit of the forms' Alt+1.
        if not (event.modifiers() == Qt.KeyboardModifier.AltModifier and event.text().isdigit()):
            super().keyPressEvent(event)


class JsonEditor(QWidget):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._shown: Draft | None = None
        self._fault: json_view.Fault | None = None
        self._text = _Text(tr("Question set as JSON"), JSON_COLOURS, is_numbered=True, wraps=True)
        self._text.setAcceptDrops(False)
        self.first_input: QWidget = self._text
        self._note = Paragraph(role="hint")
        self._failure = Banner("error", beside=Button(tr("Show it"), self._show_fault))
        self._findings = FindingList(session, most_shown=2)
        column((self._text, 1), self._note, self._failure, self._findings, on=self)
        self._pause = QTimer(self, singleShot=True, interval=_READ_AFTER_MILLISECONDS)
        self._pause.timeout.connect(self._read)
        self._text.typed.connect(self._pause.start)

    def redraw(self) -> None:
        """Raises `DraftError` while the forms hold what JSON cannot say."""
        draft = self._session.draft
        if draft is self._shown:
            return
        text = json_view.as_json_text(draft)
        self._shown = draft
        self._pause.stop()
        is_too_large = json_view.is_too_large(text) and draft.unread_json is None
        self._text.show_text(text, is_editable=not is_too_large)
        note = (
            tr("The state is too large to show here. It stays as it is.")
            if json_view.hides_state(draft)
            else ""
        )
        self._note.display(
            tr("This is too large to edit as JSON. Use the forms.") if is_too_large else note
        )
        self._set_fault(
            json_view.with_json_text(draft, text)[1] if draft.unread_json is not None else None
        )

    def show_findings(self) -> None:
        draft, review = self._session.draft, self._session.review
        if review.draft is not draft or self._fault:
            return
        serious = [one for one in review.findings if one.level < Level.HINT]
        self._findings.display([one.named(draft) for one in serious])

    def go_to(self, spot: Spot) -> None:
        self.finish_editing()
        if self._fault:
            self._show_fault()
        elif self._text.isReadOnly():
            self._text.setFocus()
        else:
            self._text.select_line(json_view.line_of(self._session.draft, spot, self._text.text()))

    def finish_editing(self) -> None:
        if self._pause.isActive():
            self._read()

    def _read(self) -> None:
        self._pause.stop()
        draft, fault = json_view.with_json_text(self._session.draft, self._text.text())
        self._shown = draft if draft != self._session.draft else self._session.draft
        self._session.set_draft(self._shown, is_typing=True)
        self._set_fault(fault)

    def _set_fault(self, fault: json_view.Fault | None) -> None:
        self._fault = fault
        self._failure.display(fault.message if fault else "")
        self._text.mark_line(fault.line if fault else None)
        if fault:
            self._findings.display([])

    def _show_fault(self) -> None:
        if self._fault:
            self._text.select_line(self._fault.line)
            if self._fault.offset is not None:
                place_caret(self._text, self._text.text(), self._fault.offset)
