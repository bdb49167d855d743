"""Connection tests, against loopback servers."""

import asyncio
from dataclasses import replace

import pytest

from covel_desktop.contract.protocols import PROTOCOLS
from covel_desktop.gateway import Gateway, Home
from covel_desktop.health import connections
from covel_desktop.health.connections import subjects_in_use, try_connection
from tests.support.homes import CHAT, EVALUATION_PROTOCOLS, KEY, connection, table, write_home
from tests.support.servers import Response, chat_reply, event_stream

THINKS_THEN_WRITES = {
    CHAT: [
        {"choices": [{"delta": d}]}
        for d in ({"reasoning_content": "hm"}, {"content": "Hello there"})
    ],
    "openai-responses-v1": [
        {"type": "response.reasoning_summary_text.delta", "delta": "hm"},
        {"type": "response.output_text.delta", "delta": "Hello there"},
    ],
    "anthropic-messages-v1": [
        {"type": "content_block_delta", "delta": d}
        for d in ({"thinking": "hm"}, {"text": "Hello there"})
    ],
    "google-generative-ai-v1": [
        {"candidates": [{"content": {"parts": [part]}}]}
        for part in ({"text": "hm", "thought": True}, {"text": "Hello there"})
    ],
}


async def verdicts(folder):
    async with Gateway(home := Home.read(folder)) as gateway:
        return await asyncio.gather(*(try_connection(gateway, s) for s in subjects_in_use(home)))


async def verdict(folder, url, protocol=CHAT, **fields):
    write_home(folder, {"p": table(url, protocol, **fields)}, keys={"RELAY_API_KEY": KEY})
    return (await verdicts(folder))[0]


@pytest.mark.parametrize("protocol", EVALUATION_PROTOCOLS)
async def test_evaluation_model_gets_one_boolean_and_reports_total_time_only(
    protocol, serve, folder
):
    server = serve()
    result = await verdict(folder, server.url, protocol)
    (request,) = server.requests
    assert request.body.get("state", request.body.get("input")) == "Connection test"
    assert len(request.body["questions"]) == 1
    assert (result.error, result.seconds > 0, result.first_token_seconds) == (None, True, None)
    assert "first token" not in result.summary


@pytest.mark.parametrize("protocol", THINKS_THEN_WRITES)
async def test_text_model_reports_its_first_token_and_is_hung_up_on(protocol, serve, folder):
    stream = event_stream(*THINKS_THEN_WRITES[protocol])
    endless = {**stream.headers, "content-length": None}
    server = serve(
        replace(stream, headers=endless, stop_after=10**6, then_hang=True, line_pause=0.02)
    )
    result = await verdict(folder, server.url, protocol)
    assert result.error is None
    assert 0 < result.first_token_seconds < result.seconds
    assert await asyncio.to_thread(server.client_left.wait, 10)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("base", ["", "/v1", "/v1/", "/api/paas/v4"])
async def test_request_goes_where_the_preview_says(protocol, base, serve, folder):
    server = serve(Response(404))
    await verdict(folder, server.url + base, protocol)
    assert server.url + server.requests[0].path == PROTOCOLS[protocol].url(server.url + base, "jev")
    assert "/v1/v1" not in server.requests[0].path


@pytest.mark.parametrize(
    ("fields", "sent"),
    [
        ({}, "hi"),
        ({"embeddingFormat": "nemotron-multimodal"}, {"content": [{"type": "text", "text": "hi"}]}),
    ],
)
async def test_embedding_model_embeds(fields, sent, serve, folder):
    server = serve(
        Response(200, {"data": [{"embedding": [0.1, 0]}], "usage": {"prompt_tokens": 2}})
    )
    result = await verdict(folder, server.url, output=["embedding"], **fields)
    assert (server.requests[0].path, server.requests[0].body["input"]) == ("/v1/embeddings", [sent])
    assert (result.error, result.usage.input_tokens) == (None, 2)


async def test_local_model_is_tested_as_what_its_purpose_makes_of_it(serve, folder):
    server = serve(Response(200, {"data": []}))
    write_home(
        folder,
        connections=[connection("a", server.url, "m", protocol=CHAT)],
        bindings={"story": {"presetId": "gone"}, "embed-default": {"modelRef": "ref-m"}},
        entries={"llm.capabilityOverrides": {"embed-default": {"output": ["embedding"]}}},
    )
    (result,) = await verdicts(folder)
    assert "no embedding" in result.summary


@pytest.mark.parametrize(
    "fields",
    [{"tag": "image"}, {"output": ["audio"]}, {"tag": "transcription"}, {"protocol": "my/wire"}],
)
async def test_model_with_no_test_says_so_and_gets_no_request(fields, serve, folder):
    server = serve()
    result = await verdict(folder, server.url, **fields)
    assert (bool(result.skipped), result.error, server.requests) == (True, None, [])


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (
            Response(200, "<html>Welcome</html>", {"content-type": "text/html"}),
            "unknown",
            "web page",
        ),
        (chat_reply(), "unknown", "wrote nothing"),
        (event_stream({"choices": [{"delta": {"content": "Hi"}}]}), "unreachable", "broke off"),
        (Response(503), "overloaded", "overloaded"),
        (Response(401, {"error": {"message": f"Bad key {KEY}"}}), "auth", "Bad key [hidden]"),
    ],
)
async def test_failure_takes_one_request_and_no_fallback(reply, kind, words, serve, folder):
    server, spare = serve(reply), serve(chat_reply("Hi"))
    purposes = {"a": table(server.url, CHAT, fallback="b"), "b": table(spare.url, CHAT)}
    failed, fine = await verdicts(write_home(folder, purposes, keys={"RELAY_API_KEY": KEY}))
    assert (failed.error.kind, words in failed.summary, fine.error) == (kind, True, None)
    assert (len(server.requests), len(spare.requests)) == (1, 1)


async def test_endless_thinking_runs_out_of_time(serve, folder, monkeypatch):
    monkeypatch.setattr(connections, "TEST_SECONDS", 0.2)
    thinking = event_stream(*THINKS_THEN_WRITES[CHAT][:1] * 2000)
    result = await verdict(folder, serve(replace(thinking, line_pause=0.01)).url)
    assert result.error.kind == "timeout"


def test_each_model_in_use_is_listed_once(folder):
    same = table("http://localhost", CHAT)
    write_home(
        folder,
        {"a": same, "b": same, "c": same | {"model": "overridden"}},
        connections=[connection("unused", "http://localhost", "m")],
        bindings={"c": {"presetId": "slot-a"}},
    )
    assert [sorted(s.purposes) for s in subjects_in_use(Home.read(folder))] == [["a", "b", "c"]]
