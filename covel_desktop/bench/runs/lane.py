"""One candidate's part of a run: asking it about a state, and writing down what came of that."""

import asyncio
import json
from typing import Any

from covel_desktop.bench.cases.facts import Facts
from covel_desktop.bench.cases.labels import vocabularies
from covel_desktop.bench.runs.chats import findings_json, findings_of, pack_steps
from covel_desktop.bench.runs.estimate import Tariff
from covel_desktop.bench.runs.progress import Tally
from covel_desktop.bench.runs.records import Packing, Record
from covel_desktop.bench.runs.snapshot import Snapshot
from covel_desktop.contract.answers import EvaluationResult, verdict
from covel_desktop.contract.errors import CovelError, Outcome
from covel_desktop.contract.jsontext import as_text, compact_json
from covel_desktop.contract.protocols import SIMULATED_HEADER, SIMULATED_MODEL
from covel_desktop.contract.streams import Transcript
from covel_desktop.gateway.call import Call, outcome_of
from covel_desktop.gateway.costs import Cost, is_turned_down, rough_tokens
from covel_desktop.gateway.failures import layer_of
from covel_desktop.gateway.gateway import Series
from covel_desktop.gateway.hooks import REQUEST_ID_HEADERS, ReceivedResponse
from covel_desktop.storage.database import storable
from covel_desktop.structured.task_work import FINDINGS

_LARGEST_COUNT = 2**53
_NOTHING = ReceivedResponse(0, {}, "")


class Lane:
    def __init__(
        self, series: Series, tariff: Tariff, snapshot: Snapshot, facts: Facts, tally: Tally
    ) -> None:
        self.series = series
        self.tally = tally
        self.failed_in_a_row: list[Record] = []
        self.last_seconds = 0.0
        self.has_replied = False
        self.one_at_a_time: asyncio.Lock | None = None
        self._tariff = tariff
        self._is_task = snapshot.task is not None
        self._packing = Packing(snapshot.request.questions)
        self._labels = [
            (name, facts.labels[name].tolist(), vocabulary.keys)
            for name, vocabulary in vocabularies(snapshot.request.questions).items()
            if not self._is_task
        ]
        self._is_priced = tariff.dollars(1) is not None
        self._paid_dollars, self._paid_tokens = 0.0, 0

    def tokens(self, state: Any) -> int:
        return self._tariff.fixed_tokens + rough_tokens(as_text(state))

    def expected_cost(self, tokens: int) -> float | None:
        """By what its answers have cost so far, else by its price."""
        if self._paid_tokens:
            return tokens * self._paid_dollars / self._paid_tokens
        return self._tariff.dollars(tokens) if self._is_priced else None

    def answered(
        self, sent: Record, call: Call[EvaluationResult], result: EvaluationResult, tokens: int
    ) -> Record:
        cost = self._note_reply(self._tariff.prices.cost_of(result), tokens)
        response, self.last_seconds = _response(call, REQUEST_ID_HEADERS), call.ended[-1][0].seconds
        record = Record(
            sent.id,
            sent.slot,
            Outcome.COMPLETED.value,
            False,
            self.last_seconds,
            len(call.ended) - 1,
            min(result.usage.input_tokens, _LARGEST_COUNT),
            min(result.usage.output_tokens, _LARGEST_COUNT),
            float(cost.dollars) if cost else None,
            bool(cost and cost.is_estimate),
            storable(result.model),
            self._packing.pack(result.answers),
            sent.sent_at,
            response.request_id,
            _failures(call, None) if len(call.ended) > 1 else None,
            response.body or storable(compact_json(result.to_json())),
        )
        if self._is_task:
            record = record._replace(findings=findings_json(result.provider_metadata[FINDINGS]))
        return _with_trace(record, response.transcript) if response.transcript else record

    def unanswered(
        self,
        sent: Record,
        call: Call[EvaluationResult],
        error: CovelError | None,
        tokens: int,
        *,
        ask_again: bool,
    ) -> Record:
        """With no error, it was cancelled. Unless the provider turned it down, it may be billed."""
        response = _response(call, (*REQUEST_ID_HEADERS, SIMULATED_HEADER))
        is_free = is_turned_down(error, response.status)
        findings = findings_of(error) if error else None
        record = sent._replace(
            outcome=(outcome_of(error) if error else Outcome.CANCELLED).value,
            ask_again=ask_again,
            seconds=call.ended[-1][0].seconds if call.ended else None,
            retries=max(0, len(call.ended) - 1),
            cost=0.0 if is_free else sent.cost,
            is_estimate=not is_free and sent.is_estimate,
            model=SIMULATED_MODEL if response.is_simulated else "",
            request_id=response.request_id,
            failures=_failures(call, error),
            response=response.body,
            findings=findings_json(findings) if findings else None,
        )
        if (transcript := response.transcript) is None:
            return record
        usage = transcript.reply.usage
        record = _with_trace(record, transcript)._replace(
            model=record.model or transcript.reply.model,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
        )
        if findings and (findings.is_rejected or findings.refuses):
            # The model did its work, and is paid for it.
            cost = self._note_reply(self._tariff.prices.estimate(usage), tokens)
            return record._replace(cost=cost.dollars, is_estimate=True) if cost else record
        return record

    def judge(self, case: int, result: EvaluationResult) -> None:
        for name, labels, keys in self._labels:
            if (label := labels[case]) >= 0:
                self.tally.judged += 1
                self.tally.right += verdict(result.answers[name]) == keys[label]

    def _note_reply(self, cost: Cost | None, tokens: int) -> Cost | None:
        self.has_replied = True
        if cost:
            self._paid_dollars += cost.dollars
            self._paid_tokens += tokens
        return cost


def _with_trace(record: Record, transcript: Transcript) -> Record:
    return record._replace(
        first_token=transcript.first_text_seconds, trace=pack_steps(transcript.steps)
    )


def _response(call: Call[EvaluationResult], headers: tuple[str, ...]) -> ReceivedResponse:
    return call.last_response(headers) or _NOTHING


def _failures(call: Call[EvaluationResult], last: CovelError | None) -> str | None:
    tries: list[tuple[CovelError, float | None]] = [
        (end.error, end.seconds) for end, _ in call.ended if end.error
    ]
    if last and not (tries and tries[-1][0].cause == last.cause):
        tries.append((last, None))
    listed = [error.to_json() | {"layer": layer_of(error), "seconds": s} for error, s in tries]
    return json.dumps(listed) if listed else None
