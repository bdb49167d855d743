"""One call of a run, as a person reads it."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.cases.labels import KINDS
from covel_desktop.bench.report.verdicts import case_of, why_it_failed
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.candidates import Candidate
from covel_desktop.bench.runs.chats import unpack_steps
from covel_desktop.bench.runs.records import COMPLETED, Packing, Record
from covel_desktop.bench.runs.store import Run
from covel_desktop.contract.address import parse_url
from covel_desktop.contract.errors import Outcome
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.streams import Step
from covel_desktop.gateway.costs import Cost
from covel_desktop.i18n import tr
from covel_desktop.playground.inspection import LAYER_LABELS, OUTCOME_LABELS
from covel_desktop.playground.readings import cost_text, duration
from covel_desktop.playground.runs import Message, local_time


def answers_json(run: Run, row: int) -> dict[str, Any] | None:
    """In the shape that `evaluate` gives."""
    if run.records.outcomes[row] != COMPLETED:
        return None
    questions, answers = run.snapshot.request.questions, {}
    for name, place in Packing(questions).places.items():
        question = questions[name]
        value, *given = run.records.answers[row, place].tolist()
        if math.isnan(value):
            continue
        answer: dict[str, Any] = {"type": question.type}
        if question.type == "boolean":
            answer["probability"] = value
        else:
            keys = list(question.outcomes)
            answer[question.type] = keys[int(value)] if question.type == "choice" else value
            if not math.isnan(given[0]):
                answer["probabilities"] = dict(zip(keys, given, strict=True))
        answers[name] = answer
    return answers


@dataclass(frozen=True)
class CallDetails:
    run: Run
    row: int
    state: Any
    attempts: list[Record]
    """Of the same slot, up to this one."""

    @staticmethod
    def load(run: Run, row: int) -> "CallDetails":
        slots = run.records.slots[: row + 1]
        ids = run.records.ids[: row + 1][slots == slots[-1]].tolist()
        state = store.state_of(run.entry.id, case_of(run, row))
        return CallDetails(run, row, state, list(store.full_records(ids)))

    @staticmethod
    def load_all(run: Run, rows: Ints) -> Iterator["CallDetails"]:
        """Each with only its own attempt."""
        states, ids = store.all_states(run.entry.id), run.records.ids[rows].tolist()
        for row, record in zip(rows.tolist(), store.full_records(ids), strict=True):
            yield CallDetails(run, row, states[case_of(run, row)], [record])

    @property
    def candidate(self) -> Candidate:
        place: int = self.run.snapshot.parts_of(self.attempts[-1].slot)[0]
        return self.run.snapshot.candidates[place]

    @property
    def steps(self) -> list[Step]:
        return unpack_steps(self.attempts[-1].trace)

    @property
    def why_it_failed(self) -> str:
        is_task = self.run.snapshot.task is not None
        return why_it_failed(self.run, self.row, self.attempts[-1]) if is_task else ""

    @property
    def request(self) -> Message:
        """Built again from the snapshot, by the adapter that sent it."""
        snapshot, candidate = self.run.snapshot, self.candidate
        if candidate.is_builtin:
            asked = {"state": self.state, "questions": snapshot.questions}
            return Message(tr("Nothing was sent."), {}, compact_json(asked))
        is_known = parse_url(candidate.address) is not None and "${" not in candidate.address
        address = candidate.address if is_known else "http://localhost"
        wire = snapshot.wire(candidate, address, self.state)
        url = wire.url if is_known else wire.url.replace(address, candidate.address.rstrip("/"))
        return Message(f"POST {url}", dict(wire.headers), compact_json(wire.body))

    @property
    def response(self) -> Message:
        last = self.attempts[-1]
        return Message(tr(OUTCOME_LABELS[Outcome(last.outcome)]), {}, last.response)

    def in_words(self) -> str:
        facts, snapshot = self.run.facts, self.run.snapshot
        place, case, repeat = snapshot.parts_of(self.attempts[-1].slot)
        about = {
            tr("Row"): str(facts.rows[case]),
            tr("Kind"): tr(list(KINDS.values())[facts.kinds[case]]),
            **{name: cells[case] for name, cells in facts.columns.items()},
            tr("Asked"): snapshot.candidates[place].name,
            tr("Repeat"): str(repeat + 1) if snapshot.repeats > 1 else "",
        }
        return "\n\n".join([_lines(about), *map(_attempt_text, reversed(self.attempts))])


def _lines(facts: dict[str, str]) -> str:
    return "\n".join(
        tr("{place}: {text}", place=name, text=text) for name, text in facts.items() if text
    )


def _attempt_text(record: Record) -> str:
    tokens = tr(
        "{read:,} in, {written:,} out", read=record.input_tokens, written=record.output_tokens
    )
    cost = None if record.cost is None else Cost(record.cost, record.is_estimate)
    facts = {
        tr("Outcome"): tr(OUTCOME_LABELS[Outcome(record.outcome)]),
        tr("Sent"): local_time(record.sent_at),
        tr("Time to answer"): "" if record.seconds is None else duration(record.seconds),
        tr("First token"): "" if record.first_token is None else duration(record.first_token),
        tr("Retries"): str(record.retries or ""),
        tr("Version that answered"): record.model,
        tr("Tokens"): tokens if record.input_tokens else "",
        tr("Cost"): cost_text(cost) if cost else tr("unknown"),
        tr("Request ID"): record.request_id,
    }
    failures = [
        _lines({tr(LAYER_LABELS[one["layer"]]): one["message"]})
        for one in json.loads(record.failures or "[]")
    ]
    return "\n".join([_lines(facts), *failures])
