"""Saving a fixture from the playground and from the bench."""

from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit

from covel_desktop.recordings.folders import replay_paths
from covel_desktop.recordings.reading import read_fixture
from covel_desktop.ui.fixture_dialog import FixtureDialog
from tests.recordings.make_fixtures import EXCHANGES
from tests.support.drafts import CHOICE, leave_on_desk
from tests.support.homes import KEY, table, write_home
from tests.support.person import LEFT
from tests.ui.bench.conftest import Bench

EMAIL = "alice@example.com"


@pytest.fixture
def from_the_inspector(use_app, simulator, folder):
    write_home(folder, {"evaluation": table(simulator().url)}, keys={"RELAY_API_KEY": KEY})
    leave_on_desk({"q": CHOICE})

    def use(scenario):
        async def opened(me):
            await me.click("Playground")
            await me.type("State", f"Zelda wrote from {EMAIL}")
            await me.run()
            await me.until(lambda: me.can_see("Inspect"))
            await me.click("Inspect")
            await me.click("Save as a fixture…")
            await me.sees("It replays as recorded: completed.")
            await scenario(me, me.find("Preview", kind=QPlainTextEdit))

        use_app(opened)

    return use


async def save_as(me, path):
    await me.until(me.find("Save…").isEnabled)
    await me.click("Save…")
    await me.choose_file(path)


def test_masking_and_saving(from_the_inspector, tmp_path):
    async def scenario(me, preview):
        await me.click(EMAIL)
        assert not me.find("Mask the selection").isEnabled()
        await me.until(lambda: EMAIL not in preview.text())
        inside = preview.textCursor()
        inside.setPosition(preview.text().index("Zelda") + 2)
        me.bot.mouseDClick(preview.viewport(), LEFT, pos=preview.cursorRect(inside).center())
        await me.click("Mask the selection")
        await me.until(lambda: "Zelda" not in preview.text())
        assert me.find("Words to mask", kind=QPlainTextEdit).text() == f"{EMAIL}\nZelda"
        shown = preview.text()
        await me.click("The model's output")
        assert preview.text().startswith('{"q":{"type":"choice"')
        await save_as(me, tmp_path / "saved.ndjson")
        await me.until(lambda: me.can_see("Save as a fixture…"))
        assert (tmp_path / "saved.ndjson").read_text("utf-8") == shown

    from_the_inspector(scenario)
    (checked,) = replay_paths([tmp_path / "saved.ndjson"])
    assert checked.passes
    assert checked.replayed.recording.asked["state"] == f"***** wrote from {'*' * len(EMAIL)}"


def test_a_newly_typed_word_holds_the_save_back(from_the_inspector):
    async def scenario(me, preview):
        me.bot.keyClicks(me.find("Words to mask", kind=QPlainTextEdit), "Zelda")
        assert not me.find("Save…").isEnabled()
        await me.until(me.find("Save…").isEnabled)
        assert "Zelda" not in preview.text()
        await me.type("Words to mask", "Nobody")
        await me.sees("Not found in the exchange: Nobody")
        await me.write("!")
        await me.press(Qt.Key.Key_Escape)
        assert not isinstance(me.front, FixtureDialog)

    from_the_inspector(scenario)


def test_from_the_bench(use_app, tmp_path, folder, serve):
    bench = Bench(tmp_path, folder, serve)
    bench.prepare(bench.rows(10))

    async def scenario(me):
        await me.click("Test bench")
        await bench.run(me)
        await bench.click_number(me, "Wrong answers: 2")
        await me.click("Save as a fixture…")
        await me.sees("It replays as recorded: completed.")
        await me.type("Words to mask", "case")
        await save_as(me, tmp_path / "saved.ndjson")
        await me.until(lambda: me.can_see("Try it in the playground"))

    use_app(scenario)
    (checked,) = replay_paths([tmp_path / "saved.ndjson"])
    assert (checked.passes, checked.replayed.recording.asked["state"]) == (True, "**** 6 0.65")
    assert len(bench.server.requests) == 10


def test_a_mask_that_changes_the_outcome_cannot_be_saved(use_app):
    judged = partial(read_fixture, EXCHANGES / "simulated-structured-judge-anthropic.ndjson")

    async def scenario(me):
        FixtureDialog(me.workspace, judged).open()
        await me.type("Words to mask", "q1")
        await me.sees("Masking changes the outcome")
        assert not me.find("Save…").isEnabled()
        await me.type("Words to mask", "守卫")
        await me.until(me.find("Save…").isEnabled)
        assert "Masking changes" not in me.reads()

    use_app(scenario)


def test_the_preview_leaves_nothing_of_a_long_line_out(use_app):
    recording = read_fixture(EXCHANGES / "simulated-text-chat.ndjson")
    recording.asked["prompt"] = "甲" * 5000 + "Zelda" + "乙, " * 2000

    async def scenario(me):
        FixtureDialog(me.workspace, lambda: recording).open()
        await me.sees("It replays as recorded")
        shown = me.find("Preview", kind=QPlainTextEdit).text()
        assert recording.asked["prompt"] in shown.replace("\n", "")

    use_app(scenario)
