"""Text in a fixed-width font, coloured by patterns, with or without line numbers."""

import re

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from covel_desktop.ui.theme import SMALL, colours
from covel_desktop.ui.widgets.inputs import exact_text


class CodeView(QPlainTextEdit):
    def __init__(self, name: str, pattern: str, *, is_numbered: bool = False) -> None:
        """Each named group of the pattern is drawn in the theme's colour of that name."""
        super().__init__()
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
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
        return exact_text(self)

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
                box = QRect(0, area.top(), self.width() - SMALL, area.height())
                right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(box, right, str(block.blockNumber() + 1))
                block = block.next()


class _Colouring(QSyntaxHighlighter):
    def __init__(self, view: CodeView, pattern: re.Pattern[str]) -> None:
        super().__init__(view.document())
        self._pattern = pattern

    def highlightBlock(self, text: str) -> None:
        for found in self._pattern.finditer(text):
            # Qt counts in UTF-16, where an emoji is two.
            start, length = (
                len(part.encode("utf-16-le", "replace")) // 2
                for part in (text[: found.start()], found[0])
            )
            self.setFormat(start, length, QColor(getattr(colours(), found.lastgroup or "text")))
