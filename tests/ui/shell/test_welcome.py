from PySide6.QtWidgets import QApplication

from covel_desktop.home.snapshot import Home
from covel_desktop.storage.preferences import Preferences
from tests.support.homes import KEY, contents, write_home
from tests.support.person import LEFT


async def arrive(me):
    me.window.welcome_if_new()
    await me.settle()


def test_from_no_home_to_a_provider(use_app, folder):
    async def scenario(me):
        await arrive(me)
        assert not folder.exists()
        await me.keys("Return")
        await me.sees("Have an API key?")
        assert contents(folder) == {}
        await me.keys("Return")
        await me.pick("Provider", "DeepSeek")
        await me.pick("Provider", "OpenRouter")
        assert me.find("Model IDs").text() == ""
        await me.pick("Provider", "DeepSeek")
        await me.enter("API key", KEY)
        await me.until(lambda: me.can_see("No problems found"))
        await arrive(me)
        assert me.front is me.window

    use_app(scenario)
    assert Home.read(folder).keys.find("deepseek").value == KEY


def test_skipping_writes_nothing_and_is_remembered(use_app, folder):
    async def skip(me):
        await arrive(me)
        await me.sees("there is none here yet")
        await me.keys("Esc")

    async def come_back(me):
        await arrive(me)
        assert me.front is me.window
        await me.choose_from_menu("Menu", "Getting started")
        await me.sees("there is none here yet")

    use_app(skip)
    use_app(come_back)
    assert not folder.exists()


def test_a_home_that_cannot_be_created_says_why(use_app, folder):
    async def scenario(me):
        await arrive(me)
        folder.write_text("a file is in the way")
        await me.click("Create it")
        await me.sees("Could not save in")

    use_app(scenario)


def test_trying_without_a_key_brings_a_question_but_never_replaces_one(use_app, folder):
    write_home(folder, entries={"ui.locale": "en-US"})

    async def scenario(me):
        await arrive(me)
        await me.click("Try without a key")
        await me.sees("Get the built-in model")
        assert me.find("State").text()
        await me.type("State", "mine")
        await me.choose_from_menu("Menu", "Getting started")
        await me.click("Try without a key")
        assert (me.front, me.find("State").text()) == (me.window, "mine")

    use_app(scenario)


def test_opening_an_example(use_app, folder):
    folder.mkdir()

    async def scenario(me):
        await arrive(me)
        await me.click("Open an example")
        menu = QApplication.activePopupWidget()
        last, name = menu.actions()[-1], menu.actions()[-1].text()
        assert name.isascii()
        me.bot.mouseClick(menu, LEFT, pos=menu.actionGeometry(last).center())
        await me.sees(name)

    use_app(scenario)


def test_the_language_can_be_changed_on_the_way(use_app):
    async def scenario(me):
        await arrive(me)
        await me.click("简体中文")
        await me.until(lambda: me.front is not me.window and me.can_see("English"))

    use_app(scenario)
    assert (Preferences.load().language, Preferences.load().was_welcomed) == ("zh_CN", False)
