"""Text in a fixed-width font, coloured by patterns, with or without line numbers."""

import re
from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from covel_desktop.i18n import tr
from covel_desktop.ui.theme import SMALL, colours
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.inputs import exact_text

STRING_COLOURS = r'(?P<accent_text>"(?:[^"\\]|\\.)*+"(?=\s*:))|(?P<success>"(?:[^"\\]|\\.)*+")'
JSON_COLOURS = STRING_COLOURS + (
    r"|(?P<warning>(?<=[\s:\[,])(?:true|false|null|-?\d[\d.eE+-]*)(?=[,\]}]|$))"
)
DIFF_COLOURS = r"(?P<success>^\+ .*)|(?P<danger>^- .*)|(?P<muted>^  .*)|(?P<accent_text>^.+)"

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MOST_COLOURED = 2000
_LONGEST_SHOWN = 3000
_MOST_LINES_SHOWN = 20_000
_LINES_AT_A_TIME = 60


class CodeView(QPlainTextEdit):
    typed = Signal()
    """Unlike `textChanged`, not for what `show_text` does."""

    def __init__(
        self, name: str, pattern: str, *, is_numbered: bool = False, wraps: bool = False
    ) -> None:
        """Each named group of the pattern is drawn in the theme's colour of that name."""
        super().__init__()
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        if not wraps:
            self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._filling = Gradual(self)
        self.textChanged.connect(self._tell_typing)
        font = self.font()
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        font.setFamilies(["Consolas", "Menlo", "DejaVu Sans Mono", fixed, *font.families()])
        self.setFont(font)
        _Colouring(self, re.compile(pattern))
        self._gutter = _Gutter(self)
        self._gutter.setVisible(is_numbered)
        self._gutter_width = is_numbered * self.fontMetrics().horizontalAdvance("99999")
        self.setViewportMargins(self._gutter_width, 0, 0, 0)
        self.updateRequest.connect(lambda: self._gutter.update())

    def text(self) -> str:
        self._filling.finish()
        return exact_text(self)

    def show_text(self, text: str, *, is_editable: bool) -> None:
        """Over several frames. What is only for reading has its very long lines shortened."""
        lines = text.split("\n")
        if not is_editable:
            lines = [*map(_cut, lines[:_MOST_LINES_SHOWN]), *"…" * (len(lines) > _MOST_LINES_SHOWN)]
        self._filling.start(self._fill(lines, is_editable))

    def mark_line(self, number: int | None) -> None:
        marks = []
        if number is not None:
            mark: Any = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(self.document().findBlockByNumber(number - 1))
            mark.format.setBackground(QColor(colours().danger_soft))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
        self.setExtraSelections(marks)

    def _fill(self, lines: list[str], is_editable: bool) -> Iterator[None]:
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setPlainText("\n".join(lines[:_LINES_AT_A_TIME]))
        for start in range(_LINES_AT_A_TIME, len(lines), _LINES_AT_A_TIME):
            yield
            end = QTextCursor(self.document())
            end.movePosition(QTextCursor.MoveOperation.End)
            end.insertText("\n" + "\n".join(lines[start : start + _LINES_AT_A_TIME]))
        self.setUndoRedoEnabled(True)
        self.setReadOnly(not is_editable)

    def _tell_typing(self) -> None:
        if not self.isReadOnly():
            self.typed.emit()

    def replace_text(self, text: str) -> None:
        """As one step that Ctrl+Z takes back."""
        cursor = QTextCursor(self.document())
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)

    def select_line(self, number: int) -> None:
        cursor = QTextCursor(self.document().findBlockByNumber(min(number, self.blockCount()) - 1))
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
        self.setTextCursor(cursor)
        self.centerCursor()
        self.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        area = self.viewport().geometry()
        self._gutter.setGeometry(
            area.left() - self._gutter_width, area.top(), self._gutter_width, area.height()
        )


class _Gutter(QWidget):
    def __init__(self, view: CodeView) -> None:
        super().__init__(view)
        self._view = view

    def paintEvent(self, event: QPaintEvent) -> None:
        view, theme = self._view, colours()
        block = view.firstVisibleBlock()
        with QPainter(self) as painter:
            painter.setFont(view.font())
            while block.isValid():
                area = view.blockBoundingGeometry(block).translated(view.contentOffset()).toRect()
                if area.top() > self.height():
                    break
                is_current = block == view.textCursor().block()
                if is_current:
                    painter.fillRect(
                        0, area.top(), self.width() - 2, area.height(), QColor(theme.accent_soft)
                    )
                painter.setPen(QColor(theme.accent_text if is_current else theme.faint))
                first_line = int(block.layout().lineAt(0).height())
                box = QRect(0, area.top(), self.width() - SMALL, first_line)
                painter.drawText(box, _RIGHT, str(block.blockNumber() + 1))
                block = block.next()


class _Colouring(QSyntaxHighlighter):
    def __init__(self, view: CodeView, pattern: re.Pattern[str]) -> None:
        super().__init__(view.document())
        self._pattern = pattern

    def highlightBlock(self, text: str) -> None:
        end, position = 0, 0
        for found in self._pattern.finditer(text[:_MOST_COLOURED]):
            start = position + utf16_length(text[end : found.start()])
            end, position = found.end(), start + utf16_length(found[0])
            self.setFormat(
                start, position - start, QColor(getattr(colours(), found.lastgroup or "text"))
            )


def place_caret(box: QPlainTextEdit, text: str, offset: int | None) -> None:
    """None is the end."""
    cursor = box.textCursor()
    cursor.setPosition(min(utf16_length(text[:offset]), box.document().characterCount() - 1))
    box.setTextCursor(cursor)


def utf16_length(text: str) -> int:
    """Qt counts in UTF-16, where an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def _cut(line: str) -> str:
    if len(line) <= _LONGEST_SHOWN:
        return line
    left_out = tr(
        "…{count:,} more characters; copying gives them all…", count=len(line) - _LONGEST_SHOWN
    )
    return f"{line[: _LONGEST_SHOWN // 2]} {left_out} {line[-_LONGEST_SHOWN // 2 :]}"
