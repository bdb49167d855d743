"""What one call came to, beside its case's labels."""

import json
import math
from dataclasses import dataclass

import numpy as np

from covel_desktop.bench.cases.labels import labels_of
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.scorecard import Scorecard
from covel_desktop.bench.runs.fitness import expected_cells
from covel_desktop.bench.runs.records import COMPLETED, OUTCOMES, Record
from covel_desktop.bench.runs.store import Run
from covel_desktop.contract.jsontext import as_text
from covel_desktop.i18n import sentences, shorten, tr
from covel_desktop.playground.inspection import OUTCOME_LABELS
from covel_desktop.playground.readings import percent
from covel_desktop.structured.tasks import EXPECTED_TOOL
from covel_desktop.structured.validators import FAULT_LABELS, Fault


@dataclass(frozen=True)
class Verdict:
    """One question's, for one call. For a whole task, the outcome stands in for the label."""

    label: str
    answer: str
    confidence: str
    is_right: bool | None


def case_of(run: Run, row: int) -> int:
    return int(run.snapshot.parts_of(run.records.slots[row])[1])


def fault_of(run: Run, row: int) -> Fault | None:
    return Scorecard(run, np.array([row])).faults[0]


def verdict_of(run: Run, row: int, question: str) -> Verdict:
    outcome = tr(OUTCOME_LABELS[OUTCOMES[run.records.outcomes[row]]])
    if run.snapshot.is_whole_task(question):
        card = Scorecard(run, np.array([row]))
        if fault := card.faults[0]:
            return Verdict(outcome, tr(FAULT_LABELS[fault]), "", False)
        return Verdict(
            outcome, *(tr("Success"), "", True) if card.is_success[0] else ("", "", None)
        )
    asked = run.snapshot.request.questions[question]
    titles, label = labels_of(asked).titles, run.facts.labels[question][case_of(run, row)]
    label_text = titles[label] if label >= 0 else ""
    if run.records.outcomes[row] != COMPLETED:
        return Verdict(label_text, f"({outcome})", "", None)
    if not len(one := Answers.of(run, question, np.array([row]))):
        return Verdict(label_text, tr("(blank)"), "", None)
    answer = titles[one.predicted[0]] + f" ({one.values[0]:.2f})" * (asked.type == "score")
    confidence = "" if math.isnan(one.confidence[0]) else percent(one.confidence[0])
    return Verdict(label_text, answer, confidence, bool(one.is_right[0]) if label >= 0 else None)


def why_it_failed(run: Run, row: int, record: Record) -> str:
    """For a call of a task. Empty if it succeeded."""
    card = Scorecard(run, np.array([row]))
    if card.is_success[0]:
        return ""
    if not card.is_completed[0]:
        failures = json.loads(record.failures or "[]")
        return str(failures[-1]["message"]) if failures else ""
    reasons = [
        tr("It refused, and should have answered.") * len(card.wrong_refusals),
        tr("It answered, and should have refused.") * len(card.missed_refusals),
    ]
    checks = ({EXPECTED_TOOL: card.tool_check} if card.tool_check else {}) | card.field_checks
    for name in (name for name, check in checks.items() if check.is_wrong[0]):
        if name in run.snapshot.questions:
            verdict = verdict_of(run, row, name)
            said, expected = verdict.answer, verdict.label
        else:
            said = as_text(card.findings[0].values.get(name))
            expected = (expected_cells(run.facts, name) or [])[case_of(run, row)]
        reasons.append(
            tr(
                "{name} is “{said}”, and should be “{expected}”.",
                name=name,
                said=shorten(said, 60),
                expected=shorten(expected, 60),
            )
        )
    return sentences(*reasons)
