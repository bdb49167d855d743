"""What is stored about a chat model's call, beyond what every call has."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from covel_desktop.bench.runs.records import Flags, Floats
from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.contract.jsontext import wire_json
from covel_desktop.contract.streams import Step
from covel_desktop.structured.validators import Fault, Findings, Rejected

CHAT_COLUMNS = ("first_token", "findings", "corrected_fault")

_FAULTS = {
    Kind.REFUSED: Fault.REFUSAL,
    Kind.TIMEOUT: Fault.PERFORMANCE,
    Kind.RATE_LIMITED: Fault.PERFORMANCE,
    Kind.OVERLOADED: Fault.PERFORMANCE,
}
_NOTHING_FOUND = Findings()


@dataclass(frozen=True)
class Chats:
    """In the order of the run's records."""

    first_tokens: Floats
    findings: list[Findings]
    corrected_faults: list[Fault | None]

    @staticmethod
    def of(rows: Iterable[Any]) -> "Chats":
        """From rows with `CHAT_COLUMNS`."""
        seconds, findings, faults = [*zip(*rows, strict=True)] or ((), (), ())
        distinct = {text: _findings(text) for text in set(findings)}
        return Chats(
            np.array(seconds, float),
            [*map(distinct.__getitem__, findings)],
            [Fault(fault) if fault else None for fault in faults],
        )

    @cached_property
    def is_rejected(self) -> Flags:
        return np.array([one.is_rejected for one in self.findings], bool)


def findings_of(error: CovelError) -> Findings:
    if isinstance(error, Rejected):
        return error.findings
    return Findings(
        refuses=error.kind is Kind.REFUSED,
        fault=_FAULTS.get(error.kind, Fault.PROTOCOL),
        timed_out=error.kind is Kind.TIMEOUT,
    )


def findings_json(findings: Findings) -> str:
    usual = vars(_NOTHING_FOUND)
    return json.dumps({name: one for name, one in vars(findings).items() if one != usual[name]})


def pack_steps(steps: list[Step]) -> bytes:
    return zlib.compress(wire_json(steps), 1)


def unpack_steps(packed: bytes | None) -> list[Step]:
    return [Step(*one) for one in json.loads(zlib.decompress(packed))] if packed else []


def _findings(text: str | None) -> Findings:
    stored = json.loads(text or "{}")
    return Findings(**stored | {"fault": Fault(stored["fault"]) if "fault" in stored else None})
