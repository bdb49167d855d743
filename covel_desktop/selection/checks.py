"""What a gate found, and what that finding rests on."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist
from typing import Any

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.contract.address import is_loopback
from covel_desktop.i18n import mark, tr


class Status(StrEnum):
    PASSED = "passed"
    UNPROVEN = "too little evidence"
    FAILED = "failed"


class Basis(StrEnum):
    VENDOR = "vendor's statement"
    SIMULATED = "simulated"
    LOCAL = "verified locally"
    PROVIDER = "verified with a real provider"
    UNTESTED = "untested"


STATUS_LABELS = {
    Status.PASSED: mark("Passed"),
    Status.UNPROVEN: mark("Too little evidence"),
    Status.FAILED: mark("Not met"),
}
BASIS_LABELS = {
    Basis.VENDOR: mark("Vendor's statement"),
    Basis.SIMULATED: mark("Simulated"),
    Basis.LOCAL: mark("Verified locally"),
    Basis.PROVIDER: mark("Verified with a real provider"),
    Basis.UNTESTED: mark("Untested"),
}
QUALITY_GATES = ("quality", "slice", "neverError")

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Check:
    gate: str
    title: str
    status: Status
    finding: str
    basis: Basis
    rows: Callable[[], Ints] | None = None
    """The calls that count against it."""
    subject: str = ""
    """The question that it is about, if only one."""

    @property
    def text(self) -> str:
        return tr("{place}: {text}", place=self.title, text=self.finding)

    def to_json(self) -> dict[str, Any]:
        return {
            "gate": self.gate,
            "title": self.title,
            "status": self.status.value,
            "finding": self.finding,
            "basis": self.basis.value,
        }


def status_of(*, is_met: bool, is_missed: bool = True) -> Status:
    return Status.PASSED if is_met else Status.FAILED if is_missed else Status.UNPROVEN


def what_would_prove(share: float, floor: float) -> str:
    """How to get past too little evidence, for a share that has to be above a floor."""
    if floor == 1:
        return tr("No number of cases can prove perfection. Allow a little less.")
    if share <= floor:
        return ""
    # The floor is the lower end of Wilson's interval at this count.
    count = math.ceil(_Z**2 * floor * (1 - floor) / (share - floor) ** 2)
    return tr("At this rate, about {count:,} cases would prove it.", count=count)


def basis_of(standing: Standing) -> Basis:
    """Of whatever was measured in its run."""
    candidate = standing.candidate
    if standing.is_simulated:
        return Basis.SIMULATED
    if not len(standing.replied):
        return Basis.UNTESTED
    is_local = candidate.is_builtin or is_loopback(candidate.address)
    return Basis.LOCAL if is_local else Basis.PROVIDER
