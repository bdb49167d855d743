"""However a call ends, its recording ends the same way."""

import asyncio

import pytest

from covel_desktop.contract.protocols import PROTOCOLS
from covel_desktop.recordings.reading import parse_fixture
from covel_desktop.recordings.replay import replay
from tests.recordings.recorded import (
    ANTHROPIC,
    CHAT,
    GEMINI,
    TEXT_PROTOCOLS,
    asked_prompt,
    home_at,
    judged,
    questions,
    record,
)
from tests.support.homes import KEY, OPENROUTER, TYPESAFE, VERCEL
from tests.support.servers import HANG, Response

STREAM = {"content-type": "text/event-stream"}
FAULTS = {
    "none": ([], "completed"),
    "refuse": (["refuse"], None),
    "truncate": (["truncate"], None),
    "drop": (["drop"], None),
    "no headers": ([{"type": "drop", "event": 0}], "failed (transport)"),
    "error event": (["error_event"], "failed (provider)"),
    "wrong key": ([{"type": "status", "status": 401}], "failed (provider)"),
    "long wait": ([{"type": "rate_limit", "retry_after": 3000}], "failed (provider)"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_fault_on_every_protocol(simulated, mask, protocol, fault):
    faults, label = FAULTS[fault]
    asked = judged() if protocol in TEXT_PROTOCOLS else questions()
    recording = simulated(protocol, asked, {"faults": faults})
    replayed = replay(parse_fixture(mask(recording).text))
    assert replayed.recording == recording
    assert (replayed.mismatch, replayed.request_change) == ("", "")
    assert replayed.actual.label == label or (not label and replayed.actual.outcome != "completed")


@pytest.mark.parametrize(
    ("protocol", "version"),
    [(CHAT, "v1"), (ANTHROPIC, "2023-06-01"), (OPENROUTER, "alpha"), (VERCEL, "4")],
)
def test_api_version(simulated, protocol, version):
    asked = judged() if protocol in TEXT_PROTOCOLS else questions()
    assert simulated(protocol, asked).api_version == version


@pytest.mark.parametrize("protocol", [CHAT, TYPESAFE])
@pytest.mark.parametrize("has_begun", [False, True])
def test_a_timeout(serve, folder, protocol, has_begun):
    begun = Response(200, 'data: {"choices":[]}\n\n...', STREAM, stop_after=22, then_hang=True)
    server = serve(begun if has_begun else HANG)
    asked = judged() if protocol == CHAT else questions()
    recording = record(*home_at(folder, server.url, protocol), asked, seconds=0.3)
    assert (recording.ending, recording.is_simulated) == ("timeout", False)
    assert replay(recording).actual.label == "failed (transport)"


def test_plain_text_that_met_its_limit_is_incomplete(simulated):
    recording = simulated(CHAT, asked_prompt("Hi", 9), {"faults": ["length"]})
    assert recording.expected.label == "incomplete (completeness)"


def test_a_cancelled_call(serve, folder):
    server = serve(HANG)

    async def cancel_once_sent(_, call):
        while not server.requests:
            await asyncio.sleep(0.005)
        call.cancel()

    recording = record(*home_at(folder, server.url, CHAT), judged(), watch=cancel_once_sent)
    assert (recording.ending, replay(recording).actual.label) == ("cancelled", "cancelled")


def test_only_the_path_and_a_few_headers_are_kept(serve, folder, mask):
    headers = STREAM | {"set-cookie": "a=b", "x-request-id": "req-77", "x-org": "acme"}
    server = serve(Response(200, "data: one\ndata: two\n\n", headers))
    home, model = home_at(folder, f"{server.url}/relay/v1beta?tenant=acme&key={KEY}", GEMINI)
    recording = record(home, model, asked_prompt("Hi", 9))
    assert recording.request.path == "/relay/v1beta/models/any-model:streamGenerateContent"
    assert (recording.api_version, recording.response.headers) == ("v1beta", STREAM)
    assert [event.data for event in recording.response.events] == ["one\ntwo"]
    assert not any(part in mask(recording).text for part in ("127.0.0.1", "acme", "req-77", KEY))
    assert replay(recording).request_change == ""
