"""What each fault does to a reply's bytes and pauses."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covel_desktop.contract import protocols
from covel_desktop.contract.protocols import PROTOCOLS, SIMULATED_HEADER, SIMULATED_MODEL
from covel_desktop.serve.simulator.script import FaultType
from covel_desktop.serve.simulator.text import WIRES
from tests.support.simulated import planned

FINISH_MARKERS = {
    protocols.OPENAI_CHAT: b'"finish_reason":"',
    protocols.OPENAI_RESPONSES: b"response.completed",
    protocols.ANTHROPIC_MESSAGES: b"message_stop",
    protocols.GOOGLE_GEMINI: b"finishReason",
}

every_stream = pytest.mark.parametrize("protocol", WIRES, ids=lambda one: one.id)
every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=PROTOCOLS)


def streamed(protocol, *faults, **step):
    return planned(protocol, {"reply": {"text": "甲乙丙"}, "faults": list(faults), **step})


def whole(protocol, *faults):
    return planned(protocol, {"faults": list(faults)}, is_streamed=False)


def frames(playback):
    return [piece.content for piece in playback.pieces]


def waits(playback):
    return [piece.wait for piece in playback.pieces]


def sequence_numbers(playback):
    return [json.loads(one.partition(b"data: ")[2])["sequence_number"] for one in frames(playback)]


@every_stream
def test_delay_comes_before_its_event_or_before_the_headers(protocol):
    delays = [{"type": "delay", "seconds": 2, "event": event} for event in (2, -1)]
    playback = streamed(protocol, *delays, {"type": "delay", "seconds": 5})
    assert frames(playback) == frames(streamed(protocol))
    assert (playback.wait, waits(playback)) == (5, [0, 2, *[0] * (len(playback.pieces) - 3), 2])


@every_stream
def test_pace_separates_the_events(protocol):
    first, *others = waits(streamed(protocol, pace=0.5))
    assert (first, set(others)) == (0, {0.5})


@every_stream
def test_repeat_sends_the_same_bytes_twice(protocol):
    first, second, *others = frames(streamed(protocol))
    repeated = streamed(protocol, {"type": "repeat", "event": 2})
    assert frames(repeated) == [first, second, second, *others]
    assert sum("乙".encode() in one for one in frames(streamed(protocol, "repeat"))) == 1 + sum(
        "乙".encode() in one for one in (first, second, *others)
    )


@every_stream
def test_unknown_event_comes_before_its_event(protocol):
    sent = frames(streamed(protocol, {"type": "unknown_event", "event": 2}))
    assert [index for index, one in enumerate(sent) if b"simulated_unknown" in one] == [1]
    assert len(sent) == len(frames(streamed(protocol))) + 1


def test_only_a_repeat_disturbs_the_sequence_numbers():
    faults = ["unknown_event", "late_event", {"type": "repeat", "event": 1}]
    numbers = sequence_numbers(streamed(protocols.OPENAI_RESPONSES, *faults))
    assert numbers == [0, *range(len(numbers) - 1)]


@every_stream
def test_late_event_follows_the_finish(protocol):
    playback = streamed(protocol, {"type": "late_event", "seconds": 3})
    assert frames(playback)[:-1] == frames(streamed(protocol))
    assert (b"simulated late event" in frames(playback)[-1], waits(playback)[-1]) == (True, 3)


@every_stream
@pytest.mark.parametrize("fault", ["truncate", "drop", "error_event"])
def test_endings_cut_the_text_and_leave_out_the_finish(protocol, fault):
    playback = streamed(protocol, fault, "late_event")
    assert [letter.encode() in playback.content for letter in "甲乙"] == [True, False]
    assert FINISH_MARKERS[protocol] in streamed(protocol).content
    assert FINISH_MARKERS[protocol] not in playback.content
    assert (b"Simulated error" in frames(playback)[-1]) == (fault == "error_event")
    assert (playback.drops, playback.applied) == (fault == "drop", {fault})


@every_stream
def test_an_event_past_the_end_means_the_last(protocol):
    playback = streamed(protocol, {"type": "truncate", "event": 999})
    assert frames(playback) == frames(streamed(protocol))[:-1]


@every_stream
def test_a_stall_before_an_ending_is_kept(protocol):
    faults = [{"type": "drop", "event": 2}, {"type": "delay", "event": 2, "seconds": 4}]
    assert waits(streamed(protocol, *faults)) == [0, 4]


@every_protocol
def test_status_replaces_the_reply(protocol):
    limited = whole(protocol, "repeat", {"type": "rate_limit", "retry_after": 7})
    assert (limited.status, limited.headers["retry-after"]) == (429, "7")
    assert limited.applied == {"rate_limit"}
    other = whole(protocol, {"type": "status", "status": 402, "code": "no_credit"})
    assert other.status == 402
    assert whole(protocol, {"type": "status", "status": 204}).pieces == ()
    assert all(word in other.content for word in (b"Simulated error", b"no_credit"))


@every_protocol
def test_faults_of_a_reply_that_is_not_streamed(protocol):
    sound = whole(protocol).content
    assert SIMULATED_MODEL.encode() in sound
    truncated, dropped = whole(protocol, "truncate"), whole(protocol, "drop")
    assert truncated.content == dropped.content == sound[: len(sound) // 2]
    assert int(truncated.headers["content-length"]) == len(sound) // 2
    assert int(dropped.headers["content-length"]) == len(sound)
    assert whole(protocol, "error_event").status == 500
    assert whole(protocol, {"type": "delay", "seconds": 2, "event": 3}).wait == 2
    assert whole(protocol, "repeat", "late_event") == whole(protocol)
    unknown = json.loads(whole(protocol, "unknown_event").content)
    assert unknown == json.loads(sound) | {"simulated_unknown": True}
    assert (whole(protocol, "length").content == sound) == (protocol not in WIRES)


FAULTS = st.one_of(
    st.sampled_from([one.value for one in FaultType if one not in ("delay", "status")]),
    st.fixed_dictionaries(
        {
            "type": st.sampled_from(["repeat", "unknown_event", "error_event", "truncate", "drop"]),
            "event": st.integers(-30, 30).filter(bool),
        }
    ),
    st.integers(-30, 30).map(lambda event: {"type": "delay", "seconds": 1, "event": event}),
)


@given(st.sampled_from(list(PROTOCOLS.values())), st.lists(FAULTS, max_size=6), st.text())
def test_any_faults_give_the_same_marked_reply_each_time(protocol, faults, text):
    step = {"reply": {"text": text}, "faults": faults}
    playback = planned(protocol, step, protocol in WIRES)
    assert playback == planned(protocol, step, protocol in WIRES)
    assert playback.headers[SIMULATED_HEADER] == SIMULATED_MODEL
