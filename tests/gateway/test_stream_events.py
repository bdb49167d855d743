"""What single events mean: text, repeats, tool calls, endings and counts."""

import pytest

from covel_desktop.contract.answers import Usage
from tests.gateway.streaming import (
    ANTHROPIC,
    CHAT,
    FINISH,
    GEMINI,
    PROTOCOLS,
    RESPONSES,
    chat,
    gemini,
    play,
    saying,
)

every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS, ids=lambda one: one.id)


@every_protocol
@pytest.mark.parametrize(
    "between", [b": ping\n\n", b"data:\n\n", b"data:  \n\n", b"data\ndata\n\n", "ping", "[1]", {}]
)
def test_equal_text_twice_around_a_keep_alive(streams, protocol, between):
    word = saying(protocol, "ha")
    assert play(streams, protocol, word, between, word, FINISH[protocol]).result.text == "haha"


@every_protocol
def test_halves_of_an_emoji(streams, protocol):
    halves = [saying(protocol, half) for half in ("\ud83c", "\udfb2", "\ud83c")]
    assert play(streams, protocol, *halves, FINISH[protocol]).result.text == "🎲\ufffd"


@every_protocol
def test_a_damaged_event_fails_the_reply_unless_it_is_over(streams, protocol):
    word, damaged = saying(protocol, "a"), '{"text": "b'
    assert play(streams, protocol, word, damaged, FINISH[protocol]).outcome == "failed"
    assert play(streams, protocol, word, FINISH[protocol], damaged).outcome == "completed"


@pytest.mark.parametrize(
    ("numbers", "words", "text"),
    [
        ([0, 1, 1, 2], "abbb", "abb"),
        ([0, 1, 2, 0], "abca", "abc"),
        ([0, 0, 0], "aaa", "aaa"),
        ([0, 1, 1, 1], "abcd", "abcd"),
    ],
)
def test_a_repeat_has_the_number_and_the_data_of_an_earlier_event(streams, numbers, words, text):
    pairs = zip(numbers, words, strict=True)
    events = [saying(RESPONSES, word) | {"sequence_number": number} for number, word in pairs]
    played = play(streams, RESPONSES, *events, FINISH[RESPONSES])
    assert (played.result.text, played.effects.count("repeat")) == (text, len(words) - len(text))


def test_chat_content_in_parts(streams):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}
    parts = chat([thought, {"type": "text", "text": "The "}])
    played = play(streams, CHAT, parts, chat("gate"), FINISH[CHAT])
    assert played.result.text == "The gate"
    assert "reasoning" in played.transcript.steps[0].effect


def test_the_trace_has_each_event_and_change_of_state(streams):
    counts = {"usage": {"prompt_tokens": 3}}
    start = [chat() | {"model": "v2"}, chat(reasoning="hm"), chat("a"), {"new": 1}]
    after = [chat("b") | counts, chat(finish="length"), {"error": "late"}, "[DONE]"]
    played = play(streams, CHAT, *start, FINISH[CHAT], *after, {"usage": {"prompt_tokens": 9}})
    assert [(step.effect, step.state) for step in played.transcript.steps] == [
        ("", ""),
        ("reasoning", "streaming"),
        ("text", ""),
        ("unknown", ""),
        ("stop", "stopped"),
        ("late usage", ""),
        ("", ""),
        ("late", ""),
        ("end", "ended"),
        ("late", ""),
        ("closed", "completed"),
    ]
    result = played.result
    assert (result.text, result.model, result.usage.input_tokens) == ("a", "v2", 3)


def stopping(reason):
    return {"type": "message_delta", "delta": {"stop_reason": reason}}


def left_incomplete(reason):
    return {"type": "response.incomplete", "response": {"incomplete_details": {"reason": reason}}}


@pytest.mark.parametrize(
    ("protocol", "event", "outcome"),
    [
        (CHAT, "[DONE]", "incomplete"),
        (CHAT, chat(finish="eos"), "completed"),
        (CHAT, chat(finish="model_length"), "incomplete"),
        (CHAT, chat(finish="sensitive"), "refused"),
        (CHAT, chat(finish="abort"), "failed"),
        (CHAT, {"error": {"code": "content_filter"}}, "refused"),
        (CHAT, b"event: error\ndata: Overloaded\n\n", "failed"),
        (RESPONSES, {"type": "response.failed", "response": {"error": None}}, "failed"),
        (RESPONSES, left_incomplete("content_filter"), "refused"),
        (RESPONSES, left_incomplete("new"), "incomplete"),
        (ANTHROPIC, stopping("model_context_window_exceeded"), "incomplete"),
        (ANTHROPIC, stopping("schema_enforcement_failed"), "failed"),
        (GEMINI, {"promptFeedback": {"blockReason": "OTHER"}}, "refused"),
        (GEMINI, gemini(finishReason="RECITATION"), "refused"),
        (GEMINI, gemini(finishReason="MALFORMED_FUNCTION_CALL"), "failed"),
    ],
)
def test_the_first_ending_decides(streams, protocol, event, outcome):
    played = play(streams, protocol, saying(protocol, "a"), event, FINISH[protocol])
    assert played.outcome == outcome


def piece(name=None, arguments=None, **call):
    return chat(tool_calls=[call | {"function": {"name": name, "arguments": arguments}}])


def tool_use(name, **arguments):
    block = {"type": "tool_use", "name": name, "input": arguments}
    return {"type": "content_block_start", "index": ord(name), "content_block": block}


def function_call(name, arguments):
    item = {"item": {"type": "function_call", "name": name}, "output_index": ord(name)}
    done = {"type": "response.function_call_arguments.done", "arguments": arguments}
    return [item | {"type": "response.output_item.added"}, done | {"output_index": ord(name)}]


ONE, TWO = '{"n":1}', '{"n":2}'


@pytest.mark.parametrize(
    ("protocol", "events"),
    [
        (CHAT, [piece("a", index=0), piece("b", TWO, index=1), piece(None, ONE, index=0)]),
        (CHAT, [piece("a", '{"n":'), piece(None, "1}"), piece("b", {"n": 2})]),
        (CHAT, [piece("a", ONE, index=0, id="x"), piece("b", TWO, index=0, id="y")]),
        (CHAT, [piece("a", "{", id="x"), piece("a", ONE[1:], id="x"), piece("b", TWO, id="y")]),
        (ANTHROPIC, [tool_use("a", n=1), tool_use("b", n=2)]),
        (RESPONSES, [*function_call("a", ONE), *function_call("b", TWO)]),
    ],
    ids=["interleaved", "no index", "one index", "name again", "whole input", "no deltas"],
)
def test_tool_calls_as_compatible_servers_send_them(streams, protocol, events):
    calls = play(streams, protocol, *events, FINISH[protocol]).result.tool_calls
    assert [(call.name, call.arguments) for call in calls] == [("a", ONE), ("b", TWO)]


CACHE = {"cached_tokens": 60, "cache_write_tokens": 30}
CHAT_USAGE = {"prompt_tokens": 100, "completion_tokens": 25, "prompt_tokens_details": CACHE}
RESPONSES_USAGE = {"input_tokens": 100, "output_tokens": 25, "input_tokens_details": CACHE}
FIRST_USAGE = {"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30}
STARTED = {"type": "message_start", "message": {"usage": FIRST_USAGE | {"output_tokens": 1}}}


def counting(**usage):
    return [STARTED, {"type": "message_delta", "usage": usage}, FINISH[ANTHROPIC]]


@pytest.mark.parametrize(
    ("protocol", "events"),
    [
        (CHAT, [FINISH[CHAT], {"choices": [], "usage": CHAT_USAGE}]),
        (RESPONSES, [FINISH[RESPONSES] | {"response": {"usage": RESPONSES_USAGE}}]),
        (ANTHROPIC, counting(output_tokens=25)),
        (ANTHROPIC, counting(output_tokens=25, input_tokens=10)),
        (ANTHROPIC, counting(output_tokens=25, **FIRST_USAGE)),
    ],
)
def test_input_tokens_include_the_cache(streams, protocol, events):
    assert play(streams, protocol, *events).result.usage == Usage(
        input_tokens=100, output_tokens=25, cached_input_tokens=60, cache_write_input_tokens=30
    )


def test_output_tokens_include_thinking(streams):
    early = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 1}
    last = early | {"candidatesTokenCount": 5, "thoughtsTokenCount": 20}
    played = play(
        streams, GEMINI, {"usageMetadata": early}, FINISH[GEMINI] | {"usageMetadata": last}
    )
    assert played.result.usage == Usage(input_tokens=100, output_tokens=25, cached_input_tokens=60)
