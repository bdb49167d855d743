"""The window's place, a change of home, and a second start."""

import asyncio
import signal
import subprocess
import sys

import pytest
import qasync
from PySide6.QtCore import QEvent, QRect
from PySide6.QtWidgets import QMessageBox

from covel_desktop.home.snapshot import Home
from covel_desktop.storage.preferences import Preferences
from covel_desktop.ui.application import show_homes
from covel_desktop.ui.shell.window import MainWindow
from tests.support.held import held_open
from tests.support.homes import write_home
from tests.support.person import Person


@pytest.fixture
def start(styled_app, qtbot, folder, monkeypatch):
    """Starts the app as its command does. The scenario asks for the window on a home."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def windows():
        return [one for one in styled_app.topLevelWidgets() if isinstance(one, MainWindow)]

    async def at(home=folder):
        async with asyncio.timeout(20):
            while True:
                for window in windows():
                    me = Person(qtbot, window, None)
                    if window.isVisible() and f"Covel home: {home}" in me.reads(window).split("\n"):
                        await me.settle()
                        return me
                await asyncio.sleep(0.01)

    async def session(scenario):
        app = asyncio.ensure_future(show_homes(styled_app, folder))
        try:
            await scenario(at)
        finally:
            for window in windows():
                window.close()
            await app
            for window in windows():
                window.deleteLater()

    with qasync.QEventLoop(styled_app) as loop:

        def run(scenario):
            loop.run_until_complete(session(scenario))
            styled_app.sendPostedEvents(None, QEvent.Type.DeferredDelete)

        yield run


def test_start_that_fails_says_why(start, styled_app, sample):
    Home.read(sample)

    async def read_and_dismiss(_):
        await asyncio.sleep(0)
        (box,) = [w for w in styled_app.topLevelWidgets() if isinstance(w, QMessageBox)]
        assert box.isVisible()
        assert "origins.json" in box.text()
        box.buttons()[0].click()

    with held_open("origins.json"):
        start(read_and_dismiss)


def test_size_place_and_maximised_state_are_remembered(start, sample):
    place = QRect(10, 60, 770, 600)

    async def move(at):
        me = await at()
        me.window.setMinimumSize(1, 1)
        me.window.setGeometry(place)
        await me.keys("Ctrl+Q")
        assert not me.window.isVisible()

    async def maximise(at):
        me = await at()
        assert (me.window.y(), me.window.height()) == (pytest.approx(60, abs=5), 600)
        me.window.showMaximized()
        await me.settle()

    async def look(at):
        assert (await at()).window.isMaximized()

    for scenario in (move, maximise, look):
        start(scenario)


def test_a_window_left_on_a_lost_screen_comes_back(start, sample):
    async def leave(at):
        (await at()).window.move(9000, -4000)

    async def look(at):
        window = (await at()).window
        assert window.screen().availableGeometry().contains(window.geometry().topLeft())

    Preferences(window="not a place").save()
    start(leave)
    start(look)


def test_another_home_opens_with_its_own_draft(start, sample, tmp_path):
    other = write_home(tmp_path / "别处" / ".covel", keys={"RELAY_API_KEY": "x"})

    async def scenario(at):
        me = await at()
        await me.click("Playground")
        await me.type("State", "first")
        await me.keys("Ctrl+,")
        await me.click("Choose another folder…")
        await me.choose_file(other.parent)
        me = await at(other)
        assert Preferences.load().home == str(other)
        await me.click("Playground")
        assert me.find("State").text() == ""
        await me.keys("Ctrl+,")
        await me.sees(f"the game and commands use {sample}")
        await me.click("Use that folder")
        me = await at()
        await me.click("Playground")
        assert (me.find("State").text(), Preferences.load().home) == ("first", "")

    start(scenario)


def test_the_welcome_goes_on_in_a_chosen_folder(start, tmp_path):
    (empty := tmp_path / "empty").mkdir()

    async def scenario(at):
        me = await at()
        await me.click("Choose another folder…")
        await me.choose_file(empty)
        await me.sees("Covel has no settings in")
        await me.click("Change")
        await (await at(empty)).sees("Have an API key?")

    start(scenario)


def test_a_second_start_raises_the_first_and_exits(start, sample):
    async def scenario(at):
        me = await at()
        me.window.showMinimized()
        command = [sys.executable, "-m", "covel_desktop"]
        assert (await asyncio.to_thread(subprocess.run, command, timeout=60)).returncode == 0
        await me.until(lambda: not me.window.isMinimized())

    start(scenario)
