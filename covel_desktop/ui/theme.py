"""Colours, spacing and type, in light and dark."""

from functools import cache
from string import Template
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontInfo, QPalette
from PySide6.QtWidgets import QApplication

from covel_desktop.bundled import RESOURCES
from covel_desktop.i18n import CHINESE, current_language

TIGHT, SMALL, MEDIUM, LARGE, PAGE = 4, 8, 12, 16, 24

# Left to itself, Windows would fall back to the serif SimSun.
_CHINESE_FONTS = ["Microsoft YaHei UI", "PingFang SC", "Noto Sans CJK SC"]
_LEAST_POINT_SIZE = 10


class Colours(NamedTuple):
    window: str
    sidebar: str
    card: str
    field: str
    hover: str
    border: str
    outline: str
    edge: str
    """Of a control that nothing else marks out, such as an empty field."""
    text: str
    muted: str
    faint: str
    disabled: str
    accent: str
    accent_hover: str
    accent_text: str
    accent_soft: str
    bar: str
    success: str
    success_soft: str
    warning: str
    warning_soft: str
    danger: str
    danger_soft: str


LIGHT = Colours(
    window="#f6f7f9", sidebar="#eef0f4", card="#ffffff", field="#ffffff", hover="#e9ebf0",
    border="#e1e4ea", outline="#c6cbd6", edge="#868d9e", text="#1b1f29", muted="#596173",
    faint="#687083", disabled="#8a92a3", accent="#5560dd", accent_hover="#4650c8",
    accent_text="#4650c8", accent_soft="#eaecfc", bar="#888fab", success="#17714a",
    success_soft="#e1f4ea", warning="#855600", warning_soft="#fdf3dc", danger="#bf2f2a",
    danger_soft="#fdebea",
)  # fmt: skip
DARK = Colours(
    window="#17191f", sidebar="#121419", card="#20232b", field="#181a21", hover="#2c303b",
    border="#2f333e", outline="#464c5b", edge="#687083", text="#e8eaf0", muted="#a0a8b9",
    faint="#868ea0", disabled="#727a8c", accent="#5964e0", accent_hover="#4f5ad6",
    accent_text="#a5adff", accent_soft="#2a2e52", bar="#6a7086", success="#63d19e",
    success_soft="#1b382c", warning="#f0c060", warning_soft="#3a3119", danger="#ff8f88",
    danger_soft="#432426",
)  # fmt: skip

_current = LIGHT


def colours() -> Colours:
    return _current


@cache
def _system_family() -> str:
    # Qt would look up an alias such as "Sans Serif" only after every font that is named.
    return QFontInfo(QApplication.font()).family()


def _apply_font(application: QApplication) -> None:
    """Quotes and the middle dot come from the first font, and only Chinese wants them wide."""
    font, latin = application.font(), _system_family()
    is_chinese = current_language() == CHINESE
    font.setFamilies([*_CHINESE_FONTS, latin] if is_chinese else [latin, *_CHINESE_FONTS])
    font.setPointSizeF(max(font.pointSizeF(), _LEAST_POINT_SIZE))
    if font != application.font():
        application.setFont(font)


def apply_theme(application: QApplication, choice: str) -> None:
    global _current
    _apply_font(application)
    hints = application.styleHints()
    # Only a request, but it is what darkens the title bar on Windows.
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    hints.setColorScheme(schemes.get(choice, Qt.ColorScheme.Unknown))
    _current = DARK if schemes.get(choice, hints.colorScheme()) == Qt.ColorScheme.Dark else LIGHT
    application.setPalette(_palette(_current))
    size = application.font().pointSizeF()
    sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8")).substitute(
        _current._asdict(),
        icons=(RESOURCES / "icons").as_posix(),
        small_size=size - 1,
        heading_size=size + 2,
        title_size=size + 6,
    )
    if sheet != application.styleSheet():
        application.setStyleSheet(sheet)


def _palette(theme: Colours) -> QPalette:
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    role = QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), theme.text),
        ((role.Base, role.ToolTipBase), theme.card),
        ((role.Highlight, role.Accent), theme.accent),
        ((role.HighlightedText,), "#ffffff"),
        ((role.PlaceholderText,), theme.faint),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    return palette
