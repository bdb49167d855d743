"""The one way through which every question reaches a model."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self

from covel_desktop.adapters.registry import Adapter, standard_adapters
from covel_desktop.builtin.model import BuiltinModel
from covel_desktop.contract.answers import EvaluationResult, TextResult
from covel_desktop.contract.chat import ChatRequest, Judging
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.notes import Note
from covel_desktop.contract.protocols import BUILTIN_TARGET, EVALUATION, TEXT
from covel_desktop.contract.questions import EvaluationRequest, parse_request
from covel_desktop.gateway.call import (
    BeforeRetry,
    Call,
    Candidate,
    Prepared,
    Reply,
    Result,
    just_wait,
)
from covel_desktop.gateway.clock import Clock
from covel_desktop.gateway.hooks import Hooks
from covel_desktop.gateway.limits import Limits, retries_disabled
from covel_desktop.gateway.preparing import (
    Connect,
    Prepare,
    prepare_assignment,
    prepare_evaluation,
    prepare_text,
)
from covel_desktop.home.abilities import Abilities
from covel_desktop.home.models import Model
from covel_desktop.home.readiness import check_ready
from covel_desktop.home.routing import (
    Hop,
    model_for,
    purpose_chain,
)
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.structured.assignment import Assignment
from covel_desktop.structured.judge import Judge

if TYPE_CHECKING:
    import httpx


@dataclass(frozen=True)
class Series:
    """The two halves of a call, apart, so that its attempts can be read however it ends."""

    call: Callable[[BeforeRetry], Call[EvaluationResult]]
    candidate: Callable[[EvaluationRequest], Candidate[EvaluationResult]]


class Gateway:
    """Use it as an async context manager. Assign to `home` to follow a change to the files."""

    def __init__(
        self,
        home: Home,
        *,
        hooks: Iterable[Hooks] = (),
        limits: Limits | None = None,
        builtin: BuiltinModel | None = None,
        transport: "httpx.AsyncBaseTransport | None" = None,
    ) -> None:
        self.home = home
        self.hooks = list(hooks)
        self.builtin = builtin or BuiltinModel()
        self._owns_builtin = builtin is None
        self._limits = limits or (
            Limits(retries=0) if retries_disabled(home.environment) else Limits()
        )
        self._adapters = standard_adapters()
        self._transport = transport
        self._opening = asyncio.Lock()

    def register(self, protocol: str, adapter: Adapter) -> None:
        """Add the adapter for a protocol, or replace it."""
        self._adapters[protocol] = adapter

    async def evaluate(
        self,
        state: Any,
        questions: Mapping[str, Any],
        *,
        purpose: str | None = None,
        model: str | None = None,
        fallback: bool = True,
        timeout: float | None = None,
    ) -> Reply[EvaluationResult]:
        """Ask a purpose (or preset ID), or exactly one `model`. Cancel the task to cancel it."""
        request = parse_request({"state": state, "questions": questions})
        return await self.ask(request, purpose, model, fallback=fallback, timeout=timeout)

    async def ask(
        self,
        request: EvaluationRequest,
        purpose: str | None,
        model: str | None,
        *,
        fallback: bool,
        timeout: float | None = None,
        hooks: Sequence[Hooks] = (),
        before_retry: BeforeRetry = just_wait,
    ) -> Reply[EvaluationResult]:
        """`evaluate`, for a request that has been checked, with more hooks for this call alone."""
        if model == BUILTIN_TARGET and purpose is None:
            # The game's time budget is for providers; a slow computer may need longer.
            call = Call[EvaluationResult](self._limits, [*self.hooks, *hooks], timeout)
            return await call.run([self._builtin_candidate(request)])
        chain = self._route(purpose, model, fallback, EVALUATION)
        return await self._call(
            chain, prepare_evaluation(request), self._limits, timeout, hooks, before_retry
        )

    async def judge(
        self,
        request: EvaluationRequest,
        model: str,
        judging: Judging,
        *,
        timeout: float | None = None,
        hooks: Sequence[Hooks] = (),
        before_retry: BeforeRetry = just_wait,
    ) -> Reply[EvaluationResult]:
        """Have exactly one chat model stand in for an evaluation model."""
        chain = self._route(None, model, False, TEXT)
        abilities = Abilities.of(self.home, chain[0].model, None)
        judge = await asyncio.to_thread(
            Judge, request.questions, judging, abilities.most_output_tokens
        )
        abilities.require(judge.request(""), chain[0].model.target)
        prepare = prepare_assignment(judge, request.state)
        return await self._call(chain, prepare, self._limits, timeout, hooks, before_retry)

    async def series(
        self,
        model: Model | None,
        assignment: Assignment | None = None,
        seconds: float | None = None,
        *,
        with_notes: bool = False,
    ) -> Series:
        """For many calls to one model, or with None to the built-in one. It is checked once.

        A chat model needs an assignment. Streamed output does not renew `seconds`.
        """
        home, limits = self.home, self._limits
        if seconds:
            limits = replace(limits, seconds=seconds, longest_stream_seconds=seconds)
        if model is None:
            await asyncio.to_thread(self.builtin.folder.verify)
            return Series(partial(Call, limits, self.hooks, None), self._builtin_candidate)
        connect = (await self._connector(home, [Hop(model)]))(model)
        with_preparing = _candidate(home, Hop(model))

        def candidate(request: EvaluationRequest) -> Candidate[EvaluationResult]:
            prepare = (
                prepare_assignment(assignment, request.state)
                if assignment
                else prepare_evaluation(request, with_notes=with_notes)
            )
            return with_preparing(partial(prepare, self._adapters, model, connect))

        return Series(partial(Call, limits, self.hooks, limits.seconds), candidate)

    async def generate_text(
        self,
        prompt: str,
        *,
        purpose: str | None = None,
        model: str | None = None,
        fallback: bool = True,
        timeout: float | None = None,
        max_tokens: int = 1024,
    ) -> Reply[TextResult]:
        chain = self._route(purpose, model, fallback, TEXT)
        return await self._call(
            chain, prepare_text(ChatRequest(prompt, max_tokens)), self._limits, timeout
        )

    async def call_once(
        self, model: Model, prepare: Prepare[Result], seconds: float
    ) -> Reply[Result]:
        """One request. Unlike a call's, its time limit is not renewed by streamed output."""
        limits = Limits(seconds, requests=1, retries=0, longest_stream_seconds=seconds)
        return await self._call([Hop(model)], prepare, limits, None)

    async def warm_up(self) -> "httpx.AsyncBaseTransport":
        """Load the HTTP stack off the event loop. A call does it too, if nobody has."""
        async with self._opening:
            if self._transport is None:
                await asyncio.to_thread(import_module, "covel_desktop.gateway.streams.reading")
                from covel_desktop.network.transport import open_transport

                self._transport = await open_transport(lambda: self.home.config.proxy)
        return self._transport

    async def close(self) -> None:
        if self._owns_builtin:
            self.builtin.close()
        if self._transport is not None:
            await self._transport.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _route(
        self, purpose: str | None, target: str | None, fallback: bool, output: str
    ) -> list[Hop]:
        if target is None:
            return purpose_chain(self.home, purpose, output)[: None if fallback else 1]
        if purpose is not None:
            raise CovelError(tr("Name a purpose or a model, not both."))
        return [Hop(model_for(self.home, target, output))]

    async def _call(
        self,
        chain: list[Hop],
        prepare: Prepare[Result],
        limits: Limits,
        timeout: float | None,
        hooks: Sequence[Hooks] = (),
        before_retry: BeforeRetry = just_wait,
    ) -> Reply[Result]:
        # One snapshot for the whole call, so that a key and an address always belong together.
        home = self.home
        connector = await self._connector(home, chain)

        def checked(model: Model) -> Prepared[Result]:
            return prepare(self._adapters, model, connector(model))

        candidates = [_candidate(home, hop)(partial(checked, hop.model)) for hop in chain]
        seconds = limits.seconds if timeout is None else timeout
        return await Call[Result](limits, [*self.hooks, *hooks], seconds, before_retry).run(
            candidates
        )

    async def _connector(self, home: Home, chain: list[Hop]) -> Callable[[Model], Connect]:
        """What it returns raises for a model that cannot be called."""
        transport = self._transport or await self.warm_up()
        if home.keys.records.keyring:
            await home.keys.load(*(home.key_for(hop.model) for hop in chain))
        from covel_desktop.gateway.exchange import Exchange

        return lambda model: partial(Exchange, transport, home, model, check_ready(home, model))

    def _builtin_candidate(self, request: EvaluationRequest) -> Candidate[EvaluationResult]:
        async def send(_: Clock) -> tuple[EvaluationResult, list[Note]]:
            result = await self.builtin.evaluate(request)
            return result, list(self.builtin.notes(request, result))

        name = self.builtin.folder.manifest.repository
        return Candidate(None, BUILTIN_TARGET, name, None, lambda: Prepared(send))


def _candidate(
    home: Home, hop: Hop
) -> Callable[[Callable[[], Prepared[Result]]], Candidate[Result]]:
    model = hop.model
    return partial(
        Candidate,
        hop.purpose,
        model.provider,
        home.hide_keys(model.model_id),
        model.protocol,
        account=(model.provider_id, model.base_url, home.key_for(model)),
    )
