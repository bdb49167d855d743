"""When going on could only waste calls."""

from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.gateway.failures import ProviderFailure
from covel_desktop.gateway.limits import Limits
from covel_desktop.i18n import sentences, tr

_OUTAGES = (
    Kind.AUTH,
    Kind.NOT_FOUND,
    Kind.OVERLOADED,
    Kind.RATE_LIMITED,
    Kind.TIMEOUT,
    Kind.UNREACHABLE,
)
_MOST_IN_AN_OUTAGE = 10
_MOST_IN_A_ROW = 50


def is_hopeless(error: CovelError) -> bool:
    """Not a 403 by itself, which some providers send for one state that they dislike."""
    if isinstance(error, ProviderFailure):
        return error.condemns_account or (error.wait or 0) > Limits.longest_wait_seconds
    return error.kind in (Kind.CONFIG, Kind.MISSING_KEY)


def after_streak(error: CovelError, failures_in_a_row: int) -> CovelError | None:
    """The reason to stop, if there have been too many."""
    if failures_in_a_row < (_MOST_IN_AN_OUTAGE if error.kind in _OUTAGES else _MOST_IN_A_ROW):
        return None
    cause = sentences(tr("{count} calls in a row failed.", count=failures_in_a_row), error.cause)
    return CovelError(cause, error.advice, code=error.code, kind=error.kind, details=error.details)
