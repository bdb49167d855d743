"""Where a call that works here would fail or differ in the game, and the fix for each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from covel_desktop.adapters.registry import evaluation_adapter
from covel_desktop.adapters.wire import Endpoint
from covel_desktop.contract.javascript import MAX_SAFE_INTEGER, javascript_order
from covel_desktop.contract.jsontext import (
    JsonError,
    compact_json,
    parse_json,
    pretty_json,
    wire_json,
)
from covel_desktop.contract.notes import Gap, Note
from covel_desktop.contract.questions import BooleanQuestion, EvaluationRequest, Question
from covel_desktop.home import operations
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.models import Model
from covel_desktop.home.operations.purposes import table_of
from covel_desktop.i18n import mark, tr
from covel_desktop.playground.checks.finding import Finding, Level
from covel_desktop.playground.draft import Draft, QuestionDraft, Row, Spot, Value
from covel_desktop.playground.edits import set_value, value_at
from covel_desktop.playground.targets import example_model

_USUAL_INSTRUCTIONS = {
    "choice": mark("Which option fits the state best?"),
    "score": mark("Which level describes the state best?"),
    "boolean": mark("Is this true of the state?"),
}


def in_state(draft: Draft, models: Sequence[Model]) -> Iterator[Finding]:
    asked: dict[str, Question] = {"q": BooleanQuestion(instructions="?")}
    request = EvaluationRequest(state=None if _is_null(draft.state) else "", questions=asked)
    for model, note in _risks(request, models):
        if note.gap is Gap.NULL_STATE:
            yield Finding(
                Level.GAME,
                note.text,
                Spot("state"),
                tr("Send text"),
                lambda d: replace(d, state=Value(d.state.text if d.state.kind == "null" else "")),
            )
        elif note.gap is Gap.ADDRESS:
            yield Finding(
                Level.GAME,
                note.text,
                Spot("state"),
                tr("Correct the address"),
                _longer_address(model),
            )
    names = [question.name for question in draft.questions]
    if names != sorted(names, key=javascript_order):
        yield Finding(
            Level.GAME, _reordered(), Spot("questions"), tr("Use that order"), _sort_questions
        )
    yield from _in_json(draft, Spot("state"))


def in_question(
    draft: Draft, index: int, alone: EvaluationRequest, models: Sequence[Model]
) -> Iterator[Finding]:
    def finding(
        text: str, spot: Spot, remedy: str, fix: Callable[[QuestionDraft], QuestionDraft]
    ) -> Finding:
        return Finding(
            Level.GAME,
            text,
            spot,
            remedy,
            lambda d: d.with_question(index, fix(d.questions[index])),
        )

    question, rows = draft.questions[index], Spot("rows", index)
    for _, note in _risks(alone, models):
        if note.gap is Gap.NO_INSTRUCTIONS:
            yield finding(
                note.text, Spot("instructions", index), tr("Write some for me"), _instruct
            )
        elif note.gap is Gap.NULL_LEVEL:
            yield finding(note.text, rows, tr("Use their numbers"), _number_levels)
        elif note.gap is Gap.NULL_CRITERION:
            yield finding(note.text, rows, tr("Leave it out"), _drop_null_sides)
    names = [row.name for row in question.rows if row.name]
    if names != sorted(names, key=javascript_order):
        yield finding(_reordered(), rows, tr("Use that order"), _sort_options)
    yield from _in_json(draft, Spot("instructions", index))
    for number, row in enumerate(question.rows):
        if row.value.kind == "json":
            yield from _in_json(draft, Spot("value", index, number))


def _risks(request: EvaluationRequest, models: Sequence[Model]) -> Iterator[tuple[Model, Note]]:
    # What is tried on the built-in model will go to a real one in the game.
    for model in models or [example_model()]:
        endpoint = Endpoint(model.provider, model.base_url, model.model_id)
        for note in evaluation_adapter(model.protocol).game_risks(endpoint, request):
            yield model, note


def _is_null(value: Value) -> bool:
    return value.kind == "null" or (value.kind == "json" and value.text.strip() == "null")


def _instruct(question: QuestionDraft) -> QuestionDraft:
    kept = Value(question.instructions.text if question.instructions.kind == "null" else "")
    usual = Value(tr(_USUAL_INSTRUCTIONS[question.type]))
    return replace(question, instructions=usual if kept.is_blank else kept)


def _number_levels(question: QuestionDraft) -> QuestionDraft:
    levels = (
        Row("", Value(str(n))) if _is_null(row.value) else row
        for n, row in enumerate(question.levels)
    )
    return replace(question, levels=tuple(levels))


def _drop_null_sides(question: QuestionDraft) -> QuestionDraft:
    return replace(
        question, sides=tuple(Row(r.name) if _is_null(r.value) else r for r in question.sides)
    )


def _sort_options(question: QuestionDraft) -> QuestionDraft:
    return question.with_rows(
        tuple(sorted(question.rows, key=lambda row: javascript_order(row.name)))
    )


def _sort_questions(draft: Draft) -> Draft:
    return replace(
        draft, questions=tuple(sorted(draft.questions, key=lambda q: javascript_order(q.name)))
    )


def _reordered() -> str:
    return tr(
        "The game will send these in another order: JavaScript puts names that are numbers first."
    )


def _in_json(draft: Draft, spot: Spot) -> Iterator[Finding]:
    value = value_at(draft, spot)
    if value.kind != "json" or _as_javascript_text(value, spot) is None:
        return

    def fix(current: Draft) -> Draft:
        text = _as_javascript_text(value_at(current, spot), spot)
        return current if text is None else set_value(current, spot, Value(text, "json"))

    text = tr(
        "The game will send this JSON differently: JavaScript moves keys that are numbers, "
        "writes 1.0 as 1, and rounds very large numbers."
    )
    yield Finding(Level.GAME, text, spot, tr("Make it safe"), fix)


def _as_javascript_text(value: Value, spot: Spot) -> str | None:
    """None if JavaScript would keep it as it is."""
    try:
        given = parse_json(value.text)
        safe = _safe_in_javascript(given)
        if wire_json(safe) == wire_json(given):
            return None
        return pretty_json(safe) if spot.field == "state" else compact_json(safe)
    except (JsonError, RecursionError, ValueError):
        return None


def _safe_in_javascript(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _safe_in_javascript(value[key]) for key in sorted(value, key=javascript_order)}
    if isinstance(value, list):
        return [_safe_in_javascript(member) for member in value]
    if isinstance(value, float) and value.is_integer() and abs(value) <= MAX_SAFE_INTEGER:
        return int(value)
    return str(value) if isinstance(value, int) and abs(value) > MAX_SAFE_INTEGER else value


def _longer_address(model: Model) -> Operation | None:
    path, sign, query = model.shown_url.partition("?")
    if model.shown_url != model.base_url:
        return None
    address, name = f"{path.rstrip('/')}/v1{sign}{query}", model.toml_purpose
    if name is None:
        return operations.set_address(model.provider_id, address)

    def apply(edit: Edit) -> None:
        edit.toml.set((*table_of(edit, name), "baseUrl"), address)

    return Operation(tr("Changed the model of “{purpose}” in llm.toml", purpose=name), apply)
