"""OpenAI Chat Completions."""

from collections.abc import Iterator

from covel_desktop.contract.jsontext import wire_json
from covel_desktop.contract.protocols import SIMULATED_MODEL
from covel_desktop.serve.simulator.calls import Call, at
from covel_desktop.serve.simulator.errors import stream_error
from covel_desktop.serve.simulator.text import wire
from covel_desktop.serve.simulator.text.wire import Event, Json, Reply, Stop, Wish

# A model that refuses says so in `refusal`, and then stops as usual.
_FINISH_REASONS = {
    Stop.END: "stop",
    Stop.TOOLS: "tool_calls",
    Stop.LENGTH: "length",
    Stop.REFUSAL: "stop",
}


def read_wish(body: Json) -> Wish:
    return Wish(
        "\n".join(wire.system_messages(wire.required(body, "messages", list))),
        at(body, "response_format", "json_schema", "schema"),
        at(body, "response_format", "type") in ("json_object", "json_schema"),
    )


def whole(call: Call, reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": None, "refusal": None, "annotations": []}
    if reply.text or not reply.tool_calls:
        message[_text_field(reply)] = reply.text
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    if reply.tool_calls:
        message["tool_calls"] = [
            _tool_call(call, index, one.name, one.arguments)
            for index, one in enumerate(reply.tool_calls)
        ]
    choice = _choice(_FINISH_REASONS[reply.stop]) | {"message": message}
    return _envelope(call, [choice]) | {"object": "chat.completion", "usage": _usage(reply)}


def events(call: Call, reply: Reply) -> Iterator[Event]:
    content = "" if reply.text and reply.stop is not Stop.REFUSAL else None
    yield Event(_chunk(call, {"role": "assistant", "content": content, "refusal": None}))
    # OpenAI shows no reasoning here. This is the field of the servers that imitate it.
    for piece in wire.pieces(reply.reasoning):
        yield Event(_chunk(call, {"reasoning_content": piece}), is_delta=True)
    for piece in wire.pieces(reply.text):
        yield Event(_chunk(call, {_text_field(reply): piece}), is_delta=True)
    for index, one in enumerate(reply.tool_calls):
        opening = {"index": index} | _tool_call(call, index, one.name, "")
        yield Event(_chunk(call, {"tool_calls": [opening]}))
        for piece in wire.pieces(one.arguments):
            more = {"index": index, "function": {"arguments": piece}}
            yield Event(_chunk(call, {"tool_calls": [more]}), is_delta=True)
    yield Event(_chunk(call, {}, _FINISH_REASONS[reply.stop]))
    if at(call.body, "stream_options", "include_usage"):
        yield Event(_envelope(call, []) | {"usage": _usage(reply)})
    yield Event("[DONE]")


def unknown_event(call: Call) -> Event:
    return Event(_envelope(call, []) | {wire.UNKNOWN: True})


def late_event(call: Call, reply: Reply) -> Event:
    return Event(_chunk(call, {"content": wire.LATE_TEXT}))


def error_event(call: Call) -> Event:
    return Event(stream_error(call.protocol))


def frame(event: Event, index: int) -> bytes:
    data = event.data.encode() if isinstance(event.data, str) else wire_json(event.data)
    return b"data: %b\n\n" % data


def _text_field(reply: Reply) -> str:
    return "refusal" if reply.stop is Stop.REFUSAL else "content"


def _tool_call(call: Call, index: int, name: str, arguments: str) -> Json:
    function = {"name": name, "arguments": arguments}
    return {"id": call.id("call_", index), "type": "function", "function": function}


def _choice(finish_reason: str | None) -> Json:
    return {"index": 0, "logprobs": None, "finish_reason": finish_reason}


def _chunk(call: Call, delta: Json, finish_reason: str | None = None) -> Json:
    return _envelope(call, [_choice(finish_reason) | {"delta": delta}])


def _envelope(call: Call, choices: list[Json]) -> Json:
    return {
        "id": call.id("chatcmpl-"),
        "object": "chat.completion.chunk",
        "created": call.created,
        "model": SIMULATED_MODEL,
        "choices": choices,
    }


def _usage(reply: Reply) -> Json:
    return {
        "prompt_tokens": reply.input_tokens,
        "completion_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
        "prompt_tokens_details": {"cached_tokens": 0},
        "completion_tokens_details": {"reasoning_tokens": reply.reasoning_tokens},
    }
