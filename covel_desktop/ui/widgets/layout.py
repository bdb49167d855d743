"""Rows, columns, cards and scrolling, on the theme's spacing scale."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from covel_desktop.ui.theme import LARGE, MEDIUM, SMALL

STRETCH = None
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A pair gives the item a share of the spare room."""


def fill(layout: QBoxLayout, *items: Item) -> None:
    for item in items:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, share)
        else:
            layout.addLayout(part, share)


def row(*items: Item, gap: int = SMALL, on: QWidget | None = None) -> QBoxLayout:
    return _arrange(QHBoxLayout(), items, gap, on)


def column(*items: Item, gap: int = SMALL, on: QWidget | None = None) -> QBoxLayout:
    return _arrange(QVBoxLayout(), items, gap, on)


def _arrange(
    layout: QBoxLayout, items: tuple[Item, ...], gap: int, on: QWidget | None
) -> QBoxLayout:
    if on is not None:
        on.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    fill(layout, *items)
    return layout


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


@contextmanager
def one_relayout(layout: QLayout) -> Iterator[None]:
    """Qt would lay out all that is around a widget each time that one is shown."""
    layout.setEnabled(False)
    try:
        yield
    finally:
        layout.setEnabled(True)
        layout.invalidate()


class Card(QFrame):
    def __init__(self, *items: Item, gap: int = MEDIUM, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setProperty("role", "card")
        self.body = column(*items, gap=gap, on=self)
        self.body.setContentsMargins(LARGE, MEDIUM, LARGE, MEDIUM + 2)


class Scroller(QScrollArea):
    """A column that scrolls up and down; sideways only if a narrow window would cut it off."""

    def __init__(self, *items: Item, gap: int = MEDIUM, parent: QWidget | None = None) -> None:
        """Give a large one its parent now: each change of parent styles all its content again."""
        super().__init__(parent)
        content = QWidget()
        content.setObjectName("scrolled")
        self.body = column(gap=gap)
        column(self.body, STRETCH, gap=0, on=content)
        self.setWidget(content)
        fill(self.body, *items)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def height_for(self, width: int) -> int:
        """What shows all the content."""
        self.body.activate()
        return (
            self.body.heightForWidth(width)
            if self.body.hasHeightForWidth()
            else self.body.sizeHint().height()
        )

    def reveal(self, widget: QWidget) -> None:
        """Scroll to a widget once the layout has made room for it."""
        QTimer.singleShot(20, widget, lambda: self.ensureWidgetVisible(widget, 0, 60))


def reveal(widget: QWidget) -> None:
    parent = widget.parentWidget()
    while parent and not isinstance(parent, Scroller):
        parent = parent.parentWidget()
    if isinstance(parent, Scroller):
        parent.reveal(widget)
