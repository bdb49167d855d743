"""Asking one target, and recording all that happens."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from covel_desktop.adapters.wire import member
from covel_desktop.builtin.folder import NotInstalled
from covel_desktop.contract.errors import CovelError, Outcome
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.gateway import Attempt, AttemptEnd, Gateway, Hooks, ReceivedResponse, SentRequest
from covel_desktop.gateway.call import BeforeRetry, just_wait
from covel_desktop.gateway.costs import Prices
from covel_desktop.playground.runs import Asking, Failure, Message, Try
from covel_desktop.playground.targets import Target, model_of


async def ask(
    gateway: Gateway,
    request: EvaluationRequest,
    target: Target,
    asking: Asking,
    *,
    fallback: bool,
    in_company: bool = False,
    on_progress: Callable[[], object] = lambda: None,
    before_retry: BeforeRetry = just_wait,
) -> None:
    """Fills in `asking`. Only cancelling is raised, and a missing built-in model if asked alone."""
    home, recorder = gateway.home, TryRecorder(asking, on_progress)
    asking.judging = target.judging
    call = (
        partial(gateway.judge, request, target.model, target.judging)
        if target.judging and target.model
        else partial(gateway.ask, request, target.purpose, target.model, fallback=fallback)
    )
    try:
        reply = await call(hooks=[recorder], before_retry=before_retry)
    except asyncio.CancelledError:
        asking.outcome = Outcome.CANCELLED
        raise
    except CovelError as error:
        if isinstance(error, NotInstalled) and not in_company:
            raise
        asking.failure = Failure.of(error)
        asking.outcome = (asking.tries and asking.tries[-1].outcome) or Outcome.FAILED
    else:
        purpose = reply.attempt.purpose
        model = home.purpose(purpose).model if purpose else model_of(home, target)
        asking.cost = Prices(home, model, purpose).cost_of(reply.result)
        asking.result, asking.notes, asking.outcome = reply.result, reply.notes, Outcome.COMPLETED
        in_body = (
            member(one, "id") or member(one, "generationId")
            for one in reply.result.provider_metadata.values()
        )
        asking.tries[-1].request_id = asking.tries[-1].request_id or str(
            next(filter(None, in_body), "")
        )
    on_progress()


class TryRecorder(Hooks):
    def __init__(self, asking: Asking, on_progress: Callable[[], object]) -> None:
        self._tries = asking.tries
        self._on_progress = on_progress
        self._started: float | None = None

    def attempt_started(self, attempt: Attempt) -> None:
        now = time.perf_counter()
        self._started = self._started or now
        self._tries.append(Try(attempt, now - self._started))
        self._on_progress()

    def request_sent(self, attempt: Attempt, request: SentRequest) -> None:
        first_line = f"{request.method} {request.url}"
        self._tries[-1].request = Message(first_line, dict(request.headers), request.body.decode())

    def response_received(self, attempt: Attempt, response: ReceivedResponse) -> None:
        last = self._tries[-1]
        last.response = Message(f"HTTP {response.status}", dict(response.headers), response.body)
        last.request_id = response.request_id
        if transcript := response.transcript:
            last.steps, last.first_token_seconds = transcript.steps, transcript.first_text_seconds

    def attempt_ended(self, attempt: Attempt, end: AttemptEnd) -> None:
        last = self._tries[-1]
        last.seconds, last.outcome = end.seconds, end.outcome
        if end.error:
            last.failure = Failure.of(end.error)
            self._on_progress()
