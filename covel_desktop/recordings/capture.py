"""Making a recording of an attempt, live or from the playground. It blocks, as replay does."""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from covel_desktop.contract.chat import Judging
from covel_desktop.contract.errors import CovelError, Kind, Layer, Outcome
from covel_desktop.contract.protocols import PROTOCOLS, SIMULATED_HEADER, SIMULATED_MODEL
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.contract.redaction import HIDDEN
from covel_desktop.contract.streams import Close
from covel_desktop.gateway import Attempt
from covel_desktop.home.abilities import Abilities
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.playground.asking import TryRecorder
from covel_desktop.playground.runs import Asking, Run, Try
from covel_desktop.recordings.asked import asked_questions
from covel_desktop.recordings.recording import Event, Json, Recording, Response, Result
from covel_desktop.recordings.replay import replay
from covel_desktop.recordings.requests import api_version, request_of

_HEADERS_THAT_MATTER = (
    "content-type",
    "retry-after",
    "retry-after-ms",
    "x-should-retry",
    SIMULATED_HEADER,
)


class Recorder(TryRecorder):
    """Hooks for one call. `asked` says what the model of an attempt was asked."""

    def __init__(self, asked: Callable[[Attempt], Json]) -> None:
        self._asking, self._asked, self._began = Asking("", ""), asked, time.time()
        super().__init__(self._asking, lambda: None)

    def recording(self) -> Recording:
        """Of the last attempt."""
        if not self._asking.tries:
            raise nothing_sent()
        last = self._asking.tries[-1]
        return from_try(last, self._asked(last.attempt), self._began)


def asked_of(
    request: EvaluationRequest, judging: Judging | None, home: Home, attempt: Attempt
) -> Json:
    called = attempt.provider, attempt.model, attempt.protocol
    models = (m for m in home.models.values() if (m.provider, m.model_id, m.protocol) == called)
    limits = (Abilities.of(home, model, None).most_output_tokens for model in models)
    return asked_questions(request, judging, next(limits, None))


def from_playground(run: Run, asking: Asking, one: Try, home: Home) -> Recording:
    return from_try(one, asked_of(run.request, asking.judging, home, one.attempt), run.started_at)


def can_record(one: Try | None) -> bool:
    return bool(one and one.request and one.outcome not in (None, Outcome.UNKNOWN))


def from_try(one: Try, asked: Json, call_began: float) -> Recording:
    if one.request is None or one.attempt.protocol not in PROTOCOLS:
        raise nothing_sent()
    if one.outcome is None or one.outcome is Outcome.UNKNOWN:
        raise CovelError(tr("How this call ended is not known, so it cannot be recorded."))
    method, _, url = one.request.first_line.partition(" ")
    request, response = request_of(method, url, one.request.headers, one.request.body), _reply(one)
    written = one.response.body if one.response and one.steps else ""
    seen = Recording(
        provider=one.attempt.provider,
        protocol=one.attempt.protocol,
        api_version=api_version(request),
        model=one.attempt.model,
        model_version="",
        time=f"{datetime.fromtimestamp(call_began + one.started, UTC):%Y-%m-%dT%H:%M:%SZ}",
        is_simulated=response is not None and SIMULATED_HEADER in response.headers,
        asked=asked,
        request=request,
        response=response,
        ending=_ending(one),
        expected=Result.of(
            one.outcome, one.failure.layer if one.failure else None, written, one.steps
        ),
    )
    # An echoed key is hidden one way in the events, and another in their joined text.
    return _confirmed(seen, knows_output=bool(one.steps) and HIDDEN not in written)


def nothing_sent() -> CovelError:
    return CovelError(tr("Nothing was sent to a provider, so there is no exchange to record."))


def _confirmed(seen: Recording, knows_output: bool) -> Recording:
    """A replay shows that enough was kept, and reads the version and the answers out of it."""
    again = replay(seen)
    if again.mismatch and (knows_output or not again.actual.ends_like(seen.expected)):
        raise CovelError(
            tr("What was kept of this call does not replay as it ran."), again.mismatch
        )
    is_simulated = seen.is_simulated or again.model_version == SIMULATED_MODEL
    return replace(
        seen, expected=again.actual, model_version=again.model_version, is_simulated=is_simulated
    )


def _reply(one: Try) -> Response | None:
    if (message := one.response) is None:
        return None
    status = int(message.first_line.split()[-1])
    headers = {n: message.headers[n] for n in _HEADERS_THAT_MATTER if n in message.headers}
    if not one.steps:
        return Response(status, headers, body=message.body)
    events = (Event(round(step.seconds, 3), step.name, step.data) for step in one.steps[:-1])
    return Response(status, headers, tuple(events))


def _ending(one: Try) -> Close:
    if one.steps:
        return Close(one.steps[-1].effect)
    if one.outcome is Outcome.CANCELLED:
        return Close.CANCELLED
    if one.failure and one.failure.layer is Layer.TRANSPORT:
        return Close.TIMEOUT if one.failure.kind is Kind.TIMEOUT else Close.DROPPED
    return Close.CLOSED
