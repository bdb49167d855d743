"""Model lists on the eight protocols, and the search for local servers."""

from dataclasses import replace

import pytest

from covel_desktop.gateway import CovelError, Gateway, Home
from covel_desktop.gateway.model_lists import Service, find_local_servers, list_models
from covel_desktop.home.editing import NeedsConsent
from covel_desktop.home.presets import presets
from tests.support.homes import CHAT, KEY, OPENAI, OPENROUTER, TYPESAFE, VERCEL, table, write_home
from tests.support.servers import Response

BEARER = ("authorization", f"Bearer {KEY}")
PLAIN = {"data": [{"id": "b"}, {"id": "a"}]}
SERVICES = {
    CHAT: (BEARER, {"/v1/models": PLAIN}),
    "openai-responses-v1": (BEARER, {"/v1/models": PLAIN}),
    "anthropic-messages-v1": (
        ("x-api-key", KEY),
        {
            "/v1/models?limit=1000": {"data": [{"id": "b"}], "has_more": True, "last_id": "b&"},
            "/v1/models?limit=1000&after_id=b%26": {"data": [{"id": "a"}], "last_id": "a"},
        },
    ),
    "google-generative-ai-v1": (
        ("x-goog-api-key", KEY),
        {
            "/v1/models?pageSize=1000": {
                "models": [
                    {"name": "models/embed", "supportedGenerationMethods": ["embedContent"]}
                ],
                "nextPageToken": "t",
            },
            "/v1/models?pageSize=1000&pageToken=t": {"models": [{"name": "models/a"}, "b"]},
        },
    ),
    TYPESAFE: (BEARER, {"/v1/models": {"models": [{"name": "a"}, {"name": "b"}]}}),
    OPENROUTER: (BEARER, {"/api/v1/models?output_modalities=decisions": PLAIN}),
    VERCEL: (
        BEARER,
        {
            "/v1/models": {
                "data": [
                    {"id": i, "type": t}
                    for i, t in zip("abc", ["evaluation", "decision", "language"], strict=True)
                ]
            }
        },
    ),
    OPENAI: (BEARER, {"/v1/models": PLAIN}),
}


async def listed(folder, url, protocol=CHAT, key="", agreed=()):
    async with Gateway(Home.read(folder)) as gateway:
        return await list_models(gateway, Service("relay", url, protocol, key), agreed)


@pytest.mark.parametrize("protocol", SERVICES)
async def test_list(protocol, serve, folder):
    (header, credential), pages = SERVICES[protocol]
    server = serve(lambda request: Response(200, pages[request.path]))
    assert await listed(folder, server.url, protocol, f" {KEY}\n") == ["a", "b"]
    assert [(r.method, r.headers[header]) for r in server.requests] == [("GET", credential)] * len(
        pages
    )


@pytest.mark.parametrize("wrap", [lambda rows: {"data": rows}, lambda rows: rows])
async def test_odd_list(wrap, serve, folder):
    rows = [{"id": ""}, {"id": None}, {"id": "a"}, {"id": "a"}, 7, {"id": "b\nc"}]
    assert await listed(folder, serve(Response(200, wrap(rows))).url) == ["a"]


async def test_list_that_never_ends_is_cut(serve, folder):
    looping = serve(Response(200, PLAIN | {"has_more": True, "last_id": "a"}))
    assert await listed(folder, looping.url, "anthropic-messages-v1") == ["a", "b"]
    huge = serve(Response(200, {"data": [f"m{number}" for number in range(5000)]}))
    assert len(await listed(folder, huge.url)) == 2000


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Response(200, "<html>"), "web page"),
        (Response(200, {}), "not a list"),
        (Response(401), "accept the key"),
    ],
)
async def test_failure(reply, words, serve, folder):
    with pytest.raises(CovelError, match=words):
        await listed(folder, serve(reply).url)


async def test_saved_key_goes_to_a_typed_address_only_with_consent(serve, folder):
    usual, other = serve(Response(200, PLAIN)), serve(Response(200, PLAIN))
    write_home(folder, {"p": table(usual.url, CHAT)}, keys={"RELAY_API_KEY": KEY})
    await listed(folder, "")
    with pytest.raises(NeedsConsent) as question:
        await listed(folder, other.url)
    assert other.requests == []
    await listed(folder, other.url, agreed=[question.value.cause])
    assert [one.requests[0].headers["authorization"] for one in (usual, other)] == [BEARER[1]] * 2


async def test_environment_key_goes_only_to_the_trusted_origin(serve, folder, monkeypatch):
    monkeypatch.setenv("RELAY_API_KEY", KEY)
    server = serve(Response(200, PLAIN))
    await listed(folder, server.url)
    assert "authorization" not in server.requests[0].headers


async def test_local_servers_are_found_without_a_key(serve, dead_url, folder):
    servers = [
        serve(reply) for reply in (Response(200, PLAIN), Response(401), Response(200, "<html>"))
    ]
    urls = [*(server.url for server in servers), dead_url]
    local = [preset for preset in presets().values() if preset.is_local]
    ours = [replace(preset, base_url=url) for preset, url in zip(local, urls, strict=False)]
    async with Gateway(Home.read(write_home(folder, keys={"OLLAMA_API_KEY": KEY}))) as gateway:
        found = await find_local_servers(gateway, ours)
    assert [(preset.id, models) for preset, models in found] == [
        ("ollama", ["a", "b"]),
        ("lmstudio", []),
    ]
    assert "authorization" not in servers[0].requests[0].headers
