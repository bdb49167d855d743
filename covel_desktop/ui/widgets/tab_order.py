"""Tab follows the layout. Qt follows the order in which widgets were made, which jumps about."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget


def move_focus(window: QWidget, forward: bool) -> bool:
    """For a window's `focusNextPrevChild`."""
    current = window.focusWidget() or window
    widgets = list(_in_reading_order(window, current))
    if not forward:
        widgets.reverse()
    place = widgets.index(current) if current in widgets else 0
    following = next(filter(_is_stop, [*widgets[place + 1 :], *widgets[: place + 1]]), None)
    if following is None:
        return False
    reasons = Qt.FocusReason
    following.setFocus(reasons.TabFocusReason if forward else reasons.BacktabFocusReason)
    holder = following.parentWidget()
    while holder and holder is not window:
        if isinstance(holder, QScrollArea):
            holder.ensureWidgetVisible(following)
        holder = holder.parentWidget()
    return True


def _is_stop(widget: QWidget) -> bool:
    takes_tab = bool(widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value)
    return takes_tab and widget.isVisible() and widget.isEnabled() and not widget.focusProxy()


def _in_reading_order(widget: QWidget, current: QWidget) -> Iterator[QWidget]:
    """Qt also moves on from a widget that has just been hidden, so that one keeps its place."""
    yield widget
    children = [
        child
        for child in widget.children()
        if isinstance(child, QWidget)
        and not child.isWindow()
        and (child.isVisible() or child.isAncestorOf(current))
    ]
    layout = widget.layout()
    arranged = list(_arranged(layout, children)) if layout else []
    for child in dict.fromkeys([*arranged, *children]):
        yield from _in_reading_order(child, current)


def _arranged(layout: QLayout, widgets: list[QWidget]) -> Iterator[QWidget]:
    inner = [child for child in layout.children() if isinstance(child, QLayout)]
    parts: dict[int, QWidget | QLayout] = {layout.indexOf(one): one for one in widgets}
    parts |= {layout.indexOf(one): one for one in inner}
    for index in sorted(parts.keys() - {-1}):
        part = parts[index]
        yield from _arranged(part, widgets) if isinstance(part, QLayout) else [part]
