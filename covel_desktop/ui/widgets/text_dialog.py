"""A text to read, and one thing to do with it."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.code import CodeView
from covel_desktop.ui.widgets.dialogs import Dialog


def offer_text(
    parent: QWidget, title: str, text: str, colours: str, verb: str, action: Callable[[], object]
) -> None:
    dialog, view = Dialog(parent, title, 720), CodeView(title, colours)
    view.show_text(text, is_editable=False)
    agree = Button(verb, dialog.accept, "primary")
    dialog.compose_large((view, 1), buttons=[dialog.cancel_button(), agree])
    dialog.accepted.connect(action)
    dialog.open()
