"""Time, size and cancelling. The clock is a pretended one, so nothing here waits."""

import pytest

from covel_desktop.gateway import Limits
from tests.gateway.streaming import (
    CHAT,
    FINISH,
    FOREVER,
    PROTOCOLS,
    chat,
    play,
    saying,
)

every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS, ids=lambda one: one.id)
TEN_SECONDS = Limits(seconds=10, retries=0, longest_stream_seconds=100)


@every_protocol
def test_silence_times_out_and_keeps_what_came(streams, protocol):
    played = play(streams, protocol, 4, saying(protocol, "a"), FOREVER, limits=TEN_SECONDS)
    assert (played.outcome, played.error.kind, played.effects[-1]) == ("failed", *["timeout"] * 2)
    assert (played.transcript.reply.text, played.seconds) == ("a", pytest.approx(14))
    assert played.is_closed


@pytest.mark.parametrize(
    ("event", "seconds"),
    [(chat("a"), 100), (chat(reasoning="hm"), 100), (chat(), 10), ("ping", 10), (b":\n\n", 10)],
)
def test_only_output_renews_the_time_and_not_for_ever(streams, event, seconds):
    played = play(streams, CHAT, *[3, event] * 50, FINISH[CHAT], limits=TEN_SECONDS)
    assert (played.outcome, played.seconds) == ("failed", pytest.approx(seconds))


@every_protocol
def test_cancelling(streams, protocol):
    played = play(streams, protocol, saying(protocol, "a"), FOREVER, cancel_at=5)
    assert (played.outcome, played.transcript.reply.text) == ("cancelled", "a")
    assert (played.seconds, played.is_closed) == (pytest.approx(5), True)


@every_protocol
@pytest.mark.parametrize("chatters", [False, True])
def test_a_server_that_lingers_does_not_cost_a_whole_reply(streams, protocol, chatters):
    word = saying(protocol, "a")
    after = [0.11, word] * 200 if chatters else [FOREVER]
    played = play(streams, protocol, word, 9.9, FINISH[protocol], *after, limits=TEN_SECONDS)
    assert (played.outcome, played.result.text, played.is_closed) == ("completed", "a", True)
    assert played.seconds < 13


def test_hanging_up_once_there_is_enough_text(streams):
    played = play(streams, CHAT, chat(reasoning="hmm"), chat("a"), chat("b"), FOREVER, enough=2)
    assert (played.result.text, played.result.cut_short, played.is_closed) == ("ab", True, True)


def test_the_count_of_tokens_is_waited_for(streams):
    counts = {"usage": {"completion_tokens": 7}}
    played = play(streams, CHAT, FINISH[CHAT], 2, counts, "[DONE]", FOREVER)
    assert (played.result.usage.output_tokens, played.seconds) == (7, pytest.approx(2.2))


def test_first_token_is_the_first_output_and_first_text_leaves_out_thinking(streams):
    events = [1, chat(), 1, chat(reasoning="hm"), 1, chat("a"), 1, chat("b"), FINISH[CHAT]]
    played = play(streams, CHAT, *events)
    times = played.result.first_token_seconds, played.transcript.first_text_seconds
    assert times == pytest.approx((2, 3))
    assert play(streams, CHAT, 1, chat(), FINISH[CHAT]).result.first_token_seconds is None


@pytest.mark.parametrize(("first", "attempts"), [(chat(), 3), (chat("a"), 1)])
def test_an_error_is_retried_only_before_any_output(streams, first, attempts):
    played = play(streams, CHAT, first, {"error": {"code": 429}}, limits=Limits(retries=2))
    assert [end.outcome for end in played.ends] == ["failed"] * attempts


@pytest.mark.parametrize("flood", [chat("a"), b"no end to this line "])
def test_the_size_limit_fails_only_an_unfinished_reply(streams, monkeypatch, flood):
    monkeypatch.setattr("covel_desktop.gateway.streams.reading.MOST_STREAM_BYTES", 1000)
    assert play(streams, CHAT, *[flood] * 100, FINISH[CHAT]).outcome == "failed"
    assert play(streams, CHAT, chat("b"), FINISH[CHAT], *[flood] * 100).result.text == "b"
