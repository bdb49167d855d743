"""Every screen and the main dialogs, from the keyboard, at 1024×640, in both languages."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QWidget

from covel_desktop.i18n import LANGUAGES, set_language, tr
from covel_desktop.playground.desk import Desk
from covel_desktop.playground.question_sets import open_draft
from covel_desktop.storage.preferences import Preferences
from covel_desktop.ui.widgets.buttons import Button
from tests.support.access import barriers, tab_stops
from tests.support.decisions import Gates


class Walk:
    def __init__(self, me):
        self.me = me
        self.found = []

    async def look(self, place):
        self.found += [f"{place}: {one}" for one in await barriers(self.me)]

    async def press(self, name):
        me = self.me
        await me.until(lambda: me.can_see(name) and me.find(name, kind=QAbstractButton).isEnabled())
        await me.click(name)

    async def screen(self, name):
        await self.press(tr(name))
        await self.look(name)

    async def dialog(self, name, menu=None):
        await (self.me.choose_from_menu(tr(menu), tr(name)) if menu else self.press(tr(name)))
        await self.me.until(lambda: self.me.front is not self.me.window)
        await self.look(name)
        await self.me.keys("Esc")
        assert self.me.front is self.me.window, f"Esc did not close {name}"


@pytest.fixture(params=LANGUAGES)
def walk(request, use_app):
    def through(route):
        async def scenario(me):
            walk = Walk(me)
            await route(walk, me)
            assert not walk.found, "\n".join(walk.found)

        set_language(request.param)
        use_app(scenario)

    return through


def test_the_settings_and_the_menu(walk, sample):
    async def route(walk, me):
        await walk.screen("Providers & Models")
        for name in ("Add provider", "Add model"):
            await walk.dialog(name)
        await walk.screen("Purposes")
        for key in me.listed(tr("Purposes")):
            await me.select(tr("Purposes"), key)
            await walk.look(key)
        await walk.dialog("New purpose")
        for name in (
            *("Getting started", "Preferences", "Keyboard shortcuts", "About"),
            *("Health check", "Edit llm.toml", "History"),
        ):
            await walk.dialog(name, "Menu")

    walk(route)


def test_every_screen_with_nothing_on_it(walk):
    async def route(walk, me):
        await walk.dialog("Getting started", "Menu")
        for name in ("Providers & Models", "Purposes", "Playground", "Test bench", "Decisions"):
            await walk.screen(name)

    walk(route)


def test_from_a_question_to_a_decision(walk, tmp_path, serve):
    gates = Gates(tmp_path, serve)
    Desk(*open_draft(gates.set)).save()
    Preferences(recent_sets=[str(gates.set)]).save()

    async def route(walk, me):
        await walk.press(tr("Playground"))
        await me.keys("Alt+1", "Alt+2")
        await walk.look("questions")
        await me.keys("Ctrl+Z", "Ctrl+Z")
        await me.type(tr("State"), "gate 1")
        await me.run()
        await walk.dialog("Inspect")
        await walk.look("answers")
        for name in ("Earlier runs", "Get the code", "Stability…"):
            await walk.dialog(name)
        await walk.screen("JSON view")
        await walk.press(tr("Test bench"))
        await walk.dialog("New run…")
        await walk.look("cases")
        await walk.press(tr("New run…"))
        await walk.press(tr("Start the run"))
        await me.until(lambda: me.can_see(tr("Run to show"), QWidget))
        for name in ("Results", "Threshold", "Compare"):
            await walk.screen(name)
        await walk.press(tr("Decisions"))
        await walk.dialog("Start a decision")
        await walk.press(tr("Start a decision"))
        await walk.press(tr("Create"))
        await me.until(lambda: me.front is me.window and me.can_see(tr("Next")))
        for step in "1234":
            await me.keys(f"Alt+{step}")
            await walk.look(f"step {step}")

    walk(route)


def test_tab_goes_in_reading_order_and_back(use_app, sample):
    async def scenario(me):
        await me.keys("Ctrl+F")
        names = [one.accessibleName() for one in await tab_stops(me)]
        assert names[:3] == ["Providers", "keys.env", "System keyring"]
        assert names[-3:] == ["More", "Add provider", "Search providers and models"]
        await me.keys("Ctrl+F", "Shift+Backtab")
        assert me.find("Add provider").hasFocus()

    use_app(scenario)


def test_a_key_is_shown_from_the_keyboard(use_app):
    async def scenario(me):
        await me.click("Add provider")
        await me.type("API key", "abc")
        await me.keys("Alt+S")
        assert me.find("API key").displayText() == "abc"

    use_app(scenario)


def test_the_walk_finds_what_it_looks_for(use_app):
    async def scenario(me):
        mouse_only = Button("Mouse only")
        mouse_only.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for flawed in (QLineEdit(), mouse_only):
            me.workspace.screens.currentWidget().body.addWidget(flawed)
        await me.settle()
        assert [one.partition(":")[0] for one in await barriers(me)] == ["no name", "no Tab"]

    use_app(scenario)
