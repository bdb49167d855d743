"""Making many options or levels from a list."""

from functools import partial

from PySide6.QtGui import QGuiApplication

from covel_desktop.i18n import tr
from covel_desktop.playground import edits
from covel_desktop.playground.draft import Spot
from covel_desktop.playground.json_view import is_too_large
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.inputs import TextInput
from covel_desktop.ui.widgets.labels import Paragraph


class PasteDialog(Dialog):
    def __init__(self, session: Session, index: int) -> None:
        super().__init__(session.workspace.front, tr("Paste a list"), 520)
        copied = QGuiApplication.clipboard().text()
        is_list = "\n" in copied.strip() and not is_too_large(copied)
        box = TextInput(tr("List"), text=copied if is_list else "", lines=(10, 10))
        hint = tr("One level on each line, from the lowest.")
        if session.draft.questions[index].type == "choice":
            hint = tr(
                "One option on each line, as “name: what it means”. "
                "Two columns from a spreadsheet work too."
            )
        add = Button(tr("Add"), self.accept, "primary")
        self.compose(Paragraph(hint, "hint"), box, buttons=[self.cancel_button(), add])
        spot = Spot("rows", index)
        self.accepted.connect(
            lambda: session.edit(partial(edits.paste_rows, spot=spot, text=box.text()))
        )
        box.setFocus()
