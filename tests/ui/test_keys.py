"""The key field, the keyring, new addresses, and starting the game."""

import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QToolButton

from covel_desktop.home import vault
from covel_desktop.home.snapshot import Home
from tests.support.homes import KEY, contents, replace_in, table, write_home
from tests.support.person import LEFT

DASHSCOPE = {"DASHSCOPE_API_KEY": "fake-dashscope-key-0002"}


async def move_to_keyring(me):
    await me.click("System keyring")
    await me.sees("These purposes need this key: plugin, image, memory.")
    await me.click("Keep it in the keyring")


def test_key_is_masked_shown_removed_and_brought_back(use_app, sample):
    before = contents(sample)

    async def scenario(me):
        field = me.find("API key")
        assert field.echoMode() == QLineEdit.EchoMode.Password
        me.bot.mouseClick(field.findChild(QToolButton), LEFT)
        assert field.displayText() == DASHSCOPE["DASHSCOPE_API_KEY"]
        await me.click("Remove the key")
        await me.sees("Not configured")
        await me.click("Undo")
        await me.sees("Configured")

    use_app(scenario)
    assert contents(sample) == before


def test_key_from_the_environment_is_named_but_not_shown(use_app, folder, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEY)

    async def scenario(me):
        await me.sees("The environment variable DEEPSEEK_API_KEY is in use")
        assert (me.find("API key").text(), me.can_see("Remove the key")) == ("", False)

    use_app(scenario)


def test_key_moves_to_the_keyring_and_back(use_app, sample, keyring):
    before = Home.read(sample).keys_file.keys

    async def scenario(me):
        await move_to_keyring(me)
        await me.sees("Kept in the system keyring")
        assert (keyring.keys, b"DASHSCOPE" in contents(sample)["keys.env"]) == (DASHSCOPE, False)
        await me.open_purpose("plugin")
        await me.sees("Key: System keyring")
        await me.click("Providers & Models")
        await me.click("keys.env")
        await me.sees("Kept in keys.env")
        await me.until(lambda: not keyring.keys)

    use_app(scenario)
    assert Home.read(sample).keys_file.keys == before


def test_pasted_key_goes_straight_to_the_keyring_even_on_quitting(use_app, sample, keyring):
    before = contents(sample)

    async def scenario(me):
        await me.select_provider("vercel")
        await me.type("API key", "first")
        await me.click("System keyring")
        await me.sees("No purpose uses this key yet")
        await me.click("Keep it in the keyring")
        await me.sees("Saved the key of vercel")
        await me.type("API key", KEY)

    use_app(scenario)
    assert (contents(sample), keyring.keys) == (before, {"VERCEL_API_KEY": KEY})


def test_locked_keyring_leaves_the_window_working(use_app, sample, keyring, monkeypatch):
    before = contents(sample)
    keyring.unlocked.clear()
    monkeypatch.setattr(vault, "DEADLINE_SECONDS", 1.5)

    async def scenario(me):
        await move_to_keyring(me)
        await me.sees("Waiting for the system keyring")
        await me.type("Search providers and models", "dash")
        await me.sees("did not answer")
        assert me.find("keys.env").isChecked()

    use_app(scenario)
    assert contents(sample) == before


@pytest.mark.parametrize("where", ["provider", "purpose", "health check"])
def test_address_changed_outside_is_asked_about(where, use_app, serve, folder):
    old, new = serve(), serve()
    write_home(folder, {"evaluation": table(old.url)}, keys={"RELAY_API_KEY": KEY})

    async def scenario(me):
        replace_in(folder / "llm.toml", old.url, new.url)
        await me.sees(f"would be sent to a new address: {new.url}")
        await me.click("Test jev")
        await me.sees("covel-desktop trust relay")
        assert new.requests == []
        if where == "purpose":
            await me.click("Purposes")
        elif where == "health check":
            await me.open_health_check()
        await me.click("I trust this address")
        assert "new address" not in me.reads()

    use_app(scenario)
    assert Home.read(folder).unapproved_origins("relay") == []


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in game is a shell script")
def test_game_is_started_with_the_keys(use_app, sample, tmp_path):
    game, seen = tmp_path / "my game", tmp_path / "seen"
    game.write_text(
        f'#!/bin/sh\necho "$DASHSCOPE_API_KEY $*" > {seen}.part; mv {seen}.part {seen}\n'
    )
    game.chmod(0o755)

    async def scenario(me):
        assert not me.can_see("Start Covel with these keys")
        await move_to_keyring(me)
        await me.sees("Kept in the system keyring")
        await me.click("Start Covel with these keys")
        await me.type("Covel's program", "nothing-here")
        await me.click("Start")
        await me.sees("Could not start")
        await me.click("Browse…")
        await me.choose_file(game)
        await me.click("Start")
        await me.until(seen.exists)
        await me.click("Start Covel with these keys")
        assert me.find("Covel's program").text() == str(game)
        await me.click("Cancel")

    use_app(scenario)
    assert seen.read_text() == "fake-dashscope-key-0002 \n"


def test_key_pasted_after_a_click_replaces_the_old_one(use_app, sample):
    async def scenario(me):
        field = me.find("API key")
        field.setFocus(Qt.FocusReason.MouseFocusReason)
        me.bot.mouseClick(field, LEFT)
        await me.settle()
        me.bot.keyClicks(field, KEY)

    use_app(scenario)
    assert Home.read(sample).keys.find("dashscope").value == KEY


def test_missing_keyring_is_reported_before_anything_is_asked(use_app, sample, monkeypatch):
    monkeypatch.setattr(vault, "system_keyring", lambda: None)

    async def scenario(me):
        await me.click("System keyring")
        await me.sees("no system keyring")
        assert me.find("keys.env").isChecked()

    use_app(scenario)
