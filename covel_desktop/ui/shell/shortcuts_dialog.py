"""The list of keyboard shortcuts."""

from PySide6.QtWidgets import QWidget

from covel_desktop.i18n import listing, mark, tr
from covel_desktop.ui.shell.app_menu import HELP_KEYS, MENU_KEYS, PREFERENCES_KEYS, QUIT_KEYS
from covel_desktop.ui.shell.sidebar import PAGES
from covel_desktop.ui.theme import TIGHT
from covel_desktop.ui.widgets.buttons import native_keys
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.inputs import SHOW_KEY_KEYS
from covel_desktop.ui.widgets.labels import Badge, Label, Paragraph
from covel_desktop.ui.widgets.layout import Card, row

_UNDO = {"Ctrl+Z": mark("Undo"), "Ctrl+Y": mark("Redo")}
_FILES = {
    "Ctrl+N": mark("New"),
    "Ctrl+O": mark("Open…"),
    "Ctrl+S": mark("Save"),
    "Ctrl+Shift+S": mark("Save as…"),
}
SHORTCUTS = {
    (): {
        "Ctrl+1 Ctrl+2 Ctrl+3 Ctrl+4 Ctrl+5": mark("Go to a screen"),
        MENU_KEYS: mark("Menu"),
        PREFERENCES_KEYS: mark("Preferences"),
        HELP_KEYS: mark("Keyboard shortcuts"),
        QUIT_KEYS: mark("Quit"),
    },
    ("providers", "purposes"): {
        "Ctrl+F": mark("Search"),
        "Ctrl+Z": mark("Undo"),
        SHOW_KEY_KEYS: mark("Show or hide the key"),
    },
    ("playground",): {
        "Ctrl+Return": mark("Run"),
        "Esc": mark("Cancel"),
        "Alt+1 Alt+2 Alt+3": mark("Add a question"),
        "Ctrl+PgUp Ctrl+PgDown": mark("Previous or next question"),
        "Alt+Up": mark("Move up"),
        "Alt+Down": mark("Move down"),
        "Ctrl+D": mark("Duplicate"),
        "Alt+Del": mark("Delete"),
        **_UNDO,
        **_FILES,
        "Ctrl+J": "JSON",
        "Ctrl+I": mark("Inspect"),
        "Ctrl+R": mark("Earlier runs"),
        "Ctrl+G": mark("Get the code"),
    },
    ("bench",): {
        "Ctrl+Return": mark("Run"),
        "Alt+1 Alt+2 Alt+3 Alt+4": mark("Go to a tab"),
        "Ctrl+F": mark("Search"),
        "Ctrl+I": mark("Import a file…"),
        "Ins": mark("Add a case"),
        "Alt+Del": mark("Remove the selected cases"),
        **_UNDO,
        **_FILES,
    },
    ("decisions",): {"Alt+1 Alt+2 Alt+3 Alt+4": mark("Go to a tab")},
}
"""By the screens that they work on; with none, on all."""


class ShortcutsDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("Keyboard shortcuts"), 600)
        cards = (_card(pages, shortcuts) for pages, shortcuts in SHORTCUTS.items())
        self.compose(*cards, buttons=[self.close_button()])


def _card(pages: tuple[str, ...], shortcuts: dict[str, str]) -> Card:
    title = listing([tr(PAGES[name]) for name in pages]) or tr("Everywhere")
    rows = (
        row((Paragraph(tr(text)), 1), *(Badge(native_keys(one)) for one in keys.split()), gap=TIGHT)
        for keys, text in shortcuts.items()
    )
    return Card(Label(title, "strong"), *rows, gap=TIGHT)
