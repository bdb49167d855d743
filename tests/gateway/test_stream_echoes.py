"""A key that a server echoes reaches no result, trace, error or hook."""

import json

import pytest

from tests.gateway.streaming import (
    CHAT,
    FINISH,
    PROTOCOLS,
    RESPONSES,
    SLASHED_KEY,
    chat,
    play,
    saying,
)
from tests.support.homes import KEY
from tests.support.simulated import planned

every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS, ids=lambda one: one.id)
ESCAPED = "".join(f"\\u{ord(sign):04X}" for sign in KEY)
SLASH_ESCAPED = SLASHED_KEY.replace("/", "\\/").replace("+", "\\u002b")
PIECES = [KEY[:9], KEY[9:19], KEY[19:]]


def assert_hidden(played):
    error = played.error and played.error.to_json()
    shown = repr([played.result, error, played.responses, played.ends]).replace("\\", "")
    for telling in ("planted", "12345", "XYZ", "u0058u0059"):
        assert telling not in shown


@every_protocol
@pytest.mark.parametrize("spelling", [KEY, SLASHED_KEY, ESCAPED, SLASH_ESCAPED])
def test_in_the_deltas_of_the_text(streams, protocol, spelling):
    played = play(
        streams, protocol, planned(protocol, {"reply": {"text": f"«{spelling}»"}}).content
    )
    assert played.result.text == "«[hidden]»"
    assert_hidden(played)
    assert "*" in "".join(step.data for step in played.transcript.steps)


@every_protocol
@pytest.mark.parametrize(
    "reply", [{"reasoning": KEY}, {"tool_calls": [{"name": "roll", "arguments": {"a": KEY}}]}]
)
def test_in_reasoning_and_tool_calls(streams, protocol, reply):
    played = play(streams, protocol, planned(protocol, {"reply": reply}).content)
    assert played.outcome == "completed"
    assert_hidden(played)


@pytest.mark.parametrize(
    "events",
    [
        [chat(KEY)],
        [chat(refusal=piece) for piece in PIECES],
        [chat() | {"model": KEY}],
        [chat() | {KEY: 1}],
        [chat(tool_calls=[{"function": {"name": KEY}}])],
        [f'{{"choices": [], "id": "{ESCAPED}"}}'],
        [f'{{"choices": [], "id": "{SLASH_ESCAPED}"}}'],
        [f'{{"choices": [], "id": "{KEY}", "id": ""}}'],
        [f'{{"damaged": "{ESCAPED}'],
        [f"event: {KEY}\ndata: {json.dumps(chat())}\n\n".encode()],
        [{"new": piece} for piece in PIECES],
        [chat(PIECES[0]), FINISH[CHAT], *map(chat, PIECES[1:])],
    ],
)
def test_anywhere_in_an_event(streams, events):
    assert_hidden(play(streams, CHAT, *events, FINISH[CHAT]))


@every_protocol
def test_its_beginning_when_the_stream_is_dropped(streams, protocol):
    played = play(streams, protocol, *(saying(protocol, one) for one in ["It is ", *PIECES[:2]]))
    assert played.transcript.reply.text == "It is [hidden]"
    assert_hidden(played)


def test_in_pieces_with_repeats_between(streams):
    events = [saying(RESPONSES, one) | {"sequence_number": n} for n, one in enumerate(PIECES)]
    played = play(streams, RESPONSES, *events[:2], *events[1:], FINISH[RESPONSES])
    assert played.result.text == "[hidden]"
    assert_hidden(played)


@every_protocol
@pytest.mark.parametrize("quote", [KEY, ESCAPED, SLASH_ESCAPED, KEY[:20], "sk-planted****XYZ"])
@pytest.mark.parametrize(
    "around",
    [
        'data: {"type": "error", "error": {"message": "Bad key %s here"}}\n\n',
        'event: error\ndata: {"message": "Bad key %s here"}\n\n',
    ],
)
def test_quoted_in_an_error(streams, protocol, quote, around):
    played = play(streams, protocol, (around % quote).encode())
    assert "Bad key [hidden] here" in played.error.message
    assert_hidden(played)
