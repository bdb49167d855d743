"""Every byte and pause of one reply, with its faults. Nothing here touches a socket or a clock."""

from dataclasses import dataclass, field, replace
from typing import Any

from covel_desktop.contract.jsontext import wire_json
from covel_desktop.contract.protocols import EVALUATION, SIMULATED_HEADER, SIMULATED_MODEL
from covel_desktop.i18n import tr
from covel_desktop.serve.simulator.calls import Call
from covel_desktop.serve.simulator.errors import error_body, stream_error
from covel_desktop.serve.simulator.evaluation import evaluation_body
from covel_desktop.serve.simulator.replies import compose_reply
from covel_desktop.serve.simulator.script import BEFORE_HEADERS, Fault, FaultType, Step
from covel_desktop.serve.simulator.text import WIRES
from covel_desktop.serve.simulator.text.wire import Event

MARK = {SIMULATED_HEADER: SIMULATED_MODEL}

_ENDINGS = (FaultType.ERROR_EVENT, FaultType.TRUNCATE, FaultType.DROP)


@dataclass(frozen=True)
class Piece:
    content: bytes
    wait: float = 0
    """Seconds, before it is sent."""


@dataclass(frozen=True)
class Playback:
    status: int | None
    """`None` if the connection drops before the headers."""
    headers: dict[str, str] = field(default_factory=dict)
    pieces: tuple[Piece, ...] = ()
    wait: float = 0
    """Seconds, before the headers."""
    drops: bool = False
    """Whether the connection is cut after the pieces, in place of a proper end."""
    applied: frozenset[FaultType] = frozenset()

    @property
    def content(self) -> bytes:
        return b"".join(piece.content for piece in self.pieces)

    @property
    def ignores_cancel(self) -> bool:
        return FaultType.IGNORE_CANCEL in self.applied

    def noting(self, *faults: Fault | None) -> "Playback":
        return replace(self, applied=self.applied | {fault.type for fault in faults if fault})


def plan(call: Call, step: Step) -> Playback:
    """Raises `BadCall` for a request that cannot be answered."""
    delays = [fault for fault in step.faults if fault.type is FaultType.DELAY]
    early = [fault for fault in delays if not fault.event]
    if Fault(FaultType.DROP, BEFORE_HEADERS) in step.faults:
        playback = Playback(None, drops=True, applied=frozenset([FaultType.DROP]))
    elif fault := step.fault(FaultType.RATE_LIMIT, FaultType.STATUS):
        playback = _status(call, fault)
    elif call.is_streamed:
        playback = _stream(call, step)
    else:
        playback, early = _whole(call, step), delays
    playback = replace(playback, wait=sum(fault.seconds for fault in early))
    return playback.noting(*early, step.fault(FaultType.IGNORE_CANCEL))


def json_playback(status: int, body: Any) -> Playback:
    content = wire_json(body)
    headers = {"content-type": "application/json", "content-length": str(len(content))}
    return Playback(status, MARK | headers, (Piece(content),))


def _status(call: Call, fault: Fault) -> Playback:
    cause = tr("The script asked for status {status}.", status=fault.status)
    body = error_body(call.protocol, fault.status, cause, fault.code)
    playback = json_playback(fault.status, body).noting(fault)
    hint = {} if fault.retry_after is None else {"retry-after": str(fault.retry_after)}
    return replace(playback, headers=playback.headers | hint)


def _stop_fault(call: Call, step: Step) -> Fault | None:
    has_length = call.protocol.output != EVALUATION
    return step.fault(FaultType.REFUSE) or (step.fault(FaultType.LENGTH) if has_length else None)


def _whole(call: Call, step: Step) -> Playback:
    if call.protocol.output == EVALUATION:
        body = evaluation_body(call, step)
    else:
        body = WIRES[call.protocol].whole(call, compose_reply(call, step))
    ending, unknown = step.fault(*_ENDINGS), step.fault(FaultType.UNKNOWN_EVENT)
    if ending and ending.type is FaultType.ERROR_EVENT:
        return json_playback(500, stream_error(call.protocol)).noting(ending)
    playback = json_playback(200, body | {"simulated_unknown": True} if unknown else body)
    if ending:
        half = playback.content[: len(playback.content) // 2]
        drops = ending.type is FaultType.DROP
        length = {} if drops else {"content-length": str(len(half))}
        playback = Playback(200, playback.headers | length, (Piece(half),), drops=drops)
    return playback.noting(ending, unknown, _stop_fault(call, step))


def _stream(call: Call, step: Step) -> Playback:
    wire, reply = WIRES[call.protocol], compose_reply(call, step)
    events = list(wire.events(call, reply))
    placed = [(_index(fault, events), fault) for fault in step.faults if _has_place(fault)]
    pieces: list[Piece] = []
    applied = [_stop_fault(call, step)]
    ending, wait, sent = None, 0.0, 0

    def send(event: Event, copies: int = 1) -> None:
        # A copy keeps its sequence number, as a frame that was sent twice would.
        nonlocal wait, sent
        frame = wire.frame(event, sent)
        pieces.extend([Piece(frame, wait), *[Piece(frame)] * (copies - 1)])
        wait, sent = step.pace, sent + 1

    for index, event in enumerate(events):
        here = Step(faults=tuple(fault for place, fault in placed if place == index))
        ending = here.fault(*_ENDINGS)
        before = [f for f in here.faults if f.type in (FaultType.DELAY, FaultType.UNKNOWN_EVENT)]
        repeats = [fault for fault in here.faults if fault.type is FaultType.REPEAT]
        applied += [*before, ending] if ending else here.faults
        for fault in before:
            wait += fault.seconds
            if fault.type is FaultType.UNKNOWN_EVENT:
                send(wire.unknown_event(call))
        if ending:
            break
        send(event, 1 + len(repeats))
    if ending is None:
        for fault in step.faults:
            if fault.type is FaultType.LATE_EVENT:
                wait += fault.seconds
                send(wire.late_event(call, reply))
                applied.append(fault)
    elif ending.type is FaultType.ERROR_EVENT:
        send(wire.error_event(call))
    elif wait:
        pieces.append(Piece(b"", wait))
    headers = {"content-type": "text/event-stream; charset=utf-8", "cache-control": "no-cache"}
    drops = ending is not None and ending.type is FaultType.DROP
    return Playback(200, MARK | headers, tuple(pieces), drops=drops).noting(*applied)


def _has_place(fault: Fault) -> bool:
    if fault.type is FaultType.DELAY:
        return bool(fault.event)
    return fault.type in (*_ENDINGS, FaultType.REPEAT, FaultType.UNKNOWN_EVENT)


def _index(fault: Fault, events: list[Event]) -> int:
    """With no number, the middle delta: that means the same in every protocol."""
    if fault.event is None:
        deltas = [index for index, event in enumerate(events) if event.is_delta]
        return deltas[len(deltas) // 2] if deltas else (len(events) - 1) // 2
    index = fault.event - 1 if fault.event > 0 else len(events) + fault.event
    return min(max(index, 0), len(events) - 1)
