"""The app's drawing, in the bitmap format that a system wants."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from installers.product import DRAWING

_PIXELS = {".ico": 256, ".icns": 1024}


def draw_icon(path: Path) -> Path:
    side = _PIXELS[path.suffix]
    image = QImage(side, side, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(DRAWING)).render(painter)
    if not image.save(str(path)):
        raise OSError(f"Qt could not write {path}.")
    return path
