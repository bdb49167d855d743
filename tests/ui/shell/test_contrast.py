"""WCAG 2.1 AA: 4.5 to 1 for text, and 3 to 1 for what marks out a control or its state."""

import pytest

from covel_desktop.ui import icons
from covel_desktop.ui.theme import DARK, LIGHT

SURFACES = ["window", "card", "field"]
BANNERS = ["accent_soft", "warning_soft", "danger_soft"]
TEXT = {
    "text": [*SURFACES, *BANNERS, "sidebar", "hover"],
    "muted": [*SURFACES, *BANNERS, "sidebar", "hover", "border"],
    "faint": SURFACES,
    "accent_text": [*SURFACES, *BANNERS, "sidebar", "hover"],
    "success": [*SURFACES, "success_soft"],
    "warning": [*SURFACES, "warning_soft", "accent_soft", "hover"],
    "danger": [*SURFACES, "danger_soft"],
    "white": ["accent", "accent_hover"],
}
MARKS = {
    "edge": SURFACES,
    "accent": SURFACES,
    "bar": ["card"],
    "plain icon": [*SURFACES, "sidebar", "hover"],
    "info icon": [*SURFACES, "accent_soft"],
    "success icon": [*SURFACES, "sidebar"],
    "warning icon": [*SURFACES, "sidebar", "warning_soft"],
    "error icon": [*SURFACES, "sidebar", "danger_soft"],
}


def luminance(colour):
    channels = [int(colour[start : start + 2], 16) / 255 for start in (1, 3, 5)]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(*pair):
    darker, lighter = sorted(map(luminance, pair))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
@pytest.mark.parametrize(("papers", "least"), [(TEXT, 4.5), (MARKS, 3)], ids=["text", "marks"])
def test_colours_stand_out(theme, papers, least):
    tones = {f"{tone} icon": colour for tone, colour in icons.TONES.items()}
    named = theme._asdict() | tones | {"white": icons.ON_ACCENT, "plain icon": icons.NEUTRAL}
    ratios = {(ink, on): contrast(named[ink], named[on]) for ink in papers for on in papers[ink]}
    assert {pair: ratio for pair, ratio in ratios.items() if ratio < least} == {}
