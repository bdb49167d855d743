"""The main window: a sidebar, one screen at a time, and a status strip."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QTimer, QTranslator
from PySide6.QtGui import QCloseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QStackedWidget, QWidget

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.first_run import needs_welcome
from covel_desktop.i18n import current_language
from covel_desktop.ui.providers.page import ProvidersPage
from covel_desktop.ui.shell.choices import Choices
from covel_desktop.ui.shell.game_watch import GameWatch, ReloadNotice
from covel_desktop.ui.shell.placement import placement_of, restore_placement
from covel_desktop.ui.shell.preloading import preload
from covel_desktop.ui.shell.sidebar import Sidebar
from covel_desktop.ui.shell.status_strip import StatusStrip
from covel_desktop.ui.theme import apply_theme
from covel_desktop.ui.widgets.layout import column, row
from covel_desktop.ui.widgets.page import Page
from covel_desktop.ui.widgets.tab_order import move_focus
from covel_desktop.ui.widgets.toast import Toast
from covel_desktop.ui.workspace import Workspace

_POLL_MILLISECONDS = 1000
_PAUSE_SECONDS = 0.05


def _make_page(name: str, workspace: Workspace) -> Page:
    """Only the first screen is imported at launch."""
    if name == "purposes":
        from covel_desktop.ui.purposes.page import PurposesPage

        return PurposesPage(workspace)
    if name == "playground":
        from covel_desktop.ui.playground.page import PlaygroundPage

        return PlaygroundPage(workspace)
    if name == "bench":
        from covel_desktop.ui.bench.page import BenchPage

        return BenchPage(workspace)
    if name == "decisions":
        from covel_desktop.ui.decisions.page import DecisionsPage

        return DecisionsPage(workspace)
    return ProvidersPage(workspace)


class MainWindow(QMainWindow):
    def __init__(self, application: QApplication, workspace: Workspace) -> None:
        super().__init__()
        self.closed = asyncio.Event()
        self.next_home: Path | None = None
        """Where to open again, once this window has closed."""
        self._application = application
        self._workspace = workspace
        self._page_name = "providers"
        self._qt_words = QTranslator(self)
        self.setWindowTitle("Covel Desktop")
        restore_placement(self, workspace.preferences.window)
        self._choices = Choices(workspace, self._has_work_in_view, self)
        self._choices.theme_changed.connect(self._apply_theme)
        self._choices.language_changed.connect(self._build)
        self._choices.home_chosen.connect(self._move_to)
        application.styleHints().colorSchemeChanged.connect(self._apply_theme)
        workspace.provider_requested.connect(partial(self._open_page, "providers"))
        workspace.playground_requested.connect(partial(self._open_page, "playground"))
        workspace.bench_requested.connect(partial(self._open_page, "bench"))
        workspace.purpose_requested.connect(partial(self._open_page, "purposes"))
        workspace.finish_editing = self._finish_editing
        self._build()
        # Polled: a file watcher loses a file that is replaced, and a folder that is not there yet.
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(workspace.store.refresh)
        self._poll.start()

    async def prepare(self) -> None:
        """Build the two largest screens ahead, since building and showing one at once stalls."""
        await preload()
        # The first time that Qt hands over an object of its own, PySide builds many more classes.
        self.style()
        await asyncio.sleep(_PAUSE_SECONDS)
        from covel_desktop.ui.playground.session import Session

        # Opening the screen will say why the draft cannot be read.
        with suppress(CovelError):
            Session.of(self._workspace)
            for name in ("playground", "bench"):
                await asyncio.sleep(_PAUSE_SECONDS)
                self._page(name)

    def welcome_if_new(self) -> None:
        if needs_welcome(self._workspace.home, self._workspace.preferences):
            self._sidebar.menu.open_welcome()

    def closeEvent(self, event: QCloseEvent) -> None:
        # Accepting would let Qt stop the loop before running calls have been ended.
        event.ignore()
        if self._finish_editing():
            self._leave()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._toast.place()

    def _build(self) -> None:
        """Every visible string is read here, so a change of language builds it all again."""
        workspace = self._workspace
        self._apply_theme()
        self._application.removeTranslator(self._qt_words)
        qt_folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if self._qt_words.load(f"qtbase_{current_language()}", qt_folder):
            self._application.installTranslator(self._qt_words)
        self._pages: dict[str, Page] = {}
        content = QWidget(self)
        workspace.screens = self._stack = QStackedWidget(content)
        self._sidebar = Sidebar(workspace, self._choices)
        game = GameWatch(workspace, content)
        screen = column((self._stack, 1), ReloadNotice(game), gap=0)
        above = row(self._sidebar, (screen, 1), gap=0)
        column((above, 1), StatusStrip(workspace, game), gap=0, on=content)
        self._toast = Toast(content, lambda: self._pages[self._page_name].title_area())
        workspace.announced.connect(self._toast.display)
        self._sidebar.page_picked.connect(self._toast.drop_error)
        self._sidebar.page_picked.connect(self._open_page)
        self.setCentralWidget(content)
        self._open_page(self._page_name)

    def _finish_editing(self) -> bool:
        self._application.inputMethod().commit()
        page = self._stack.currentWidget()
        return page.finish_editing() if isinstance(page, Page) else True

    def _page(self, name: str) -> Page:
        if name not in self._pages:
            self._pages[name] = _make_page(name, self._workspace)
            self._stack.addWidget(self._pages[name])
        return self._pages[name]

    def _open_page(self, name: str, selection: str = "") -> None:
        if self._finish_editing() and self._workspace.attempt(partial(self._page, name)):
            self._stack.setCurrentWidget(self._pages[name])
            self._pages[name].setFocus()
            self._toast.take_undo_key(not self._pages[name].has_own_undo)
            self._page_name = name
            self._toast.place()
            if selection:
                self._pages[name].select(selection)
        self._sidebar.mark_page(self._page_name)

    def _apply_theme(self) -> None:
        apply_theme(self._application, self._workspace.preferences.theme)

    def _has_work_in_view(self) -> bool:
        return any(page.has_work_in_view for page in self._pages.values())

    def _move_to(self, folder: Path) -> None:
        self.next_home = folder
        self._leave()

    def _leave(self) -> None:
        if self.isVisible():
            self._workspace.preferences.window = placement_of(self)
            self._workspace.attempt(self._workspace.preferences.save)
        self._poll.stop()
        for dialog in reversed(self.findChildren(QDialog)):
            dialog.done(QDialog.DialogCode.Rejected)
        self.hide()
        self.closed.set()
