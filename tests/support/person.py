"""Uses the window as a person would: by what is visible, with real clicks and keys."""

import asyncio

from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

from covel_desktop.ui.widgets.gradual import Gradual

PATIENCE_SECONDS = 20
LEFT = Qt.MouseButton.LeftButton
CONTROL = Qt.KeyboardModifier.ControlModifier


class Person:
    def __init__(self, qtbot, window, workspace):
        self.bot = qtbot
        self.window = window
        self.workspace = workspace

    @property
    def front(self):
        return QApplication.activeModalWidget() or self.window

    def visible(self, kind, inside=None):
        """From the top down."""
        root = inside or self.front
        found = [widget for widget in root.findChildren(kind) if widget.isVisible()]
        return sorted(found, key=lambda widget: widget.mapTo(root, widget.rect().topLeft()).y())

    def find(self, name, index=0, kind=QWidget):
        named = [widget for widget in self.visible(kind) if widget.accessibleName() == name]
        assert named, f"nothing visible is named {name!r}"
        return named[index]

    def can_see(self, name, kind=QAbstractButton):
        return any(widget.accessibleName() == name for widget in self.visible(kind))

    def reads(self, inside=None):
        labels = self.visible(QLabel, inside)
        return "\n".join(label.accessibleName() or label.text() for label in labels)

    async def settle(self):
        await asyncio.sleep(0.02)
        # A change of home ends the window.
        for drawing in self.window.findChildren(Gradual) if isValid(self.window) else []:
            drawing.finish()
        await asyncio.sleep(0.005)

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not condition():
                await asyncio.sleep(0.01)
        await self.settle()

    async def sees(self, words):
        try:
            await self.until(lambda: words in self.reads())
        except TimeoutError:
            raise AssertionError(f"{words!r} never appeared in:\n{self.reads()}") from None

    async def click(self, name, index=0):
        button = self.find(name, index, QAbstractButton)
        assert button.isEnabled(), f"{name!r} is disabled"
        self.bot.mouseClick(button, LEFT, pos=button.rect().center())
        await self.settle()

    async def type(self, name, text, index=0):
        field = self.find(name, index)
        assert isinstance(field, QLineEdit | QPlainTextEdit)
        assert field.isEnabled()
        field.window().activateWindow()
        field.setFocus()
        await self.until(field.hasFocus)
        field.selectAll()
        self.bot.keyClick(field, Qt.Key.Key_Delete)
        await self.write(text)

    async def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.front.activateWindow()
        await self.until(self.front.isActiveWindow)
        self.bot.keyClick(QApplication.focusWidget() or self.front, key, modifier)
        await self.settle()

    async def keys(self, *chords):
        for chord in chords:
            combination = QKeySequence(chord)[0]
            await self.press(combination.key(), combination.keyboardModifiers())

    async def write(self, text):
        """Wherever the caret is."""
        field = QApplication.focusWidget()
        if text.isascii() and text.isprintable():
            self.bot.keyClicks(field, text)
        else:
            composed = QInputMethodEvent()
            composed.setCommitString(text)
            QApplication.sendEvent(field, composed)
        await self.settle()

    async def paste(self, text):
        QApplication.clipboard().setText(text)
        await self.keys("Ctrl+V")

    def texts(self, name):
        return [one.text() for one in self.visible(QWidget) if one.accessibleName() == name]

    async def run(self):
        await self.press(Qt.Key.Key_Return, CONTROL)

    def choices(self, name):
        picker = self.find(name, kind=QComboBox)
        rows = range(picker.count())
        return [picker.itemText(row) for row in rows if picker.model().item(row).isEnabled()]

    async def pick(self, name, label, index=0):
        picker = self.find(name, index, QComboBox)
        row = picker.findText(label, Qt.MatchFlag.MatchStartsWith)
        assert row >= 0, f"{label!r} is not among {self.choices(name)}"
        self.bot.mouseClick(picker, LEFT)
        await self.until(picker.view().isVisible)
        picker.view().setCurrentIndex(picker.model().index(row, 0))
        self.bot.keyClick(picker.view(), Qt.Key.Key_Return)
        await self.settle()

    async def choose_from_menu(self, button, label, index=0):
        await self.click(button, index)
        menu = QApplication.activePopupWidget()
        action = next(one for one in menu.actions() if one.text().partition("\t")[0] == label)
        self.bot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        await self.settle()

    async def select(self, name, key):
        items = self.find(name, kind=QListWidget)
        await self.click_row(items, [row.id for row in items.rows].index(key))

    async def click_row(self, items, number):
        items.scrollToItem(items.item(number))
        items.setFocus()
        place = items.visualItemRect(items.item(number)).center()
        self.bot.mouseClick(items.viewport(), LEFT, pos=place)
        await self.settle()

    def listed(self, name):
        return [row.id for row in self.find(name, kind=QListWidget).rows]

    async def select_provider(self, provider_id):
        await self.select("Providers", provider_id)

    async def open_purpose(self, name):
        await self.click("Purposes")
        await self.select("Purposes", name)

    async def enter(self, name, text):
        await self.type(name, text)
        await self.press(Qt.Key.Key_Return)

    async def choose_file(self, path):
        await self.until(lambda: isinstance(self.front, QFileDialog))
        box = self.front.findChild(QLineEdit, "fileNameEdit")
        box.setText(str(path))
        self.bot.keyClick(box, Qt.Key.Key_Return)
        await self.settle()

    async def open_health_check(self):
        self.bot.mouseClick(self.window.findChild(QAbstractButton, "problems"), LEFT)
        await self.settle()
