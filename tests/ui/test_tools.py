"""The health check, the editor, the history and the reload notice."""

import os

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from covel_desktop.home import operations as ops
from covel_desktop.home.snapshot import Home
from tests.support.changes import apply
from tests.support.homes import KEY, contents, edit_outside, replace_in, saved_entries
from tests.support.person import CONTROL
from tests.support.servers import Response


async def retype(me, old, new):
    editor = me.find("llm.toml")
    editor.moveCursor(editor.textCursor().MoveOperation.Start)
    assert editor.document().find(old).hasSelection()
    editor.setTextCursor(editor.document().find(old))
    me.bot.keyClicks(editor, new)
    await me.settle()


def test_health_check_is_live_and_repairs_with_one_click(use_app, sample):
    clean = contents(sample)

    async def scenario(me):
        await me.open_health_check()
        await me.sees("Covel accepts every file")
        replace_in(sample / "llm.toml", "= 200000", '= "200000"')
        await me.sees("llm.toml, line 32")
        await me.sees("Correct the value of “contextWindow”")
        await me.click("Repair")
        await me.sees("Covel accepts every file")
        await me.click("Close")
        assert not me.can_see("Undo")

    use_app(scenario)
    assert contents(sample) == clean


def test_problem_with_no_repair_leads_to_its_line_its_provider_or_the_folder(
    use_app, sample, monkeypatch
):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()))
    replace_in(sample / "llm.toml", "= 200000", "= -1")
    replace_in(sample / "keys.env", "DASHSCOPE", "# DASHSCOPE")

    async def scenario(me):
        await me.click("Mend it…")
        assert not me.can_see("Repair")
        await me.click("Open the folder")
        await me.click("Show in llm.toml")
        assert me.find("llm.toml").textCursor().block().text() == "contextWindow   = -1"
        await retype(me, "= -1", "= 9")
        await me.click("Save")
        await me.click("Go to its provider")
        assert me.find("Providers").selected() == "dashscope"

    use_app(scenario)
    assert (Home.read(sample).toml.rejections, opened) == ([], [sample.as_posix()])


def test_editor_checks_as_you_type_masks_keys_and_guards_your_edits(use_app, sample):
    replace_in(sample / "llm.toml", '"qwen3:8b"\n', f'"qwen3:8b"\napiKey = "{KEY}"\n')
    before = contents(sample)["llm.toml"]

    async def scenario(me):
        await me.click("Edit llm.toml")
        assert KEY not in me.find("llm.toml").text()
        await retype(me, "32768", "many")
        await me.sees("llm.toml, line 33")
        await me.click("Show the line")
        await me.click("Save")
        await me.press(Qt.Key.Key_Escape)
        await me.sees("has not been saved")
        await me.click("Cancel")
        assert contents(sample)["llm.toml"] == before
        await retype(me, "many", "4096")
        await me.sees("Covel accepts this")
        await me.press(Qt.Key.Key_S, CONTROL)
        await me.until(lambda: me.front is me.window)
        await me.click("Edit llm.toml")
        await retype(me, "4096", "1")
        await me.click("Cancel")
        await me.click("Discard")
        assert me.front is me.window

    use_app(scenario)
    assert contents(sample)["llm.toml"] == before.replace(b"32768", b"4096")


def test_editor_creates_the_file_with_the_default_story(use_app, folder):
    async def scenario(me):
        await me.click("Purposes")
        await me.choose_from_menu("More", "Edit llm.toml")
        await me.click("Save")
        await me.sees("From llm.toml")

    use_app(scenario)
    assert Home.read(folder).purposes["story"].model.target == "deepseek:deepseek-v4-flash"


def test_history_shows_undoes_and_restores(use_app, sample):
    toml, entries = contents(sample)["llm.toml"], saved_entries(sample)
    apply(
        sample, ops.delete_purpose("fast"), ops.set_multiplier("vercel", "9"), ops.unbind("story")
    )

    async def shows(me, row, line):
        await me.until(lambda: me.can_see("Changes", QWidget))
        await me.click_row(me.find("Changes"), row)
        await me.until(lambda: line in me.find("Difference").text())

    async def scenario(me):
        await me.click("History")
        await shows(me, 1, '+     "vercel": 9')
        await me.click("Undo this change")
        await me.sees("Undone: Changed the price multiplier")
        assert "story" not in saved_entries(sample)["llm.slotConfig"]
        await shows(me, 3, "- [covel.fast]")
        edit_outside(sample, {"ui.scheme": "light"})
        await me.click("Go back to before it")
        await me.click("Go back")
        await me.sees("Went back to the version of")
        assert (contents(sample)["llm.toml"], saved_entries(sample)) == (
            toml,
            entries | {"ui.scheme": "light"},
        )
        await shows(me, 3, '"vercel": 9')
        await me.click("Go back to just after it")
        await me.click("Go back")
        await me.click("Close")

    use_app(scenario)
    assert saved_entries(sample)["llm.providerPriceMultipliers"]["vercel"] == 9


def test_history_starts_empty(use_app, sample):
    async def scenario(me):
        await me.click("History")
        await me.sees("No changes yet")
        await me.click("Close")

    use_app(scenario)


def test_running_game_is_told_to_reload_only_for_llm_toml(use_app, serve, sample):
    (sample / "data").mkdir()
    (sample / "data" / "server.port").write_text(
        str(serve(Response(200, {"covelHome": str(sample)})).port)
    )
    os.utime(sample / "llm.toml", (0, 0))

    async def scenario(me):
        await me.sees("Covel is running")
        await me.open_purpose("story")
        await me.click("Reset")
        assert "Reload config" not in me.reads()
        await me.pick("If it fails, use", "No fallback")
        await me.sees("press “Reload config”")
        await me.click("Done")
        assert "Reload config" not in me.reads()
        replace_in(sample / "llm.toml", "qwen3:8b", "outside")
        await me.sees("press “Reload config”")

    use_app(scenario)


@pytest.mark.parametrize(
    ("way", "verb", "providers"),
    [
        ("Go back to the last good version", "Go back", 3),
        ("Keep what is readable", "Keep what is readable", 2),
    ],
)
def test_torn_settings_have_a_way_out(way, verb, providers, use_app, sample):
    apply(sample, ops.set_multiplier("vercel", "9"))
    (sample / "settings.json").write_bytes(contents(sample)["settings.json"][:1500])

    async def scenario(me):
        await me.click("Mend it…")
        await me.click(way)
        await me.click(verb)
        await me.sees("Covel accepts every file")

    use_app(scenario)
    assert len(saved_entries(sample)["llm.providers"]) == providers
    assert saved_entries(sample)["ui.appearance"] == "paper"


def test_editor_corrects_what_is_certain_and_follows_outside_edits(use_app, sample):
    replace_in(sample / "llm.toml", '"ollama"', "“ollama”")
    replace_in(sample / "llm.toml", "200000", '"200k"')

    async def scenario(me):
        await me.click("Edit llm.toml")
        await me.click("Correct what is certain")
        assert "200k" in me.find("llm.toml").textCursor().block().text()
        replace_in(sample / "llm.toml", "“ollama”", '"vllm"')
        await me.sees("changed the same lines")
        await me.click("Load the saved file")
        replace_in(sample / "llm.toml", '"200k"', "9")
        await me.sees("Covel accepts this")

    use_app(scenario)


def test_editor_warns_of_a_field_that_the_game_would_ignore(use_app, sample):
    async def scenario(me):
        await me.click("Edit llm.toml")
        await retype(me, 'fallback = "story"', 'falback = "story"')
        await me.sees("Covel ignores “falback”")
        await retype(me, "falback", "fallback")
        await me.until(lambda: "Covel ignores" not in me.reads())

    use_app(scenario)
