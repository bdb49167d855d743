"""Retries, waits, fallbacks, the budget and cancellation."""

import asyncio
import gzip
import json
import time
from email.utils import formatdate

import pytest

from covel_desktop.gateway import Limits
from covel_desktop.gateway.limits import requested_wait
from tests.support.calls import Recorder, ask, failure
from tests.support.homes import CHAT, KEY, connection, table, write_home
from tests.support.servers import DROP, HANG, Response, simulated

QUOTA = {"error": {"message": "No credit", "code": "insufficient_quota"}}
ANSWER = json.dumps({"answers": {"shut": {"type": "noul", "noul": 0.5}}})


@pytest.fixture
def chain(serve, folder):
    """A primary that follows the script, and a healthy spare."""

    def build(*script):
        primary, spare = serve(*script), serve()
        purposes = {
            "evaluation": table(primary.url, model="first", fallback="spare"),
            "spare": table(spare.url, provider="other", model="second"),
        }
        write_home(folder, purposes)
        return primary, spare

    return build


@pytest.mark.parametrize(
    ("step", "sends"),
    [
        (Response(429), 4),
        (Response(500), 4),
        (Response(529), 4),
        (DROP, 4),
        (Response(200, {"error": {"code": 429, "message": "Slow down"}}), 4),
        (Response(200, {"error": {"code": 502, "message": "Upstream"}}), 1),
        (Response(500, headers={"x-should-retry": "false"}), 1),
        (Response(503, headers={"retry-after": "61"}), 1),
        (Response(401), 1),
        (Response(402), 1),
        (Response(403, "<html>Blocked</html>"), 1),
        (Response(429, QUOTA), 1),
        (Response(400, {"error": {"message": "Your credit balance is too low"}}), 1),
        (Response(500, {"message": "Your quota has been exhausted"}), 1),
        (Response(307), 1),
        (Response(401, "stalls", stop_after=2, then_hang=True), 1),
        (Response(200, "<!doctype html><title>Welcome</title>"), 1),
        (Response(200, ANSWER, stop_after=10), 1),
        (Response(200, "junk", {"content-encoding": "gzip"}), 1),
    ],
)
async def test_failures_that_fall_back(step, sends, chain, folder):
    primary, spare = chain(step)
    reply = await ask(folder)
    assert (len(primary.requests), len(spare.requests)) == (sends, 1)
    assert reply.attempt.is_fallback
    assert reply.result.provider == "other"
    assert [attempt.model for attempt, _ in reply.failures] == ["first"]


@pytest.mark.parametrize(
    ("step", "sends", "code", "kind"),
    [
        (Response(400), 1, "PROVIDER_ERROR", "bad_request"),
        (Response(422, {"detail": "questions.billing: bad"}), 1, "PROVIDER_ERROR", "bad_request"),
        (Response(404), 1, "PROVIDER_ERROR", "not_found"),
        (Response(408), 4, "PROVIDER_ERROR", "timeout"),
        (Response(409), 4, "PROVIDER_ERROR", "bad_request"),
        (Response(400, headers={"x-should-retry": "true"}), 4, "PROVIDER_ERROR", "bad_request"),
        (Response(400, {"error": {"code": "content_filter"}}), 1, "PROVIDER_ERROR", "refused"),
        (Response(200, {"answers": {}}), 1, "SCHEMA_VALIDATION_FAILED", "unknown"),
        (Response(200, []), 1, "SCHEMA_VALIDATION_FAILED", "unknown"),
        (Response(200, {"answers": {"shut": {"type": "refusal"}}}), 1, "REFUSAL", "refused"),
    ],
)
async def test_failures_that_end_the_call(step, sends, code, kind, chain, folder):
    primary, spare = chain(step)
    error = await failure(folder)
    assert (len(primary.requests), len(spare.requests)) == (sends, 0)
    assert (error.code, error.kind) == (code, kind)


async def test_retry_that_succeeds_is_not_a_fallback(chain, folder):
    chain(Response(503), DROP, simulated)
    reply = await ask(folder)
    assert (reply.attempt.number, reply.attempt.is_fallback) == (3, False)


async def test_fallback_can_be_switched_off(chain, folder):
    _, spare = chain(Response(500))
    assert (await failure(folder, fallback=False)).details["statusCode"] == 500
    assert (await failure(folder, model="relay:first")).details["statusCode"] == 500
    assert spare.requests == []


async def test_retries_can_be_switched_off(chain, folder, monkeypatch):
    monkeypatch.setenv("COVEL_LLM_RETRY_DISABLED", "1")
    primary, _ = chain(Response(500))
    await ask(folder, limits=None)
    assert len(primary.requests) == 1


async def test_dead_server_is_retried_and_named(dead_url, folder):
    recorder = Recorder()
    error = await failure(write_home(folder, {"evaluation": table(dead_url)}), hooks=[recorder])
    assert len(recorder.sent) == 4
    assert dead_url in error.cause
    assert "refused" in error.cause
    assert "running" in error.advice


async def test_unknown_name_is_not_retried(folder):
    recorder = Recorder()
    write_home(folder, {"evaluation": table("https://provider.test")})
    assert "could not be found" in (await failure(folder, hooks=[recorder])).cause
    assert len(recorder.sent) == 1


async def test_redirect_is_not_followed(serve, folder):
    elsewhere = serve()
    server = serve(Response(307, headers={"location": elsewhere.url + "/v1/systemone"}))
    write_home(folder, {"evaluation": table(server.url)}, keys={"RELAY_API_KEY": KEY})
    assert "redirects" in (await failure(folder)).advice
    assert elsewhere.requests == []


async def test_compressed_reply_is_read(chain, folder):
    chain(Response(200, gzip.compress(ANSWER.encode()), {"content-encoding": "gzip"}))
    assert (await ask(folder, fallback=False)).result.answers["shut"].probability == 0.5


async def test_oversized_reply_is_refused(chain, folder, monkeypatch):
    monkeypatch.setattr("covel_desktop.gateway.exchange.MAX_REPLY_BYTES", 1000)
    chain(Response(200, ANSWER + " " * 2000))
    assert (await failure(folder, fallback=False)).code == "SCHEMA_VALIDATION_FAILED"


async def test_chain_uses_bindings_and_skips_loops_and_text_models(serve, folder):
    server = serve(Response(200, "not json"))
    purposes = {
        "evaluation": table(server.url, model="first", fallback="story"),
        "story": table(server.url, CHAT, fallback="spare"),
        "spare": table(server.url, model="unbound", fallback="evaluation"),
    }
    write_home(
        folder,
        purposes,
        connections=[connection("mine", server.url, "bound")],
        bindings={"spare": {"modelRef": "ref-bound"}},
    )
    error = await failure(folder)
    assert [request.body["model"] for request in server.requests] == ["first", "bound"]
    assert [earlier["model"] for earlier in error.details["earlier"]] == ["first"]


async def test_binding_does_not_bring_the_other_purposes_fallback(serve, folder):
    broken, spare = serve(Response(200, "not json")), serve()
    purposes = {"a": table(broken.url, fallback="spare"), "spare": table(spare.url)}
    await failure(write_home(folder, purposes, bindings={"evaluation": {"presetId": "slot-a"}}))
    assert spare.requests == []


@pytest.mark.parametrize(
    ("status", "asked"), [(401, ["a", "c"]), (402, ["a", "c"]), (403, ["a", "b"])]
)
async def test_fallbacks_on_a_refused_account_are_skipped(status, asked, serve, folder):
    server = serve(Response(status), simulated)
    purposes = {
        "a": table(server.url, model="a", fallback="b"),
        "b": table(server.url, model="b", fallback="c"),
        "c": table(server.url, model="c", provider="other"),
    }
    await ask(write_home(folder, purposes, keys={"RELAY_API_KEY": KEY}))
    assert [request.body["model"] for request in server.requests] == asked


async def test_missing_key_falls_back(serve, folder):
    keyless = {"provider": "typesafe", "model": "jev", "fallback": "spare"}
    reply = await ask(write_home(folder, {"evaluation": keyless, "spare": table(serve().url)}))
    assert reply.failures[0][1].code == "MISSING_API_KEY"


async def test_eight_requests_at_most(serve, folder):
    server = serve(Response(500))
    purposes = {n: table(server.url, model=n, fallback=chr(ord(n) + 1)) for n in "abc"}
    assert (await failure(write_home(folder, purposes))).code == "REQUEST_BUDGET_EXCEEDED"
    assert [request.body["model"] for request in server.requests] == list("aaaabbbb")


@pytest.mark.parametrize("step", [HANG, Response(200, ANSWER, stop_after=5, then_hang=True)])
async def test_timeout_ends_the_request_without_retry_or_fallback(step, chain, folder):
    primary, spare = chain(step)
    recorder = Recorder()
    error = await failure(folder, timeout=0.3, hooks=[recorder])
    assert (error.code, error.kind) == ("REQUEST_BUDGET_EXCEEDED", "timeout")
    assert (len(primary.requests), spare.requests) == (1, [])
    assert recorder.ends[0].outcome == "failed"
    assert await asyncio.to_thread(primary.client_left.wait, 5)


async def test_wait_past_the_time_left_falls_back_at_once(chain, folder):
    primary, _ = chain(Response(429, headers={"retry-after": "30"}))
    assert (await ask(folder, timeout=20)).attempt.is_fallback
    assert len(primary.requests) == 1


async def test_requested_wait_is_honoured(chain, folder):
    primary, _ = chain(Response(429, headers={"retry-after-ms": "200"}), simulated)
    await ask(folder)
    assert primary.requests[1].at - primary.requests[0].at >= 0.18


@pytest.mark.parametrize(
    ("step", "ending"),
    [(HANG, "cancelled"), (Response(429, headers={"retry-after": "50"}), "failed")],
)
async def test_cancel_ends_the_request_the_wait_and_the_chain(step, ending, chain, folder):
    primary, spare = chain(step)
    recorder = Recorder()
    call = asyncio.create_task(ask(folder, hooks=[recorder]))
    while not (primary.requests if step is HANG else recorder.ends):
        await asyncio.sleep(0.005)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert (len(primary.requests), spare.requests) == (1, [])
    assert [end.outcome for end in recorder.ends] == [ending]
    assert step is not HANG or await asyncio.to_thread(primary.client_left.wait, 5)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "1500", "retry-after": "9"}, 1.5),
        ({"retry-after-ms": "soon", "retry-after": "9"}, 9),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "0.5"}, None),
        ({"retry-after": "-1"}, None),
        ({"retry-after": ""}, None),
    ],
)
def test_wait_hints(headers, seconds):
    assert requested_wait(headers) == seconds


def test_wait_hint_as_a_future_date():
    assert 20 < requested_wait({"retry-after": formatdate(time.time() + 30, usegmt=True)}) <= 30


def test_backoff_doubles_with_jitter():
    for retry, middle in enumerate([0.5, 1, 2]):
        waits = [Limits().backoff(retry) for _ in range(200)]
        assert 0.75 * middle <= min(waits) < max(waits) <= 1.25 * middle
