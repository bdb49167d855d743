from PySide6.QtGui import QFontInfo
from PySide6.QtWidgets import QApplication

from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.inputs import TextInput
from covel_desktop.ui.widgets.labels import Paragraph, Picture
from covel_desktop.ui.widgets.notices import Banner


async def show(me, widget):
    dialog = Dialog(me.window, "Shown")
    dialog.compose(widget, buttons=[dialog.close_button()])
    dialog.open()
    await me.settle()


def test_only_chinese_puts_a_chinese_font_first(use_app):
    async def scenario(me):
        font = QApplication.font()
        assert QFontInfo(font).family() == font.families()[0]
        await me.choose_from_menu("English", "简体中文")
        await me.until(lambda: me.can_see("简体中文"))
        assert me.find("简体中文").font().families()[0] == "Microsoft YaHei UI"

    use_app(scenario)


def test_a_banners_icon_is_level_with_its_text(use_app):
    async def scenario(me):
        banner = Banner("info", "One line", beside=Button("Done"))
        await show(me, banner)
        icon, text = (me.visible(kind, banner)[0].geometry() for kind in (Picture, Paragraph))
        assert abs(icon.center().y() - text.center().y()) <= 2

    use_app(scenario)


def test_a_box_that_opens_full_scrolls_only_up_and_down(use_app):
    async def scenario(me):
        box = TextInput("Long", text="many words " * 400)
        await show(me, box)
        assert box.verticalScrollBar().isVisible()
        assert not box.horizontalScrollBar().isVisible()

    use_app(scenario)
