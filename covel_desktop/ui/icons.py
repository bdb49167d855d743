"""The app's line icons, in colours that read well on both themes."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from covel_desktop.bundled import RESOURCES

NEUTRAL = "#7c8496"
ACCENT = "#6b75ea"
ON_ACCENT = "#ffffff"
TONES = {"info": ACCENT, "success": "#279562", "warning": "#b5780a", "error": "#e0504a"}
_USUAL_SIZE = 18


@cache
def icon(name: str, colour: str | None = None, size: int = _USUAL_SIZE) -> QIcon:
    """`size` is the largest at which it is shown."""
    drawn = QIcon(_pixmap(name, colour or TONES.get(name, NEUTRAL), size))
    if colour == ON_ACCENT:
        # A disabled button loses its accent ground, on which white could be seen.
        drawn.addPixmap(_pixmap(name, NEUTRAL, size), QIcon.Mode.Disabled)
    return drawn


def _pixmap(name: str, colour: str, size: int) -> QPixmap:
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_bytes()
    # Twice over, so that it stays sharp when it is scaled down or meets a finer screen.
    pixels = round(2 * size * max(one.devicePixelRatio() for one in QGuiApplication.screens()))
    pixmap = QPixmap(pixels, pixels)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.replace(b"currentColor", colour.encode())).render(painter)
    return pixmap
