"""A table that draws only the rows in view, however many there are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from covel_desktop.ui.theme import SMALL, colours
from covel_desktop.ui.widgets.item_list import Index

_MOST_SHOWN = 200
_DISPLAY, _SPOKEN = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.AccessibleTextRole.value
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Shown:
    text: str
    ink: str = "text"
    """The name of one of the theme's colours, as is `ground`."""
    ground: str = ""


def one_line(text: str) -> str:
    return " ".join(text[:_MOST_SHOWN].split())


class Rows(QAbstractTableModel):
    def __init__(self, view: "Table") -> None:
        super().__init__(view)
        self._view = view
        self.headings: list[str] = []
        self.count = 0

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.headings)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        return self._view.cell(index.row(), index.column()).text if role == _SPOKEN else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role != _DISPLAY:
            return None
        is_across = orientation == Qt.Orientation.Horizontal
        return self.headings[section] if is_across else self._view.number(section)


class _RowNumbers(QHeaderView):
    def __init__(self, view: "Table") -> None:
        super().__init__(Qt.Orientation.Vertical, view)

    def sizeHint(self) -> QSize:
        """By the first and the last. Qt would ask the model a thousand questions."""
        ends = {0, self.count() - 1} if self.count() else ()
        return QSize(max((self.sectionSizeFromContents(end).width() for end in ends), default=0), 0)


class Table(QTableView):
    def __init__(
        self, name: str, cell: Callable[[int, int], Shown], number: Callable[[int], int]
    ) -> None:
        super().__init__()
        self.cell, self.number = cell, number
        self.rows = Rows(self)
        self.setVerticalHeader(_RowNumbers(self))
        self.setModel(self.rows)
        self.setItemDelegate(CellPainter(self))
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.setDefaultAlignment(_LEFT)
        across.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        across.setStretchLastSection(True)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setDefaultSectionSize(self.fontMetrics().height() + SMALL + 2)
        for header in (across, down):
            # To highlight a heading, Qt would ask about every row of a selected column.
            header.setHighlightSections(False)
            header.setSectionsClickable(False)

    def display(self, headings: list[str], count: int, widths: list[int]) -> None:
        """The current cell stays where it was."""
        rows, current = self.rows, self.currentIndex()
        is_reshaped = headings != rows.headings
        if is_reshaped or count != rows.count:
            scrolled = self.verticalScrollBar().value()
            rows.beginResetModel()
            rows.headings, rows.count = headings, count
            rows.endResetModel()
            for place, width in enumerate(widths if is_reshaped else ()):
                self.setColumnWidth(place, width)
            self.updateGeometries()
            self.verticalScrollBar().setValue(scrolled)
            self.go_to(max(0, current.row()), max(0, current.column()))
        self.viewport().update()
        self.verticalHeader().viewport().update()

    def go_to(self, row: int, column: int) -> None:
        """Unlike `setCurrentIndex`, whatever Ctrl and Shift are doing."""
        rows, flags = self.rows, QItemSelectionModel.SelectionFlag
        index = rows.index(min(row, rows.count - 1), min(column, len(rows.headings) - 1))
        by_rows = self.selectionBehavior() == QTableView.SelectionBehavior.SelectRows
        how = flags.ClearAndSelect | (flags.Rows if by_rows else flags.NoUpdate)
        self.selectionModel().setCurrentIndex(index, how)


class CellPainter(QStyledItemDelegate):
    """One call for each cell, where Qt's own would ask the model for seven things."""

    def __init__(self, view: Table) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, theme, area = self._view, colours(), QRect(option.rect)
        shown = view.cell(index.row(), index.column())
        ground = "accent_soft" if view.selectionModel().isSelected(index) else shown.ground
        if ground:
            painter.fillRect(area, QColor(getattr(theme, ground)))
        if view.hasFocus() and index == view.currentIndex():
            painter.setPen(QColor(theme.accent_text))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        if shown.text:
            area.adjust(SMALL - 2, 0, -2, 0)
            mode = Qt.TextElideMode.ElideRight
            painter.setPen(QColor(getattr(theme, shown.ink)))
            painter.drawText(
                area, _LEFT, view.fontMetrics().elidedText(one_line(shown.text), mode, area.width())
            )
