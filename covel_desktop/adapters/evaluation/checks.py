"""The checks that an answer must pass on every protocol. Nothing here repairs anything."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from covel_desktop.adapters.wire import Endpoint, member, refusal, whole_number, wrong_answer
from covel_desktop.contract.answers import (
    Answer,
    BooleanAnswer,
    ChoiceAnswer,
    EvaluationResult,
    ScoreAnswer,
    Usage,
    is_number,
)
from covel_desktop.contract.notes import Note
from covel_desktop.contract.questions import Question
from covel_desktop.i18n import tr

WireAnswers = list[tuple[Any, Any]]
"""Each answer with the name that the reply gave it, in the reply's order."""

_EMPTY: tuple[Any, ...] = ({}, [])
_FLOAT_SLACK = 1e-6


@dataclass(frozen=True)
class Dialect:
    """How one protocol spells its answers."""

    boolean_type: str
    boolean_field: str
    entries: Callable[[Any, Question], list[tuple[Any, Any]] | None]
    """A distribution as (option or level key, probability) pairs; None for a wrong shape."""


def read_answers(
    given: WireAnswers, questions: Mapping[str, Question], dialect: Dialect, decimals: int | None
) -> dict[str, Answer]:
    """`decimals` is how the provider rounds probabilities; None if it does not."""
    for name, answer in given:
        if isinstance(answer, dict) and answer.get("type") == "refusal":
            raise refusal(name if isinstance(name, str) else None)
    by_name: dict[str, Any] = {}
    for name, answer in given:
        if not isinstance(name, str) or name not in questions:
            raise wrong_answer(tr("It answers a question that was not asked."))
        if name in by_name:
            raise wrong_answer(tr("It was answered twice."), name)
        by_name[name] = answer
    return {
        name: _read_answer(name, question, by_name.get(name), dialect, decimals)
        for name, question in questions.items()
    }


def _read_answer(
    name: str, question: Question, answer: Any, dialect: Dialect, decimals: int | None
) -> Answer:
    if answer is None:
        raise wrong_answer(tr("It is missing from the reply."), name)
    wire_type = dialect.boolean_type if question.type == "boolean" else question.type
    if not isinstance(answer, dict) or answer.get("type") != wire_type:
        raise wrong_answer(tr("Its type is not “{type}”.", type=wire_type), name)
    if question.type == "boolean":
        return BooleanAnswer(probability=_probability(name, answer.get(dialect.boolean_field)))

    probabilities = None
    if answer.get("probabilities") not in (None, *_EMPTY):
        entries = dialect.entries(answer["probabilities"], question)
        probabilities = _distribution(name, entries, question.outcomes, decimals)
    if question.type == "choice":
        choice = answer.get("choice")
        if not isinstance(choice, str) or choice not in question.criteria:
            raise wrong_answer(tr("Its choice is not one of the options."), name)
        return ChoiceAnswer(choice=choice, probabilities=probabilities)
    score, top = answer.get("score"), len(question.criteria) - 1
    if not is_number(score) or not 0 <= score <= top:
        raise wrong_answer(tr("Its score is not a number from 0 to {top}.", top=top), name)
    return ScoreAnswer(score=score, probabilities=probabilities)


def _probability(name: str, value: Any) -> float:
    if not is_number(value) or not 0 <= value <= 1:
        raise wrong_answer(tr("A probability is not a number from 0 to 1."), name)
    return value


def _distribution(
    name: str, entries: list[tuple[Any, Any]] | None, keys: Mapping[str, Any], decimals: int | None
) -> dict[str, float]:
    given = {key: value for key, value in entries or () if isinstance(key, str)}
    if len(entries or ()) != len(keys) or given.keys() != keys.keys():
        raise wrong_answer(tr("Its probabilities do not name each option or level once."), name)
    probabilities = {key: _probability(name, given[key]) for key in keys}
    total = math.fsum(probabilities.values())
    rounding = 0 if decimals is None else len(keys) * 0.5 * 10**-decimals
    if abs(total - 1) > rounding + _FLOAT_SLACK:
        raise wrong_answer(tr("Its probabilities add up to {total:g}, not 1.", total=total), name)
    return probabilities


def read_usage(body: dict[str, Any], input_field: str, output_field: str) -> Usage:
    usage = body.get("usage")
    details = member(usage, "input_tokens_details")
    return Usage(
        input_tokens=_tokens(usage, input_field) or 0,
        output_tokens=_tokens(usage, output_field) or 0,
        cached_input_tokens=_tokens(details, "cached_tokens"),
        cache_write_input_tokens=_tokens(details, "cache_write_tokens"),
    )


def _tokens(counts: Any, name: str) -> int | None:
    if not isinstance(counts, dict) or (value := counts.get(name)) is None:
        return None
    if (tokens := whole_number(value)) is None:
        raise wrong_answer(tr("A token count is not a whole number from 0 up."))
    return tokens


def reported_model(endpoint: Endpoint, body: dict[str, Any]) -> str:
    model = body.get("model")
    return model if isinstance(model, str) and model else endpoint.model


def rounded_result(
    endpoint: Endpoint,
    questions: Mapping[str, Question],
    body: dict[str, Any],
    given: WireAnswers,
    dialect: Dialect,
    vendor: str,
) -> EvaluationResult:
    """The result on the protocols that round to two decimals and put confidence on answers."""
    answers = read_answers(given, questions, dialect, decimals=2)
    confidence = {
        name: answer["confidence"]
        for name, answer in given
        # Beside an empty distribution, the confidence is a placeholder.
        if is_number(answer.get("confidence")) and answer.get("probabilities") not in _EMPTY
    }
    extras = {
        "id": body.get("id"),
        "provider": body.get("provider"),
        "cost": member(body, "usage", "cost"),
    }
    metadata = {"confidence": confidence} | {k: v for k, v in extras.items() if v is not None}
    return EvaluationResult(
        provider=endpoint.provider,
        model=reported_model(endpoint, body),
        answers=answers,
        usage=read_usage(body, "input_tokens", "output_tokens"),
        provider_metadata={vendor: metadata},
    )


def missing_distribution_notes(result: EvaluationResult) -> Iterator[Note]:
    for name, answer in result.answers.items():
        if not isinstance(answer, BooleanAnswer) and answer.probabilities is None:
            text = tr(
                "This may fail in the game, which expects probabilities on this protocol. "
                "Use the gateway's own protocol, or a model that gives them."
            )
            yield Note(text, name)
