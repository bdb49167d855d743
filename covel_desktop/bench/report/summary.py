"""A run, or a comparison, as the JSON that scripts read."""

from typing import Any

from pydantic.alias_generators import to_camel

from covel_desktop.bench.cases.labels import HIGH_RISK, labels_of
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.comparison import Comparison, Pairs
from covel_desktop.bench.metrics.scorecard import Count, Scorecard
from covel_desktop.bench.metrics.slices import Division, usual_divisions, worst_first
from covel_desktop.bench.metrics.standing import Standing, standings
from covel_desktop.bench.metrics.statistics import class_figures
from covel_desktop.bench.report.comparing import sliced
from covel_desktop.bench.runs.candidates import ChatSetup
from covel_desktop.bench.runs.snapshot import WHOLE_TASK
from covel_desktop.bench.runs.store import Entry, Run
from covel_desktop.contract.answers import DISCRETE, SELF_REPORTED
from covel_desktop.gateway.costs import Cost
from covel_desktop.structured.validators import Fault

Json = dict[str, Any]

_MOST_SLICES = 100


def entry_json(entry: Entry) -> Json:
    snapshot = entry.snapshot
    return {
        "run": str(entry.id),
        "name": entry.name,
        "startedAt": entry.started_at,
        "status": entry.status.value,
        "reason": entry.reason or None,
        "cases": snapshot.case_count,
        "repeats": snapshot.repeats,
        "scorerVersion": snapshot.scorer_version,
        "comparison": _fairness(snapshot.is_tuned) if snapshot.task else None,
    }


def run_json(run: Run) -> Json:
    divisions = usual_divisions(run.facts)
    candidates = [_candidate_json(standing, divisions) for standing in standings(run)]
    return entry_json(run.entry) | {
        "correctedLabels": run.corrected_labels,
        "candidates": candidates,
    }


def _candidate_json(standing: Standing, divisions: list[Division]) -> Json:
    records, attempts = standing.run.records, standing.attempts
    return {
        "name": standing.candidate.name,
        "provider": standing.candidate.provider,
        "models": list(standing.versions),
        "simulated": standing.is_simulated,
        "versionChanged": len(standing.versions) > 1,
        "outcomes": {outcome.value: count for outcome, count in standing.outcomes.items()},
        "notAsked": standing.not_asked,
        "attempts": len(attempts),
        "retries": int(records.retries[attempts].sum()),
        "latencySeconds": {"p50": standing.latency(50), "p95": standing.latency(95)},
        "usage": {
            "inputTokens": int(records.input_tokens[attempts].sum()),
            "outputTokens": int(records.output_tokens[attempts].sum()),
        },
        "cost": _cost_json(standing.cost),
        "successes": len(standing.successes),
        "costPerSuccess": _cost_json(standing.cost_per_success),
        "questions": {
            name: _question_json(standing, name, divisions)
            for name in standing.run.snapshot.subjects
            if not standing.run.snapshot.is_whole_task(name)
        },
        "chat": _chat_json(standing, chat) if (chat := standing.candidate.chat) else None,
        "task": _task_json(standing, card) if (card := standing.scorecard) else None,
    }


def _fairness(is_tuned: bool) -> str:
    return "tuned" if is_tuned else "fixed"


def _chat_json(standing: Standing, chat: ChatSetup) -> Json:
    answers = SELF_REPORTED if chat.states_probabilities else DISCRETE
    return {
        "format": chat.format.value,
        "judge": answers if chat.is_judge else None,
        "tuning": chat.tuning or None,
        "promptVersion": chat.prompt_version,
        "capabilities": {to_camel(name): value for name, value in vars(chat.abilities).items()},
        "firstTokenSeconds": {"p50": standing.first_token(50), "p95": standing.first_token(95)},
        "timeouts": len(standing.timeouts),
    }


def _task_json(standing: Standing, card: Scorecard) -> Json:
    def rate(count: Count) -> Json:
        return {"n": count.of, "rate": count.share}

    rows = standing.run.facts.rows[card.cases].tolist()
    return {
        "success": rate(card.success) | {"interval": standing.answers(WHOLE_TASK).interval},
        "parsed": rate(card.parsing),
        "schemaPassed": rate(card.schema),
        "fieldAccuracy": rate(card.accuracy(*card.field_checks.values())),
        "fields": {name: rate(card.accuracy(check)) for name, check in card.field_checks.items()},
        "citedIdsExist": rate(card.citations),
        "toolArgumentsValid": rate(card.tool_arguments),
        "refusals": {
            "right": len(card.right_refusals),
            "wrong": len(card.wrong_refusals),
            "missed": len(card.missed_refusals),
        },
        "failureRows": {
            fault.value: [row for row, one in zip(rows, card.faults, strict=True) if one is fault]
            for fault in Fault
        },
    }


def _cost_json(cost: Cost | None) -> Json | None:
    return {"dollars": cost.dollars, "isEstimate": cost.is_estimate} if cost else None


def _accuracy_json(answers: Answers) -> Json:
    return {"n": len(answers), "accuracy": answers.accuracy, "interval": answers.interval}


def _question_json(standing: Standing, name: str, divisions: list[Division]) -> Json:
    every = standing.answers(name)
    answers, keys = every.labelled, labels_of(every.question).keys
    classes = zip(keys, class_figures(answers.confusion), answers.confusion.tolist(), strict=True)
    return {
        **_accuracy_json(answers),
        "brier": answers.brier,
        "ece": answers.ece,
        "baseline": answers.baseline,
        "taskSuccess": standing.task_success(name),
        "meanError": answers.mean_error,
        "auroc": answers.yes_curve.auroc if answers.yes_curve else None,
        "averagePrecision": answers.yes_curve.average_precision if answers.yes_curve else None,
        "confidenceAuroc": answers.confidence_curve.auroc,
        "confidentButWrong": int(answers.is_confidently_wrong.sum()),
        "flipRate": every.flip_rate,
        "highRisk": _accuracy_json(
            answers.where(standing.run.facts.kinds[answers.cases] == HIGH_RISK)
        ),
        "classes": {
            key: {
                "n": one.labelled,
                "precision": one.precision,
                "recall": one.recall,
                "f1": one.f1,
                "answered": {said: count for said, count in zip(keys, row, strict=True) if count},
            }
            for key, one, row in classes
            if one.f1 is not None
        },
        "slices": [
            {
                "by": one.division.key,
                "value": one.division.values[one.group],
                "n": one.answers,
                "accuracy": one.accuracy,
                "interval": one.interval,
            }
            for one in worst_first(answers, divisions, _MOST_SLICES)
        ],
    }


def comparison_json(comparison: Comparison) -> Json:
    rows = comparison.challenger.run.facts.rows

    def figures(pairs: Pairs) -> Json:
        return {
            "n": len(pairs),
            "change": pairs.gain,
            "interval": pairs.interval,
            "fixed": len(pairs.fixed),
            "regressed": len(pairs.regressed),
        }

    pairs, slices = comparison.answered, list(sliced(comparison).items())[:_MOST_SLICES]
    return {
        "verdict": comparison.verdict.value,
        "comparison": _fairness(comparison.is_tuned) if comparison.challenger.scorecard else None,
        "simulated": comparison.base.is_simulated or comparison.challenger.is_simulated,
        **figures(pairs),
        "fixedRows": rows[pairs.fixed].tolist(),
        "regressedRows": rows[pairs.regressed].tolist(),
        "slices": [{"name": name, **figures(one)} for name, one in slices],
    }
