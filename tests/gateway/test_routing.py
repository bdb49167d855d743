"""Which model a call goes to, and with which key."""

import pytest

from covel_desktop.gateway import CovelError, Gateway, Home
from tests.support.calls import ask, failure
from tests.support.homes import CHAT, KEY, ONE_QUESTION, OPENAI, connection, table, write_home


@pytest.fixture
def server(serve):
    return serve()


def models_asked(server):
    return [request.body["model"] for request in server.requests]


async def test_default_purpose_is_evaluation(server, folder):
    write_home(folder, {n: table(server.url, model=n) for n in ("intent", "evaluation")})
    assert (await ask(folder)).attempt.purpose == "evaluation"
    assert models_asked(server) == ["evaluation"]


async def test_first_evaluation_purpose_stands_in_never_a_text_one(server, folder):
    purposes = {"story": table(server.url, CHAT)} | {n: table(server.url, model=n) for n in "ba"}
    assert (await ask(write_home(folder, purposes))).attempt.purpose == "b"


async def test_all_digit_purpose_comes_first_as_in_javascript(server, folder):
    write_home(folder, {name: table(server.url) for name in ("a", "10", "2", "01")})
    assert (await ask(folder)).attempt.purpose == "2"


async def test_stand_in_follows_its_own_binding(server, folder):
    write_home(
        folder,
        {"intent": table(server.url)},
        connections=[connection("mine", server.url, "bound")],
        bindings={"intent": {"modelRef": "ref-bound"}},
    )
    await ask(folder)
    assert models_asked(server) == ["bound"]


@pytest.mark.parametrize("options", [{}, {"purpose": "story"}, {"model": "relay:jev"}])
async def test_text_model_is_never_asked_to_evaluate(options, server, folder):
    write_home(folder, {"story": table(server.url, CHAT)})
    assert (await failure(folder, **options)).code == "CONFIG_ERROR"
    assert server.requests == []


@pytest.mark.parametrize(
    "options", [{}, {"purpose": "evaluation"}, {"model": "relay:jev"}, {"model": "builtin"}]
)
async def test_evaluation_model_is_never_asked_for_text(options, server, folder):
    write_home(folder, {"evaluation": table(server.url)})
    async with Gateway(Home.read(folder)) as gateway:
        with pytest.raises(CovelError) as caught:
            await gateway.generate_text("hi", **options)
    assert caught.value.code == "CONFIG_ERROR"
    assert server.requests == []


async def test_misspelt_purpose_gets_no_stand_in(server, folder):
    write_home(folder, {"evaluation": table(server.url)})
    error = await failure(folder, purpose="evalution")
    assert "evalution" in error.cause
    assert "evaluation" in error.advice
    assert server.requests == []


async def test_preset_id_names_the_toml_model_despite_a_binding(server, folder):
    write_home(
        folder,
        {"evaluation": table(server.url, model="base")},
        connections=[connection("mine", server.url, "bound")],
        bindings={"evaluation": {"modelRef": "ref-bound"}},
    )
    for options in ({}, {"purpose": "slot-evaluation"}, {"model": "ref-bound"}):
        await ask(folder, **options)
    assert models_asked(server) == ["bound", "base", "bound"]


async def test_dangling_binding_does_not_return_to_the_toml_model(server, folder):
    write_home(
        folder, {"evaluation": table(server.url)}, bindings={"evaluation": {"modelRef": "x"}}
    )
    assert "no longer exists" in (await failure(folder)).message
    assert server.requests == []


async def test_target_splits_at_the_first_colon(server, folder):
    write_home(folder, {"evaluation": table(server.url, model="vendor/model:free")})
    await ask(folder, model="Relay:vendor/model:free")
    assert models_asked(server) == ["vendor/model:free"]


async def test_target_that_matches_differing_models_lists_them(server, folder):
    write_home(folder, {"a": table(server.url), "b": table(server.url, OPENAI)})
    assert (await failure(folder, model="relay:jev")).details["choices"] == ["slot-a", "slot-b"]


@pytest.mark.parametrize("name", ["llm.toml", "settings.json"])
async def test_broken_file_is_named_rather_than_worked_around(name, server, folder):
    write_home(folder, {"evaluation": table(server.url)})
    (folder / name).write_text("{oops")
    assert name in (await failure(folder)).message
    assert server.requests == []


async def test_each_key_goes_only_to_its_own_provider(server, folder):
    purposes = {name: table(server.url, provider=name) for name in ("one", "two")}
    write_home(folder, purposes, keys={"ONE_API_KEY": KEY})
    await ask(folder, purpose="one")
    await ask(folder, purpose="two")
    assert [r.headers.get("authorization") for r in server.requests] == [f"Bearer {KEY}", None]


async def test_saved_key_beats_the_environment(server, folder, monkeypatch):
    monkeypatch.setenv("RELAY_API_KEY", "from-environment")
    await ask(write_home(folder, {"evaluation": table(server.url)}, keys={"RELAY_API_KEY": KEY}))
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("same_origin", [True, False])
async def test_environment_key_goes_only_to_the_trusted_origin(
    same_origin, server, serve, folder, monkeypatch
):
    monkeypatch.setenv("RELAY_API_KEY", KEY)
    local = server if same_origin else serve()
    connections = [connection("relay", local.url + "/other", "mine")]
    write_home(folder, {"evaluation": table(server.url)}, connections=connections)
    await ask(folder, model="relay:mine")
    assert ("authorization" in local.requests[0].headers) is same_origin


class NoNetwork:
    async def handle_async_request(self, request):
        raise AssertionError("nothing may be sent")

    async def aclose(self):
        pass


async def unsent_failure(folder):
    async with Gateway(Home.read(folder), transport=NoNetwork()) as gateway:
        with pytest.raises(CovelError) as caught:
            await gateway.evaluate("s", ONE_QUESTION)
    return caught.value


async def test_cloud_provider_without_a_key_fails_before_sending(folder):
    write_home(folder, {"evaluation": {"provider": "typesafe", "model": "jev-latest"}})
    error = await unsent_failure(folder)
    assert error.code == "MISSING_API_KEY"
    assert "TYPESAFE_API_KEY" in error.advice


@pytest.mark.parametrize("url", ["http://relay.example", "https://192.168.1.20", "ftp://localhost"])
async def test_unsafe_address_fails_before_sending(url, folder):
    error = await unsent_failure(write_home(folder, {"evaluation": table(url)}))
    assert error.code == "CONFIG_ERROR"
    assert url in error.cause


async def test_key_that_cannot_be_a_header_fails_without_being_quoted(folder):
    write_home(
        folder, {"evaluation": table("http://localhost")}, keys={"RELAY_API_KEY": KEY + "。"}
    )
    assert KEY not in (await unsent_failure(folder)).message


async def test_blank_address_is_not_guessed_while_llm_toml_is_rejected(folder):
    write_home(
        folder,
        {"a": table("${UNSET}", provider="typesafe")},
        keys={"TYPESAFE_API_KEY": KEY},
        connections=[connection("typesafe", "", "m")],
        bindings={"evaluation": {"modelRef": "ref-m"}},
    )
    assert "UNSET" in (await unsent_failure(folder)).message
