"""Who is asked about each of the game's calls, and whose answer the game gets."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from covel_desktop.contract.answers import verdict
from covel_desktop.contract.errors import Code, CovelError, Kind
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.gateway.spending import CapReached
from covel_desktop.i18n import sentences, tr
from covel_desktop.serve.relay.asking import Asked, Asker
from covel_desktop.serve.relay.canary import Canary
from covel_desktop.serve.relay.conditions import Condition
from covel_desktop.serve.relay.doubt import is_unsure
from covel_desktop.serve.relay.figures import Figures
from covel_desktop.serve.relay.plan import Mode, Plan
from covel_desktop.serve.relay.system_one import lacks_probabilities

MOST_OPEN_SHADOWS = 32
SHADOW_SECONDS = 30

_SECONDS_TO_FINISH = 1
_Result = TypeVar("_Result")


class Dispatcher:
    def __init__(
        self, plan: Plan, current: Asker, candidate: Asker | None, figures: Figures
    ) -> None:
        self._current = current
        self._candidate = candidate
        self._figures = figures
        self._canary = Canary(plan.conditions) if plan.mode is Mode.CANARY else None
        self._plugin = plan.policy.primary.plugin if plan.policy and plan.policy.primary else {}
        self._aside: set[asyncio.Task[Any]] = set()
        figures.share = self._canary.share if self._canary else 0

    async def answer(self, request: EvaluationRequest) -> Asked:
        if self._candidate and self._canary and self._canary.takes_next_call():
            return await self._try_canary(request, self._canary.conditions.seconds)
        current = await self._ask_current(request)
        # After a failure the game may send the call again, and the candidate would pay twice.
        if self._candidate and not self._canary and current.result:
            if len(self._aside) < MOST_OPEN_SHADOWS:
                self._start(self._shadow(request, current))
            else:
                self._figures.skipped += 1
        return current

    async def close(self) -> None:
        if self._aside:
            await asyncio.wait(self._aside, timeout=_SECONDS_TO_FINISH)
        for task in self._aside:
            task.cancel()
        await asyncio.gather(*self._aside, return_exceptions=True)

    async def _ask_current(self, request: EvaluationRequest) -> Asked:
        try:
            asked = await self._current.ask(request)
        except CapReached as cap:
            self._stop(Condition(cap.details["cap"]), cap.message)
            return Asked(cap, 0, 0, is_simulated=False, warnings=())
        if asked.result and lacks_probabilities(asked.result):
            self._figures.note(_no_probabilities())
        self._figures.add(self._figures.current, asked)
        return asked

    async def _ask_candidate(self, request: EvaluationRequest, seconds: float) -> Asked | None:
        try:
            return await self._candidate.ask(request, seconds) if self._candidate else None
        except CapReached as cap:
            self._stop(Condition(cap.details["cap"]), sentences(cap.cause, _returned()))
            return None

    async def _shadow(self, request: EvaluationRequest, current: Asked) -> None:
        if candidate := await self._ask_candidate(request, SHADOW_SECONDS):
            self._compare(request, current, candidate)

    async def _try_canary(self, request: EvaluationRequest, seconds: float) -> Asked:
        """Both are asked at once: the current model's answer is the yardstick and the spare."""
        current = self._start(self._ask_current(request))
        candidate = self._start(self._ask_candidate(request, seconds))

        async def compare() -> None:
            if asked := await candidate:
                self._compare(request, await current, asked)

        self._start(compare())
        asked = await asyncio.shield(candidate)
        if asked and asked.result and self._candidate:
            if not lacks_probabilities(asked.result):
                self._figures.served += 1
                return asked
            self._figures.note(_no_probabilities())
        return await asyncio.shield(current)

    def _compare(self, request: EvaluationRequest, current: Asked, candidate: Asked) -> None:
        figures, slips = self._figures, self._slips(request, current, candidate)
        figures.compared += bool(current.result and candidate.result)
        figures.slips.update(slips)
        if (canary := self._canary) and self._candidate:
            tripped = canary.judge(slips, candidate.dollars)
            figures.share = canary.share
            if tripped:
                reason = canary.conditions.in_words()[tripped]
                self._stop(tripped, sentences(tr("The canary stopped."), reason, _returned()))
        figures.add(figures.candidate, candidate)

    def _slips(
        self, request: EvaluationRequest, current: Asked, candidate: Asked
    ) -> set[Condition]:
        if isinstance(theirs := candidate.outcome, CovelError):
            if theirs.code is Code.REQUEST_BUDGET_EXCEEDED:
                return {Condition.LATENCY}
            return {Condition.REFUSALS if theirs.kind is Kind.REFUSED else Condition.FAILURES}
        ours = current.result.answers if current.result else {}
        differs = any(verdict(one) != verdict(theirs.answers[name]) for name, one in ours.items())
        try:
            doubts = is_unsure(self._plugin, request.questions, theirs)
        except CovelError as bad_threshold:
            self._figures.note(bad_threshold.message)
            doubts = True
        holds = {Condition.DISAGREEMENT: differs, Condition.UNSURE: doubts}
        return {condition for condition in holds if holds[condition]}

    def _stop(self, condition: Condition, why: str) -> None:
        """The relay goes on, since the game calls it until it has read its settings again."""
        figures, self._candidate = self._figures, None
        if figures.stopped_by is None:
            figures.share, figures.why_stopped, figures.stopped_by = 0, why, condition

    def _start(self, work: Coroutine[Any, Any, _Result]) -> asyncio.Task[_Result]:
        task = asyncio.create_task(work)
        self._aside.add(task)
        task.add_done_callback(self._aside.discard)
        return task


def _returned() -> str:
    return tr("Only the current model is asked from now on.")


def _no_probabilities() -> str:
    return tr("An answer had no probabilities, which the game may reject from the relay.")
