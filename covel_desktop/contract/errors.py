"""The one error that users see, and the outcome of a call."""

from enum import StrEnum
from typing import Any

from covel_desktop.i18n import sentences

Place = tuple[str | int, ...]


class Code(StrEnum):
    """Covel's own error codes."""

    CONFIG_ERROR = "CONFIG_ERROR"
    MISSING_API_KEY = "MISSING_API_KEY"
    PROVIDER_ERROR = "PROVIDER_ERROR"
    RATE_LIMITED = "RATE_LIMITED"
    REFUSAL = "REFUSAL"
    REQUEST_BUDGET_EXCEEDED = "REQUEST_BUDGET_EXCEEDED"
    SCHEMA_VALIDATION_FAILED = "SCHEMA_VALIDATION_FAILED"


class Kind(StrEnum):
    """What went wrong, in terms that decide the remedy. Covel calls it `errorKind`."""

    AUTH = "auth"
    BAD_REQUEST = "bad_request"
    CONFIG = "config"
    MISSING_KEY = "missing_key"
    NOT_FOUND = "not_found"
    OVERLOADED = "overloaded"
    QUOTA = "quota"
    RATE_LIMITED = "rate_limited"
    REFUSED = "refused"
    SERVER = "server"
    TIMEOUT = "timeout"
    UNKNOWN = "unknown"
    UNREACHABLE = "unreachable"


class Outcome(StrEnum):
    COMPLETED = "completed"
    REFUSED = "refused"
    INCOMPLETE = "incomplete"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"
    """It was sent, and the app did not live to see the end."""


class Layer(StrEnum):
    """Where a call went wrong. A reply meets the last four in this order."""

    CONFIGURATION = "configuration"
    TRANSPORT = "transport"
    PROVIDER = "provider"
    COMPLETENESS = "completeness"
    SYNTAX = "syntax"
    SCHEMA = "schema"
    DOMAIN = "domain"


class CovelError(Exception):
    """A failure with its cause and the next step, both translated and free of keys.

    `place` points at the input at fault, so that a form can show the error beside it.
    """

    layer: Layer | None = None
    """Set where the code and the kind do not tell it."""

    def __init__(
        self,
        cause: str,
        advice: str = "",
        *,
        code: Code = Code.CONFIG_ERROR,
        kind: Kind = Kind.CONFIG,
        place: Place = (),
        details: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.advice = advice
        self.code = code
        self.kind = kind
        self.place = place
        self.details = details or {}

    @property
    def message(self) -> str:
        return sentences(self.cause, self.advice)

    def __str__(self) -> str:
        return self.message

    def to_json(self) -> dict[str, Any]:
        details = {"kind": self.kind.value, **self.details}
        if self.place:
            details["place"] = list(self.place)
        return {"code": self.code.value, "message": self.message, "details": details}
