"""Labels. Qt would guess whether text is HTML; here it is always plain."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from covel_desktop.ui.icons import icon

# Importing `html` for this would take a hundredth of the launch.
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def plain_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{text.translate(_ESCAPES)}</p>" if text else ""


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet selects on."""
    changed = (widget.property(name) or None) != (value or None)
    widget.setProperty(name, value)
    if changed and widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        # Any sheet makes Qt match the rules again. `style()` would add 7 ms to the launch.
        widget.setStyleSheet(" ")


class Label(QLabel):
    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)


class Paragraph(Label):
    """It wraps, can be selected, and takes no room while empty."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, role)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        if not text:
            self.hide()

    def setText(self, text: str) -> None:
        # Selecting needs a text document, which is slow to make for a label that stays empty.
        if text:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        super().setText(text)

    def display(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


class Line(Label):
    """One line that shortens itself to fit, with the whole text as its tooltip."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__("", role)
        self.display(text)

    def display(self, text: str) -> None:
        self.full_text = " ".join(text.splitlines())
        self.setAccessibleName(self.full_text)
        self.updateGeometry()
        self._fit()

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(self.full_text[:200]) + 2
        return QSize(width, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(min(40, self.sizeHint().width()), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        shown = self.fontMetrics().elidedText(
            self.full_text, Qt.TextElideMode.ElideRight, self.width()
        )
        self.setText(shown)
        self.setToolTip("" if shown == self.full_text else plain_tooltip(self.full_text))


class Badge(Label):
    def __init__(self, text: str = "", tone: str = "") -> None:
        super().__init__(text, f"badge-{tone}" if tone else "badge")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def display(self, text: str, tone: str = "") -> None:
        self.setText(text)
        restyle(self, "role", f"badge-{tone}" if tone else "badge")


class Picture(QLabel):
    def __init__(self, name: str, size: int = 18, colour: str | None = None) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.display(name, colour)

    def display(self, name: str, colour: str | None = None) -> None:
        self.setPixmap(
            icon(name, colour, self.width()).pixmap(self.size(), self.devicePixelRatioF())
        )
