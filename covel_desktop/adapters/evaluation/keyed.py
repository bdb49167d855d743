"""What the protocols that key questions and answers by name have in common."""

from collections.abc import Iterator
from typing import Any

from covel_desktop.adapters.evaluation.checks import WireAnswers
from covel_desktop.adapters.wire import wrong_answer
from covel_desktop.contract.jsontext import ObjectWithRepeats
from covel_desktop.contract.notes import Gap, Note
from covel_desktop.contract.questions import (
    BooleanQuestion,
    EvaluationRequest,
    Question,
    ScoreQuestion,
)
from covel_desktop.i18n import tr


def encode_request(
    request: EvaluationRequest, boolean_type: str, no_instructions: str | None
) -> dict[str, Any]:
    """The contract allows null almost anywhere; these servers do not."""
    return {
        "state": "" if request.state is None else request.state,
        "questions": {
            name: _encode_question(question, boolean_type, no_instructions)
            for name, question in request.questions.items()
        },
    }


def _encode_question(
    question: Question, boolean_type: str, no_instructions: str | None
) -> dict[str, Any]:
    wire_type: str = question.type
    criteria: Any = question.criteria
    if question.type == "boolean":
        wire_type, criteria = boolean_type, criteria and question.sides
    elif question.type == "score" and None in criteria:
        criteria = [level if text is None else text for level, text in question.outcomes.items()]
    instructions = no_instructions if question.instructions is None else question.instructions
    fields = {"type": wire_type, "instructions": instructions, "criteria": criteria}
    if instructions is None:
        del fields["instructions"]
    if not criteria:
        del fields["criteria"]
    return fields


def _pairs(mapping: dict[str, Any]) -> list[tuple[Any, Any]]:
    pairs = list(mapping.items())
    if isinstance(mapping, ObjectWithRepeats):
        pairs.append((mapping.repeated, mapping[mapping.repeated]))
    return pairs


def wire_answers(body: dict[str, Any]) -> WireAnswers:
    if not isinstance(body.get("answers"), dict):
        raise wrong_answer(tr("It has no “answers” object."))
    return _pairs(body["answers"])


def distribution_entries(distribution: Any, question: Question) -> list[tuple[Any, Any]] | None:
    return _pairs(distribution) if isinstance(distribution, dict) else None


def null_notes(request: EvaluationRequest) -> Iterator[Note]:
    """The game forwards the nulls that `encode_request` replaces or leaves out."""
    if request.state is None:
        yield Note(
            tr("This may fail in the game, which sends a null state as it is. Use text."),
            gap=Gap.NULL_STATE,
        )
    for name, question in request.questions.items():
        if isinstance(question, ScoreQuestion) and None in question.criteria:
            yield Note(
                tr("This may fail in the game: give every level a description."),
                name,
                gap=Gap.NULL_LEVEL,
            )
        if isinstance(question, BooleanQuestion) and None in (question.criteria or {}).values():
            yield Note(
                tr("This may fail in the game: fill in or remove the null criterion."),
                name,
                gap=Gap.NULL_CRITERION,
            )
        if question.instructions is None:
            yield Note(
                tr("This may fail in the game: write instructions for it."),
                name,
                gap=Gap.NO_INSTRUCTIONS,
            )
