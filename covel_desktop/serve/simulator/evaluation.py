"""Answers in each evaluation protocol's own shape. Unless scripted, the first option leads."""

from dataclasses import dataclass
from typing import Any

from covel_desktop.contract import protocols
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.protocols import SIMULATED_MODEL
from covel_desktop.i18n import tr
from covel_desktop.serve.simulator.calls import BadCall, Call, count_tokens
from covel_desktop.serve.simulator.probabilities import shares
from covel_desktop.serve.simulator.questions import Question, read_questions
from covel_desktop.serve.simulator.script import FaultType, Step

P_TRUE = 0.91
CONFIDENCE = 0.55

Json = dict[str, Any]


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int
    cost: float = 0


def evaluation_body(call: Call, step: Step, usage: Usage | None = None) -> Json:
    """`usage` is reported in place of a rough count."""
    is_openai = call.protocol == protocols.OPENAI_DECISIONS
    answer = _listed_answer if is_openai else _keyed_answer
    is_refused = step.fault(FaultType.REFUSE) is not None
    answers = {
        one.name: {"type": "refusal"} if is_refused else answer(one, step.answers.get(one.name))
        for one in read_questions(call)
    }
    usage = usage or Usage(count_tokens(call.text), count_tokens(compact_json(answers)))
    if is_openai:
        return _openai_body(answers, usage)
    if call.protocol == protocols.VERCEL_EVALUATION:
        return _vercel_body(answers, usage)
    counts: Json = {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}
    body = {"model": SIMULATED_MODEL, "answers": answers, "usage": counts}
    if call.protocol == protocols.OPENROUTER_DECISIONS:
        counts["cost"] = usage.cost
        body |= {"id": "gen-simulated", "provider": "Simulator"}
    return body


def _vercel_body(answers: dict[str, Json], usage: Usage) -> Json:
    confidence = {n: one.pop("confidence") for n, one in answers.items() if "confidence" in one}
    for answer in answers.values():
        answer.pop("legend", None)
    return {
        "model": SIMULATED_MODEL,
        "answers": answers,
        "usage": {"inputTokens": usage.input_tokens, "outputTokens": usage.output_tokens},
        "rounding": {"probabilityDecimals": 2, "scoreDecimals": 2},
        "providerMetadata": {"typesafe": {"confidence": confidence}},
    }


def _openai_body(answers: dict[str, Json], usage: Usage) -> Json:
    return {
        "model": SIMULATED_MODEL,
        "answers": [{"name": name} | answer for name, answer in answers.items()],
        "usage": {
            "input_tokens": usage.input_tokens,
            "output_tokens": 0,
            "total_tokens": usage.input_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def _keyed_answer(question: Question, scripted: Any) -> Json:
    kind = question.type
    if not question.options:
        probability = _probability(question, scripted)
        return {"type": kind, "noul" if kind == "noul" else "probability": probability}
    spread = _distribution(question, scripted)
    answer = {"type": kind, "probabilities": spread, "confidence": CONFIDENCE}
    if kind == "choice":
        return answer | {"choice": max(spread, key=spread.__getitem__)}
    return answer | {"score": _score(spread), "legend": question.options}


def _listed_answer(question: Question, scripted: Any) -> Json:
    if not question.options:
        return {"type": question.type, "probability": _probability(question, scripted)}
    spread, options = _distribution(question, scripted), question.options
    answer: Json = {"type": question.type, "confidence": CONFIDENCE}
    if question.type == "choice":
        answer["choice"] = options[max(spread, key=spread.__getitem__)]
        entries = [{"value": options[key], "probability": p} for key, p in spread.items()]
    else:
        answer["score"] = _score(spread)
        entries = [{"value": int(k), "label": options[k], "probability": spread[k]} for k in spread]
    return answer | {"probabilities": entries}


def _score(distribution: dict[str, float]) -> float:
    return round(sum(level * share for level, share in enumerate(distribution.values())), 2)


def _probability(question: Question, scripted: Any) -> float:
    if scripted is None or isinstance(scripted, bool):
        return round(1 - P_TRUE, 2) if scripted is False else P_TRUE
    if isinstance(scripted, int | float) and 0 <= scripted <= 1:
        return scripted
    raise _misfit(question)


def _distribution(question: Question, scripted: Any) -> dict[str, float]:
    keys = list(question.options)
    if isinstance(scripted, dict) and scripted.keys() <= set(keys):
        return {key: float(scripted.get(key, 0)) for key in keys}
    if scripted is not None and str(scripted) not in keys:
        raise _misfit(question)
    leader = 0 if scripted is None else keys.index(str(scripted))
    return dict(zip(keys, shares(len(keys), leader), strict=True))


def _misfit(question: Question) -> BadCall:
    return BadCall(tr("The script's answer to “{name}” does not fit it.", name=question.name))
