"""Where a probability lies along a chart."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from covel_desktop.bench.runs.records import Floats

_NEAREST_END = 0.0001
_WIDEST_ODDS = math.log(1 / _NEAREST_END - 1)


@dataclass(frozen=True)
class ProbabilityAxis:
    is_stretched: bool
    """By log-odds, for a model whose 0.99 and 0.999 mean different things."""

    @staticmethod
    def suiting(values: Floats) -> "ProbabilityAxis":
        from_an_end = np.minimum(values, 1 - values)
        return ProbabilityAxis(bool(((from_an_end > 0) & (from_an_end < 0.0099)).mean() > 0.2))

    @property
    def ticks(self) -> list[float]:
        if self.is_stretched:
            return [0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999]
        return [tenth / 10 for tenth in range(11)]

    def place(self, values: Any) -> Any:
        """From 0 to 1, for one probability or an array of them."""
        if not self.is_stretched:
            return values
        kept = np.clip(values, _NEAREST_END, 1 - _NEAREST_END)
        return np.clip(0.5 + np.log(kept / (1 - kept)) / (2 * _WIDEST_ODDS), 0, 1)

    def value(self, place: float) -> float:
        """No more exact than a hand can point."""
        place = min(max(place, 0), 1)
        if not self.is_stretched:
            return round(place, 2)
        exact = 1 / (1 + math.exp((1 - 2 * place) * _WIDEST_ODDS))
        return round(exact, 1 - math.floor(math.log10(min(exact, 1 - exact))))
