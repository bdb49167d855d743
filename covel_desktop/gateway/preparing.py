"""Making each kind of call ready to send to one model."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from covel_desktop.adapters.embeddings import decode_embedding, encode_embedding
from covel_desktop.adapters.evaluation.base import EvaluationAdapter
from covel_desktop.adapters.registry import Adapter
from covel_desktop.adapters.text.base import TextAdapter
from covel_desktop.adapters.wire import Endpoint, WireRequest
from covel_desktop.contract.answers import EvaluationResult, TextResult, Usage
from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.contract.notes import Note
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.gateway.call import KeepAlive, Prepared, Result
from covel_desktop.home.models import Model
from covel_desktop.i18n import sentences, tr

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

        async def send(_: KeepAlive) -> tuple[EvaluationResult, list[Note]]:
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


def prepare_text(prompt: str, max_tokens: int, enough: float = math.inf) -> Prepare[TextResult]:
    def prepare(
        adapters: Mapping[str, Adapter], model: Model, connect: Connect
    ) -> Prepared[TextResult]:
        from covel_desktop.gateway.text_stream import read_text

        adapter = adapters.get(model.protocol)
        if not isinstance(adapter, TextAdapter):
            raise no_adapter(model.protocol)
        exchange = connect(adapter.encode(_endpoint(model), prompt, max_tokens))

        async def send(keep_alive: KeepAlive) -> tuple[TextResult, list[Note]]:
            return await read_text(exchange, adapter, model.model_id, keep_alive, enough), []

        return Prepared(send, exchange.sent, exchange.received)

    return prepare


def prepare_embedding(text: str) -> Prepare[Embedding]:
    def prepare(_: Mapping[str, Adapter], model: Model, connect: Connect) -> Prepared[Embedding]:
        embedding_format = model.declared.get("embeddingFormat", "")
        exchange = connect(encode_embedding(_endpoint(model), text, embedding_format))

        async def send(_: KeepAlive) -> tuple[Embedding, list[Note]]:
            return decode_embedding(await exchange.read_object()), []

        return Prepared(send, exchange.sent, exchange.received)

    return prepare


def no_adapter(protocol: str) -> CovelError:
    return CovelError(
        tr("This app does not speak the protocol {protocol}.", protocol=protocol),
        tr("It can be called only from inside the game."),
    )


def _endpoint(model: Model) -> Endpoint:
    if not model.model_id.strip():
        raise CovelError(tr("Enter at least one model ID."))
    return Endpoint(model.provider, model.base_url, model.model_id)
