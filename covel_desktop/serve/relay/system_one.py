"""System One as a server speaks it: reading the game's request, and writing an answer."""

from typing import Any

from covel_desktop.contract.answers import BooleanAnswer, ChoiceAnswer, EvaluationResult
from covel_desktop.contract.jsontext import parse_json
from covel_desktop.contract.questions import EvaluationRequest, RequestError, parse_request
from covel_desktop.gateway.costs import reported_cost
from covel_desktop.i18n import tr

Json = dict[str, Any]

_PUBLIC_TYPES = {"noul": "boolean", "choice": "choice", "score": "score"}


def read_request(content: bytes) -> EvaluationRequest:
    try:
        body = parse_json(content.decode(), allow_repeats=True)
    except UnicodeError:
        raise RequestError((), tr("It cannot be read as {encoding}.", encoding="UTF-8")) from None
    if isinstance(body, dict):
        if not (isinstance(body.get("model"), str) and body["model"]):
            raise RequestError(("model",), tr("This cannot be empty."))
        if isinstance(questions := body.get("questions"), dict):
            body["questions"] = {name: _public(name, one) for name, one in questions.items()}
    return parse_request(body)


def _public(name: str, question: Any) -> Json:
    wire_type = question.get("type") if isinstance(question, dict) else None
    if not isinstance(wire_type, str) or wire_type not in _PUBLIC_TYPES:
        raise RequestError(("questions", name), tr("A question is not in this protocol's form."))
    return {**question, "type": _PUBLIC_TYPES[wire_type]}


def answer_body(request: EvaluationRequest, result: EvaluationResult) -> Json:
    usage = result.usage
    details = {
        "cached_tokens": usage.cached_input_tokens,
        "cache_write_tokens": usage.cache_write_input_tokens,
    }
    counts = {
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "input_tokens_details": _given(details) or None,
        "cost": reported_cost(result),
    }
    answers = {name: _answer(name, request, result) for name in request.questions}
    return {"model": result.model, "answers": answers, "usage": _given(counts)}


def lacks_probabilities(result: EvaluationResult) -> bool:
    """OpenRouter and Vercel may leave them out, but the game expects them on System One."""
    answers = result.answers.values()
    return any(not isinstance(one, BooleanAnswer) and not one.probabilities for one in answers)


def _answer(name: str, request: EvaluationRequest, result: EvaluationResult) -> Json:
    answer, confidence = result.answers[name], result.confidence(name)
    if isinstance(answer, BooleanAnswer):
        return _given({"type": "noul", "noul": answer.probability, "confidence": confidence})
    if confidence is None and answer.probabilities:
        # System One's clients insist on one, and the built-in model has none.
        confidence = max(answer.probabilities.values())
    spread = _given({"probabilities": answer.probabilities, "confidence": confidence})
    if isinstance(answer, ChoiceAnswer):
        return {"type": "choice", "choice": answer.choice, **spread}
    levels = enumerate(request.questions[name].criteria or ())
    legend = {str(level): str(level) if text is None else text for level, text in levels}
    return {"type": "score", "score": answer.score, **spread, "legend": legend}


def _given(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
