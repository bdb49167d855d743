"""Places to type and pick."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import (
    QFocusEvent,
    QFontMetrics,
    QKeyEvent,
    QResizeEvent,
    QStandardItemModel,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QSizePolicy,
    QStyledItemDelegate,
)

from covel_desktop.i18n import tr
from covel_desktop.ui.icons import icon

if TYPE_CHECKING:
    from PySide6.QtWidgets import QStyleOptionComboBox

Entry = tuple[str, str | None]
"""A label and its value. Without a value it is a heading or a placeholder, and cannot be picked."""

SHOW_KEY_KEYS = "Alt+S"
_NO_LIMIT = 2**31 - 1
_PICKER_CHROME = 46
_BROWSING_KEYS = {
    Qt.Key[f"Key_{name}"]
    for name in ("Up", "Down", "Left", "Right", "PageUp", "PageDown", "Home", "End")
}


def exact_text(box: QPlainTextEdit) -> str:
    # toPlainText would turn no-break spaces into spaces.
    return box.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")


class LineInput(QLineEdit):
    def __init__(self, name: str, placeholder: str = "", text: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        # Qt would silently cut a paste at 32,767 characters.
        self.setMaxLength(_NO_LIMIT)
        self.setText(text)
        self.setCursorPosition(0)


class SearchInput(LineInput):
    def __init__(self, name: str) -> None:
        super().__init__(name, name)
        # Its icon makes Qt read the desktop's icon theme, which the launch need not wait for.
        self.textChanged.connect(self._offer_to_clear, Qt.ConnectionType.SingleShotConnection)
        self.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)

    def _offer_to_clear(self) -> None:
        self.setClearButtonEnabled(True)

    def matcher(self) -> Callable[..., bool]:
        """Whether any of some texts holds what is typed now."""
        wanted = self.text().strip().casefold()
        return lambda *texts: wanted in "\n".join(texts).casefold()


class KeyInput(LineInput):
    def __init__(self, placeholder: str = "") -> None:
        super().__init__(tr("API key"), placeholder)
        self.conceal()
        toggle = self.addAction(icon("show"), QLineEdit.ActionPosition.TrailingPosition)
        toggle.setText(tr("Show or hide the key"))
        toggle.setShortcut(SHOW_KEY_KEYS)
        toggle.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        toggle.triggered.connect(self._toggle)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() == Qt.FocusReason.MouseFocusReason:
            # Behind the dots, a pasted key would join the old one unseen. The click is yet to come.
            QTimer.singleShot(0, self, self.selectAll)

    def conceal(self) -> None:
        self.setEchoMode(QLineEdit.EchoMode.Password)

    def _toggle(self) -> None:
        if self.echoMode() == QLineEdit.EchoMode.Password:
            self.setEchoMode(QLineEdit.EchoMode.Normal)
        else:
            self.conceal()


class TextInput(QPlainTextEdit):
    """It grows with its text, between a least and a most number of lines."""

    def __init__(
        self, name: str, placeholder: str = "", text: str = "", lines: tuple[int, int] = (1, 6)
    ) -> None:
        super().__init__()
        self._lines = lines
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setTabChangesFocus(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setPlainText(text)
        self.document().documentLayout().documentSizeChanged.connect(self._resize)
        self._resize()

    def set_lines(self, count: int) -> None:
        self._lines = count, count
        self._resize()

    def text(self) -> str:
        return exact_text(self)

    def sizeHint(self) -> QSize:
        least, most = self._lines
        lines = min(max(self._wrapped_lines(), least), most)
        # Chinese comes from a fallback font with taller lines, and the box should not jump.
        line = QFontMetrics(self.font()).boundingRect(0, 0, 99, 99, 0, "A中").height()
        return QSize(120, lines * line + 13)

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resize()

    def _wrapped_lines(self) -> int:
        document = self.document()
        # A paragraph counts as one line until something asks Qt to lay it out.
        for number in range(min(document.blockCount(), self._lines[1])):
            self.blockBoundingRect(document.findBlockByNumber(number))
        return document.lineCount()

    def _resize(self) -> None:
        overflows = self._wrapped_lines() > self._lines[1]
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if overflows else policy.ScrollBarAlwaysOff
        )
        self.updateGeometry()


class Picker(QComboBox):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMaxVisibleItems(14)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._entries: list[Entry] = []
        self._delegate: QStyledItemDelegate | None = None

    def offer(self, entries: Iterable[Entry], current: str | None = None) -> None:
        if (entries := list(entries)) != self._entries:
            self._entries = entries
            self.clear()
            self.addItems([label for label, _ in entries])
            model = self.model()
            assert isinstance(model, QStandardItemModel)
            for index, (_, value) in enumerate(entries):
                if value is None:
                    model.item(index).setFlags(Qt.ItemFlag.NoItemFlags)
        self.select(current)

    def select(self, value: str | None) -> None:
        values = [value for _, value in self._entries]
        self.setCurrentIndex(values.index(value) if value in values else 0)

    def value(self) -> str:
        return (self._entries[self.currentIndex()][1] or "") if self._entries else ""

    def showPopup(self) -> None:
        # The default delegate ignores the style sheet. Replacing it builds the list, so not before.
        if self._delegate is None:
            self._delegate = QStyledItemDelegate(self)
            self.setItemDelegate(self._delegate)
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 640))
        super().showPopup()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Closed, Qt would pick, and so save, each entry that an arrow or a letter passes.
        if event.key() in _BROWSING_KEYS or (event.text().isprintable() and event.text()):
            self.showPopup()
        else:
            super().keyPressEvent(event)

    def initStyleOption(self, option: "QStyleOptionComboBox") -> None:
        super().initStyleOption(option)
        mode, room = Qt.TextElideMode.ElideRight, self.width() - _PICKER_CHROME
        option.currentText = self.fontMetrics().elidedText(option.currentText, mode, room)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a page must never change a setting.
        event.ignore()


class Tick(QCheckBox):
    def __init__(self, text: str, name: str = "") -> None:
        super().__init__(text)
        self.setAccessibleName(name or text)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
