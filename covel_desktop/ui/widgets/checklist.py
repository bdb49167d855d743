"""A list with a tick beside each row. A click anywhere on a row changes it."""

from collections.abc import Collection

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

_TICKED, _CLEAR = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class Checklist(QListWidget):
    toggled = Signal()

    def __init__(self, name: str, most_rows: int) -> None:
        super().__init__()
        self._values: list[str] = []
        self._most_rows = most_rows
        self.setAccessibleName(name)
        self.setProperty("role", "checklist")
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.itemPressed.connect(self._toggle)

    def offer(self, entries: list[tuple[str, str]], ticked: Collection[str]) -> None:
        self.clear()
        self._values = [value for _, value in entries]
        for label, value in entries:
            item = QListWidgetItem(label, self)
            item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
            item.setCheckState(_TICKED if value in ticked else _CLEAR)
        self.updateGeometry()

    @property
    def ticked(self) -> list[str]:
        return [
            value for n, value in enumerate(self._values) if self.item(n).checkState() == _TICKED
        ]

    def sizeHint(self) -> QSize:
        rows = min(self.count(), self._most_rows + 0.5)
        return QSize(100, int(rows * max(0, self.sizeHintForRow(0))) + 12)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def showEvent(self, event: QShowEvent) -> None:
        # A tick that is out of sight would be acted on all the same.
        for value in self.ticked[:1]:
            self.scrollToItem(self.item(self._values.index(value)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentItem():
            self._toggle(self.currentItem())
        else:
            super().keyPressEvent(event)

    def _toggle(self, item: QListWidgetItem) -> None:
        item.setCheckState(_CLEAR if item.checkState() == _TICKED else _TICKED)
        self.toggled.emit()
