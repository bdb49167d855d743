"""Questions as NLI hypotheses, and the model's logits as answers."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from covel_desktop.contract.answers import Answer, BooleanAnswer, ChoiceAnswer, ScoreAnswer
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.questions import BooleanQuestion, ChoiceQuestion, Question

Logits = Sequence[float]
"""Entailment, neutral, contradiction."""

_CHINESE = re.compile("[\u3400-\u9fff]")


def as_prose(value: Any) -> str:
    """JSON as `key: value` lines, which a model trained on sentences reads better than braces."""
    return "\n".join(_lines(value, "")).strip() if value is not None else ""


def _lines(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _lines(member, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for member in value:
            yield from _lines(member, path)
    else:
        yield f"{path}: {as_text(value)}" if path else as_text(value)


def hypotheses(question: Question) -> list[str]:
    if isinstance(question, BooleanQuestion):
        return [as_prose(question.sides.get("true")) or as_prose(question.instructions)]
    descriptions = [as_prose(text) or key for key, text in question.outcomes.items()]
    if not isinstance(question, ChoiceQuestion):
        return descriptions
    is_chinese = any(map(_CHINESE.search, descriptions))
    template = "这段话是关于{}的。" if is_chinese else "This text is about: {}."
    return [template.format(description) for description in descriptions]


def ignored_fields(question: Question) -> list[str]:
    """The parts of a question that were filled in, but that the model never sees."""
    if not isinstance(question, BooleanQuestion):
        return ["instructions"] if question.instructions else []
    ignored = {
        "instructions": question.instructions and as_prose(question.sides.get("true")),
        "criteria.false": question.sides.get("false"),
    }
    return [name for name, is_ignored in ignored.items() if is_ignored]


def answer(question: Question, logits: Sequence[Logits]) -> Answer:
    if isinstance(question, BooleanQuestion):
        # Entailment alone says no too often, and against contradiction says yes too often.
        entailment, neutral, contradiction = logits[0]
        return BooleanAnswer(probability=_softmax([entailment, (neutral + contradiction) / 2])[0])
    shares = _softmax([entailment for entailment, _, _ in logits])
    probabilities = dict(zip(question.outcomes, shares, strict=True))
    if isinstance(question, ChoiceQuestion):
        choice = max(probabilities, key=probabilities.__getitem__)
        return ChoiceAnswer(choice=choice, probabilities=probabilities)
    expected = math.fsum(level * share for level, share in enumerate(shares))
    return ScoreAnswer(score=expected, probabilities=probabilities)


def _softmax(values: list[float]) -> list[float]:
    top = max(values)
    weights = [math.exp(value - top) for value in values]
    total = math.fsum(weights)
    return [weight / total for weight in weights]
