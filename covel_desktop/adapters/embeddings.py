"""OpenAI's embeddings, which the game uses with both of OpenAI's text protocols."""

from typing import Any

from covel_desktop.adapters.wire import Endpoint, WireRequest, member, whole_number, wrong_answer
from covel_desktop.contract.answers import Usage, is_number
from covel_desktop.contract.protocols import OPENAI_CHAT, OPENAI_RESPONSES, embeddings_url
from covel_desktop.i18n import tr

EMBEDDING_PROTOCOLS = (OPENAI_CHAT.id, OPENAI_RESPONSES.id)


def encode_embedding(endpoint: Endpoint, text: str, embedding_format: str) -> WireRequest:
    is_nemotron = embedding_format == "nemotron-multimodal"
    item = {"content": [{"type": "text", "text": text}]} if is_nemotron else text
    return WireRequest(
        embeddings_url(endpoint.base_url), {"model": endpoint.model, "input": [item]}
    )


def decode_embedding(body: Any) -> tuple[list[float], Usage]:
    vector = member(body, "data", 0, "embedding")
    if not (vector and isinstance(vector, list) and all(map(is_number, vector))):
        raise wrong_answer(tr("It holds no embedding."))
    return vector, Usage(input_tokens=whole_number(member(body, "usage", "prompt_tokens")) or 0)
