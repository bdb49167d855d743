"""Numbers that a user types, and the range that each may be in."""

import math
import unicodedata
from dataclasses import dataclass

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr


@dataclass(frozen=True)
class Range:
    least: float
    most: float
    is_whole: bool = False

    def read(self, typed: str) -> float:
        """A Chinese keyboard types full-width digits, and “。” for the point."""
        try:
            number = float(unicodedata.normalize("NFKC", typed).replace("。", "."))
        except ValueError:
            number = math.nan
        if self.least <= number <= self.most and not (self.is_whole and number % 1):
            return int(number) if self.is_whole else number
        ends = {"least": f"{self.least:,.10g}", "most": f"{self.most:,.10g}"}
        if self.is_whole:
            raise CovelError(tr("Give a whole number from {least} to {most}.", **ends))
        raise CovelError(tr("Give a number from {least} to {most}.", **ends))


AT_ONCE = Range(1, 256, is_whole=True)
PER_SECOND = Range(0.01, 100_000)
REPEATS = Range(1, 100, is_whole=True)
DEADLINE = Range(0.001, 120)
CALL_CAP = Range(0, 100_000_000, is_whole=True)
COST_CAP = Range(0, 1_000_000)
