"""An input with its caption, its hint and its error."""

from collections.abc import Callable

from PySide6.QtWidgets import QBoxLayout, QLineEdit, QPlainTextEdit, QWidget

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import NeedsConsent, Operation
from covel_desktop.i18n import tr
from covel_desktop.ui.theme import MEDIUM, TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Label, Paragraph, restyle
from covel_desktop.ui.widgets.layout import STRETCH, column, reveal, row
from covel_desktop.ui.workspace import Workspace


class Field(QWidget):
    def __init__(self, caption: str, control: QWidget, hint: str = "", *beside: QWidget) -> None:
        super().__init__()
        self.control = control
        self.hint = Paragraph(hint, "hint")
        self.error = Paragraph(role="fault")
        self.heading = row(Label(caption, "strong"), *beside, STRETCH)
        self.body = column(
            self.heading,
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
        workspace: Workspace,
        line: QLineEdit,
        operation: Callable[[str], Operation],
        *beside: QWidget,
    ) -> None:
        super().__init__(line.accessibleName(), line, "", *beside)
        self._workspace = workspace
        self._line = line
        self._operation = operation
        self._saved = ""
        self._refused: str | None = None
        self._saving: object = None
        """Stands for the save under way, which the keyring can keep waiting."""
        self._is_overtaken = False
        self._agreed: list[str] = []
        self._question = ""
        self._go_on = Button("", self._insist)
        self._load = Button(tr("Load the saved value"), self._show_saved)
        self.body.insertLayout(3, row(self._load, self._go_on, STRETCH))
        self._offer()
        line.editingFinished.connect(self.commit)
        line.textEdited.connect(self._retype)

    @property
    def is_typing(self) -> bool:
        return self._line.text() != self._saved

    def display(self, saved: str, *, discard_typing: bool = False) -> None:
        """Show the saved value, unless the user is in the middle of changing it."""
        is_typing, has_changed = self.is_typing, saved != self._saved
        self._saved = saved
        if discard_typing or not (is_typing and self.is_typing):
            self._show_saved()
        elif has_changed and not self._saving:
            self._is_overtaken = True
            self._show_overtaken()

    def may_leave(self) -> bool:
        """Text that cannot be saved holds the user back once, so that they see why."""
        typed = self._line.text()
        held_before, self._refused = typed == self._refused, typed
        if self.commit() or held_before:
            return True
        self._line.setFocus()
        reveal(self)
        return False

    def commit(self) -> bool:
        """False if the text was refused."""
        if self.is_typing and not self._saving:
            self._workspace.store.refresh()
        if not self.is_typing:
            self._show_saved()
        elif self._is_overtaken:
            self._show_overtaken()
        elif not self._saving:
            self._save()
        return not self.is_typing or self._saving is not None

    def _save(self) -> None:
        self._saving = this_save = object()

        def done() -> None:
            if self._saving is this_save:
                self._show_saved()

        def failed(error: CovelError) -> None:
            if self._saving is not this_save:
                self._workspace.complain(error)
                return
            self._saving, self._question = None, error.cause
            self.show_error(error.message)
            self._offer(error.verb if isinstance(error, NeedsConsent) else "")

        try:
            operation = self._operation(self._line.text())
        except CovelError as error:
            failed(error)
        else:
            self._workspace.save(operation, self._agreed, done, failed)

    def _insist(self) -> None:
        self._agreed = [*self._agreed, self._question]
        self._is_overtaken = False
        self.commit()

    def _retype(self) -> None:
        if self._is_overtaken:
            self._show_overtaken()
        else:
            self._offer()

    def _show_overtaken(self) -> None:
        self.show_error(tr("Another program changed this while you were typing."))
        self._offer(tr("Keep mine"))

    def _offer(self, verb: str = "") -> None:
        self._go_on.display(verb)
        self._go_on.setVisible(bool(verb))
        self._load.setVisible(self._is_overtaken)

    def _show_saved(self) -> None:
        if self.is_typing:
            self._line.setText(self._saved)
            self._line.setCursorPosition(0)
        self._refused, self._saving, self._is_overtaken, self._agreed = None, None, False, []
        self.show_error("")
        self._offer()


def may_leave(*fields: SavedField) -> bool:
    """Each is saved, even if one before it holds the user back."""
    return False not in [field.may_leave() for field in fields]


def side_by_side(*fields: QWidget | tuple[QWidget, int]) -> QBoxLayout:
    """With their captions level, whatever appears below one of them."""
    shares = (field if isinstance(field, tuple) else (field, 1) for field in fields)
    return row(*((column(field, STRETCH, gap=0), share) for field, share in shares), gap=MEDIUM)
