"""What would stop someone who has only a keyboard, a screen reader or a small window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QLabel,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QToolButton,
    QWidget,
)

from covel_desktop.ui.widgets.labels import Line


async def barriers(me):
    """In the window or dialog that is in front."""
    reached = await tab_stops(me)
    controls = [one for one in me.visible(QWidget) if _is_control(one)]
    found = [
        *(f"no name: {_describe(one)}" for one in controls if not one.accessibleName().strip()),
        *(f"no Tab: {_describe(one)}" for one in controls if one not in reached),
        *(f"cut off: {_describe(one)}" for one in me.visible(QWidget) if _is_cut_off(one)),
    ]
    if me.front.width() > 1024 or me.front.height() > 640:
        found.append(f"too large: {me.front.size().toTuple()}")
    return found


async def tab_stops(me):
    me.front.activateWindow()
    await me.until(me.front.isActiveWindow)
    stops = []
    while True:
        me.bot.keyClick(QApplication.focusWidget() or me.front, Qt.Key.Key_Tab)
        if (focused := QApplication.focusWidget()) in stops:
            # Only those in the ring: a trap leaves the others behind for good.
            return stops[stops.index(focused) :]
        stops.append(focused)


def _is_control(widget):
    # The icons inside a field have keys of their own.
    is_inner = isinstance(widget, QToolButton) and isinstance(widget.parent(), QLineEdit)
    takes_focus = widget.focusPolicy() != Qt.FocusPolicy.NoFocus and not widget.focusProxy()
    is_button = isinstance(widget, QAbstractButton) and not is_inner
    return widget.isEnabled() and (takes_focus or is_button)


def _is_cut_off(widget):
    if isinstance(widget, QScrollArea):
        return widget.widget().width() > widget.viewport().width()
    is_one_line = (
        isinstance(widget, QLabel) and not isinstance(widget, Line) and not widget.wordWrap()
    )
    has_words = (is_one_line or isinstance(widget, QPushButton | QCheckBox)) and widget.text()
    return bool(has_words) and widget.width() < widget.minimumSizeHint().width()


def _describe(widget):
    words = widget.accessibleName() or getattr(widget, "text", str)()
    return f"{type(widget).__name__} {words!r} in {type(widget.parent()).__name__}"
