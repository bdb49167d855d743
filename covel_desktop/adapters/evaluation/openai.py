"""OpenAI Decisions, which takes only text and lists its questions and answers."""

from collections.abc import Iterator
from typing import Any

from covel_desktop.adapters.evaluation import checks
from covel_desktop.adapters.evaluation.base import Capacity, EvaluationAdapter
from covel_desktop.adapters.wire import Endpoint, WireRequest, member, whole_number, wrong_answer
from covel_desktop.contract.answers import EvaluationResult
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.notes import Note
from covel_desktop.contract.protocols import OPENAI_DECISIONS
from covel_desktop.contract.questions import (
    BooleanQuestion,
    ChoiceQuestion,
    EvaluationRequest,
    Question,
    RequestError,
)
from covel_desktop.i18n import tr


class OpenAIDecisions(EvaluationAdapter):
    capacity = Capacity("gpt-6-luna", 922_000, 922_000, questions=400)

    def encode(self, endpoint: Endpoint, request: EvaluationRequest) -> WireRequest:
        body = {
            "model": endpoint.model,
            "input": as_text(request.state),
            "questions": [_encode_question(*named) for named in request.questions.items()],
        }
        return WireRequest(OPENAI_DECISIONS.url(endpoint.base_url, endpoint.model), body)

    def decode(
        self, endpoint: Endpoint, request: EvaluationRequest, body: dict[str, Any]
    ) -> EvaluationResult:
        if not isinstance(body.get("answers"), list):
            raise wrong_answer(tr("It has no “answers” list."))
        given = [(member(answer, "name"), answer) for answer in body["answers"]]
        return checks.rounded_result(endpoint, request.questions, body, given, _DIALECT, "openai")

    def notes(
        self, endpoint: Endpoint, request: EvaluationRequest, result: EvaluationResult
    ) -> Iterator[Note]:
        return checks.missing_distribution_notes(result)


def _encode_question(name: str, question: Question) -> dict[str, Any]:
    instructions = "" if question.instructions is None else as_text(question.instructions)
    if isinstance(question, BooleanQuestion):
        sides = question.sides
        criteria = [
            f"Criteria for {s}:\n{as_text(sides[s])}" for s in ("true", "false") if s in sides
        ]
        instructions = "\n\n".join(filter(None, [instructions, *criteria]))
        return {"type": "predicate", "name": name, "instructions": instructions}

    is_choice = isinstance(question, ChoiceQuestion)
    if is_choice and len(question.criteria) < 2:
        raise RequestError(
            ("questions", name, "criteria"), tr("OpenAI Decisions needs at least two options.")
        )
    list_field, key_field = ("choices", "value") if is_choice else ("levels", "label")
    outcomes = [
        {key_field: key} | ({} if text is None else {"description": as_text(text)})
        for key, text in question.outcomes.items()
    ]
    return {"type": question.type, "name": name, "instructions": instructions, list_field: outcomes}


def _distribution_entries(distribution: Any, question: Question) -> list[tuple[Any, Any]] | None:
    if not isinstance(distribution, list):
        return None
    entries = [(member(entry, "value"), member(entry, "probability")) for entry in distribution]
    if isinstance(question, ChoiceQuestion):
        return entries
    return [(str(whole_number(level)), probability) for level, probability in entries]


_DIALECT = checks.Dialect("predicate", "probability", _distribution_entries)
