"""A cell that is too long, or has too many lines, to edit in the table."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut

from covel_desktop.bench.cases.table import Cell
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import compact_json, parse_json
from covel_desktop.i18n import shorten, tr
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.code import JSON_COLOURS, CodeView
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.workspace import Workspace

_LONGEST_EDITABLE = 20_000


class CellDialog(Dialog):
    def __init__(
        self, workspace: Workspace, name: str, cell: Cell, write: Callable[[Cell], bool]
    ) -> None:
        super().__init__(workspace.front, shorten(name, 60), 640)
        self._is_json, self._write = not isinstance(cell, str), write
        text = compact_json(cell) if self._is_json else cell
        is_editable = len(text) <= _LONGEST_EDITABLE
        self._text = CodeView(tr("Cell"), JSON_COLOURS if self._is_json else "(?!)", wraps=True)
        self._text.show_text(text, is_editable=is_editable)
        self._shown = self._text.text()
        self._fault = Paragraph("" if is_editable else tr("It is too long to edit here."), "fault")
        done = Button(tr("Done"), self._finish, "primary")
        self.compose_large((self._text, 1), self._fault, buttons=[self.cancel_button(), done])
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self._finish)

    def _finish(self) -> None:
        text = self._text.text()
        try:
            # The editor changes line ends, which must not count as an edit.
            if text == self._shown or self._write(parse_json(text) if self._is_json else text):
                self.accept()
        except CovelError as error:
            self._fault.display(error.message)
