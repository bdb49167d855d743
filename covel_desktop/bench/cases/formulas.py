"""Keeping a spreadsheet from running a cell of ours as a formula, in a way that can be undone."""

import re

GUARD_COLUMN = "_apostrophes_added"
"""An empty last column. Only in a file that has it is a leading apostrophe ours to remove."""

_RISKY = re.compile(r"'*(?![+-]?\d*\.?\d+(?:e[+-]?\d+)?\Z)(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def is_risky(cell: object) -> bool:
    return isinstance(cell, str) and _RISKY.match(cell) is not None


def guarded(cell: str) -> str:
    return "'" + cell if _RISKY.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell
