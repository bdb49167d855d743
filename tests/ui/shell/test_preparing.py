"""Screens that are built ahead, and messages when the screen changes."""

from covel_desktop.contract.errors import CovelError
from covel_desktop.playground.desk import Desk
from covel_desktop.storage.drafts import draft_path
from tests.support.drafts import leave_on_desk, numbered_options
from tests.support.held import held_open
from tests.support.homes import contents


def test_building_ahead_changes_nothing_and_the_screens_then_work(use_app, sample):
    leave_on_desk({"intent": numbered_options(3)}, "我向守卫问路")
    before = contents(sample), Desk.load()

    async def scenario(me):
        await me.type("Search providers and models", "verc")
        await me.window.prepare()
        await me.write("el")
        assert me.find("Search providers and models").text() == "vercel"
        assert not me.can_see("Run")
        await me.click("Test bench")
        await me.sees("Add cases with known answers")
        await me.click("Playground")
        assert me.find("State").text() == "我向守卫问路"

    use_app(scenario)
    assert (contents(sample), Desk.load()) == before


def test_a_draft_that_cannot_be_read_yet_is_read_when_its_screen_opens(use_app, sample):
    leave_on_desk({"intent": numbered_options(3)}, "kept")

    async def scenario(me):
        with held_open(draft_path(sample).name):
            await me.window.prepare()
            await me.click("Playground")
            await me.sees("draft.json")
        await me.click("Playground")
        assert me.find("State").text() == "kept"

    use_app(scenario)


def test_an_error_does_not_follow_to_another_screen(use_app, sample):
    async def scenario(me):
        me.workspace.complain(CovelError("That did not work."))
        await me.sees("That did not work.")
        await me.click("Purposes")
        assert "That did not work." not in me.reads()

    use_app(scenario)
