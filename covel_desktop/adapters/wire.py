"""What every adapter produces, and the failures that it can report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from covel_desktop.contract.answers import is_number
from covel_desktop.contract.errors import Code, CovelError, Kind
from covel_desktop.i18n import tr


@dataclass(frozen=True)
class Endpoint:
    provider: str
    base_url: str = field(repr=False)
    model: str


@dataclass(frozen=True)
class WireRequest:
    """A POST, or with no body a GET. The gateway adds the key, as `key_header` says."""

    url: str
    body: dict[str, Any] | None
    headers: Mapping[str, str] = field(default_factory=dict)
    key_header: str = "authorization"
    key_prefix: str = "Bearer "


def wrong_answer(finding: str, question: str | None = None) -> CovelError:
    if question is None:
        cause = tr("The reply does not follow the protocol. {finding}", finding=finding)
    else:
        cause = tr(
            "The answer to “{question}” is not valid. {finding}", question=question, finding=finding
        )
    return CovelError(
        cause,
        tr("Check that the model's protocol is the one that this service speaks."),
        code=Code.SCHEMA_VALIDATION_FAILED,
        kind=Kind.UNKNOWN,
        details={} if question is None else {"question": question},
    )


def refusal(question: str | None = None) -> CovelError:
    return CovelError(
        tr("The model declined to answer.")
        if question is None
        else tr("The model declined to answer “{question}”.", question=question),
        tr("Reword what you sent, or try another model."),
        code=Code.REFUSAL,
        kind=Kind.REFUSED,
        details={} if question is None else {"question": question},
    )


def member(value: Any, *path: str | int) -> Any:
    """Follow a path into JSON from a server; None wherever the shape is not as expected."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def whole_number(value: Any) -> int | None:
    """A count from 0 up. JSON does not tell `2.0` from `2`."""
    return int(value) if is_number(value) and value >= 0 and value % 1 == 0 else None
