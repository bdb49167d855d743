"""Working through a job, until it is done or something stops it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.estimate import Tariff
from covel_desktop.bench.runs.jobs import Job, slots_left
from covel_desktop.bench.runs.lane import Lane
from covel_desktop.bench.runs.pacing import Pacer
from covel_desktop.bench.runs.progress import Progress
from covel_desktop.bench.runs.recorder import Recorder
from covel_desktop.bench.runs.records import Record
from covel_desktop.bench.runs.stopping import after_streak, is_hopeless
from covel_desktop.bench.runs.store import Run, Status
from covel_desktop.contract.errors import CovelError, Kind, Outcome
from covel_desktop.contract.protocols import SIMULATED_MODEL
from covel_desktop.gateway import Gateway
from covel_desktop.gateway.failures import ProviderFailure
from covel_desktop.gateway.spending import CapReached, Caps, Spending
from covel_desktop.i18n import tr
from covel_desktop.structured.validators import Rejected

_FIRST_ANSWER_SECONDS = 1
_SLOW_SECONDS = 0.05


@dataclass(frozen=True)
class Ending:
    run: Run
    error: CovelError | None
    """Why it stopped early."""


class Runner:
    """`pause` and `cancel` may be called from any thread. Either leaves the run resumable."""

    def __init__(self, job: Job, caps: Caps) -> None:
        self.run_id = job.run_id
        self._job = job
        self._caps = caps
        self._spending = Spending(caps)
        names = [candidate.name for candidate in job.snapshot.candidates]
        self.progress = Progress(job.snapshot.slots, len(job.slots), names, self._spending)
        self._slots = map(int, job.slots)
        self._unsent = len(job.slots)
        self._status: Status | None = None
        self._error: CovelError | None = None
        self._stopped, self._has_answers = asyncio.Event(), asyncio.Event()
        self.pacer = Pacer(job.snapshot.pace.per_second, self._stopped)
        self._turnstile = asyncio.Lock()
        self._workers: list[asyncio.Task[None]] = []
        self._loop: asyncio.AbstractEventLoop | None = None

    def pause(self) -> None:
        """Calls in flight are finished and kept."""
        self._soon(partial(self._stop, Status.PAUSED))

    def cancel(self) -> None:
        self._soon(partial(self._stop, Status.CANCELLED))

    async def run(self, gateway: Gateway, on_stored: Callable[[], object] = bool) -> Ending:
        """Raises only if it could not begin. Cancelling the task is the same as `cancel`."""
        self._loop, job = asyncio.get_running_loop(), self._job
        self._lanes = await self._open_lanes(gateway)
        self.run_id = run_id = job.run_id or store.create(job.name, job.snapshot, job.cases)
        with store.held(run_id):
            if store.attempt_count(run_id) != job.attempts_before:
                raise CovelError(tr("This run has gone on elsewhere meanwhile. Resume it again."))
            store.set_status(run_id, Status.RUNNING)
            on_stored()
            self._ids = count(store.first_id(run_id) + job.attempts_before)
            self._recorder = Recorder(
                lambda error: self._soon(partial(self._stop, Status.STOPPED, error))
            )
            try:
                await self._work_together()
            except asyncio.CancelledError:
                self._status = Status.CANCELLED
                raise
            finally:
                self._recorder.close()
                self._error = self._recorder.failure or self._error
                self._store_status(run_id)
        return Ending(store.load(run_id), self._error)

    async def _open_lanes(self, gateway: Gateway) -> dict[int, Lane]:
        job, lanes, builtin = self._job, {}, asyncio.Lock()
        for place in set(job.snapshot.parts_of(job.slots)[0].tolist()):
            candidate = job.snapshot.candidates[place]
            series = await gateway.series(
                candidate.find_in(gateway.home),
                job.snapshot.assignment(candidate),
                job.snapshot.task.seconds if job.snapshot.task else None,
            )
            tariff, tally = (
                Tariff(job.snapshot, candidate, gateway.home),
                self.progress.tallies[place],
            )
            lanes[place] = Lane(series, tariff, job.snapshot, job.cases.facts, tally)
            # It answers one by one anyway, and time in its queue is not latency.
            lanes[place].one_at_a_time = builtin if candidate.is_builtin else None
        return lanes

    def _store_status(self, run_id: int) -> None:
        is_done = self.progress.left == 0 and not self._recorder.failure
        if is_done and self._job.run_id:
            # Retrying the failures of a paused run does not finish it.
            is_done = not len(slots_left(store.load(run_id)))
        if is_done:
            self._error = None
        status = Status.FINISHED if is_done else self._status or Status.PAUSED
        try:
            store.set_status(run_id, status, self._error.message if self._error else "")
        except CovelError as error:
            self._error = self._error or error

    async def _work_together(self) -> None:
        """One answer from each model comes first, to show up a bad key, and the price, cheaply."""
        if self._caps.dollars is None:
            asyncio.get_running_loop().call_later(_FIRST_ANSWER_SECONDS, self._has_answers.set)
        async with asyncio.TaskGroup() as group:
            self._workers = [
                group.create_task(self._work(is_first=number < len(self._lanes)))
                for number in range(self._job.snapshot.pace.at_once)
            ]

    async def _work(self, is_first: bool) -> None:
        if not is_first:
            await self._has_answers.wait()
        parts_of = self._job.snapshot.parts_of
        for slot in self._slots:
            place, case, _ = parts_of(slot)
            lane = self._lanes[place]
            if self.pacer.is_pacing:
                await self.pacer.turn()
            if lane.one_at_a_time:
                async with lane.one_at_a_time:
                    await self._ask(lane, slot, case)
            else:
                await self._ask(lane, slot, case)
            if self._status:
                break
            if lane.last_seconds > _SLOW_SECONDS:
                # Requests that go out in a burst come back in one, and queue here. One at a time,
                # each is written before the next is made, and the burst dissolves.
                async with self._turnstile:
                    await asyncio.sleep(0)
            else:
                # Reading all replies and then making all requests is quicker than alternating.
                await asyncio.sleep(0)
            if is_first and all(one.has_replied for one in self._lanes.values()):
                is_first = False
                self._has_answers.set()
        self._has_answers.set()

    async def _ask(self, lane: Lane, slot: int, case: int) -> None:
        state = self._job.cases.states[case]
        tokens = lane.tokens(state)
        expected = lane.expected_cost(tokens)
        if self._status or not self._is_admitted(partial(self._spending.admit, expected)):
            return
        self._unsent -= 1
        # If the app dies now, this is what stays on record.
        sent = Record(
            next(self._ids),
            slot,
            Outcome.UNKNOWN.value,
            ask_again=True,
            cost=expected,
            is_estimate=bool(expected),
            sent_at=time.time(),
        )
        self._recorder.add(sent)
        # The questions were checked once, and the states as they were read.
        request = self._job.snapshot.request.model_copy(update={"state": state})
        call = lane.series.call(self._before_retry)
        try:
            result = (await call.run([lane.series.candidate(request)])).result
        except asyncio.CancelledError:
            self._keep(lane, lane.unanswered(sent, call, None, tokens, ask_again=True), expected)
            raise
        except CovelError as error:
            is_cut_off = self._status is not None and error.details["retriable"]
            ask_again = is_cut_off or is_hopeless(error)
            record = lane.unanswered(sent, call, error, tokens, ask_again=ask_again)
            self._keep(lane, record, expected)
            self._after_failure(lane, record, error)
        else:
            self._keep(lane, lane.answered(sent, call, result, tokens), expected)
            lane.judge(case, result)
            lane.failed_in_a_row.clear()
            self.pacer.note_accepted()

    def _keep(self, lane: Lane, record: Record, expected: float | None) -> None:
        self._recorder.add(record)
        outcome = Outcome(record.outcome)
        was_written = outcome is Outcome.COMPLETED or record.first_token is not None
        dollars = record.cost if was_written else record.cost or 0
        self._spending.settle(expected or 0, dollars)
        self.progress.is_cost_estimated |= record.is_estimate
        self.progress.left -= not record.ask_again
        lane.tally.outcomes[outcome] += 1
        lane.tally.is_simulated |= record.model == SIMULATED_MODEL

    def _after_failure(self, lane: Lane, record: Record, error: CovelError) -> None:
        streak = lane.failed_in_a_row
        if error.kind is Kind.REFUSED or isinstance(error, Rejected):
            streak.clear()
            return
        if is_hopeless(error):
            self._stop(Status.STOPPED, error)
            return
        if isinstance(error, ProviderFailure) and error.kind is Kind.RATE_LIMITED:
            self.pacer.note_limited(error.wait or 0)
        streak.append(record)
        if self._unsent and (reason := after_streak(error, len(streak))):
            self._stop(Status.STOPPED, reason)
            for place, earlier in enumerate(streak):
                if not earlier.ask_again:
                    streak[place] = earlier._replace(ask_again=True)
                    self._recorder.add(streak[place])
                    self.progress.left += 1

    async def _before_retry(self, failure: ProviderFailure, seconds: float) -> None:
        if failure.kind is Kind.RATE_LIMITED:
            self.pacer.note_limited(seconds)
        await self.pacer.turn_to_retry(seconds)
        if self._status or not self._is_admitted(self._spending.admit_retry):
            raise failure

    def _is_admitted(self, admit: Callable[[], None]) -> bool:
        try:
            admit()
        except CapReached as error:
            self._stop(Status.STOPPED, error)
        return self._status is None

    def _stop(self, status: Status, error: CovelError | None = None) -> None:
        if self._status is None or (status is Status.CANCELLED and not self._error):
            self._status, self._error = status, error
        self._stopped.set()
        self._has_answers.set()
        if status is Status.CANCELLED:
            for worker in self._workers:
                worker.cancel()

    def _soon(self, action: Callable[[], None]) -> None:
        if self._loop is None:
            action()
            return
        # The run may have ended, and its loop with it.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(action)
