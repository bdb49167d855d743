"""A list of things to pick from, each with a line about it."""

from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QCursor, QFont, QPainter
from PySide6.QtWidgets import QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from covel_desktop.ui.theme import SMALL, colours

Index = QModelIndex | QPersistentModelIndex

# A name may come from a fallback font with taller lines.
_CHINESE_LINE = 19


class ItemRow(NamedTuple):
    id: str
    label: str
    summary: str
    needs_attention: bool = False
    badge: str = ""


class ItemList(QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.rows: list[ItemRow] = []
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_RowPainter(self))

    def display(self, rows: list[ItemRow], selected: str | None) -> None:
        """Selects the first row if `selected` is not among them. It emits no signal."""
        self.blockSignals(True)
        if [row.id for row in rows] != [row.id for row in self.rows]:
            self.clear()
            self.addItems([row.label for row in rows])
        self.rows = rows
        self.setCurrentRow(next((i for i, row in enumerate(rows) if row.id == selected), 0))
        self.blockSignals(False)
        self.update()

    def selected(self) -> str | None:
        return self.rows[self.currentRow()].id if self.rows else None


class _RowPainter(QStyledItemDelegate):
    def __init__(self, owner: ItemList) -> None:
        super().__init__(owner)
        self._owner = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 2 * max(option.fontMetrics.height(), _CHINESE_LINE) + 17)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, theme, area = (
            self._owner.rows[index.row()],
            colours(),
            option.rect.adjusted(1, 1, -1, -1),
        )
        # Not from option.state, whose enums take PySide a thirtieth of the launch to build.
        selected = index.row() == self._owner.currentRow()
        view = self._owner
        hovered = view.underMouse() and option.rect.contains(view.mapFromGlobal(QCursor.pos()))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected or hovered:
            painter.setBrush(QColor(theme.accent_soft if selected else theme.hover))
            focused = selected and self._owner.hasFocus()
            painter.setPen(QColor(theme.accent_text if focused else "transparent"))
            painter.drawRoundedRect(area, 8, 8)

        badge = QRect(area.left() + SMALL, area.center().y() - 15, 32, 32)
        if row.badge:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.accent if selected else theme.border))
            painter.drawRoundedRect(badge, 8, 8)
            strong = QFont(option.font)
            strong.setWeight(QFont.Weight.DemiBold)
            painter.setFont(strong)
            painter.setPen(QColor("white" if selected else theme.muted))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, row.badge)

        small = QFont(option.font)
        small.setPointSizeF(small.pointSizeF() - 1)
        indent = badge.width() + SMALL if row.badge else 0
        words = area.adjusted(indent + SMALL + 2, SMALL, -SMALL, -SMALL)
        summary_colour = theme.warning if row.needs_attention else theme.muted
        for text, font, colour, edge in (
            (row.label, option.font, theme.text, Qt.AlignmentFlag.AlignTop),
            (row.summary, small, summary_colour, Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            fitted = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, words.width()
            )
            painter.drawText(words, edge, fitted)
        painter.restore()
