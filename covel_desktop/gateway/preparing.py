"""Making each kind of call ready to send to one model."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from covel_desktop.adapters.embeddings import decode_embedding, encode_embedding
from covel_desktop.adapters.evaluation.base import EvaluationAdapter
from covel_desktop.adapters.registry import Adapter, no_adapter, text_adapter
from covel_desktop.adapters.wire import Endpoint, WireRequest
from covel_desktop.contract.answers import EvaluationResult, TextResult, Usage
from covel_desktop.contract.chat import ChatRequest, Format
from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.contract.notes import Note
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.gateway.call import Prepared, Result
from covel_desktop.gateway.clock import Clock
from covel_desktop.home.models import Model
from covel_desktop.i18n import sentences, tr
from covel_desktop.structured.assignment import Assignment

if TYPE_CHECKING:
    from covel_desktop.gateway.exchange import Exchange

Connect = Callable[[WireRequest], "Exchange"]
Prepare = Callable[[Mapping[str, Adapter], Model, Connect], Prepared[Result]]
Embedding = tuple[list[float], Usage]


def prepare_evaluation(
    request: EvaluationRequest, *, with_notes: bool = True
) -> Prepare[EvaluationResult]:
    def prepare(
        adapters: Mapping[str, Adapter], model: Model, connect: Connect
    ) -> Prepared[EvaluationResult]:
        adapter, endpoint = adapters.get(model.protocol), _endpoint(model)
        if not isinstance(adapter, EvaluationAdapter):
            raise no_adapter(model.protocol)
        exchange = connect(adapter.encode(endpoint, request))

        async def send(_: Clock) -> tuple[EvaluationResult, list[Note]]:
            try:
                result = adapter.decode(endpoint, request, await exchange.read_object())
            except CovelError as error:
                if error.kind is Kind.NOT_FOUND:
                    error.advice = sentences(error.advice, adapter.not_found_advice())
                raise
            if not with_notes:
                return result, []
            return result, [
                *adapter.game_risks(endpoint, request),
                *adapter.notes(endpoint, request, result),
            ]

        return Prepared(send, exchange.sent, exchange.received)

    return prepare


def prepare_text(request: ChatRequest, enough: float = math.inf) -> Prepare[TextResult]:
    def prepare(
        adapters: Mapping[str, Adapter], model: Model, connect: Connect
    ) -> Prepared[TextResult]:
        from covel_desktop.gateway.streams.reading import StreamReader

        adapter = text_adapter(model.protocol, adapters)
        wire = adapter.encode(_endpoint(model), request)
        if wire.url.startswith("http:"):
            # llama.cpp drops a connection after a stream that it offered to keep alive, and the
            # next call would fail on it. Without TLS a new one costs next to nothing.
            wire = replace(wire, headers={**wire.headers, "connection": "close"})
        exchange = connect(wire)
        reader = StreamReader(exchange, adapter, model.model_id, enough)

        async def send(clock: Clock) -> tuple[TextResult, list[Note]]:
            return await reader.read(clock), []

        return Prepared(send, exchange.sent, reader.received)

    return prepare


def prepare_assignment(assignment: Assignment, state: Any) -> Prepare[EvaluationResult]:
    def prepare(
        adapters: Mapping[str, Adapter], model: Model, connect: Connect
    ) -> Prepared[EvaluationResult]:
        streamed = prepare_text(assignment.request(state))(adapters, model, connect)

        async def send(clock: Clock) -> tuple[EvaluationResult, list[Note]]:
            try:
                reply, notes = await streamed.send(clock)
            except CovelError as error:
                if error.kind is Kind.BAD_REQUEST and assignment.format is not Format.PROMPT:
                    other = tr("Not every server takes this output format; you can choose another.")
                    error.advice = sentences(error.advice, other)
                raise
            return assignment.read(state, reply), notes

        return Prepared(send, streamed.sent, streamed.received)

    return prepare


def prepare_embedding(text: str) -> Prepare[Embedding]:
    def prepare(_: Mapping[str, Adapter], model: Model, connect: Connect) -> Prepared[Embedding]:
        embedding_format = model.declared.get("embeddingFormat", "")
        exchange = connect(encode_embedding(_endpoint(model), text, embedding_format))

        async def send(_: Clock) -> tuple[Embedding, list[Note]]:
            return decode_embedding(await exchange.read_object()), []

        return Prepared(send, exchange.sent, exchange.received)

    return prepare


def _endpoint(model: Model) -> Endpoint:
    if not model.model_id.strip():
        raise CovelError(tr("Enter at least one model ID."))
    return Endpoint(model.provider, model.base_url, model.model_id)
