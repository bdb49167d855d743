"""Simulated answers in each evaluation protocol's own shape. The first option always leads."""

MODEL = "simulated-1.0"
P_TRUE = 0.91
CONFIDENCE = 0.55


def shares(count):
    """Half, a quarter, an eighth…, with what is left over on the first."""
    tail = [round(0.4 / 2**place, 2) for place in range(1, count)]
    return [round(1 - sum(tail), 2), *tail]


def simulate(path, body):
    if path.endswith("/v1/decisions"):
        return _openai(body)
    answers = {name: _keyed(question) for name, question in body["questions"].items()}
    if path.endswith("/evaluation-model"):
        confidence = {n: a.pop("confidence") for n, a in answers.items() if "confidence" in a}
        return {
            "model": MODEL,
            "answers": answers,
            "usage": {"inputTokens": 290, "outputTokens": 51},
            "rounding": {"probabilityDecimals": 2, "scoreDecimals": 2},
            "providerMetadata": {"typesafe": {"confidence": confidence}},
        }
    reply = {
        "model": MODEL,
        "answers": answers,
        "usage": {"input_tokens": 290, "output_tokens": 51},
    }
    if path.endswith("/alpha/decisions"):
        reply |= {"id": "gen-simulated", "provider": "Simulator"}
        reply["usage"]["cost"] = 0.00001
    return reply


def _score(probabilities):
    return round(sum(level * share for level, share in enumerate(probabilities)), 2)


def _keyed(question):
    kind = question["type"]
    if kind in ("noul", "boolean"):
        return {"type": kind, "noul" if kind == "noul" else "probability": P_TRUE}
    criteria = question["criteria"]
    keys = list(criteria) if kind == "choice" else [str(level) for level in range(len(criteria))]
    probabilities = dict(zip(keys, shares(len(keys)), strict=True))
    answer = {"type": kind, "probabilities": probabilities, "confidence": CONFIDENCE}
    if kind == "choice":
        return answer | {"choice": keys[0]}
    legend = dict(zip(keys, criteria, strict=True))
    return answer | {"score": _score(probabilities.values()), "legend": legend}


def _openai(body):
    return {
        "model": MODEL,
        "answers": [_openai_answer(question) for question in body["questions"]],
        "usage": {
            "input_tokens": 290,
            "output_tokens": 0,
            "total_tokens": 290,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def _openai_answer(question):
    answer = {"type": question["type"], "name": question["name"]}
    if question["type"] == "predicate":
        return answer | {"probability": P_TRUE}
    if question["type"] == "choice":
        values = [{"value": choice["value"]} for choice in question["choices"]]
        answer["choice"] = values[0]["value"]
    else:
        values = [{"value": i, "label": one["label"]} for i, one in enumerate(question["levels"])]
        answer["score"] = _score(shares(len(values)))
    entries = [v | {"probability": p} for v, p in zip(values, shares(len(values)), strict=True)]
    return answer | {"probabilities": entries, "confidence": CONFIDENCE}
