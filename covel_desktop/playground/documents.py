"""Between a draft and the JSON of a question set, losing nothing either way."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, get_args

from covel_desktop.contract.errors import Place
from covel_desktop.contract.jsontext import (
    JsonError,
    compact_json,
    parse_json,
    pretty_json,
    wire_json,
)
from covel_desktop.contract.questions import (
    EvaluationRequest,
    QuestionType,
    RequestError,
    check_json,
    parse_request,
)
from covel_desktop.i18n import tr
from covel_desktop.playground.draft import Draft, DraftError, QuestionDraft, Row, Spot, Value

FORMAT = 1
MOST_QUESTIONS = 1000
MOST_ROWS = 2000

Json = dict[str, Any]

_QUESTION_KEYS = ("type", "instructions", "criteria")


def to_document(draft: Draft) -> Json:
    """Raises `DraftError` for what JSON cannot say. The contract is not yet checked."""
    if draft.is_task:
        return draft.outer
    questions: Json = {}
    for index, question in enumerate(draft.questions):
        if question.name in questions:
            raise DraftError(tr("Another question has this name."), Spot("name", index))
        questions[question.name] = question_json(question, index)
    return draft.outer | {"state": state_json(draft), "questions": questions}


def to_request(draft: Draft) -> EvaluationRequest:
    """Raises `DraftError` for the first thing that needs mending."""
    try:
        return parse_request(to_document(draft))
    except RequestError as error:
        raise locate(draft, error) from None


def locate(draft: Draft, error: RequestError) -> DraftError:
    """The field of the draft that an error in its request points at."""
    names = [question.name for question in draft.questions]
    match error.place:
        case ("questions", name, *rest) if name in names:
            return DraftError(error.finding, spot_in(draft, names.index(str(name)), tuple(rest)))
        case ("state", *_):
            return DraftError(error.finding, Spot("state"))
    return DraftError(error.finding, Spot("questions"))


def spot_in(draft: Draft, index: int, place: Place) -> Spot:
    question = draft.questions[index]
    names = [row.name for row in question.rows]
    match place:
        case ("criteria", int(level)):
            return Spot("value", index, level)
        case ("criteria", str(name)) if name in names:
            return Spot("value", index, names.index(name))
        case ("criteria", *_):
            return Spot("rows", index)
    return Spot("instructions" if question.name else "name", index)


def state_json(draft: Draft) -> Any:
    return _value_json(draft.state, Spot("state"))


def question_json(question: QuestionDraft, index: int) -> Json:
    written: Json = {"type": question.type}
    if not question.instructions.is_blank:
        written["instructions"] = _value_json(question.instructions, Spot("instructions", index))
    criteria = _levels(question, index) if question.type == "score" else _named(question, index)
    if criteria or question.type != "boolean":
        written["criteria"] = criteria
    return written | question.others


def _levels(question: QuestionDraft, index: int) -> list[Any]:
    # Unused rows at the end are dropped; one in the middle would renumber the levels.
    used = max(
        (n + 1 for n, row in enumerate(question.levels) if not row.value.is_blank), default=0
    )
    levels = []
    for number, row in enumerate(question.levels[:used]):
        if row.value.is_blank:
            raise DraftError(tr("Describe this level, or remove it."), Spot("value", index, number))
        levels.append(_value_json(row.value, Spot("value", index, number)))
    return levels


def _named(question: QuestionDraft, index: int) -> Json:
    named: Json = {}
    for number, row in enumerate(question.rows):
        if row.is_blank or (question.type == "boolean" and row.value.is_blank):
            continue
        if not row.name:
            raise DraftError(tr("Give this option a name."), Spot("rows", index, number))
        if row.name in named:
            cause = tr("Two options are named “{name}”.", name=row.name[:40])
            raise DraftError(cause, Spot("rows", index, number))
        spot = Spot("value", index, number)
        named[row.name] = None if row.value.is_blank else _value_json(row.value, spot)
    return named


def _value_json(value: Value, spot: Spot) -> Any:
    if value.kind != "json":
        return value.text if value.kind == "text" else None
    try:
        return _parsed(value.text)
    except JsonError as error:
        raise DraftError(error.message, replace(spot, offset=error.offset)) from None
    except ValueError as error:
        raise DraftError(str(error), spot) from None


@lru_cache(maxsize=4)
def _parsed(text: str) -> Any:
    """Kept, since a large state is the same from one keystroke to the next."""
    value = parse_json(text)
    check_json(value)
    return value


def is_task(document: Any) -> bool:
    """With questions it is a question set, whatever other keys it has."""
    return isinstance(document, dict) and "task" in document and "questions" not in document


def check_format(document: Any) -> None:
    given = document.get("format", FORMAT) if isinstance(document, dict) else FORMAT
    if type(given) is int and given > FORMAT:
        raise RequestError(("format",), tr("A newer Covel Desktop saved this. Update this one."))
    if given != FORMAT:
        raise RequestError(("format",), tr("This must be the number {format}.", format=FORMAT))


def from_document(document: Any, earlier: Draft | None = None) -> Draft:
    """Raises `RequestError` for what the forms cannot hold.

    Whatever says the same as in `earlier` stays as it was typed there, hidden rows included.
    """
    earlier = earlier or Draft()
    if is_task(document):
        check_format(document)
        _check(document, ())
        return Draft(outer=document)
    if not isinstance(document, dict) or not isinstance(document.get("questions"), dict):
        raise RequestError((), tr("A request is a JSON object with “state” and “questions”."))
    check_format(document)
    if "cases" in document and "state" not in document:
        document = document | {"state": ""}
    if "state" not in document:
        raise RequestError(("state",), tr("This is required, but missing."))
    if len(document["questions"]) > MOST_QUESTIONS:
        raise _too_many(("questions",), MOST_QUESTIONS)
    outer = document | {"state": None, "questions": None}
    _check(outer, ())
    known = {question.name: question for question in earlier.questions}
    questions = (_question(n, given, known.get(n)) for n, given in document["questions"].items())
    state = _value(document["state"], ("state",), earlier.state, keeps_blank=True)
    return Draft(state, tuple(questions), {} if [*outer] == ["state", "questions"] else outer)


def _question(name: str, given: Any, earlier: QuestionDraft | None) -> QuestionDraft:
    place = ("questions", name)
    _check(name, place)
    if not isinstance(given, dict):
        raise RequestError(place, tr("This must be a group of named fields."))
    if given.get("type") not in get_args(QuestionType):
        raise RequestError((*place, "type"), tr("“type” must be choice, score or boolean."))
    if earlier and _says(earlier, given):
        return earlier
    others = {key: value for key, value in given.items() if key not in _QUESTION_KEYS}
    _check(others, place)
    question = replace(earlier or QuestionDraft(name), type=given["type"], others=others)
    instructions = Value()
    if "instructions" in given:
        instructions = _value(
            given["instructions"], (*place, "instructions"), question.instructions
        )
    rows = _rows(question.type, given.get("criteria"), (*place, "criteria"))
    return replace(question, instructions=instructions).with_rows(rows)


def _says(question: QuestionDraft, given: Json) -> bool:
    try:
        return compact_json(question_json(question, 0)) == compact_json(given)
    except DraftError:
        return False


def _rows(kind: QuestionType, criteria: Any, place: Place) -> tuple[Row, ...]:
    if criteria is None:
        criteria = [] if kind == "score" else {}
    if not isinstance(criteria, list if kind == "score" else dict):
        finding = (
            tr("This must be a list.")
            if kind == "score"
            else tr("This must be a group of named fields.")
        )
        raise RequestError(place, finding)
    if len(criteria) > MOST_ROWS:
        raise _too_many(place, MOST_ROWS)
    if isinstance(criteria, list):
        return tuple(Row("", _value(level, (*place, n))) for n, level in enumerate(criteria))
    rows = []
    for name, description in criteria.items():
        _check(name, place)
        if kind == "boolean" and name not in ("true", "false"):
            raise RequestError(
                (*place, name), tr("This must be one of: {expected}.", expected="true, false")
            )
        if not name:
            raise RequestError((*place, name), tr("A name is needed."))
        is_blank = description is None and kind == "choice"
        rows.append(Row(name, Value() if is_blank else _value(description, (*place, name))))
    if kind == "boolean" and len(rows) < 2:
        given = {row.name: row for row in rows}
        return tuple(given.get(side, Row(side)) for side in ("true", "false"))
    return tuple(rows)


def _value(
    given: Any, place: Place, typed: Value | None = None, *, keeps_blank: bool = False
) -> Value:
    """Where a blank field would mean “left out”, a blank string has to be written as JSON."""
    _check(given, place)
    if typed and (keeps_blank or not typed.is_blank):
        try:
            if wire_json(_value_json(typed, Spot("state"))) == wire_json(given):
                return typed
        except DraftError:
            pass
    if given is None:
        return Value(kind="null")
    if isinstance(given, str) and (keeps_blank or not Value(given).is_blank):
        return Value(given)
    return Value(pretty_json(given) if keeps_blank else compact_json(given), "json")


def _check(value: Any, place: Place) -> None:
    try:
        check_json(value)
    except ValueError as error:
        raise RequestError(place, str(error)) from None


def _too_many(place: Place, limit: int) -> RequestError:
    return RequestError(place, tr("The playground holds at most {limit} of these.", limit=limit))


def wording(draft: Draft) -> dict[str | None, str]:
    """What each question asks, and under None the state, to tell whether an answer is stale."""
    said: dict[str | None, str] = {}
    for name, question in ((None, None), *((one.name, one) for one in draft.questions)):
        try:
            part = question_json(replace(question, others={}), 0) if question else state_json(draft)
        except DraftError:
            continue
        said[name] = wire_json(part).decode()
    return said
