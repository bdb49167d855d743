"""OpenAI Responses."""

from collections.abc import Callable, Iterator

from covel_desktop.contract.jsontext import wire_json
from covel_desktop.contract.protocols import SIMULATED_MODEL
from covel_desktop.serve.simulator.calls import Call, at
from covel_desktop.serve.simulator.errors import stream_error
from covel_desktop.serve.simulator.text import wire
from covel_desktop.serve.simulator.text.wire import Event, Json, Reply, Stop, Wish


def read_wish(body: Json) -> Wish:
    given = wire.required(body, "input", str, list)
    messages = wire.system_messages(given) if isinstance(given, list) else []
    return Wish(
        "\n".join([wire.text_of(body.get("instructions")), *messages]),
        at(body, "text", "format", "schema"),
        at(body, "text", "format", "type") in ("json_object", "json_schema"),
    )


def whole(call: Call, reply: Reply) -> Json:
    response = _begun(call) | {"status": "completed", "output": _items(call, reply)}
    if reply.stop is Stop.LENGTH:
        response |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    usage = {
        "input_tokens": reply.input_tokens,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": reply.output_tokens,
        "output_tokens_details": {"reasoning_tokens": reply.reasoning_tokens},
        "total_tokens": reply.input_tokens + reply.output_tokens,
    }
    return response | {"usage": usage}


def events(call: Call, reply: Reply) -> Iterator[Event]:
    yield _event("created", {"response": _begun(call)})
    yield _event("in_progress", {"response": _begun(call)})
    response = whole(call, reply)
    for index, item in enumerate(response["output"]):
        empty, fill = _KINDS[item["type"]]
        begun = item | empty | {"status": "in_progress"}
        yield _event("output_item.added", {"output_index": index, "item": begun})
        yield from fill(item, {"item_id": item["id"], "output_index": index})
        yield _event("output_item.done", {"output_index": index, "item": item})
    yield _event(response["status"], {"response": response})


def unknown_event(call: Call) -> Event:
    return _event(wire.UNKNOWN, {})


def late_event(call: Call, reply: Reply) -> Event:
    place = {"item_id": call.id("msg_"), "output_index": int(bool(reply.reasoning))}
    delta = {"content_index": 0, "delta": wire.LATE_TEXT, "logprobs": []}
    return _event("output_text.delta", place | delta)


def error_event(call: Call) -> Event:
    """The SDK's type has the fields at the top, and its stream looks for them under `error`."""
    error = stream_error(call.protocol)["error"]
    return Event(error | {"type": "error", "error": error})


def frame(event: Event, index: int) -> bytes:
    assert isinstance(event.data, dict)
    data = wire_json(event.data | {"sequence_number": index})
    return b"event: %b\ndata: %b\n\n" % (event.data["type"].encode(), data)


def _event(name: str, fields: Json) -> Event:
    return Event({"type": f"response.{name}", **fields}, is_delta=name.endswith(".delta"))


def _begun(call: Call) -> Json:
    return {
        "id": call.id("resp_"),
        "object": "response",
        "created_at": call.created,
        "status": "in_progress",
        "model": SIMULATED_MODEL,
        "output": [],
        "error": None,
        "incomplete_details": None,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": None,
    }


def _items(call: Call, reply: Reply) -> list[Json]:
    items: list[Json] = []
    if reply.reasoning:
        summary = [{"type": "summary_text", "text": reply.reasoning}]
        items.append({"id": call.id("rs_"), "type": "reasoning", "summary": summary})
    if reply.text or not reply.tool_calls:
        part: Json = {"type": "output_text", "text": reply.text, "annotations": [], "logprobs": []}
        if reply.stop is Stop.REFUSAL:
            part = {"type": "refusal", "refusal": reply.text}
        message = {"id": call.id("msg_"), "type": "message", "role": "assistant"}
        items.append(message | {"content": [part]})
    for index, one in enumerate(reply.tool_calls):
        ids = {"id": call.id("fc_", index), "call_id": call.id("call_", index)}
        items.append(ids | {"type": "function_call", "name": one.name, "arguments": one.arguments})
    for item in items:
        is_cut = reply.stop is Stop.LENGTH and item is items[-1]
        item["status"] = "incomplete" if is_cut else "completed"
    return items


def _fill_reasoning(item: Json, place: Json) -> Iterator[Event]:
    place, part = place | {"summary_index": 0}, item["summary"][0]
    yield _event("reasoning_summary_part.added", place | {"part": part | {"text": ""}})
    for piece in wire.pieces(part["text"]):
        yield _event("reasoning_summary_text.delta", place | {"delta": piece})
    yield _event("reasoning_summary_text.done", place | {"text": part["text"]})
    yield _event("reasoning_summary_part.done", place | {"part": part})


def _fill_message(item: Json, place: Json) -> Iterator[Event]:
    place, part = place | {"content_index": 0}, item["content"][0]
    field = "refusal" if part["type"] == "refusal" else "text"
    about = place if field == "refusal" else place | {"logprobs": []}
    yield _event("content_part.added", place | {"part": part | {field: ""}})
    for piece in wire.pieces(part[field]):
        yield _event(f"{part['type']}.delta", about | {"delta": piece})
    yield _event(f"{part['type']}.done", about | {field: part[field]})
    yield _event("content_part.done", place | {"part": part})


def _fill_function_call(item: Json, place: Json) -> Iterator[Event]:
    for piece in wire.pieces(item["arguments"]):
        yield _event("function_call_arguments.delta", place | {"delta": piece})
    yield _event("function_call_arguments.done", place | {"arguments": item["arguments"]})


# For each kind of item: how it looks when it is added, and the events that fill it.
_KINDS: dict[str, tuple[Json, Callable[[Json, Json], Iterator[Event]]]] = {
    "reasoning": ({"summary": []}, _fill_reasoning),
    "message": ({"content": []}, _fill_message),
    "function_call": ({"arguments": ""}, _fill_function_call),
}
