"""An error in each protocol's own shape."""

from typing import Any

from covel_desktop.contract import protocols
from covel_desktop.contract.protocols import Protocol
from covel_desktop.i18n import tr

# Each service's name for a status. 400 and 500 stand in for the rest of their hundreds.
_OPENAI = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "insufficient_quota",
    403: "permission_error",
    404: "model_not_found",
    429: "rate_limit_exceeded",
    500: "server_error",
}
_ANTHROPIC = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    500: "api_error",
    504: "timeout_error",
    529: "overloaded_error",
}
_GOOGLE = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}
_TYPESAFE = _ANTHROPIC | {529: "system_overloaded"}


def error_body(
    protocol: Protocol | None, status: int, cause: str, code: str = ""
) -> dict[str, Any]:
    """`code` replaces the service's usual name for this status."""
    message = tr("Simulated error: {cause}", cause=cause)

    def name(names: dict[int, str]) -> str:
        return code or names.get(status) or names[400 if 400 <= status < 500 else 500]

    match protocol:
        case protocols.ANTHROPIC_MESSAGES:
            return {"type": "error", "error": {"type": name(_ANTHROPIC), "message": message}}
        case protocols.GOOGLE_GEMINI:
            return {"error": {"code": status, "message": message, "status": name(_GOOGLE)}}
        case protocols.TYPESAFE_SYSTEM_ONE:
            return {"detail": {"error_type": name(_TYPESAFE), "message": message}}
        case protocols.OPENROUTER_DECISIONS:
            metadata = {"error_type": name(_OPENAI)}
            return {"error": {"code": status, "message": message, "metadata": metadata}}
    kind = name(_OPENAI)
    return {"error": {"message": message, "type": kind, "param": None, "code": kind}}


def stream_error(protocol: Protocol) -> dict[str, Any]:
    return error_body(protocol, 500, tr("The script made this reply fail part-way."))
