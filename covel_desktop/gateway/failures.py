"""A provider's failure: what it means, what to do, and whether the game would try again."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from covel_desktop.adapters.wire import member, whole_number
from covel_desktop.contract.errors import Code, CovelError, Kind, Layer, Outcome
from covel_desktop.contract.validation import dotted
from covel_desktop.gateway.hooks import REQUEST_ID_HEADERS
from covel_desktop.gateway.limits import requested_wait
from covel_desktop.i18n import mark, sentences, tr

_LONGEST_QUOTE = 500
_QUOTA_CODE = re.compile("quota|balance|billing", re.IGNORECASE)
_QUOTA_MESSAGE = re.compile(
    # Never a bare word: a complaint about a question may quote its name, such as "billing".
    "insufficient.(quota|balance|credit|funds)|credit balance|payment required|current quota"
    "|(quota|balance|credits?) (is |are |has been )?(exceeded|exhausted|insufficient|used up)"
    "|billing (details|hard limit|is not|not active)|(plan|plans) (and|&) billing"
    "|余额不足|额度不足|欠费",
    re.IGNORECASE,
)
_FILTER_CODE = re.compile("content_filter|content_policy", re.IGNORECASE)
_KIND_BY_STATUS = {
    401: Kind.AUTH,
    403: Kind.AUTH,
    404: Kind.NOT_FOUND,
    408: Kind.TIMEOUT,
    429: Kind.RATE_LIMITED,
    503: Kind.OVERLOADED,
    504: Kind.TIMEOUT,
    529: Kind.OVERLOADED,
}
_BUSY = mark("Wait a moment and try again.")
_MEANINGS = {
    Kind.AUTH: (
        mark("{provider} did not accept the key (status {status})."),
        mark("Check the key under Providers & Models, and that it may use this model."),
    ),
    Kind.QUOTA: (
        mark("The {provider} account is out of credit (status {status})."),
        mark("Top it up on the provider's site."),
    ),
    Kind.NOT_FOUND: (
        mark("{provider} does not know this model or address (status {status})."),
        mark("Check the model ID, the address and the protocol."),
    ),
    Kind.REFUSED: (
        mark("The content filter of {provider} stopped the request (status {status})."),
        mark("Reword what you sent, or try another model."),
    ),
    Kind.BAD_REQUEST: (
        mark("{provider} rejected the request (status {status})."),
        mark("Check what you sent, the model ID and the protocol."),
    ),
    Kind.RATE_LIMITED: (mark("{provider} is limiting the request rate (status {status})."), _BUSY),
    Kind.TIMEOUT: (mark("{provider} timed out (status {status})."), _BUSY),
    Kind.OVERLOADED: (mark("{provider} is overloaded (status {status})."), _BUSY),
    Kind.SERVER: (mark("{provider} had a server error (status {status})."), _BUSY),
    Kind.UNKNOWN: (
        mark("{provider} did not give an answer (status {status})."),
        mark("Check the model ID, the address and the protocol."),
    ),
}


class ProviderFailure(CovelError):
    """A failure after which the game might retry or fall back. No other error does either."""

    retriable = False
    falls_back = True
    condemns_account = False
    """Fallbacks with the same provider, address and key would fail the same way."""
    wait: float | None = None
    outcome = Outcome.FAILED


def status_failure(
    provider: str,
    status: int,
    headers: Mapping[str, str],
    body: Any,
    redact: Callable[[str], str],
) -> ProviderFailure:
    """`body` is the parsed JSON, else the text. A 2xx status means that the body held the error."""
    in_body = status < 300
    meant = whole_number(member(body, "error", "code")) or status if in_body else status
    codes = {
        "providerCode": member(body, "error", "code"),
        "providerType": member(body, "error", "type") or member(body, "detail", "error_type"),
        "requestId": next(filter(None, map(headers.get, REQUEST_ID_HEADERS)), None),
    }
    said = _provider_message(body)
    kind = _kind(meant, f"{codes['providerCode']} {codes['providerType']}", said)
    # Redacted before it is cut, so that the cut cannot leave half a key.
    quote = redact(" ".join(said[: 100 * _LONGEST_QUOTE].split()))[:_LONGEST_QUOTE]
    cause, advice = _MEANINGS[kind]
    if 300 <= status < 400:
        advice = mark("It redirects elsewhere, which Covel never follows. Use the final address.")
    failure = ProviderFailure(
        sentences(
            tr(cause, provider=provider, status=meant),
            tr("It said: “{words}”", words=quote) if quote else "",
        ),
        tr(advice),
        code=Code.RATE_LIMITED if meant == 429 else Code.PROVIDER_ERROR,
        kind=kind,
        details={"statusCode": status}
        | {name: redact(str(code))[:_LONGEST_QUOTE] for name, code in codes.items() if code},
    )
    hopeless = kind in (Kind.AUTH, Kind.QUOTA, Kind.REFUSED)
    by_status = meant == 429 or status in (408, 409) or status >= 500
    told = {"true": True, "false": False}.get(headers.get("x-should-retry", ""))
    failure.retriable = not hopeless and (by_status if told is None else told)
    passing = meant == 429 or meant >= 500 or meant < 400
    failure.falls_back = kind in (Kind.AUTH, Kind.QUOTA) or (passing and kind is not Kind.REFUSED)
    failure.condemns_account = meant == 401 or kind is Kind.QUOTA
    failure.wait = requested_wait(headers)
    failure.outcome = Outcome.REFUSED if kind is Kind.REFUSED else Outcome.FAILED
    return failure


def unreadable_reply(provider: str, is_web_page: bool) -> ProviderFailure:
    return ProviderFailure(
        tr("{provider} sent a web page, not an answer.", provider=provider)
        if is_web_page
        else tr("The reply from {provider} could not be read.", provider=provider),
        tr("Check that the address is the API's, and that the protocol is the right one."),
        code=Code.SCHEMA_VALIDATION_FAILED,
        kind=Kind.UNKNOWN,
    )


def broken_reply(provider: str) -> ProviderFailure:
    failure = ProviderFailure(
        tr("The reply from {provider} broke off before its end.", provider=provider),
        tr("Try again."),
        code=Code.PROVIDER_ERROR,
        kind=Kind.UNREACHABLE,
    )
    failure.outcome = Outcome.INCOMPLETE
    return failure


def layer_of(error: CovelError) -> Layer:
    if error.layer:
        return error.layer
    if error.kind in (Kind.CONFIG, Kind.MISSING_KEY):
        return Layer.CONFIGURATION
    if error.code is Code.SCHEMA_VALIDATION_FAILED:
        return Layer.SYNTAX if isinstance(error, ProviderFailure) else Layer.SCHEMA
    is_transport = error.kind in (Kind.UNREACHABLE, Kind.TIMEOUT)
    return Layer.TRANSPORT if is_transport and "statusCode" not in error.details else Layer.PROVIDER


def is_content_filter(error: Any) -> bool:
    """Of a provider's error object."""
    return bool(_FILTER_CODE.search(f"{member(error, 'code')} {member(error, 'type')}"))


def is_web_page(text: str) -> bool:
    return text.lstrip("\ufeff \t\r\n").startswith("<")


def _kind(status: int, codes: str, message: str) -> Kind:
    if _FILTER_CODE.search(codes):
        return Kind.REFUSED
    said_so = status != 429 and _QUOTA_MESSAGE.search(message)
    if status == 402 or _QUOTA_CODE.search(codes) or said_so:
        return Kind.QUOTA
    other = Kind.SERVER if status >= 500 else Kind.BAD_REQUEST if status >= 400 else Kind.UNKNOWN
    return _KIND_BY_STATUS.get(status, other)


def _provider_message(body: Any) -> str:
    if isinstance(body, str):
        title = re.search("<title>([^<]*)", body[:4096], re.IGNORECASE)
        return title[1] if title else "" if is_web_page(body) else body
    detail = member(body, "detail")
    candidates = (
        member(body, "error", "message"),
        member(body, "error"),
        member(body, "message"),
        "; ".join(map(_field_complaint, detail)) if isinstance(detail, list) else detail,
        member(detail, "message"),
        member(detail, "error_type"),
        member(body, "error_type"),
    )
    message = next((text for text in candidates if text and isinstance(text, str)), "")
    # OpenRouter keeps the upstream's own reason apart.
    upstream = member(body, "error", "metadata", "raw")
    return f"{message} {upstream}" if isinstance(upstream, str) else message


def _field_complaint(entry: Any) -> str:
    """Leaves out `input`, which echoes the request."""
    place, complaint = member(entry, "loc"), member(entry, "msg") or ""
    return f"{dotted(tuple(place))}: {complaint}" if isinstance(place, list) else str(complaint)
