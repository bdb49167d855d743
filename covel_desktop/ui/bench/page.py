"""The test bench's screen: the open set's cases, and the stored runs."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QWidget

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.runs import jobs, store
from covel_desktop.bench.runs.runner import Ending
from covel_desktop.bench.runs.store import Run, Status
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr, tr_count
from covel_desktop.playground.desk import Origin
from covel_desktop.playground.question_sets import labelled_examples
from covel_desktop.playground.task_drafts import new_task
from covel_desktop.ui.bench.active_run import ActiveRun
from covel_desktop.ui.bench.case_book import CaseBook
from covel_desktop.ui.bench.cases_view import CasesView
from covel_desktop.ui.bench.compare_view import CompareView
from covel_desktop.ui.bench.results_view import ResultsView
from covel_desktop.ui.bench.run_bar import RunBar
from covel_desktop.ui.bench.run_notices import RunNotices
from covel_desktop.ui.bench.shelf import Shelf
from covel_desktop.ui.bench.start_dialog import StartDialog
from covel_desktop.ui.bench.subject_bar import SubjectBar
from covel_desktop.ui.bench.task_dialog import TaskDialog
from covel_desktop.ui.bench.threshold_view import ThresholdView
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.playground.files import SetFiles
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.theme import SMALL
from covel_desktop.ui.widgets.buttons import Button, MenuButton, MenuEntry, Segments
from covel_desktop.ui.widgets.labels import Line
from covel_desktop.ui.widgets.layout import STRETCH, column, fill, row
from covel_desktop.ui.widgets.notices import EmptyState
from covel_desktop.ui.widgets.page import Page
from covel_desktop.ui.workspace import Workspace

_POLL_MILLISECONDS = 1000
_RUN_TABS = {"results": ResultsView, "threshold": ThresholdView, "compare": CompareView}


class BenchPage(Page):
    has_own_undo = True

    def __init__(self, workspace: Workspace) -> None:
        session = Session.of(workspace)
        self._new_run = Button(tr("New run…"), self._offer_new_run, "primary", "run")
        file = MenuButton(tr("File"), self._file_menu, "plain", "folder")
        samples = MenuButton(tr("Examples"), self._example_menu, "plain", "examples")
        summary = tr("Measure models on labelled cases, and choose a threshold.")
        super().__init__(workspace, tr("Test bench"), summary, file, samples, self._new_run)
        self._session = session
        self._book, self._files = CaseBook.of(session), SetFiles(session)
        self._shelf, self._preparing = Shelf(workspace, self), Latest(workspace)
        self._tab = "cases"
        titles = {
            "cases": tr("Cases"),
            "results": tr("Results"),
            "threshold": tr("Threshold"),
            "compare": tr("Compare"),
        }
        self._tabs = Segments(titles, self._tab)
        self._cases = CasesView(self._book, self._files, self)
        self._views: dict[str, QWidget] = {"cases": self._cases}
        self._about = Line(role="muted")
        self._edit_task = Button(tr("Edit the task…"), self._open_task, icon="edit")
        self._save = Button(tr("Save"), self._files.save, icon="download")
        self._run_bar, self._subject = RunBar(self._shelf), SubjectBar(self._shelf)
        self._active, self._notices = (
            ActiveRun(workspace),
            RunNotices(self._shelf, self._book, self._offer_more),
        )
        self._is_browsing = False
        self._browse = Button(
            tr("Look at earlier runs"), partial(self._set_browsing, True), icon="history"
        )
        self._no_runs = EmptyState(
            "bench",
            tr("Results appear here"),
            tr("They come when a run ends or is paused."),
            self._browse,
        )
        tabs = row(self._tabs, (self._about, 1), (self._run_bar, 1), self._edit_task, self._save)
        self._content = column(
            tabs, self._active, self._notices, self._subject, self._no_runs, STRETCH, gap=SMALL
        )
        self._content.insertWidget(self._content.count() - 1, self._cases, 99)
        fill(self.body, (self._content, 1))
        self.setAcceptDrops(True)
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._follow_file)
        self._tabs.picked.connect(self._show_tab)
        session.changed.connect(lambda: self._book.refresh() if self.isVisible() else None)
        session.opened.connect(partial(self._show_tab, "cases"))
        for signal in (session.reviewed, self._book.changed, self._shelf.changed):
            signal.connect(self._arrange)
        self._active.started.connect(partial(self._show_tab, "results"))
        self._active.started.connect(partial(self._set_browsing, False))
        self._shelf.changed.connect(self._point_out_a_crash, Qt.ConnectionType.SingleShotConnection)
        self._active.ended.connect(self._after_run)
        shortcuts: dict[str, Callable[[], object]] = {
            "Ctrl+Return": self._new_run.click,
            **{f"Alt+{n}": partial(self._show_tab, tab) for n, tab in enumerate(titles, start=1)},
            **{keys: action for keys, (_, _, action) in self._files.commands.items()},
        }
        for keys, action in shortcuts.items():
            QShortcut(QKeySequence(keys), self).activated.connect(action)
        self._arrange()

    def redraw(self) -> None:
        self._session.follow_home()
        self._book.refresh()
        self._shelf.relist()
        self._poll.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._poll.stop()

    @property
    def has_work_in_view(self) -> bool:
        return self._active.runner is not None

    def finish_editing(self) -> bool:
        self._session.flush()
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        self._show_tab("cases")
        self._cases.import_file(Path(event.mimeData().urls()[0].toLocalFile()))

    def _file_menu(self) -> list[MenuEntry]:
        first, *others = self._files.file_menu()
        begin = partial(self._files.replace, new_task(), Origin(), self._open_task)
        return [first, (tr("New task…"), "add", begin), *others]

    def _example_menu(self) -> list[MenuEntry]:
        return [
            (draft.name, "examples", partial(self._files.load_example, draft))
            for draft in labelled_examples().values()
        ]

    def _open_task(self) -> None:
        self._session.finish_typing()
        TaskDialog(self._book).open()

    def _follow_file(self) -> None:
        """Not under an open editor or menu, whose row would then be another case."""
        is_covered = QApplication.activeModalWidget() or QApplication.activePopupWidget()
        if not (is_covered or self._cases.is_editing):
            self._book.refresh()

    def _show_tab(self, tab: str) -> None:
        self._session.finish_typing()
        self._tab = tab
        self._tabs.select(tab)
        # Else the focus would jump from a hidden table to the first button.
        if self.isVisible() and not self._tabs.isAncestorOf(QApplication.focusWidget() or self):
            self.setFocus()
        self._arrange()
        if tab == "cases" and self.window().focusWidget() is self:
            self._cases.setFocus()

    def _point_out_a_crash(self) -> None:
        if (run := self._shelf.run) and run.entry.status is Status.INTERRUPTED:
            self._show_tab("results")

    def _set_browsing(self, is_browsing: bool) -> None:
        self._is_browsing = is_browsing
        self._arrange()

    def _arrange(self) -> None:
        book, on_cases, is_running = (
            self._book,
            self._tab == "cases",
            self._active.runner is not None,
        )
        # While calls are being made, an older run's figures would be taken for the new one's.
        is_waiting = is_running and not self._is_browsing
        has_run = not (on_cases or is_waiting) and self._shelf.run is not None
        if has_run and self._tab not in self._views:
            self._views[self._tab] = view = _RUN_TABS[self._tab](self._shelf, book, self)
            self._content.insertWidget(self._content.count() - 1, view, 99)
        for tab, shown in self._views.items():
            shown.setVisible(tab == self._tab and (on_cases or has_run))
        self._run_bar.setVisible(has_run)
        self._notices.setVisible(has_run and not is_running)
        self._browse.setVisible(is_running and self._shelf.run is not None)
        self._subject.setVisible(has_run and self._subject.has_choices)
        self._no_runs.setVisible(not (on_cases or has_run))
        self._about.setVisible(not has_run)
        self._edit_task.setVisible(self._session.draft.is_task and not has_run)
        self._about.display(self._describe_set() if on_cases else "")
        self._save.setVisible(self._session.has_unsaved_work or bool(self._session.desk.case_edits))
        self._new_run.setEnabled(not is_running and book.source is not None and len(book.sheet) > 0)

    def _describe_set(self) -> str:
        if not (source := self._book.source):
            return ""
        count = tr_count("{count:,} case", "{count:,} cases", len(self._book.sheet))
        return " · ".join(filter(None, [count, Path(source.cases_path).name, source.name]))

    def _offer_new_run(self) -> None:
        async def offer() -> None:
            source = await self._book.current()
            StartDialog(self._session, tr("New run"), source, self._active.start).open()

        self.finish_editing()
        self._preparing.start(offer)

    def _offer_more(self, title: str, slots_of: Callable[[Run], Ints]) -> None:
        def job_of(run_id: int) -> jobs.Job:
            run = store.load(run_id)
            if not len(slots := slots_of(run)):
                raise CovelError(tr("Nothing is left to ask."))
            return jobs.continued_job(run, [slots], run.snapshot.pace)

        async def offer() -> None:
            if run := self._shelf.run:
                job = await asyncio.to_thread(job_of, run.entry.id)
                StartDialog(self._session, title, job, self._active.start).open()

        self._preparing.start(offer)

    def _after_run(self, ending: Ending | None) -> None:
        if ending is None:
            self._arrange()
            self._shelf.relist()
            return
        self._shelf.take(ending.run)
        if ending.error and not self.isVisible():
            self.workspace.complain(ending.error)
        elif ending.run.entry.status is Status.FINISHED:
            self.workspace.announce(tr("The run has finished"))
