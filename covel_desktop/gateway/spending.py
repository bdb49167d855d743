"""The one guard that every series of calls passes through."""

import math
from dataclasses import dataclass

from covel_desktop.contract.errors import Code, CovelError
from covel_desktop.i18n import tr

# Sums of prices are inexact, and a cap that is met exactly is not passed.
_SLACK = 1 + 1e-9


@dataclass(frozen=True)
class Caps:
    calls: int | None = None
    """Each retry counts as one."""
    dollars: float | None = None


class CapReached(CovelError):
    def __init__(self, cause: str, advice: str, cap: str) -> None:
        super().__init__(cause, advice, code=Code.REQUEST_BUDGET_EXCEEDED, details={"cap": cap})


class Spending:
    """Money is set aside for a call before it is sent, so that those in flight count too."""

    def __init__(self, caps: Caps) -> None:
        self.calls = 0
        self.dollars = 0.0
        self.has_unknown_cost = False
        self._caps = caps
        self._most_calls = math.inf if caps.calls is None else caps.calls
        self._set_aside = 0.0

    def admit(self, expected: float | None) -> None:
        """Raises unless one more call, of about this cost if that is known, is within the caps."""
        if (most := self._caps.dollars) is not None:
            if self.has_unknown_cost and self._caps.calls is None:
                raise CapReached(
                    tr("The price is unknown, so the cap on cost cannot protect you."),
                    tr("Set a cap on calls, or give the model's price under Purposes."),
                    "cost",
                )
            total = self.dollars + self._set_aside + (expected or 0)
            if total > most * _SLACK or (expected is None and total >= most):
                raise CapReached(
                    tr("One more call could pass the cap of ${dollars:g}.", dollars=most),
                    tr("Nothing more was sent."),
                    "cost",
                )
        self.admit_retry()
        self._set_aside += expected or 0

    def admit_retry(self) -> None:
        if self.calls >= self._most_calls:
            raise CapReached(
                tr("The cap on calls, {count:,}, was reached.", count=self.calls),
                tr("Nothing more was sent."),
                "calls",
            )
        self.calls += 1

    def settle(self, expected: float, dollars: float | None) -> None:
        """None is an answer whose cost is unknown."""
        self._set_aside -= expected
        self.dollars += dollars or 0
        self.has_unknown_cost |= dollars is None
