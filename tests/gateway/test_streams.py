"""Any reply, with any faults, cut anywhere, reaches the one right outcome."""

import json
import sys
from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.gateway.stream_oracle import expect
from tests.gateway.streaming import CHAT, DROP, FINISH, GEMINI, PROTOCOLS, play, saying
from tests.support.simulated import planned
from tests.support.strategies import json_values

every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS, ids=lambda one: one.id)

WORDS = [
    "a",
    "哈哈哈哈",
    "🎲",
    "\u2028",
    "\x85",
    "\r\n",
    "\n\n",
    '"',
    "\\",
    "data: ",
    "[DONE]",
    " ",
]
texts = st.lists(st.sampled_from(WORDS), max_size=8).map("".join) | st.text(max_size=12)
calls = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["roll", "rest"]),
        "arguments": st.dictionaries(st.sampled_from("ab"), texts | st.integers(0, 99)),
    }
)
replies = st.fixed_dictionaries(
    {"text": texts}, optional={"reasoning": texts, "tool_calls": st.lists(calls, max_size=3)}
)
PLACED = ["repeat", "unknown_event", "truncate", "drop", "error_event"]
places = st.integers(1, 25) | st.integers(-6, -1)
faults = st.one_of(
    st.fixed_dictionaries({"type": st.sampled_from(PLACED), "event": places}),
    st.fixed_dictionaries({"type": st.just("delay"), "seconds": st.just(0.02), "event": places}),
    st.sampled_from([*PLACED, "late_event", "length", "refuse", "ignore_cancel"]),
)
newlines = st.sampled_from([b"\n", b"\r\n"])
RICH = {"text": "哈哈哈🎲", "reasoning": "hm", "tool_calls": [{"name": "roll"}]}


def frames_of(playback, newline):
    frames = (piece.content.replace(b"\r\n", b"\n") for piece in playback.pieces)
    return [frame.replace(b"\n", newline) for frame in frames if frame]


def chunked(content, data):
    cuts = data.draw(st.lists(st.integers(0, len(content)), max_size=12))
    if data.draw(st.booleans()):
        cuts += range(0, len(content), data.draw(st.integers(7, 60)))
    return [content[start:end] for start, end in pairwise(sorted({0, *cuts, len(content)}))]


def assert_as_expected(played, protocol, frames):
    expected, reply = expect(protocol, frames), played.transcript.reply
    assert (played.outcome, reply.text) == (expected.outcome, expected.text)
    assert [[one.name, one.arguments] for one in reply.tool_calls] == [*expected.calls.values()]
    assert bool(played.result) == (
        expected.is_over and expected.outcome in ("completed", "incomplete")
    )
    assert played.is_closed


@every_protocol
@settings(max_examples=30)
@given(reply=replies, newline=newlines, data=st.data())
def test_any_reply_arrives_as_it_was_written(streams, protocol, reply, newline, data):
    content = b"".join(frames_of(planned(protocol, {"reply": reply}), newline))
    played = play(streams, protocol, *chunked(content, data))
    assert (played.outcome, played.result.text) == ("completed", reply["text"])
    proposed = [
        {"name": c.name, "arguments": json.loads(c.arguments)} for c in played.result.tool_calls
    ]
    assert proposed == reply.get("tool_calls", [])
    assert not {"unknown", "late", "repeat"} & {*played.effects}


@every_protocol
@settings(max_examples=80)
@given(reply=replies, faults=st.lists(faults, max_size=4), newline=newlines, data=st.data())
def test_any_faults_cut_and_dropped_anywhere(streams, protocol, reply, faults, newline, data):
    playback = planned(protocol, {"reply": reply, "faults": faults})
    frames, drops = frames_of(playback, newline), playback.drops
    content = b"".join(frames)
    if data.draw(st.booleans()):
        content, drops = content[: data.draw(st.integers(0, len(content)))], True
    ends = accumulate(map(len, frames))
    whole = [frame for frame, end in zip(frames, ends, strict=True) if end <= len(content)]
    script = chunked(content, data)
    for piece in playback.pieces:
        if piece.wait:
            script.insert(data.draw(st.integers(0, len(script))), piece.wait)
    assert_as_expected(play(streams, protocol, *script, *[DROP] * drops), protocol, whole)


@every_protocol
@pytest.mark.parametrize("fault", PLACED)
def test_each_fault_at_every_event(streams, protocol, fault):
    for event in range(1, len(planned(protocol, {"reply": RICH}).pieces) + 1):
        step = {"reply": RICH, "faults": [{"type": fault, "event": event}, "late_event"]}
        frames = frames_of(playback := planned(protocol, step), b"\n")
        played = play(streams, protocol, *frames, *[DROP] * playback.drops)
        assert_as_expected(played, protocol, frames)


@every_protocol
@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_one_byte_at_a_time_after_a_byte_order_mark(streams, protocol, newline):
    frames = frames_of(planned(protocol, {"reply": RICH}), newline)
    content = "\ufeff".encode() + b"".join(frames)
    played = play(streams, protocol, *(bytes([byte]) for byte in content))
    assert (played.outcome, played.result.text) == ("completed", RICH["text"])


@every_protocol
@pytest.mark.parametrize("ending", [[], [DROP]], ids=["closed", "dropped"])
def test_a_stream_that_stops_at_any_byte_is_incomplete(streams, protocol, ending):
    first, last = (
        f"data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()
        for event in (saying(protocol, "好🎲"), FINISH[protocol])
    )
    for size in range(len(first + last)):
        played = play(streams, protocol, (first + last)[:size], *ending)
        assert (played.outcome, played.error.layer) == ("incomplete", "completeness")
        assert played.transcript.reply.text == ("好🎲" if size >= len(first) else "")


@every_protocol
@pytest.mark.parametrize("fault", ["rate_limit", {"type": "status", "status": 500}])
def test_a_status_in_place_of_a_stream_fails(streams, protocol, fault):
    playback = planned(protocol, {"faults": [fault]})
    played = play(streams, protocol, playback.content, status=playback.status)
    assert ([end.outcome for end in played.ends], played.transcript) == (["failed"], None)
    assert played.error.details["statusCode"] == playback.status


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


@every_protocol
@settings(max_examples=40)
@given(data=st.data())
def test_any_values_and_junk_reach_one_outcome(streams, protocol, data):
    frames = frames_of(planned(protocol, {"reply": RICH}), b"\n")
    events = [json.loads(frame.partition(b"data: ")[2]) for frame in frames if b"{" in frame]
    odd = json_values | st.sampled_from(["\ud83c", 1e308, 10**400, -1, "error"])
    spoilt = st.tuples(st.sampled_from([*places_in(events)]), odd)
    for (holder, key), value in data.draw(st.lists(spoilt, min_size=3, max_size=12)):
        holder[key] = value
    script = [json.dumps(event) for event in events]
    junk = st.binary(max_size=20) | st.sampled_from([b"event: error\n", b"id: 1\n\n", "{", "NaN"])
    for part in data.draw(st.lists(junk, max_size=2)):
        script.insert(data.draw(st.integers(0, len(script))), part)
    played = play(streams, protocol, *script)
    assert played.outcome in ("completed", "incomplete", "refused", "failed")
    assert played.transcript.output.encode().decode() == played.responses[0].body


@pytest.mark.parametrize(
    ("protocol", "around"),
    [
        (CHAT, '{"error": {"code": %s}}'),
        (CHAT, '{"choices": [{"delta": {"tool_calls": [{"function": {"arguments": %s}}]}}]}'),
        (GEMINI, '{"candidates": [{"content": {"parts": [{"functionCall": {"args": %s}}]}}]}'),
    ],
)
def test_nesting_near_the_parsers_limit(streams, protocol, around):
    for depth in range(sys.getrecursionlimit() - 90, sys.getrecursionlimit()):
        played = play(streams, protocol, around % ("[" * depth + "]" * depth))
        assert played.outcome in ("failed", "incomplete")
