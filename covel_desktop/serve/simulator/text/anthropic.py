"""Anthropic Messages."""

import json
from collections.abc import Iterator

from covel_desktop.contract.jsontext import wire_json
from covel_desktop.contract.protocols import SIMULATED_MODEL
from covel_desktop.serve.simulator.calls import Call, at
from covel_desktop.serve.simulator.errors import stream_error
from covel_desktop.serve.simulator.text import wire
from covel_desktop.serve.simulator.text.wire import Event, Json, Reply, Stop, Wish

_SIGNATURE = "c2ltdWxhdGVk"
_STOP_REASONS = {
    Stop.END: "end_turn",
    Stop.TOOLS: "tool_use",
    Stop.LENGTH: "max_tokens",
    Stop.REFUSAL: "refusal",
}


def read_wish(body: Json) -> Wish:
    wire.required(body, "messages", list)
    form = at(body, "output_config", "format") or body.get("output_format")
    return Wish(wire.text_of(body.get("system")), at(form, "schema"))


def whole(call: Call, reply: Reply) -> Json:
    content = [block for block, _, _ in _blocks(call, reply)]
    usage = _usage(reply, reply.output_tokens)
    return _begun(call, reply) | _stop(reply) | {"content": content, "usage": usage}


def events(call: Call, reply: Reply) -> Iterator[Event]:
    yield Event({"type": "message_start", "message": _begun(call, reply)})
    yield Event({"type": "ping"})
    for index, (block, empty, deltas) in enumerate(_blocks(call, reply)):
        yield Event({"type": "content_block_start", "index": index, "content_block": block | empty})
        yield from (_delta(index, delta) for delta in deltas)
        yield Event({"type": "content_block_stop", "index": index})
    usage = {"output_tokens": reply.output_tokens}
    yield Event({"type": "message_delta", "delta": _stop(reply), "usage": usage})
    yield Event({"type": "message_stop"})


def unknown_event(call: Call) -> Event:
    return Event({"type": wire.UNKNOWN})


def late_event(call: Call, reply: Reply) -> Event:
    return _delta(int(bool(reply.reasoning)), {"type": "text_delta", "text": wire.LATE_TEXT})


def error_event(call: Call) -> Event:
    return Event(stream_error(call.protocol))


def frame(event: Event, index: int) -> bytes:
    assert isinstance(event.data, dict)
    return b"event: %b\ndata: %b\n\n" % (event.data["type"].encode(), wire_json(event.data))


def _delta(index: int, delta: Json) -> Event:
    data = {"type": "content_block_delta", "index": index, "delta": delta}
    return Event(data, is_delta=delta["type"] != "signature_delta")


def _blocks(call: Call, reply: Reply) -> Iterator[tuple[Json, Json, list[Json]]]:
    """Each finished block, what is empty at its start, and the deltas that fill it."""

    def deltas(kind: str, field: str, text: str) -> list[Json]:
        return [{"type": kind, field: piece} for piece in wire.pieces(text)]

    if reply.reasoning:
        yield (
            {"type": "thinking", "thinking": reply.reasoning, "signature": _SIGNATURE},
            {"thinking": "", "signature": ""},
            [
                *deltas("thinking_delta", "thinking", reply.reasoning),
                {"type": "signature_delta", "signature": _SIGNATURE},
            ],
        )
    if reply.stop is not Stop.REFUSAL and (reply.text or not reply.tool_calls):
        block = {"type": "text", "text": reply.text}
        yield block, {"text": ""}, deltas("text_delta", "text", reply.text)
    for index, one in enumerate(reply.tool_calls):
        is_cut = reply.stop is Stop.LENGTH and index == len(reply.tool_calls) - 1
        use = {"type": "tool_use", "id": call.id("toolu_", index), "name": one.name}
        yield (
            use | {"input": {} if is_cut else json.loads(one.arguments)},
            {"input": {}},
            deltas("input_json_delta", "partial_json", one.arguments),
        )


def _begun(call: Call, reply: Reply) -> Json:
    return {
        "id": call.id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": SIMULATED_MODEL,
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": _usage(reply, min(1, reply.output_tokens)),
    }


def _stop(reply: Reply) -> Json:
    stop: Json = {"stop_reason": _STOP_REASONS[reply.stop], "stop_sequence": None}
    if reply.stop is Stop.REFUSAL:
        stop["stop_details"] = {"type": "refusal", "category": None, "explanation": reply.text}
    return stop


def _usage(reply: Reply, output_tokens: int) -> Json:
    return {
        "input_tokens": reply.input_tokens,
        "cache_creation_input_tokens": 0,
        "cache_read_input_tokens": 0,
        "output_tokens": output_tokens,
    }
