"""What observers see, what they never see, and replacing an adapter."""

import json

import pytest

from covel_desktop.adapters.evaluation.typesafe import TypeSafeSystemOne
from covel_desktop.gateway import (
    BooleanAnswer,
    CovelError,
    EvaluationAdapter,
    EvaluationResult,
    Gateway,
    Home,
    Hooks,
    Usage,
    WireRequest,
)
from tests.support.calls import Recorder, ask, failure
from tests.support.homes import KEY, ONE_QUESTION, TYPESAFE, VERCEL, table, write_home
from tests.support.servers import Response, simulated


async def test_hooks_see_each_attempt_in_order(serve, folder):
    server = serve(Response(500), Response(401), simulated)
    purposes = {
        "evaluation": table(server.url, model="a", fallback="spare"),
        "spare": table(server.url, provider="other", model="b"),
    }
    recorder = Recorder()
    await ask(write_home(folder, purposes), hooks=[recorder])
    assert recorder.events == [
        *[(event, 1, "a") for event in ("start", "request", "failed")],
        *[(event, 2, "a") for event in ("start", "request", "failed")],
        *[(event, 3, "b") for event in ("start", "request", "completed")],
    ]


async def test_hooks_see_the_request_as_sent_less_the_key(serve, folder):
    server, recorder = serve(), Recorder()
    write_home(folder, {"evaluation": table(server.url, VERCEL)}, keys={"RELAY_API_KEY": KEY})
    await ask(folder, state="守卫", hooks=[recorder])
    (seen,), (arrived,) = recorder.sent, server.requests
    assert seen.url == server.url + arrived.path
    assert seen.body == arrived.content
    assert seen.headers | {"authorization": f"Bearer {KEY}"} == arrived.headers
    assert KEY not in repr(seen)


async def test_broken_hook_does_not_break_the_call(serve, folder, caplog):
    class Broken(Hooks):
        def attempt_started(self, attempt):
            raise RuntimeError("a bug in a hook")

    reply = await ask(write_home(folder, {"evaluation": table(serve().url)}), hooks=[Broken()])
    assert reply.result.answers["shut"].probability == 0.91
    assert "a bug in a hook" in caplog.text


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": f"Incorrect API key provided: {KEY[:8]}{'*' * 12}{KEY[-4:]}."}},
        {"error": {"message": f"Bad key {KEY}", "code": KEY, "type": KEY}},
        {"message": f"Key {KEY[:20]} is unknown"},
        {"detail": [{"loc": ["header"], "msg": "bad", "input": KEY}]},
        "x" * 490 + KEY,
    ],
)
async def test_a_quoted_key_never_reaches_an_error(body, serve, folder):
    server = serve(Response(401, body))
    write_home(folder, {"evaluation": table(server.url)}, keys={"RELAY_API_KEY": KEY})
    error = await failure(folder)
    shown = json.dumps(error.to_json())
    assert KEY[:8] not in shown
    assert KEY[-4:] not in shown


async def test_an_echoed_key_never_reaches_a_result(serve, folder):
    body = {"model": KEY, "answers": {"shut": {"type": "noul", "noul": 1}}}
    server = serve(Response(200, body))
    write_home(folder, {"evaluation": table(server.url)}, keys={"RELAY_API_KEY": KEY})
    assert KEY not in repr(await ask(folder))


async def test_a_key_echoed_with_json_escapes_is_hidden(serve, folder):
    key = "c2VjcmV0/a2V5+MTIzNDU2Nzg5MA=="
    echoed = key.replace("/", "\\/").replace("+", "\\u002B").replace("=", "\\u003d")
    body = '{"model": "KEY", "answers": {"shut": {"type": "noul", "noul": 1}}}'
    server = serve(Response(200, body.replace("KEY", echoed)))
    write_home(folder, {"evaluation": table(server.url)}, keys={"RELAY_API_KEY": key})
    assert (await ask(folder)).result.model == "[hidden]"


async def test_a_variable_in_the_address_stays_unexpanded(dead_url, folder, monkeypatch):
    monkeypatch.setenv("TOKEN", KEY)
    recorder = Recorder()
    write_home(folder, {"evaluation": table(dead_url + "/v1?token=${TOKEN}")})
    error = await failure(folder, hooks=[recorder])
    assert "token=${TOKEN}" in error.message
    assert recorder.sent[0].url == dead_url + "/v1/systemone?token=${TOKEN}"


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ({"error": {"message": "Input is too long."}}, "Input is too long."),
        ({"error": "Bad field: state"}, "Bad field: state"),
        ({"detail": "Unknown model"}, "Unknown model"),
        ({"detail": {"error_type": "max_tokens_exceeded"}}, "max_tokens_exceeded"),
        ({"detail": [{"loc": ["body", "state"], "msg": "Required"}]}, "body.state: Required"),
        ({"error": {"message": "Failed.", "metadata": {"raw": "Too long"}}}, "Failed. Too long"),
        ("<html><title>Blocked</title><body>…", "Blocked"),
    ],
)
async def test_the_providers_reason_is_shown(body, shown, serve, folder):
    server = serve(Response(400, body, {"x-request-id": "req_1"}))
    error = await failure(write_home(folder, {"evaluation": table(server.url)}))
    assert f"“{shown}”" in error.cause
    assert error.details["requestId"] == "req_1"


async def test_an_adapter_can_be_replaced(serve, folder):
    class Mine(EvaluationAdapter):
        def encode(self, endpoint, request):
            return WireRequest(endpoint.base_url + "/mine", {"ask": list(request.questions)})

        def decode(self, endpoint, request, body):
            return EvaluationResult(
                provider=endpoint.provider,
                model=endpoint.model,
                answers={"shut": BooleanAnswer(probability=body["p"])},
                usage=Usage(),
                provider_metadata={},
            )

    server = serve(Response(200, {"p": 0.25}))
    write_home(folder, {"evaluation": table(server.url)})
    async with Gateway(Home.read(folder)) as gateway:
        gateway.register(TYPESAFE, Mine())
        reply = await gateway.evaluate("s", ONE_QUESTION)
    assert (server.requests[0].path, server.requests[0].body) == ("/mine", {"ask": ["shut"]})
    assert reply.result.answers["shut"].probability == 0.25


async def test_hooks_miss_an_adapters_key_header_however_it_is_spelt(serve, folder):
    class Mine(TypeSafeSystemOne):
        def encode(self, endpoint, request):
            wire = super().encode(endpoint, request)
            return WireRequest(wire.url, wire.body, key_header="X-Token", key_prefix="")

    server, recorder = serve(), Recorder()
    write_home(folder, {"evaluation": table(server.url)}, keys={"RELAY_API_KEY": "swordfish"})
    async with Gateway(Home.read(folder), hooks=[recorder]) as gateway:
        gateway.register(TYPESAFE, Mine())
        await gateway.evaluate("s", ONE_QUESTION)
    assert "swordfish" in server.requests[0].headers.values()
    assert "swordfish" not in repr(recorder.sent)


async def test_an_adapter_cannot_take_the_key_to_another_origin(serve, folder):
    elsewhere = serve()

    class Straying(TypeSafeSystemOne):
        def encode(self, endpoint, request):
            return WireRequest(elsewhere.url, {})

    write_home(folder, {"evaluation": table(serve().url)}, keys={"RELAY_API_KEY": KEY})
    async with Gateway(Home.read(folder)) as gateway:
        gateway.register(TYPESAFE, Straying())
        with pytest.raises(CovelError, match="another address"):
            await gateway.evaluate("s", ONE_QUESTION)
    assert elsewhere.requests == []


@pytest.mark.parametrize("address", ["${RELAY}", "{url}/v1?api_key=tok-SECRET123456"])
async def test_token_in_an_address_reaches_no_hook_or_error(address, serve, folder, monkeypatch):
    server, recorder = serve(lambda sent: Response(404, f"Cannot POST {sent.path}")), Recorder()
    monkeypatch.setenv("RELAY", f"{server.url}/tok-SECRET123456/v1")
    write_home(folder, {"evaluation": table(address.replace("{url}", server.url), VERCEL)})
    error = await failure(folder, hooks=[recorder])
    assert "SECRET" in server.requests[0].path
    assert "SECRET" not in error.message + repr(recorder.sent)
