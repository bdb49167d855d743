"""The right-hand column: whatever the last run has come to."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QProgressBar, QWidget

from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.gateway import Attempt, AttemptEnd, Hooks
from covel_desktop.i18n import tr
from covel_desktop.ui.theme import MEDIUM, SMALL
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.gradual import Gradual
from covel_desktop.ui.widgets.labels import Paragraph
from covel_desktop.ui.widgets.layout import Card, Scroller, clear, column, fill
from covel_desktop.ui.widgets.notices import Banner, EmptyState
from covel_desktop.ui.workspace import Workspace

_MENDED_UNDER_PROVIDERS = (Kind.AUTH, Kind.MISSING_KEY, Kind.NOT_FOUND, Kind.UNREACHABLE)


class RunProgress(Card, Hooks):
    def __init__(self) -> None:
        super().__init__(gap=SMALL)
        self._doing = Paragraph()
        self._last_failure = Paragraph(role="hint")
        fill(self.body, self._doing, QProgressBar(textVisible=False, maximum=0), self._last_failure)
        self.hide()

    def begin(self) -> None:
        self._doing.display(tr("Starting…"))
        self._last_failure.display("")
        self.show()

    def attempt_started(self, attempt: Attempt) -> None:
        if attempt.is_fallback:
            self._doing.display(tr("Asking the fallback, {model}…", model=attempt.model))
        else:
            self._doing.display(tr("Asking {model}…", model=attempt.model))

    def attempt_ended(self, attempt: Attempt, end: AttemptEnd) -> None:
        if end.error:
            text = tr("Try {number} failed. {why}", number=attempt.number, why=end.error.cause)
            self._last_failure.display(text)


class Results(Scroller):
    def __init__(
        self, workspace: Workspace, install: QWidget, load_example: Callable[[], None]
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._drawing = Gradual(self)
        self.progress = RunProgress()
        self._failure = column()
        self.stale = Banner("info")
        """For the page to place above this column, where it cannot scroll away."""
        self._answers = column(gap=MEDIUM)
        self.example_button = Button(tr("Load an example"), load_example, icon="examples")
        self.invitation = EmptyState(
            "playground",
            tr("Probabilities appear here"),
            tr("Write a state and a question, then press Ctrl+Enter."),
            self.example_button,
        )
        fill(
            self.body,
            install,
            self.progress,
            self._failure,
            self._answers,
            self.invitation,
        )

    @property
    def is_blank(self) -> bool:
        return self.progress.isHidden() and not (self._answers.count() or self._failure.count())

    def forget(self) -> None:
        self.show_answers([])
        self.forget_failure()

    def forget_failure(self) -> None:
        clear(self._failure)

    def begin(self) -> None:
        self.forget_failure()
        self.progress.begin()
        self.verticalScrollBar().setValue(0)

    def show_answers(self, cards: Iterable[QWidget]) -> None:
        clear(self._answers)
        self._drawing.start(map(self._answers.addWidget, cards))

    def show_failure(self, error: CovelError) -> None:
        """The old answers go: beside a failure they would pass for new ones."""
        self.forget()
        actions = []
        if error.kind in _MENDED_UNDER_PROVIDERS:
            open_providers = partial(
                self._workspace.provider_requested.emit, error.details["provider"]
            )
            actions.append(Button(tr("Open Providers & Models"), open_providers))
        self._failure.addWidget(Banner("error", error.cause, error.advice, *actions))

    def mark_stale(self, is_stale: bool) -> None:
        text = tr("These answers are from before your last change.")
        self.stale.display(text if is_stale and self._answers.count() else "")
