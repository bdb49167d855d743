"""What faults do to a stream's events."""

from collections.abc import Iterator
from dataclasses import dataclass

from covel_desktop.serve.simulator.calls import Call
from covel_desktop.serve.simulator.script import ENDINGS, Fault, FaultType, Step
from covel_desktop.serve.simulator.text import WIRES
from covel_desktop.serve.simulator.text.wire import Event, Reply


@dataclass(frozen=True)
class Beat:
    """A pause and then an event, either of which may be nothing."""

    event: Event | None = None
    wait: float = 0
    is_copy: bool = False
    cause: Fault | None = None


def faulty_stream(call: Call, reply: Reply, step: Step) -> Iterator[Beat]:
    wire = WIRES[call.protocol]
    events = list(wire.events(call, reply))
    placed = [(_index(fault, events), fault) for fault in step.faults if _has_place(fault)]
    for index, event in enumerate(events):
        here = [fault for place, fault in placed if place == index]
        for fault in here:
            if fault.type is FaultType.DELAY:
                yield Beat(wait=fault.seconds, cause=fault)
            elif fault.type is FaultType.UNKNOWN_EVENT:
                yield Beat(wire.unknown_event(call), cause=fault)
        if ending := next((fault for fault in here if fault.type in ENDINGS), None):
            is_error = ending.type is FaultType.ERROR_EVENT
            yield Beat(wire.error_event(call) if is_error else None, cause=ending)
            return
        yield Beat(event, step.pace if index else 0)
        for fault in here:
            if fault.type is FaultType.REPEAT:
                yield Beat(event, is_copy=True, cause=fault)
    for fault in step.faults:
        if fault.type is FaultType.LATE_EVENT:
            yield Beat(wire.late_event(call, reply), fault.seconds, cause=fault)


def _has_place(fault: Fault) -> bool:
    if fault.type is FaultType.DELAY:
        return bool(fault.event)
    return fault.type in (*ENDINGS, FaultType.REPEAT, FaultType.UNKNOWN_EVENT)


def _index(fault: Fault, events: list[Event]) -> int:
    """With no number, the middle delta: that means the same in every protocol."""
    if fault.event is None:
        deltas = [index for index, event in enumerate(events) if event.is_delta]
        return deltas[len(deltas) // 2] if deltas else (len(events) - 1) // 2
    index = fault.event - 1 if fault.event > 0 else len(events) + fault.event
    return min(max(index, 0), len(events) - 1)
