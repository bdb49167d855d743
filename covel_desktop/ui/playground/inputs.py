"""Inputs that show one field of the draft, and write to it as the user types."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QLineEdit

from covel_desktop.i18n import mark, shorten, tr
from covel_desktop.playground import edits
from covel_desktop.playground.draft import SELECTED, Spot, Value, ValueKind
from covel_desktop.playground.json_view import LONGEST_LINE, is_too_large
from covel_desktop.ui.icons import icon
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.widgets.buttons import MenuEntry
from covel_desktop.ui.widgets.code import place_caret, utf16_length
from covel_desktop.ui.widgets.inputs import LineInput, TextInput
from covel_desktop.ui.widgets.labels import plain_tooltip

_PREVIEW_CHARACTERS = 600
_ALWAYS_FITS = 12
_KINDS: dict[ValueKind, tuple[str, str]] = {
    "text": (mark("Write it as text"), "text"),
    "json": (mark("Write it as JSON"), "braces"),
    "null": (mark("Send null"), "null"),
}


def kind_entries(session: Session, spot: Spot) -> list[MenuEntry]:
    value = edits.value_at(session.draft, spot)
    entries: list[MenuEntry] = [
        (tr(label), picture, partial(set_kind, session, spot, kind))
        for kind, (label, picture) in _KINDS.items()
        if kind != value.kind
    ]
    if len(value.text) > LONGEST_LINE:
        entries.append((tr("Clear it"), "close", partial(session.type, spot, "")))
    return entries


def set_kind(session: Session, spot: Spot, kind: ValueKind) -> None:
    session.edit(
        lambda d: (edits.set_value(d, spot, replace(edits.value_at(d, spot), kind=kind)), spot)
    )


def is_the_pages_key(event: QEvent) -> bool:
    """Undo spans the whole draft, so a field gives up its own; and Alt moves rows."""
    if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
        return False
    keys = QKeySequence.StandardKey
    is_alt = event.modifiers() == Qt.KeyboardModifier.AltModifier
    is_ours = event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Delete)
    return event.matches(keys.Undo) or event.matches(keys.Redo) or (is_alt and is_ours)


def _preview(text: str) -> str:
    return shorten(text, _PREVIEW_CHARACTERS)


class FieldLine(LineInput):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__(name)
        self.spot = Spot("name")
        self.on_list_pasted: Callable[[str], object] | None = None
        self._json_sign: QAction | None = None
        self.setAcceptDrops(False)
        self.textEdited.connect(lambda text: session.type(self.spot, text))

    def display(self, spot: Spot, value: Value, placeholder: str) -> None:
        self.spot = spot
        is_long = len(value.text) > LONGEST_LINE
        text = "" if value.kind == "null" else _preview(value.text) if is_long else value.text
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(len(text) if self.hasFocus() else 0)
        self.setToolTip(plain_tooltip(_preview(text)) if len(text) > _ALWAYS_FITS else "")
        self.setReadOnly(is_long or value.kind == "null")
        self.setPlaceholderText({"null": "null", "json": '{"…": "…"}'}.get(value.kind, placeholder))
        if value.kind == "json" and self._json_sign is None:
            self._json_sign = self.addAction(
                icon("braces"), QLineEdit.ActionPosition.TrailingPosition
            )
            self._json_sign.setText("JSON")
        if self._json_sign:
            self._json_sign.setVisible(value.kind == "json")

    def point_at(self, offset: int | None) -> None:
        self.setFocus()
        if offset == SELECTED:
            self.selectAll()
        else:
            self.setCursorPosition(utf16_length(self.text()[:offset]))

    def event(self, event: QEvent) -> bool:
        return False if is_the_pages_key(event) else super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.on_list_pasted and event.matches(QKeySequence.StandardKey.Paste):
            pasted = QGuiApplication.clipboard().text().strip()
            if "\n" in pasted or "\t" in pasted:
                self.on_list_pasted(pasted)
                return
        super().keyPressEvent(event)


class FieldBox(TextInput):
    """A text too large for Qt to edit smoothly is shown as a preview, which a paste replaces."""

    def __init__(self, session: Session, name: str, lines: tuple[int, int]) -> None:
        super().__init__(name, lines=lines)
        self.spot = Spot("state")
        self.is_preview = False
        self.on_enter: Callable[[], object] | None = None
        """If it is set, a new line takes Shift+Enter."""
        self._session = session
        self._shown: str | None = ""
        """The draft's text that the box stands for; None while it is being filled."""
        self.setAcceptDrops(False)
        self.setUndoRedoEnabled(False)
        self.textChanged.connect(self._store)

    def display(self, spot: Spot, value: Value, placeholder: str) -> None:
        self.spot, text = spot, "" if value.kind == "null" else value.text
        self.setPlaceholderText({"null": "null", "json": '{"…": "…"}'}.get(value.kind, placeholder))
        if text != self._shown or (not self.is_preview and is_too_large(text)):
            self._shown, self.is_preview = None, is_too_large(text)
            self.setPlainText(_preview(text) if self.is_preview else text)
            self._shown = text
            if self.hasFocus() and not self.is_preview:
                self.moveCursor(QTextCursor.MoveOperation.End)
        self.setReadOnly(self.is_preview or value.kind == "null")

    def point_at(self, offset: int | None) -> None:
        self.setFocus()
        if not self.is_preview:
            place_caret(self, self._shown or "", offset)

    def event(self, event: QEvent) -> bool:
        return False if is_the_pages_key(event) else super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.is_preview and event.matches(QKeySequence.StandardKey.Paste):
            self._session.type(self.spot, QGuiApplication.clipboard().text())
        elif self.on_enter and event.matches(QKeySequence.StandardKey.InsertParagraphSeparator):
            self.on_enter()
        else:
            super().keyPressEvent(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        pasted, cursor = source.text(), self.textCursor()
        if not is_too_large(pasted):
            super().insertFromMimeData(source)
            return
        units = self.text().encode("utf-16-le", "replace")
        before, after = units[: 2 * cursor.selectionStart()], units[2 * cursor.selectionEnd() :]
        self._session.type(
            self.spot, before.decode("utf-16-le") + pasted + after.decode("utf-16-le")
        )

    def _store(self) -> None:
        if self._shown is not None and not self.isReadOnly() and self.text() != self._shown:
            self._shown = self.text()
            self._session.type(self.spot, self._shown)
