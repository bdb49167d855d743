"""One call: its attempts, waits and fallbacks, within one budget of time and requests."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from covel_desktop.contract.errors import Code, CovelError, Kind, Layer, Outcome
from covel_desktop.contract.notes import Note
from covel_desktop.gateway.clock import Clock
from covel_desktop.gateway.failures import ProviderFailure
from covel_desktop.gateway.hooks import Attempt, AttemptEnd, Hooks, ReceivedResponse, SentRequest
from covel_desktop.gateway.limits import Limits
from covel_desktop.i18n import sentences, tr

Result = TypeVar("Result")
BeforeRetry = Callable[[ProviderFailure, float], Awaitable[None]]
"""Waits at least that many seconds, or raises the failure to give up."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prepared(Generic[Result]):
    send: Callable[[Clock], Awaitable[tuple[Result, list[Note]]]]
    sent: Callable[[], SentRequest] | None = None
    """None when nothing leaves this computer."""
    received: Callable[[Sequence[str] | None], ReceivedResponse | None] = lambda _: None
    """With only the named headers, or with all."""


@dataclass(frozen=True)
class Candidate(Generic[Result]):
    """One model of a chain."""

    purpose: str | None
    provider: str
    model: str
    protocol: str | None
    prepare: Callable[[], Prepared[Result]]
    """Raises if the model cannot be called."""
    account: object = None
    """Equal for candidates that share a provider, address and key."""


@dataclass(frozen=True)
class Reply(Generic[Result]):
    result: Result
    attempt: Attempt
    """The one that answered."""
    latency: float
    """The seconds that it took."""
    elapsed: float
    """The seconds that the whole call took."""
    failures: list[tuple[Attempt, CovelError]]
    """The last failure of each model that was passed over."""
    notes: list[Note]


async def just_wait(failure: ProviderFailure, seconds: float) -> None:
    await asyncio.sleep(seconds)


class Call(Generic[Result]):
    def __init__(
        self,
        limits: Limits,
        hooks: Sequence[Hooks],
        seconds: float | None,
        before_retry: BeforeRetry = just_wait,
    ) -> None:
        self.ended: list[tuple[AttemptEnd, Prepared[Result] | None]] = []
        self._before_retry = before_retry
        self._limits = limits
        self._hooks = hooks
        self._clock = Clock(seconds, limits.longest_stream_seconds)
        self._attempts: list[Attempt] = []
        self._requests = 0
        self._failures: list[tuple[Attempt, CovelError]] = []

    async def run(self, chain: Sequence[Candidate[Result]]) -> Reply[Result]:
        try:
            async with self._clock.deadline:
                return await self._follow(chain)
        except TimeoutError:
            if not self._clock.has_run_out():
                raise
            raise self._final(out_of_time(self._clock.seconds or 0)) from None

    def last_response(self, header_names: Sequence[str]) -> ReceivedResponse | None:
        prepared = self.ended[-1][1] if self.ended else None
        return prepared.received(header_names) if prepared else None

    async def _follow(self, chain: Sequence[Candidate[Result]]) -> Reply[Result]:
        condemned = []
        for candidate in chain:
            if candidate.account in condemned:
                continue
            if self._requests >= self._limits.requests:
                raise self._final(self._out_of_requests())
            try:
                return await self._try(candidate, is_fallback=candidate is not chain[0])
            except CovelError as error:
                failure = error if isinstance(error, ProviderFailure) else None
                no_key = error.kind is Kind.MISSING_KEY
                if not (no_key or (failure and failure.falls_back)):
                    raise self._final(error) from None
                self._failures.append((self._attempts[-1], error))
                if no_key or (failure and failure.condemns_account):
                    condemned.append(candidate.account)
        raise self._final(self._failures.pop()[1])

    async def _try(self, candidate: Candidate[Result], is_fallback: bool) -> Reply[Result]:
        retry = 0
        while True:
            try:
                return await self._attempt(candidate, is_fallback)
            except ProviderFailure as failure:
                if not failure.retriable or retry >= self._limits.retries:
                    raise
                if self._requests >= self._limits.requests:
                    self._failures.append((self._attempts[-1], failure))
                    raise self._out_of_requests() from None
                wait = self._limits.backoff(retry) if failure.wait is None else failure.wait
                if wait > min(self._limits.longest_wait_seconds, self._clock.seconds_left()):
                    _give_up_waiting(failure)
                    raise
                await self._before_retry(failure, wait)
            retry += 1

    async def _attempt(self, candidate: Candidate[Result], is_fallback: bool) -> Reply[Result]:
        attempt = Attempt(
            len(self._attempts) + 1,
            candidate.purpose,
            candidate.provider,
            candidate.model,
            candidate.protocol,
            is_fallback,
        )
        self._attempts.append(attempt)
        self._tell(lambda hooks: hooks.attempt_started(attempt))
        started = time.perf_counter()
        outcome, failure, prepared = Outcome.FAILED, None, None
        try:
            prepared = candidate.prepare()
            if sent := prepared.sent:
                self._requests += 1
                self._tell(lambda hooks: hooks.request_sent(attempt, sent()))
            result, notes = await prepared.send(self._clock)
            outcome, now = Outcome.COMPLETED, time.perf_counter()
            return Reply(
                result, attempt, now - started, now - self._clock.started, self._failures, notes
            )
        except CovelError as error:
            outcome, failure = outcome_of(error), error
            raise
        except asyncio.CancelledError:
            if self._clock.has_run_out():
                failure = out_of_time(self._clock.seconds or 0)
            else:
                outcome = Outcome.CANCELLED
            raise
        finally:
            end = AttemptEnd(outcome, time.perf_counter() - started, failure)
            self.ended.append((end, prepared))
            if self._hooks and prepared and (response := prepared.received(None)):
                self._tell(lambda hooks: hooks.response_received(attempt, response))
            self._tell(lambda hooks: hooks.attempt_ended(attempt, end))

    def _tell(self, notify: Callable[[Hooks], None]) -> None:
        for hooks in self._hooks:
            try:
                notify(hooks)
            except Exception:
                _log.exception("A gateway hook failed")

    def _out_of_requests(self) -> CovelError:
        return CovelError(
            tr("Gave up after {count} requests, the limit for one call.", count=self._requests),
            tr("Wait a moment and try again."),
            code=Code.REQUEST_BUDGET_EXCEEDED,
            kind=Kind.TIMEOUT,
        )

    def _final(self, error: CovelError) -> CovelError:
        """The error that ends the call also tells of the earlier ones, which often matter more."""
        if self._attempts:
            last = self._attempts[-1]
            error.details |= {"provider": last.provider, "model": last.model}
        error.details["retriable"] = isinstance(error, ProviderFailure) and error.retriable
        if self._failures:
            error.details["earlier"] = [
                {"provider": attempt.provider, "model": attempt.model, **earlier.to_json()}
                for attempt, earlier in self._failures
            ]
            before = sentences(*(earlier.message for _, earlier in self._failures))
            error.advice = sentences(error.advice, tr("Before that: {earlier}", earlier=before))
        return error


def out_of_time(seconds: float) -> CovelError:
    return CovelError(
        tr("No answer came within {seconds:g} seconds.", seconds=seconds),
        tr("Check the address, your network and any proxy."),
        code=Code.REQUEST_BUDGET_EXCEEDED,
        kind=Kind.TIMEOUT,
    )


def _give_up_waiting(failure: ProviderFailure) -> None:
    failure.falls_back = True
    if failure.wait is not None:
        failure.kind = Kind.RATE_LIMITED
        failure.details["retryAfterSeconds"] = failure.wait
        failure.advice = tr("It asks for a wait of {seconds:.0f} seconds.", seconds=failure.wait)


def outcome_of(error: CovelError) -> Outcome:
    if isinstance(error, ProviderFailure):
        return error.outcome
    if error.layer is Layer.COMPLETENESS:
        return Outcome.INCOMPLETE
    return Outcome.REFUSED if error.kind is Kind.REFUSED else Outcome.FAILED
