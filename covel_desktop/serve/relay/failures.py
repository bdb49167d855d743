"""A failure as a reply after which the game retries or falls back just as it would have."""

import math
from typing import Any

from aiohttp import web

from covel_desktop.contract.errors import Code, CovelError, Kind
from covel_desktop.contract.jsontext import wire_json
from covel_desktop.gateway.failures import ProviderFailure
from covel_desktop.gateway.spending import CapReached

_TYPES = {Kind.QUOTA: "billing_error", Kind.REFUSED: "content_filter"}
_STATUSES = {Kind.UNREACHABLE: 502, Kind.TIMEOUT: 504, Kind.MISSING_KEY: 401}


def json_reply(status: int, body: object) -> web.Response:
    return web.Response(status=status, body=wire_json(body), content_type="application/json")


def error_reply(status: int, message: str, name: str, code: object = None) -> web.Response:
    """`detail` is System One's form. `error` is where the game looks for a provider's own code."""
    error = {"message": message, "type": name, "code": code}
    reply = json_reply(status, {"detail": {"error_type": name, "message": message}, "error": error})
    reply.headers["x-should-retry"] = "false"
    return reply


def failure_reply(error: CovelError, first_question: str) -> web.Response:
    if isinstance(error, CapReached):
        return error_reply(402, error.message, _TYPES[Kind.QUOTA])
    if error.code is Code.SCHEMA_VALIDATION_FAILED:
        # The game falls back after a reply that is not JSON, but not after a wrong answer.
        if isinstance(error, ProviderFailure):
            return web.Response(text=error.message)
        return json_reply(200, {"detail": error.message})
    if error.code is Code.REFUSAL:
        refused = error.details.get("question", first_question)
        return json_reply(200, {"answers": {refused: {"type": "refusal"}}, "detail": error.message})
    status = error.details.get("statusCode") or _STATUSES.get(error.kind, 400)
    name = _TYPES.get(error.kind) or error.details.get("providerType", error.kind.value)
    reply = error_reply(status, error.message, name, _code(error.details.get("providerCode")))
    if isinstance(error, ProviderFailure):
        reply.headers["x-should-retry"] = "true" if error.retriable else "false"
        if error.wait is not None:
            reply.headers["retry-after"] = str(math.ceil(error.wait))
            reply.headers["retry-after-ms"] = str(round(1000 * error.wait))
    return reply


def _code(written: Any) -> object:
    """An error inside a 200 gives its status as a number."""
    return int(written) if isinstance(written, str) and written.isdecimal() else written
