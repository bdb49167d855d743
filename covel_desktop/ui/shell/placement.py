"""The window's size and place, kept between launches."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtWidgets import QWidget

_LEAST = QSize(960, 560)
_USUAL = QSize(1240, 800)
_TITLE_BAR = QSize(0, 32)


def restore_placement(window: QWidget, saved: str) -> None:
    """Qt brings back a window whose screen is gone or has shrunk."""
    room = window.screen().availableSize()
    # A laptop at 200% has less room than the layout would like.
    window.setMinimumSize(_LEAST.boundedTo(room - _TITLE_BAR))
    if not (saved and window.restoreGeometry(QByteArray.fromBase64(saved.encode()))):
        window.resize(_USUAL.boundedTo(room * 0.92))


def placement_of(window: QWidget) -> str:
    return bytes(window.saveGeometry().toBase64().data()).decode()


def bring_forward(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.raise_()
    window.activateWindow()
