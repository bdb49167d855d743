"""Which key is used, where it is kept, and where it may go."""

import asyncio

import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.health.problems import find_problems
from covel_desktop.home import operations as ops
from covel_desktop.home import vault
from covel_desktop.home.editing import NeedsConsent, NeedsKeyring
from covel_desktop.home.history.going_back import undo
from covel_desktop.home.keys import KeyPlace
from covel_desktop.home.launching import game_environment
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from covel_desktop.home.vault import system_keyring
from tests.support.calls import Recorder, ask, failure
from tests.support.changes import Anything, apply, refused
from tests.support.held import held_open
from tests.support.homes import (
    KEY,
    connection,
    contents,
    everything_in,
    replace_in,
    table,
    write_home,
)

TO_KEYRING = ops.move_key("relay", KeyPlace.KEYRING)
TO_FILE = ops.move_key("relay", KeyPlace.FILE)


@pytest.fixture
def server(serve, folder):
    server = serve()
    write_home(folder, {"evaluation": table(server.url)}, keys={"RELAY_API_KEY": KEY})
    return server


async def save(folder, operation):
    return await HomeStore(folder).apply_with_keyring(operation, agreed=Anything())


async def sent_key(folder, server):
    await ask(folder)
    return server.requests[-1].headers["authorization"].removeprefix("Bearer ")


async def test_order_is_file_then_keyring_then_environment(server, folder, monkeypatch):
    monkeypatch.setenv("RELAY_API_KEY", "from-environment")
    await save(folder, TO_KEYRING)
    (folder / "keys.env").write_text("RELAY_API_KEY=from-file\n")
    assert await sent_key(folder, server) == "from-file"
    (folder / "keys.env").unlink()
    assert await sent_key(folder, server) == KEY
    await save(folder, ops.set_key("relay", ""))
    assert await sent_key(folder, server) == "from-environment"


async def test_key_is_in_one_of_its_places_at_every_moment_of_a_move(server, folder, keyring):
    def is_somewhere():
        key = Home.read(folder).keys.find("relay")
        moments.append(key.value == KEY or keyring.keys == {"RELAY_API_KEY": KEY})

    moments, keyring.before_each = [], is_somewhere
    await save(folder, TO_KEYRING)
    assert (contents(folder)["keys.env"], keyring.keys) == (b"", {"RELAY_API_KEY": KEY})
    await save(folder, TO_FILE)
    assert (Home.read(folder).keys.find("relay").value, keyring.keys) == (KEY, {})
    assert set(moments) == {True}


async def test_new_key_goes_where_the_old_one_is_and_undo_brings_that_back(server, folder, keyring):
    await save(folder, TO_KEYRING)
    store = HomeStore(folder)
    for key in ("second", ""):
        change = await store.apply_with_keyring(ops.set_key("relay", key))
        assert (list(keyring.keys.values()), contents(folder)["keys.env"]) == (
            [key] * bool(key),
            b"",
        )
        await store.apply_with_keyring(undo(change))
        assert await sent_key(folder, server) == KEY


async def test_two_homes_keep_their_own_keys(server, folder, tmp_path):
    await save(folder, TO_KEYRING)
    await save(tmp_path / "other", ops.set_key("relay", "another", KeyPlace.KEYRING))
    assert await sent_key(folder, server) == KEY


def test_move_names_the_purposes_that_will_need_the_key(sample):
    question = refused(sample, ops.move_key("dashscope", KeyPlace.KEYRING), NeedsConsent)
    assert "plugin, image, memory" in question.cause


def test_no_way_in_skips_the_keyring(server, folder):
    refused(folder, TO_KEYRING, NeedsKeyring)


async def test_move_that_would_break_the_game_is_refused(folder, keyring, monkeypatch):
    monkeypatch.setenv("A_API_KEY", "also here, but perhaps not in the game's environment")
    write_home(
        folder,
        {"p": table("http://localhost/${A_API_KEY}", provider="a")},
        keys={"A_API_KEY": KEY, "B_API_KEY": KEY},
        connections=[connection("b", "https://b.example", "m")],
        bindings={"q": {"modelRef": "ref-m"}},
    )
    assert "llm.toml uses A_API_KEY" in refused(folder, ops.move_key("a", KeyPlace.KEYRING)).message
    assert "“q” would get no key" in refused(folder, ops.move_key("b", KeyPlace.KEYRING)).message
    apply(folder, ops.unbind("q"))
    await save(folder, ops.move_key("b", KeyPlace.KEYRING))
    assert "would get no key" in refused(folder, ops.bind("q", "b:m")).message


@pytest.mark.parametrize("trouble", ["missing", "locked", "failing", "forgetful"])
async def test_keyring_in_trouble_changes_nothing(trouble, server, folder, keyring, monkeypatch):
    monkeypatch.setattr(vault, "DEADLINE_SECONDS", 0.05)
    if trouble == "missing":
        monkeypatch.setattr(vault, "system_keyring", lambda: None)
    elif trouble == "locked":
        keyring.unlocked.clear()
    elif trouble == "failing":
        keyring.failure = RuntimeError(KEY)
    else:
        keyring.before_each = keyring.saved.clear
    before = contents(folder)
    for operation in (TO_KEYRING, ops.set_key("new", KEY, KeyPlace.KEYRING)):
        with pytest.raises(CovelError, match="keyring") as caught:
            await save(folder, operation)
        assert KEY not in caught.value.message
    assert (contents(folder), Home.read(folder).keys.records.keyring) == (before, {})


async def test_unreadable_key_fails_the_call_and_can_still_be_removed(
    server, folder, keyring, monkeypatch
):
    monkeypatch.setenv("RELAY_API_KEY", "not-this-one")
    await save(folder, TO_KEYRING)
    keyring.failure = RuntimeError()
    error = await failure(folder)
    assert (error.code, "locked" in error.message, server.requests) == ("MISSING_API_KEY", True, [])
    with pytest.raises(CovelError, match="locked"):
        await save(folder, TO_FILE)
    assert "still has a copy" in (await save(folder, ops.set_key("relay", ""))).remarks[0]


async def test_failed_save_puts_the_keyring_back(server, folder, keyring):
    await save(folder, TO_KEYRING)
    store = HomeStore(folder)

    def spoil():
        if keyring.keys["RELAY_API_KEY"] != KEY:
            (folder / "settings.json").write_text("{")

    keyring.before_each = spoil
    with pytest.raises(CovelError, match=r"settings\.json"):
        await store.apply_with_keyring(
            ops.add_provider("relay", ["m"], key="new"), agreed=Anything()
        )
    assert keyring.keys == {"RELAY_API_KEY": KEY}


async def test_home_with_no_key_in_the_keyring_never_asks_it(server, folder, keyring):
    keyring.before_each = pytest.fail
    keyring.unlocked.clear()
    apply(folder, ops.set_key("relay", "new"), ops.set_key("relay", ""))
    await asyncio.wait_for(ask(folder), 10)
    assert len(server.requests) == 1


def test_stand_in_that_writes_a_file_is_no_keyring(monkeypatch):
    import keyring

    class PlainFile:
        priority = 0.5

    class Chain:
        priority, backends = 10, (PlainFile(),)

    for backend in (PlainFile(), Chain()):
        monkeypatch.setattr(keyring, "get_keyring", lambda backend=backend: backend)
        assert system_keyring() is None


async def test_game_is_handed_only_the_keys_that_it_cannot_read(sample):
    await save(sample, ops.move_key("typesafe", KeyPlace.KEYRING))
    environment = await game_environment(Home.read(sample))
    assert {n: v for n, v in environment.items() if "API_KEY" in n} == {
        "TYPESAFE_API_KEY": "fake-typesafe-key-0004"
    }
    replace_in(sample / "llm.toml", "api.typesafe.ai", "elsewhere.example")
    with pytest.raises(CovelError, match=r"elsewhere\.example"):
        await game_environment(Home.read(sample))


@pytest.mark.parametrize("place", KeyPlace)
async def test_outside_change_of_address_gets_no_key_until_approved(
    place, server, serve, folder, monkeypatch
):
    if place is KeyPlace.KEYRING:
        await save(folder, TO_KEYRING)
    elif place is KeyPlace.ENVIRONMENT:
        (folder / "keys.env").unlink()
        monkeypatch.setenv("RELAY_API_KEY", KEY)
    await ask(folder)
    elsewhere = serve()
    replace_in(folder / "llm.toml", server.url, elsewhere.url)
    assert "covel-desktop trust relay" in (await failure(folder)).message
    apply(folder, ops.set_multiplier("relay", "2"))
    assert [p.provider for p in find_problems(Home.read(folder)) if elsewhere.url in p.text] == [
        "relay"
    ]
    assert elsewhere.requests == []
    HomeStore(folder).approve_origins("relay", [elsewhere.url])
    assert await sent_key(folder, elsewhere) == KEY
    replace_in(folder / "llm.toml", elsewhere.url, server.url + "/v1")
    assert await sent_key(folder, server) == KEY


async def test_record_of_addresses_that_is_held_open_approves_nothing(server, serve, folder):
    await ask(folder)
    elsewhere = serve()
    replace_in(folder / "llm.toml", server.url, elsewhere.url)
    with held_open("origins.json"), pytest.raises(CovelError, match=r"origins\.json"):
        Home.read(folder)
    assert "covel-desktop trust relay" in (await failure(folder)).message
    assert elsewhere.requests == []


async def test_new_key_is_trusted_with_the_addresses_that_it_arrives_with(server, serve, folder):
    await ask(folder)
    elsewhere = serve()
    write_home(folder, {"evaluation": table(elsewhere.url)}, keys={"RELAY_API_KEY": "other"})
    assert await sent_key(folder, elsewhere) == "other"


async def test_key_first_seen_beside_a_broken_file_works_once_that_is_mended(server, folder):
    replace_in(folder / "llm.toml", "model =", "model")
    assert Home.read(folder).toml.rejections
    replace_in(folder / "llm.toml", "model", "model =")
    assert await sent_key(folder, server) == KEY


def test_relays_key_does_not_go_to_the_vendor_whose_id_it_borrows(folder):
    relay = connection("openai", "https://relay.example", "m")
    write_home(folder, connections=[relay], keys={"OPENAI_API_KEY": KEY})
    assert "api.openai.com" in refused(folder, ops.set_address("openai", ""), NeedsConsent).cause


async def test_planted_key_is_found_nowhere_of_ours(server, folder, tmp_path, caplog):
    caplog.set_level("DEBUG")
    recorder = Recorder()
    for operation in (TO_KEYRING, ops.add_provider("relay", [KEY]), TO_FILE, TO_KEYRING):
        await save(folder, operation)
    await ask(folder, state=KEY, hooks=[recorder])
    seen = f"{caplog.text}{recorder.sent}{recorder.ends}{vars(Home.read(folder).keys.records)}"
    assert KEY not in seen
    assert KEY.encode() not in everything_in(tmp_path / "data")


def test_saving_another_key_does_not_approve_a_new_address(server, folder):
    Home.read(folder)
    replace_in(folder / "llm.toml", server.url, "https://other.example")
    assert apply(folder, ops.set_key("relay", "new")).unapproved_origins("relay") == [
        "https://other.example"
    ]


def test_key_can_be_saved_for_a_file_that_has_another_fault_too(folder):
    write_home(folder, {"story": table("http://localhost/${RELAY_API_KEY}", contextWindow=0)})
    (rejection,) = apply(folder, ops.set_key("relay", KEY)).toml.rejections
    assert "contextWindow" in rejection.text
