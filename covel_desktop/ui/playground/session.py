"""The draft that the playground's parts all show: its edits, its checks and its saving."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.home.editing import Operation
from covel_desktop.i18n import tr
from covel_desktop.playground import edits
from covel_desktop.playground.checks import Finding, Review, review
from covel_desktop.playground.checks.keys import refuse_keys
from covel_desktop.playground.desk import CaseEdits, Desk, Origin, Timeline
from covel_desktop.playground.documents import to_request
from covel_desktop.playground.draft import Draft, DraftError, Spot
from covel_desktop.playground.json_view import with_json_text
from covel_desktop.playground.question_sets import task_notice
from covel_desktop.playground.targets import Target, evaluation_targets, judge_targets
from covel_desktop.ui.chat_options import saved_judging
from covel_desktop.ui.workspace import Workspace

Result = TypeVar("Result")

_AUTOSAVE_MILLISECONDS = 800
_REVIEW_MILLISECONDS = 250


class Session(QObject):
    changed = Signal()
    reviewed = Signal()
    opened = Signal()
    typing_ended = Signal()
    """Whatever holds typed text that is not yet in the draft hands it over."""
    targets_changed = Signal()
    focus_requested = Signal(Spot)

    @staticmethod
    def of(workspace: Workspace) -> "Session":
        """The one that all screens share."""
        return workspace.screens.findChild(Session) or Session(workspace)

    def __init__(self, workspace: Workspace) -> None:
        # First, so that a failure leaves no half-made session to be found.
        workspace.timeline = workspace.timeline or Timeline(Desk.load(workspace.home.folder))
        super().__init__(workspace.screens)
        self.workspace = workspace
        self.timeline = workspace.timeline
        self.review = Review(Draft(), [], {})
        self.has_unsaved_work = False
        self.insists = False
        """Once a run has been refused, an unfinished question is shown as an error."""
        self._is_complaining = False
        self.known_targets: dict[str, Target] = {}
        # One thread, so that what is written reaches the disk in order.
        self._disk = ThreadPoolExecutor(1, thread_name_prefix="playground-disk")
        self._autosave = QTimer(self, singleShot=True, interval=_AUTOSAVE_MILLISECONDS)
        self._autosave.timeout.connect(lambda: self.store_later(self._saving()))
        self._pause = QTimer(self, singleShot=True, interval=_REVIEW_MILLISECONDS)
        self._pause.timeout.connect(lambda: workspace.tasks.start(self.review_now()))

    @property
    def desk(self) -> Desk:
        return self.timeline.desk

    @property
    def draft(self) -> Draft:
        return self.timeline.desk.draft

    @property
    def targets(self) -> list[Target]:
        """At least one."""
        known = self.known_targets
        return [known[key] for key in self.desk.targets if key in known] or [
            next(iter(known.values()))
        ]

    def finish_typing(self) -> None:
        finish_composing()
        self.typing_ended.emit()

    def follow_home(self) -> None:
        home, judging = self.workspace.home, saved_judging(self.workspace.preferences)
        known = [*evaluation_targets(home), *judge_targets(home, judging)]
        self.known_targets = {one.key: one for one in known}
        self.targets_changed.emit()
        self._pause.start()

    def set_targets(self, keys: list[str]) -> None:
        self.timeline.desk = replace(self.desk, targets=tuple(dict.fromkeys(keys)))
        self.targets_changed.emit()
        self._after_change()

    def type(self, spot: Spot, text: str) -> None:
        self.set_draft(edits.set_text(self.draft, spot, text), spot, is_typing=True)

    def set_draft(self, draft: Draft, spot: Spot | None = None, *, is_typing: bool = False) -> None:
        if draft != self.draft:
            self.timeline.change(replace(self.desk, draft=draft), spot, is_typing=is_typing)
            self._after_change()

    def edit(self, change: Callable[[Draft], edits.Edited]) -> None:
        """One that moves the caret."""
        finish_composing()
        try:
            draft, spot = change(self.draft)
        except CovelError as error:
            self.complain(error)
        else:
            self.set_draft(draft, spot)
            self.focus_requested.emit(spot)

    def open(self, draft: Draft, origin: Origin) -> None:
        kept = self.desk.case_edits if origin is self.desk.origin else CaseEdits()
        self.timeline.change(replace(self.desk, draft=draft, origin=origin, case_edits=kept))
        self.insists = False
        self._after_change()
        self.opened.emit()
        self.focus_requested.emit(Spot("state", offset=0))

    def set_cases(self, edits: CaseEdits, mapping: dict[str, Any] | None = None) -> None:
        outer = self.draft.outer if mapping is None else self.draft.outer | {"cases": mapping}
        draft = self.draft if mapping is None else replace(self.draft, outer=outer)
        if (desk := replace(self.desk, draft=draft, case_edits=edits)) != self.desk:
            self.timeline.change(desk)
            self._after_change()

    def note_cases_saved(self, saved: CaseEdits, mapping: dict[str, Any]) -> None:
        """What was edited while they were being written stays unsaved."""
        now = self.desk.case_edits
        later = () if now is saved else tuple(one for one in now.rows if one not in saved.rows)
        self.timeline.note_cases_saved(mapping)
        self.timeline.desk = replace(self.desk, case_edits=CaseEdits(now.file_digest, later))
        self._after_change()

    def note_saved(self, draft: Draft, origin: Origin) -> None:
        self.timeline.note_saved(draft, origin)
        self.has_unsaved_work = False
        self._after_change()

    def step(self, *, back: bool) -> None:
        self.finish_typing()
        before, spot = self.desk, self.timeline.step(back=back)
        self._after_change()
        if self.desk.origin is before.origin and self.desk.case_edits != before.case_edits:
            said = tr("Undid a change to the cases") if back else tr("Redid a change to the cases")
            self.workspace.announce(said)
        if spot:
            self.focus_requested.emit(spot)

    def fix(self, finding: Finding) -> None:
        self.finish_typing()
        if self.review.draft is not self.draft:
            # It was found before the last edit, and its question may have moved.
            current = review(self.draft, self.workspace.home, self.targets).findings
            finding = next((one for one in current if one == finding), replace(finding, fix=None))
        if isinstance(finding.fix, Operation):
            self.workspace.change(finding.fix)
        elif finding.fix:
            self.set_draft(finding.fix(self.draft), finding.spot)
            self.workspace.tasks.start(self.review_now())

    async def review_now(self) -> Review:
        self._pause.stop()
        desk, home, targets = self.desk, self.workspace.home, self.targets
        found, is_unsaved = await asyncio.to_thread(
            lambda: (review(desk.draft, home, targets), desk.has_unsaved_work)
        )
        if desk is self.desk:
            self.review, self.has_unsaved_work = found, is_unsaved
            self.reviewed.emit()
        return found

    async def checked_request(self) -> tuple[EvaluationRequest, Review] | None:
        """None if the draft has a fault, which the caret is then put on."""
        self.finish_typing()
        if self.draft.is_task:
            self.complain(CovelError(task_notice()))
            return None
        found = await self.review_now()
        if (text := found.draft.unread_json) is not None:
            fault = with_json_text(found.draft, text)[1]
            self.complain(CovelError(fault.message if fault else ""))
            self.focus_requested.emit(Spot("state"))
            return None
        try:
            await asyncio.to_thread(refuse_keys, found.draft, self.workspace.home)
            request = await asyncio.to_thread(to_request, found.draft)
        except DraftError as error:
            self.point_at(error)
            return None
        self.insists = False
        return request, found

    def point_at(self, error: DraftError) -> None:
        self.insists = True
        self.reviewed.emit()
        self.complain(error)
        self.focus_requested.emit(error.spot)

    def complain(self, error: CovelError) -> None:
        """Until the draft changes."""
        self._is_complaining = True
        self.workspace.complain(error)

    async def on_disk(self, work: Callable[[], Result]) -> Result:
        return await asyncio.shield(asyncio.wrap_future(self._disk.submit(work)))

    def store_later(self, work: Callable[[], object]) -> None:
        stored = asyncio.wrap_future(self._disk.submit(work))

        async def report() -> None:
            try:
                await stored
            except CovelError as error:
                self.workspace.complain(error)

        self.workspace.saves.start(report())

    def flush(self) -> None:
        """Waits until the draft, and every run, is on disk."""
        self.finish_typing()
        work = self._saving() if self._autosave.isActive() else lambda: None
        self._autosave.stop()
        self._pause.stop()
        self.workspace.attempt(self._disk.submit(work).result)

    def _saving(self) -> Callable[[], None]:
        return partial(self.desk.save, self.workspace.home.hide_keys, self.workspace.home.folder)

    def _after_change(self) -> None:
        # Not restarted, so that a crash during steady typing costs under a second too.
        if not self._autosave.isActive():
            self._autosave.start()
        self._pause.start()
        if self._is_complaining:
            self._is_complaining = False
            self.workspace.announce("")
        self.changed.emit()


def finish_composing() -> None:
    """Text that an input method is still composing is not in its field yet."""
    QGuiApplication.inputMethod().commit()
