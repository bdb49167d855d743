"""An input with its caption, its hint and its error."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import NeedsConsent
from covel_desktop.i18n import tr
from covel_desktop.ui.theme import TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Label, Paragraph, restyle
from covel_desktop.ui.widgets.layout import STRETCH, column, row


class Field(QWidget):
    def __init__(self, caption: str, control: QWidget, hint: str = "", *beside: QWidget) -> None:
        super().__init__()
        self.control = control
        self.hint = Paragraph(hint, "hint")
        self.error = Paragraph(role="fault")
        self.body = column(
            row(Label(caption, "strong"), *beside, STRETCH),
            control,
            self.error,
            self.hint,
            gap=TIGHT,
            on=self,
        )
        if isinstance(control, QLineEdit | QPlainTextEdit):
            control.textChanged.connect(self._clear_error)

    def _clear_error(self) -> None:
        self.show_error("")

    def show_error(self, message: str) -> None:
        self.error.display(message)
        self.control.setAccessibleDescription(message)
        restyle(self.control, "invalid", bool(message))


class SavedField(Field):
    """Saves on Enter and on leaving. Text that could not be saved stays, beside the reason."""

    def __init__(
        self,
        caption: str,
        line: QLineEdit,
        save: Callable[[str, list[str]], None],
        *beside: QWidget,
    ) -> None:
        """`save` gets the text, and what the user has agreed to."""
        super().__init__(caption, line, "", *beside)
        self._line = line
        self._save = save
        self._saved = ""
        self._refused: str | None = None
        self._consent = Button(tr("I trust this address"), self._agree)
        self._question = ""
        self.body.insertWidget(3, self._consent)
        self._consent.hide()
        line.editingFinished.connect(self.commit)
        line.textChanged.connect(self._consent.hide)

    def display(self, saved: str, *, discard_typing: bool = False) -> None:
        """Show the saved value, unless the user is in the middle of changing it."""
        is_typing = self._line.text() != self._saved and not discard_typing
        self._saved = saved
        if not is_typing:
            self._show_saved()

    def may_leave(self) -> bool:
        """Text that cannot be saved holds the user back once, so that they see why."""
        typed = self._line.text()
        held_before, self._refused = typed == self._refused, typed
        return self.commit() or held_before

    def commit(self, *, agreed: str = "") -> bool:
        typed = self._line.text()
        if typed == self._saved:
            self._show_saved()
            return True
        try:
            self._save(typed, [agreed])
        except CovelError as error:
            self.show_error(error.message)
            self._question = error.cause
            self._consent.setVisible(isinstance(error, NeedsConsent))
            return False
        self._show_saved()
        return True

    def _agree(self) -> None:
        self.commit(agreed=self._question)

    def _show_saved(self) -> None:
        if self._line.text() != self._saved:
            self._line.setText(self._saved)
            self._line.setCursorPosition(0)
        self._refused = None
        self.show_error("")
        self._consent.hide()
