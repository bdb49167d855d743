"""The run that is under way, with its progress and the buttons that end it."""

import asyncio
from contextlib import suppress

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar

from covel_desktop.bench.runs.jobs import Job
from covel_desktop.bench.runs.runner import Ending, Runner
from covel_desktop.contract.errors import CovelError
from covel_desktop.gateway import Gateway
from covel_desktop.gateway.spending import Caps
from covel_desktop.i18n import tr
from covel_desktop.ui.theme import SMALL, TIGHT
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.labels import Line, Paragraph
from covel_desktop.ui.widgets.layout import Card, column, fill, row
from covel_desktop.ui.workspace import Workspace

_REDRAW_MILLISECONDS = 250


class ActiveRun(Card):
    started = Signal()
    ended = Signal(object)
    """With an `Ending`, or None if it could not begin."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(gap=SMALL)
        self._workspace = workspace
        self.runner: Runner | None = None
        self._title, self._figures = Line(role="strong"), Line(role="muted")
        self._tallies = Paragraph(role="hint")
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setAccessibleName(tr("Progress of the run"))
        self._pause = Button(tr("Pause"), self._ask_to_pause, icon="pause")
        cancel = Button(tr("Cancel"), self.cancel, icon="stop")
        cancel.setToolTip(tr("Stops at once. What was answered is kept, and it can be resumed."))
        words = column(self._title, self._figures, gap=0)
        fill(
            self.body,
            row((words, 1), self._pause, cancel),
            column(self._bar, self._tallies, gap=TIGHT),
        )
        self._timer = QTimer(self, interval=_REDRAW_MILLISECONDS)
        self._timer.timeout.connect(self._redraw)
        self.hide()

    def start(self, job: Job, caps: Caps) -> None:
        self.runner = Runner(job, caps)
        self._title.display(job.name)
        self._pause.setEnabled(True)
        self._redraw()
        self._timer.start()
        self.show()
        self._workspace.tasks.start(self._follow(self.runner))
        self.started.emit()

    def cancel(self) -> None:
        if self.runner:
            self.runner.cancel()

    def _ask_to_pause(self) -> None:
        if self.runner:
            self.runner.pause()
            self._pause.setEnabled(False)
            self._redraw()

    async def _follow(self, runner: Runner) -> None:
        """It has a thread and a loop of its own: Qt's loop is slower, and would add to latency."""
        gateway = Gateway(self._workspace.home, builtin=self._workspace.gateway.builtin)

        async def run() -> Ending:
            async with gateway:
                return await runner.run(gateway)

        work, ending = asyncio.ensure_future(asyncio.to_thread(asyncio.run, run())), None
        try:
            ending = await asyncio.shield(work)
        except CovelError as error:
            self._workspace.complain(error)
        except asyncio.CancelledError:
            runner.cancel()
            with suppress(CovelError):
                await work
            raise
        finally:
            self.runner = None
            self._timer.stop()
            self.hide()
        self.ended.emit(ending)

    def _redraw(self) -> None:
        if not self.runner:
            return
        progress = self.runner.progress
        self._bar.setValue(1000 * progress.done // progress.total)
        notes = {
            tr("Waiting for the calls in flight…"): not self._pause.isEnabled(),
            tr(
                "The provider is limiting the rate, so the run has slowed down."
            ): self.runner.pacer.is_slowed,
        }
        self._figures.display(progress.in_words())
        lines = [tally.in_words() for tally in progress.tallies]
        self._tallies.display("\n".join(lines + [note for note, holds in notes.items() if holds]))
