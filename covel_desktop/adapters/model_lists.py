"""How each protocol's service lists its models."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from covel_desktop.adapters.text.anthropic import anthropic_request
from covel_desktop.adapters.text.google import google_request
from covel_desktop.adapters.wire import WireRequest, member, wrong_answer
from covel_desktop.contract import protocols
from covel_desktop.contract.protocols import Protocol
from covel_desktop.i18n import tr

Query = dict[str, str]


@dataclass(frozen=True)
class ModelList:
    protocol: Protocol
    path: str
    query: str = ""
    build: Callable[[str, None], WireRequest] = WireRequest
    keeps: Callable[[Any], bool] = lambda row: True
    next_page: Callable[[Any], Query] = lambda body: {}

    def request(self, base_url: str, page: Query) -> WireRequest:
        query = "&".join(filter(None, [self.query, urlencode(page, errors="replace")]))
        return self.build(self.protocol.sibling_url(base_url, self.path, query), None)

    def model_ids(self, body: Any) -> set[str]:
        lists = (member(body, "data"), member(body, "models"), body)
        rows = next((rows for rows in lists if isinstance(rows, list)), None)
        if rows is None:
            raise wrong_answer(tr("It is not a list of models."))
        names = (
            member(row, "id") or member(row, "name") or row for row in filter(self.keeps, rows)
        )
        ids = {name.strip().removeprefix("models/") for name in names if isinstance(name, str)}
        return {one for one in ids if one and one.isprintable()}


def _after_last_id(body: Any) -> Query:
    last = member(body, "last_id")
    return {"after_id": str(last)} if last and member(body, "has_more") else {}


def _by_page_token(body: Any) -> Query:
    token = member(body, "nextPageToken")
    return {"pageToken": str(token)} if token else {}


def _generates_text(row: Any) -> bool:
    methods = member(row, "supportedGenerationMethods")
    return not isinstance(methods, list) or "generateContent" in methods


def _evaluates(row: Any) -> bool:
    return member(row, "type") in ("evaluation", "decision")


MODEL_LISTS = {
    one.protocol.id: one
    for one in (
        ModelList(protocols.OPENAI_CHAT, "/models"),
        ModelList(protocols.OPENAI_RESPONSES, "/models"),
        ModelList(
            protocols.ANTHROPIC_MESSAGES,
            "/models",
            "limit=1000",
            anthropic_request,
            next_page=_after_last_id,
        ),
        ModelList(
            protocols.GOOGLE_GEMINI,
            "/models",
            "pageSize=1000",
            google_request,
            _generates_text,
            _by_page_token,
        ),
        ModelList(protocols.TYPESAFE_SYSTEM_ONE, "/v1/models"),
        ModelList(protocols.OPENROUTER_DECISIONS, "/api/v1/models", "output_modalities=decisions"),
        ModelList(protocols.VERCEL_EVALUATION, "/v1/models", keeps=_evaluates),
        ModelList(protocols.OPENAI_DECISIONS, "/v1/models"),
    )
}
