"""Making a recording of a stored bench call, whose request and headers have to be built again."""

import json
from dataclasses import replace

from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report.details import CallDetails
from covel_desktop.bench.report.verdicts import case_of
from covel_desktop.contract.errors import CovelError, Kind, Layer, Outcome
from covel_desktop.contract.protocols import SIMULATED_MODEL
from covel_desktop.gateway import Attempt
from covel_desktop.gateway.failures import is_web_page
from covel_desktop.i18n import tr
from covel_desktop.playground.runs import Failure, Message, Try
from covel_desktop.recordings.asked import asked_questions, asked_task
from covel_desktop.recordings.capture import from_try, nothing_sent
from covel_desktop.recordings.recording import Json, Recording


def from_row(standing: Standing, row: int) -> Recording:
    """The latest call about the case in this row of the file."""
    run = standing.run
    calls = [call for call in standing.rows.tolist() if run.facts.rows[case_of(run, call)] == row]
    if not calls:
        raise CovelError(tr("This run made no call for row {row}.", row=row))
    return from_bench(CallDetails.load(run, max(calls)))


def from_bench(details: CallDetails) -> Recording:
    candidate, record = details.candidate, details.attempts[-1]
    outcome, failure, status = Outcome(record.outcome), None, None
    # A call that ended otherwise may list failures too: those of its earlier tries.
    if record.failures and outcome not in (Outcome.COMPLETED, Outcome.CANCELLED):
        last = json.loads(record.failures)[-1]
        failure = Failure("", "", Kind(last["details"]["kind"]), layer=Layer(last["layer"]))
        status = last["details"].get("statusCode")
    if candidate.is_builtin or (failure and failure.layer is Layer.CONFIGURATION):
        raise nothing_sent()
    attempt = Attempt(1, None, candidate.provider, candidate.model, candidate.protocol, False)
    one = Try(attempt, 0, 0, outcome, failure, details.request, steps=details.steps)
    if one.steps or not _went_unanswered(one):
        kind = "text/html" if is_web_page(record.response) else "application/json"
        headers = {"content-type": "text/event-stream" if one.steps else kind}
        one.response = Message(f"HTTP {status or 200}", headers, record.response)
    recording = from_try(one, _asked(details), record.sent_at)
    return replace(recording, is_simulated=record.model == SIMULATED_MODEL)


def _went_unanswered(one: Try) -> bool:
    is_transport = one.failure is not None and one.failure.layer is Layer.TRANSPORT
    return one.outcome is Outcome.CANCELLED or (one.outcome is Outcome.FAILED and is_transport)


def _asked(details: CallDetails) -> Json:
    snapshot, chat = details.run.snapshot, details.candidate.chat
    if chat and (task := snapshot.task_of(details.candidate)):
        return asked_task(task, chat.format, details.state)
    request = snapshot.request.model_copy(update={"state": details.state})
    most_tokens = chat.abilities.most_output_tokens if chat else None
    return asked_questions(request, details.candidate.judging, most_tokens)
