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
from covel_desktop.serve.simulator.script import BEFORE_HEADERS, ENDINGS, Fault, FaultType, Step
from covel_desktop.serve.simulator.stream_faults import faulty_stream
from covel_desktop.serve.simulator.text import WIRES
from covel_desktop.serve.simulator.text.wire import UNKNOWN

MARK = {SIMULATED_HEADER: SIMULATED_MODEL}

_BODILESS_STATUSES = (204, 304)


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
    applied: frozenset[FaultType] = frozenset()

    @property
    def content(self) -> bytes:
        return b"".join(piece.content for piece in self.pieces)

    @property
    def drops(self) -> bool:
        """Whether the connection is cut after the pieces, in place of a proper end."""
        return FaultType.DROP in self.applied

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
        playback = Playback(None, applied=frozenset([FaultType.DROP]))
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
    has_body = fault.status not in _BODILESS_STATUSES
    playback = json_playback(fault.status, body) if has_body else Playback(fault.status, MARK)
    hint = {} if fault.retry_after is None else {"retry-after": str(fault.retry_after)}
    return replace(playback, headers=playback.headers | hint).noting(fault)


def _stop_fault(call: Call, step: Step) -> Fault | None:
    has_length = call.protocol.output != EVALUATION
    return step.fault(FaultType.REFUSE) or (step.fault(FaultType.LENGTH) if has_length else None)


def _whole(call: Call, step: Step) -> Playback:
    if call.protocol.output == EVALUATION:
        body = evaluation_body(call, step)
    else:
        body = WIRES[call.protocol].whole(call, compose_reply(call, step))
    ending, unknown = step.fault(*ENDINGS), step.fault(FaultType.UNKNOWN_EVENT)
    if ending and ending.type is FaultType.ERROR_EVENT:
        return json_playback(500, stream_error(call.protocol)).noting(ending)
    playback = json_playback(200, body | {UNKNOWN: True} if unknown else body)
    if ending:
        half = playback.content[: len(playback.content) // 2]
        length = {} if ending.type is FaultType.DROP else {"content-length": str(len(half))}
        playback = Playback(200, playback.headers | length, (Piece(half),))
    return playback.noting(ending, unknown, _stop_fault(call, step))


def _stream(call: Call, step: Step) -> Playback:
    beats = list(faulty_stream(call, compose_reply(call, step), step))
    pieces, index, wait = [], -1, 0.0
    for beat in beats:
        wait += beat.wait
        if beat.event:
            # A copy keeps its sequence number, as a frame that was sent twice would.
            index += not beat.is_copy
            pieces.append(Piece(WIRES[call.protocol].frame(beat.event, index), wait))
            wait = 0
    if wait:
        pieces.append(Piece(b"", wait))
    headers = {"content-type": "text/event-stream; charset=utf-8", "cache-control": "no-cache"}
    playback = Playback(200, MARK | headers, tuple(pieces))
    return playback.noting(_stop_fault(call, step), *(beat.cause for beat in beats))
