"""Messages that stay in the page: banners, small notes and empty states."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from covel_desktop.ui.icons import ACCENT
from covel_desktop.ui.theme import MEDIUM, PAGE, SMALL, TIGHT
from covel_desktop.ui.widgets.labels import Paragraph, Picture
from covel_desktop.ui.widgets.layout import STRETCH, column, row


class Banner(QFrame):
    """`tone` is info, warning or error. It takes no room while it has no text."""

    def __init__(
        self,
        tone: str,
        text: str = "",
        advice: str = "",
        *actions: QWidget,
        beside: QWidget | None = None,
    ) -> None:
        super().__init__()
        self.setProperty("role", tone)
        self._text = Paragraph(text, "strong" if advice else "")
        words = column(self._text, Paragraph(advice), gap=TIGHT)
        if actions:
            words.addSpacing(TIGHT)
            words.addLayout(row(*actions, STRETCH))
        message = row(column(Picture(tone), STRETCH, gap=0), (words, 1))
        if beside:
            # The icon stays with the first line, and both are level with the button.
            layout = row((column(STRETCH, message, STRETCH, gap=0), 1), beside, on=self)
        else:
            layout = row((message, 1), on=self)
        layout.setContentsMargins(MEDIUM, SMALL + 2, MEDIUM, SMALL + 2)
        if not text:
            self.hide()

    def display(self, text: str) -> None:
        self._text.display(text)
        self.setVisible(bool(text))


class Aside(QWidget):
    """A quiet line of small print."""

    def __init__(self, text: str) -> None:
        super().__init__()
        picture = column(Picture("info", 15), STRETCH, gap=0)
        row(picture, (Paragraph(text, "hint"), 1), gap=SMALL - 2, on=self)


class EmptyState(QWidget):
    """Says what belongs here, and what to do next."""

    def __init__(self, icon: str, title: str, text: str, *actions: QWidget) -> None:
        super().__init__()
        words = [Paragraph(title, "heading"), Paragraph(text, "muted")]
        for paragraph in words:
            paragraph.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        layout = column(
            row(STRETCH, Picture(icon, 32, ACCENT), STRETCH),
            *words,
            row(STRETCH, *actions, STRETCH),
            gap=MEDIUM,
            on=self,
        )
        layout.setContentsMargins(PAGE, 2 * PAGE, PAGE, PAGE)
