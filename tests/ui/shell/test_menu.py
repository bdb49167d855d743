from importlib.metadata import version

import pytest
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractButton, QApplication

from covel_desktop.i18n import current_language, tr
from covel_desktop.storage.preferences import Preferences
from covel_desktop.ui.shell.shortcuts_dialog import SHORTCUTS
from covel_desktop.ui.shell.sidebar import PAGES
from tests.support.homes import write_home


def test_preferences_apply_at_once_and_can_follow_the_game(use_app, folder):
    write_home(folder, entries={"ui.locale": "en-US"})

    async def scenario(me):
        await me.keys("Ctrl+,")
        await me.pick("Theme", "Dark")
        await me.pick("Language", "简体中文")
        await me.until(lambda: me.front is not me.window and me.can_see("关闭"))
        assert Preferences.load().language == "zh_CN"
        await me.pick(tr("Language"), tr("Same as the game"))
        await me.until(lambda: current_language() == "en")
        await me.click("Close")
        assert me.can_see("Dark")

    use_app(scenario)
    assert (Preferences.load().theme, Preferences.load().language) == ("dark", "")


def test_about_and_diagnostics(use_app, sample):
    async def scenario(me):
        await me.keys("F10")
        assert QApplication.activePopupWidget()
        QApplication.activePopupWidget().close()
        await me.choose_from_menu("Menu", "About")
        for words in (version("covel-desktop"), "MIT", "LGPL"):
            await me.sees(words)
        await me.click("Copy diagnostics")
        assert "Window: 1024x640 at 100%" in QApplication.clipboard().text()

    use_app(scenario)


def test_the_list_of_shortcuts_scrolls_from_the_keyboard(use_app):
    async def scenario(me):
        await me.keys("F1", "PgDown")
        assert me.front.scroller.verticalScrollBar().value() > 0

    use_app(scenario)


@pytest.mark.parametrize("page", PAGES)
def test_the_list_has_every_shortcut_of_a_screen_and_none_clash(page, use_app):
    listed = [
        QKeySequence(one).toString()
        for pages, shortcuts in SHORTCUTS.items()
        if page in pages or not pages
        for keys in shortcuts
        for one in keys.split()
    ]
    assert len(listed) == len(set(listed))

    async def scenario(me):
        await me.click(PAGES[page])
        keys = [one.key() for one in me.window.findChildren(QShortcut) if one.parent().isVisible()]
        keys += [button.shortcut() for button in me.visible(QAbstractButton)]
        live = [one.toString() for one in keys if not one.isEmpty()]
        assert len(live) == len(set(live))
        assert set(live) - set(listed) <= {"Ctrl+Enter"}

    use_app(scenario)
