"""Google Gemini."""

import json
from collections.abc import Callable, Iterator

from covel_desktop.contract.jsontext import wire_json
from covel_desktop.contract.protocols import SIMULATED_MODEL
from covel_desktop.serve.simulator.calls import Call, at
from covel_desktop.serve.simulator.errors import stream_error
from covel_desktop.serve.simulator.text import wire
from covel_desktop.serve.simulator.text.wire import Event, Json, Reply, Stop, Wish

_FINISH_REASONS = {
    Stop.END: "STOP",
    Stop.TOOLS: "STOP",
    Stop.LENGTH: "MAX_TOKENS",
    Stop.REFUSAL: "SAFETY",
}


def read_wish(body: Json) -> Wish:
    wire.required(body, "contents", list)
    config = body.get("generationConfig")
    schema = at(config, "responseJsonSchema")
    return Wish(
        wire.text_of(at(body, "systemInstruction", "parts")),
        at(config, "responseSchema") if schema is None else schema,
        at(config, "responseMimeType") == "application/json",
    )


def whole(call: Call, reply: Reply) -> Json:
    return _last_chunk(call, reply, list(_parts(call, reply, lambda text: [text] if text else [])))


def events(call: Call, reply: Reply) -> Iterator[Event]:
    for part in _parts(call, reply, wire.pieces):
        yield Event(_chunk(call, _content([part])), is_delta=True)
    yield Event(_last_chunk(call, reply, []))


def unknown_event(call: Call) -> Event:
    return Event(_envelope(call) | {wire.UNKNOWN: True})


def late_event(call: Call, reply: Reply) -> Event:
    return Event(_chunk(call, _content([{"text": wire.LATE_TEXT}])))


def error_event(call: Call) -> Event:
    return Event(stream_error(call.protocol))


def frame(event: Event, index: int) -> bytes:
    return b"data: %b\r\n\r\n" % wire_json(event.data)


def _parts(call: Call, reply: Reply, split: Callable[[str], list[str]]) -> Iterator[Json]:
    if reply.stop is Stop.REFUSAL:
        return
    yield from ({"text": piece, "thought": True} for piece in split(reply.reasoning))
    yield from ({"text": piece} for piece in split(reply.text))
    # A call comes whole or not at all.
    calls = reply.tool_calls[:-1] if reply.stop is Stop.LENGTH else reply.tool_calls
    for index, one in enumerate(calls):
        named = {"id": call.id("call_", index), "name": one.name}
        yield {"functionCall": named | {"args": json.loads(one.arguments)}}


def _content(parts: list[Json]) -> Json:
    return {"content": {"role": "model", "parts": parts}}


def _envelope(call: Call) -> Json:
    return {"modelVersion": SIMULATED_MODEL, "responseId": call.id("")}


def _chunk(call: Call, candidate: Json) -> Json:
    return {"candidates": [candidate | {"index": 0}], **_envelope(call)}


def _last_chunk(call: Call, reply: Reply, parts: list[Json]) -> Json:
    is_refused = reply.stop is Stop.REFUSAL
    said = {"finishMessage": reply.text} if is_refused else _content(parts or [{"text": ""}])
    usage = {
        "promptTokenCount": reply.input_tokens,
        "candidatesTokenCount": reply.output_tokens - reply.reasoning_tokens,
        "thoughtsTokenCount": reply.reasoning_tokens,
        "totalTokenCount": reply.input_tokens + reply.output_tokens,
    }
    candidate = said | {"finishReason": _FINISH_REASONS[reply.stop]}
    return _chunk(call, candidate) | {"usageMetadata": usage}
