"""The app's line icons, in colours that read well on both themes."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from covel_desktop.bundled import RESOURCES

NEUTRAL = "#7c8496"
ACCENT = "#6b75ea"
ON_ACCENT = "#ffffff"
TONES = {"info": ACCENT, "success": "#279562", "warning": "#b5780a", "error": "#e0504a"}
# Large enough to be scaled down, never up, at 300%.
_PIXELS = 96


@cache
def icon(name: str, colour: str | None = None) -> QIcon:
    drawn = QIcon(_pixmap(name, colour or TONES.get(name, NEUTRAL)))
    if colour == ON_ACCENT:
        # A disabled button loses its accent ground, on which white could be seen.
        drawn.addPixmap(_pixmap(name, NEUTRAL), QIcon.Mode.Disabled)
    return drawn


def _pixmap(name: str, colour: str) -> QPixmap:
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_bytes()
    pixmap = QPixmap(_PIXELS, _PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.replace(b"currentColor", colour.encode())).render(painter)
    return pixmap
