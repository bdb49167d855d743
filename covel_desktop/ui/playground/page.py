"""Questions on the left, answers on the right."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from covel_desktop.builtin.folder import NotInstalled
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.i18n import tr
from covel_desktop.playground import history
from covel_desktop.playground.asking import ask
from covel_desktop.playground.checks import Review
from covel_desktop.playground.desk import Origin, digest_of
from covel_desktop.playground.documents import from_document, to_document, wording
from covel_desktop.playground.question_sets import examples, task_notice
from covel_desktop.playground.runs import Asking, Run
from covel_desktop.ui.playground.editor import DraftEditor
from covel_desktop.ui.playground.files import SetFiles
from covel_desktop.ui.playground.install_card import InstallCard
from covel_desktop.ui.playground.results import Results
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.playground.target_pickers import TargetPickers
from covel_desktop.ui.theme import MEDIUM, SMALL
from covel_desktop.ui.widgets.buttons import Button, MenuButton
from covel_desktop.ui.widgets.home_banner import HomeBanner
from covel_desktop.ui.widgets.layout import column, fill, row
from covel_desktop.ui.widgets.notices import EmptyState
from covel_desktop.ui.widgets.page import Page
from covel_desktop.ui.workspace import Workspace

WithRequest = Callable[[EvaluationRequest, Review], Awaitable[None]]


class PlaygroundPage(Page):
    has_own_undo = True

    def __init__(self, workspace: Workspace) -> None:
        session = Session.of(workspace)
        actions = (
            MenuButton(tr("File"), lambda: self._files.file_menu(), "plain", "folder"),
            MenuButton(tr("Examples"), lambda: self._files.example_menu(), "plain", "examples"),
            Button(tr("Earlier runs"), self._open_history, icon="history"),
            Button(tr("Get the code"), partial(self._start, self._open_code), icon="code"),
        )
        super().__init__(
            workspace, tr("Playground"), tr("Try questions on evaluation models."), *actions
        )
        self._running: asyncio.Task[None] | None = None
        self._run_once_installed = False
        self._session = session
        self._trouble = HomeBanner(workspace)
        self._run_button = Button(tr("Run"), self._run_or_cancel, "primary", "run")
        self._run_button.setToolTip(tr("Ctrl+Enter runs; Esc cancels"))
        probe = Button(tr("Stability…"), partial(self._start, self._open_probe), "link", "test")
        self._targets = TargetPickers(session, self._run_button, probe)
        self._install: InstallCard | None = None
        self._above = column(self._targets.others, gap=SMALL)
        self._work = QWidget(self)
        self._results = Results(session, self._work, self._above, self._load_first_example)
        self._files = SetFiles(session)
        right = column(self._targets, self._results.stale, (self._results, 1), gap=SMALL)
        editor = DraftEditor(session, self._work)
        row((editor, 1), (right, 1), gap=MEDIUM, on=self._work)
        self._task_notice: EmptyState | None = None
        fill(self.body, self._trouble, (self._work, 1))
        session.changed.connect(self._show_kind_of_set)
        self._show_kind_of_set()
        self.setFocusProxy(editor)
        self.setAcceptDrops(True)
        session.opened.connect(self._after_replacing)
        session.targets_changed.connect(self._show_state)
        shortcuts: dict[str, Callable[[], object]] = {
            "Ctrl+Return": self._run,
            "Ctrl+Enter": self._run,
            "Esc": self._cancel,
            "Ctrl+R": actions[2].click,
            "Ctrl+G": actions[3].click,
            "Ctrl+I": self._results.inspect,
            **{keys: action for keys, (_, _, action) in self._files.commands.items()},
        }
        for keys, action in shortcuts.items():
            QShortcut(QKeySequence(keys), self).activated.connect(action)

    def redraw(self) -> None:
        self._trouble.describe()
        self._session.follow_home()

    @property
    def has_work_in_view(self) -> bool:
        return not self._results.is_blank or bool(self._install and self._install.is_busy)

    def finish_editing(self) -> bool:
        self._session.flush()
        return True

    def select(self, key: str) -> None:
        self._session.set_targets([key])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        self._files.open(Path(event.mimeData().urls()[0].toLocalFile()))

    def _show_kind_of_set(self) -> None:
        is_task = self._session.draft.is_task
        if is_task and self._task_notice is None:
            self._task_notice = EmptyState(
                "bench",
                tr("A task is open"),
                task_notice(),
                Button(
                    tr("Go to the test bench"),
                    partial(self.workspace.bench_requested.emit, ""),
                    "primary",
                ),
                Button(tr("Write questions instead"), self._files.commands["Ctrl+N"][2]),
            )
            self.body.addWidget(self._task_notice, 1, Qt.AlignmentFlag.AlignTop)
        if self._task_notice:
            self._task_notice.setVisible(is_task)
            self._work.setVisible(not is_task)

    def _show_state(self) -> None:
        targets, gateway = self._session.targets, self.workspace.gateway
        needs_model = any(one.is_builtin for one in targets) and bool(
            gateway.builtin.folder.missing()
        )
        if needs_model or self._install:
            self._install_card().setVisible(needs_model or self._install_card().is_busy)
        self._run_button.display(*((tr("Cancel"), "stop") if self._running else (tr("Run"), "run")))
        if not all(one.is_builtin for one in targets):
            self.workspace.tasks.start(gateway.warm_up())

    def _install_card(self) -> InstallCard:
        if self._install is None:
            self._install = InstallCard(self.workspace)
            self._install.installed.connect(self._after_install)
            self._above.addWidget(self._install)
        return self._install

    def _load_first_example(self) -> None:
        self._files.load_example(next(iter(examples().values())).draft)

    def _after_replacing(self) -> None:
        self._cancel()
        self._results.forget()

    def _after_install(self) -> None:
        self._show_state()
        if self._run_once_installed and any(one.is_builtin for one in self._session.targets):
            self._run()
        else:
            self.workspace.announce(tr("The built-in model is ready"))

    def _start(self, work: WithRequest) -> asyncio.Task[None]:
        async def if_valid() -> None:
            if checked := await self._session.checked_request():
                await work(*checked)

        return self.workspace.tasks.start(if_valid())

    def _run_or_cancel(self) -> None:
        (self._cancel if self._running else self._run)()

    def _cancel(self) -> None:
        if self._running:
            self._running.cancel()

    def _run(self) -> None:
        if not self._running:
            self._run_once_installed = False
            self._running = self._start(self._ask_all)
            self._running.add_done_callback(self._after_run)
            self._show_state()

    async def _ask_all(self, request: EvaluationRequest, review: Review) -> None:
        targets, workspace = self._session.targets, self.workspace
        asked = {
            key: value
            for key, value in to_document(review.draft).items()
            if key in ("state", "questions")
        }
        askings = [Asking(one.key, one.label) for one in targets]
        run = Run(asked, askings, review.draft.name, self._session.desk.origin.path)
        run.request = request
        fallback, show = self._targets.fallback.isChecked(), partial(self._results.follow, run)
        self._results.begin(run, review.wording)

        async def ask_one(position: int) -> None:
            try:
                await ask(
                    workspace.gateway,
                    request,
                    targets[position],
                    run.askings[position],
                    fallback=fallback,
                    in_company=len(targets) > 1,
                    on_progress=show,
                )
            except NotInstalled:
                self._run_once_installed = True
                self._install_card().ask_for_attention()

        try:
            async with asyncio.TaskGroup() as group:
                for position in range(len(targets)):
                    group.create_task(ask_one(position))
        finally:
            self._results.finish(run)
            was_sent = any(
                one.result or (one.failure and one.tries and one.tries[0].request)
                for one in run.askings
            )
            if was_sent and workspace.preferences.keeps_history:
                self._session.store_later(partial(history.remember, run, workspace.home.hide_keys))

    def _after_run(self, task: asyncio.Task[None]) -> None:
        if task.cancelled() and len(self._session.targets) == 1:
            self.workspace.announce(tr("Cancelled."))
        self._running = None
        self._show_state()

    async def _open_code(self, request: EvaluationRequest, review: Review) -> None:
        from covel_desktop.ui.playground.code_dialog import CodeDialog

        CodeDialog(self._session, request, self._results.run).open()

    async def _open_probe(self, request: EvaluationRequest, review: Review) -> None:
        from covel_desktop.ui.playground.stability_dialog import StabilityDialog

        StabilityDialog(self._session, request).open()

    def _open_history(self) -> None:
        from covel_desktop.ui.playground.history_dialog import HistoryDialog

        compare = (
            self._results.compare_with if self._results.run and self._results.run.answered else None
        )
        HistoryDialog(self._session, self._reopen, compare).open()

    def _reopen(self, run: Run) -> None:
        desk = self._session.desk
        # An earlier wording of the set that is open stays tied to its file.
        is_same_set = bool(run.path) and run.path == desk.origin.path
        outer = desk.draft.outer if is_same_set else {"name": run.name} if run.name else {}
        draft = from_document(outer | run.document, desk.draft if is_same_set else None)
        origin = desk.origin if is_same_set else Origin(draft_digest=digest_of(draft))
        self._files.replace(draft, origin, partial(self._results.show_run, run, wording(draft)))
