"""Questions on the left, answers on the right."""

import asyncio
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu

from covel_desktop.builtin.folder import NotInstalled
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.questions import EvaluationRequest, RequestError
from covel_desktop.i18n import tr
from covel_desktop.playground.draft import Draft, DraftError
from covel_desktop.playground.question_sets import QuestionSet, examples
from covel_desktop.playground.targets import BUILTIN_KEY, Target, evaluation_targets
from covel_desktop.ui.playground.answers import answer_cards
from covel_desktop.ui.playground.editor import DraftEditor
from covel_desktop.ui.playground.install_card import InstallCard
from covel_desktop.ui.playground.results import Results
from covel_desktop.ui.theme import MEDIUM, SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.dialogs import confirm
from covel_desktop.ui.widgets.home_banner import HomeBanner
from covel_desktop.ui.widgets.inputs import Entry, Picker, Tick
from covel_desktop.ui.widgets.layout import column, fill, row
from covel_desktop.ui.widgets.page import Page
from covel_desktop.ui.workspace import Workspace

_AUTOSAVE_MILLISECONDS = 800


class PlaygroundPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        example_button = Button(tr("Examples"), icon="examples")
        summary = tr("Ask an evaluation model about a state, and see how likely each answer is.")
        super().__init__(workspace, tr("Playground"), summary, example_button)
        self._running: asyncio.Task[None] | None = None
        self._run_once_installed = False
        self._answered: object = None
        self._targets: dict[str, Target] = {}
        self._autosave = QTimer(self, singleShot=True, interval=_AUTOSAVE_MILLISECONDS)
        self._trouble = HomeBanner(workspace)
        self._editor = DraftEditor(workspace, Draft.load() or Draft())
        self._picker = Picker(tr("Purpose or model to ask"))
        self._fallback = Tick(tr("Use the purpose's fallbacks if it fails"))
        self._fallback.setAccessibleName(self._fallback.text())
        self._fallback.setChecked(True)
        self._run_button = Button(tr("Run"), self._run_or_cancel, "primary", "run")
        self._run_button.setToolTip(tr("Ctrl+Enter runs; Esc cancels"))
        self._install = InstallCard(workspace)
        self._results = Results(
            workspace, self._install, lambda: self._load(next(iter(examples().values())))
        )
        asking = column(row((self._picker, 1), self._run_button), self._fallback, gap=SMALL)
        right = column(asking, self._results.stale, (self._results, 1), gap=MEDIUM)
        fill(self.body, self._trouble, (row((self._editor, 1), (right, 1), gap=MEDIUM), 1))

        self._examples = QMenu(self)
        self._examples.aboutToShow.connect(self._list_examples)
        example_button.drop_down(self._examples)
        self._autosave.timeout.connect(self._save_draft)
        self._editor.edited.connect(self._after_edit)
        self._picker.activated.connect(lambda: self.select(self._picker.value()))
        self._install.installed.connect(self._after_install)
        for keys, action in (
            ("Ctrl+Return", self._run),
            ("Ctrl+Enter", self._run),
            ("Esc", self._cancel),
        ):
            QShortcut(QKeySequence(keys), self).activated.connect(action)

    def redraw(self) -> None:
        self._trouble.describe()
        self._targets = {target.key: target for target in evaluation_targets(self.workspace.home)}
        entries: list[Entry] = []
        for heading, are_purposes in ((tr("Purposes"), True), (tr("Models"), False)):
            group = [t for t in self._targets.values() if (t.purpose is not None) is are_purposes]
            if group:
                entries += [(f"— {heading} —", None), *((t.label, t.key) for t in group)]
        chosen = self._editor.draft.target
        self._picker.offer(
            entries, chosen if chosen in self._targets else next(iter(self._targets))
        )
        self._show_state()

    @property
    def has_work_in_view(self) -> bool:
        return not self._results.is_blank or self._install.is_busy

    def finish_editing(self) -> bool:
        if self._autosave.isActive():
            self._save_draft()
        return True

    def select(self, key: str) -> None:
        self._editor.draft.target = key
        self._results.forget_failure()
        self._autosave.start()
        self.redraw()

    @property
    def _target(self) -> Target:
        return self._targets[self._picker.value()]

    def _show_state(self) -> None:
        is_builtin = self._target.key == BUILTIN_KEY
        needs_model = is_builtin and bool(self.workspace.gateway.builtin.folder.missing())
        self._install.setVisible(needs_model or self._install.is_busy)
        self._results.invitation.setVisible(self._results.is_blank)
        self._describe_draft()
        self._fallback.setVisible(self._target.has_fallback)
        self._editor.describe_for(is_builtin)
        self._run_button.display(*((tr("Cancel"), "stop") if self._running else (tr("Run"), "run")))
        if not is_builtin:
            self.workspace.tasks.start(self.workspace.gateway.warm_up())

    def _asked(self) -> object:
        return self._target, self._editor.draft.content()

    def _after_edit(self) -> None:
        self._autosave.start()
        self._describe_draft()

    def _describe_draft(self) -> None:
        self._results.example_button.setVisible(not self._editor.draft.questions)
        is_idle = self._running is None and self._install.isHidden()
        self._results.mark_stale(is_idle and self._asked() != self._answered)

    def _save_draft(self) -> None:
        self._autosave.stop()
        self.workspace.attempt(self._editor.draft.save)

    def _list_examples(self) -> None:
        self._examples.clear()
        for example in examples().values():
            self._examples.addAction(example.name, partial(self._load, example))
        self._examples.addSeparator()
        self._examples.addAction(
            tr("Start from blank"), lambda: self._replace(Draft(), tr("Cleared"))
        )

    def _load(self, example: QuestionSet) -> None:
        self._replace(Draft.of(example.request), tr("Loaded “{name}”", name=example.name))

    def _replace(self, draft: Draft, announcement: str) -> None:
        previous = self._editor.draft
        draft.target = previous.target

        def replace() -> None:
            self._editor.load(draft)
            self._results.forget()
            self._show_state()
            if is_own_work:
                self.workspace.announce(announcement, lambda: self._editor.load(previous))

        untouched = (Draft(), *(Draft.of(example.request) for example in examples().values()))
        is_own_work = all(previous.content() != other.content() for other in untouched)
        if is_own_work:
            text = tr("Your state and questions in the playground will be replaced.")
            confirm(self.window(), tr("Are you sure?"), text, tr("Replace"), replace)
        else:
            replace()

    def _after_install(self) -> None:
        self._show_state()
        if self._run_once_installed and self._target.key == BUILTIN_KEY:
            self._run()
        else:
            self.workspace.announce(tr("The built-in model is ready"))

    def _run_or_cancel(self) -> None:
        (self._cancel if self._running else self._run)()

    def _cancel(self) -> None:
        if self._running:
            self._running.cancel()

    def _run(self) -> None:
        if self._running:
            return
        # Text that an input method is still composing is not in its field yet.
        QGuiApplication.inputMethod().commit()
        self._editor.clear_errors()
        try:
            request = self._editor.draft.to_request()
        except DraftError as error:
            self._editor.show_error(error)
            return
        self._run_once_installed = False
        self._results.begin()
        self._running = self.workspace.tasks.start(self._ask(request, self._target, self._asked()))
        self._running.add_done_callback(self._after_run)
        self._show_state()

    async def _ask(self, request: EvaluationRequest, target: Target, asked: object) -> None:
        gateway = self.workspace.gateway
        gateway.hooks.append(self._results.progress)
        try:
            reply = await gateway.evaluate(
                request.state,
                request.questions,
                purpose=target.purpose,
                model=target.model,
                fallback=self._fallback.isChecked(),
            )
        except NotInstalled:
            self._run_once_installed = True
            self._install.ask_for_attention()
        except CovelError as error:
            self._results.show_failure(error)
            if isinstance(error, RequestError):
                self._editor.show_error(self._editor.draft.locate(error))
        else:
            self._answered = asked
            self._results.show_answers(answer_cards(self.workspace, request, reply))
        finally:
            gateway.hooks.remove(self._results.progress)

    def _after_run(self, _: asyncio.Task[None]) -> None:
        self._running = None
        self._results.progress.hide()
        self._show_state()
