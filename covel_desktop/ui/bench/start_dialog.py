"""Before anything is spent: whom to ask, how fast, what it should cost, and where to stop."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from covel_desktop.bench.runs import jobs
from covel_desktop.bench.runs.candidates import (
    Candidate,
    judge_candidate,
    model_candidate,
    purpose_candidate,
)
from covel_desktop.bench.runs.estimate import estimate
from covel_desktop.bench.runs.jobs import Job, Source
from covel_desktop.bench.runs.snapshot import Pace
from covel_desktop.contract import numbers
from covel_desktop.contract.chat import Judging
from covel_desktop.contract.errors import CovelError
from covel_desktop.gateway.spending import Caps
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr, tr_count
from covel_desktop.playground.targets import Target, model_of, task_targets
from covel_desktop.ui.chat_options import ChatOptions
from covel_desktop.ui.latest import Latest
from covel_desktop.ui.playground.install_card import InstallCard
from covel_desktop.ui.playground.session import Session
from covel_desktop.ui.run_options import NumberField, caps_of
from covel_desktop.ui.widgets.buttons import Button
from covel_desktop.ui.widgets.checklist import Checklist
from covel_desktop.ui.widgets.dialogs import Dialog
from covel_desktop.ui.widgets.fields import Field, side_by_side
from covel_desktop.ui.widgets.inputs import Tick
from covel_desktop.ui.widgets.layout import column
from covel_desktop.ui.widgets.notices import Banner


class StartDialog(Dialog):
    """For a new run of a `Source`, or for more of a stored `Job`. `first` is the target to tick."""

    def __init__(
        self,
        session: Session,
        title: str,
        work: Source | Job,
        start: Callable[[Job, Caps], object],
        first: str = "",
    ) -> None:
        super().__init__(session.workspace.front, title, 720)
        self._workspace, self._work, self._start = session.workspace, work, start
        self._session, self._task = session, work.task if isinstance(work, Source) else None
        known = task_targets(self._workspace.home) if self._task else session.known_targets.values()
        self._targets = {one.key: one for one in known}
        self._ready: tuple[Job, Caps] | None = None
        self._planning = Latest(session.workspace, self._fail)
        typed, no_limit = (
            {"at once": str(Pace.at_once)} | session.workspace.preferences.run_options,
            tr("No limit"),
        )
        if isinstance(work, Job):
            was = work.snapshot.pace
            typed |= {
                "at once": str(was.at_once),
                "rate": f"{was.per_second or 0:g}" * bool(was.per_second),
            }
        self._models = Checklist(tr("Models to measure"), 3)
        usual = list(self._targets)[:1] if self._task else [one.key for one in session.targets]
        self._models.offer(
            [(one.label, key) for key, one in self._targets.items()],
            [first] if first in self._targets else usual,
        )
        self._chat = ChatOptions(session.workspace.preferences)
        self._chat.answers.setVisible(not self._task)
        self._tuned = Tick(tr("Tuned: give each model its own prompt and budget"))
        self._chat_field = Field(tr("How a chat model is asked"), self._chat)
        self._chat_field.heading.addWidget(self._tuned)
        self._repeats = NumberField(tr("Repeats"), numbers.REPEATS, "1")
        self._options = {
            name: NumberField(caption, allowed, typed.get(name, ""), blank)
            for name, caption, allowed, blank in (
                ("at once", tr("Calls at a time"), numbers.AT_ONCE, ""),
                ("rate", tr("Most calls a second"), numbers.PER_SECOND, no_limit),
                ("calls", tr("Stop after this many calls"), numbers.CALL_CAP, no_limit),
                ("cost", tr("Stop at this cost, in US dollars"), numbers.COST_CAP, no_limit),
            )
        }
        bad_rows = len(work.checked.problems) if isinstance(work, Source) else 0
        self._leave_out = Tick(
            tr_count(
                "Leave out the {count:,} row that has a problem",
                "Leave out the {count:,} rows that have problems",
                bad_rows,
            )
        )
        self._install: InstallCard | None = None
        self._install_place = column()
        self._estimate, self._caution, self._error = (
            Banner("info"),
            Banner("warning"),
            Banner("error"),
        )
        self._go = Button(tr("Start the run"), self._finish, "primary", "run")
        models = Field(
            tr("Models to measure"),
            self._models,
            tr("Each is measured by itself, with no fallback."),
        )
        at_once, rate, calls, cost = self._options.values()
        self.compose(
            models,
            self._chat_field,
            self._install_place,
            side_by_side(*[self._repeats] * isinstance(work, Source), at_once, rate),
            side_by_side(calls, cost),
            self._leave_out,
            self._estimate,
            self._caution,
            self._error,
            buttons=[self.cancel_button(), self._go],
        )
        models.setVisible(isinstance(work, Source))
        self._tuned.setVisible(bool(self._task and self._task.written.get("tuned")))
        self._leave_out.setChecked(not bad_rows)
        self._leave_out.setVisible(bool(bad_rows))
        for signal in (
            self._models.toggled,
            self._leave_out.toggled,
            self._chat.changed,
            self._tuned.toggled,
        ):
            signal.connect(self._plan)
        for field in (self._repeats, *self._options.values()):
            field.line.textEdited.connect(self._plan)
        self.finished.connect(self._stop)
        self._go.setEnabled(False)
        self._plan()

    def _stop(self) -> None:
        if self._install:
            self._install.stop()
        self._planning.stop()

    def _plan(self) -> None:
        self._ready = None
        self._planning.start(self._make_plan)

    def _fail(self, error: CovelError) -> None:
        self._error.display(error.message)
        self._show(None)

    async def _make_plan(self) -> None:
        home = self._workspace.home
        self._error.display("")
        targets = [self._targets[key] for key in self._models.ticked]
        has_chat = bool(self._task) or any(one.judging for one in targets)
        self._chat_field.setVisible(has_chat and isinstance(self._work, Source))
        if self._task and not self._targets:
            raise CovelError(tr("A task needs a chat model. Add one under Providers & Models."))
        try:
            at_once, rate, calls, cost = (field.value() for field in self._options.values())
            repeats = int(self._repeats.value() or 1)
        except CovelError:
            self._show(None)
            return
        pace, caps = Pace(int(at_once or 1), rate), caps_of(calls, cost)
        if isinstance(work := self._work, Job):
            job = replace(work, snapshot=replace(work.snapshot, pace=pace))
        else:
            candidates = _candidates(home, targets, self._chat.judging, is_task=bool(self._task))
            is_tuned = self._tuned.isChecked()
            job = await asyncio.to_thread(
                jobs.new_job, home, work, candidates, repeats, pace, is_tuned=is_tuned
            )
        expected = await asyncio.to_thread(estimate, job, home)
        has_builtin = any(one.is_builtin for one in job.snapshot.candidates)
        needs_model = has_builtin and bool(self._workspace.gateway.builtin.folder.missing())
        if needs_model and not self._install:
            self._install = InstallCard(self._workspace)
            self._install.installed.connect(self._plan)
            self._install_place.addWidget(self._install)
        if self._install:
            self._install.setVisible(needs_model)
        if self._leave_out.isChecked() and not needs_model:
            self._ready = job, caps
        bad_rows = tr("Mend the rows that have problems, or tick the box to leave them out.")
        cautions = [bad_rows] * (not self._leave_out.isChecked()) + expected.cautions(caps)
        self._show(expected.in_words(), *cautions)

    def _show(self, expected: str | None, *cautions: str) -> None:
        self._estimate.display(expected or "")
        self._caution.display("\n".join(cautions))
        self._go.setEnabled(self._ready is not None)
        self.fit_height()

    def _finish(self) -> None:
        if self._ready:
            preferences = self._workspace.preferences
            preferences.run_options = {name: one.line.text() for name, one in self._options.items()}
            self._chat.remember()
            self._workspace.attempt(preferences.save)
            self._session.follow_home()
            self.accept()
            self._start(*self._ready)


def _candidates(
    home: Home, targets: list[Target], judging: Judging, *, is_task: bool
) -> list[Candidate]:
    names = {one.key: model.target for one in targets if (model := model_of(home, one))}
    uses = Counter(names[one.key] for one in targets if one.key in names and not one.purpose)
    format = judging.format if is_task else None

    def candidate(target: Target) -> Candidate:
        if target.purpose:
            return purpose_candidate(home, target.purpose, format)
        name = target.label if uses[names.get(target.key, "")] > 1 else names.get(target.key, "")
        if target.judging:
            return judge_candidate(home, target.model or "", judging, name)
        return model_candidate(home, target.model or "", name, format)

    return [*map(candidate, targets)]
