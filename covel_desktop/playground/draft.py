"""What the user has typed into the playground, valid or not. It is kept between launches."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import JsonError, as_text, parse_json, pretty_json
from covel_desktop.contract.questions import (
    BooleanQuestion,
    EvaluationRequest,
    Question,
    QuestionType,
    RequestError,
    parse_request,
)
from covel_desktop.i18n import tr
from covel_desktop.storage.folders import data_folder
from covel_desktop.storage.records import load_record, save_record


class Option(BaseModel):
    name: str = ""
    description: str = ""


class QuestionDraft(BaseModel):
    """It has the fields of every type, so that changing type and back loses nothing."""

    name: str = ""
    type: QuestionType = "choice"
    instructions: str = ""
    options: list[Option] = [Option(), Option()]
    levels: list[str] = ["", "", ""]
    when_true: str = ""
    when_false: str = ""

    def builtin_caveat(self) -> str:
        """Where editing would not change the built-in model's answer."""
        if self.type != "boolean":
            return tr("The built-in model ignores the instructions; it reads only the rows below.")
        if self.when_true.strip():
            return tr("The built-in model reads only the “Yes” row.")
        return tr("The built-in model ignores the “No” row.") if self.when_false.strip() else ""


class Draft(BaseModel):
    format: Literal[1] = 1
    state: str = ""
    state_is_json: bool = False
    questions: list[QuestionDraft] = []
    target: str | None = None

    @staticmethod
    def load() -> "Draft | None":
        return load_record(_path(), Draft.model_validate)

    def save(self) -> None:
        save_record(_path(), self.model_dump())

    @staticmethod
    def of(request: EvaluationRequest) -> "Draft":
        is_json = not isinstance(request.state, str)
        return Draft(
            state=pretty_json(request.state) if is_json else request.state,
            state_is_json=is_json,
            questions=[_draft_of(name, question) for name, question in request.questions.items()],
        )

    def content(self) -> dict[str, Any]:
        """A copy of what is asked, without who is asked."""
        return self.model_dump(exclude={"target"})

    def to_request(self) -> EvaluationRequest:
        """Raises `DraftError` for the first thing that needs mending."""
        try:
            state = parse_json(self.state) if self.state_is_json else self.state
        except JsonError as error:
            raise DraftError(error.message, "state", offset=error.offset) from None
        questions: dict[str, Any] = {}
        for index, question in enumerate(self.questions):
            name = question.name.strip()
            if name in questions:
                raise DraftError(tr("Another question has this name."), "name", index)
            questions[name] = {
                "type": question.type,
                "instructions": _value(question.instructions),
                "criteria": _criteria(question, index),
            }
        try:
            return parse_request({"state": state, "questions": questions})
        except RequestError as error:
            raise self.locate(error) from None

    def locate(self, error: RequestError) -> "DraftError":
        """The field of this draft that an error in its request points at."""
        names = [question.name.strip() for question in self.questions]
        match error.place:
            case ("questions", name, *rest) if name in names:
                field = "criteria" if "criteria" in rest else "instructions" if name else "name"
                return DraftError(error.finding, field, names.index(str(name)))
            case ("state", *_):
                return DraftError(error.finding, "state")
        return DraftError(error.finding, "questions")

    def unused_name(self, stem: str) -> str:
        taken = {question.name.strip() for question in self.questions}
        return next(name for n in range(1, len(taken) + 2) if (name := f"{stem}{n}") not in taken)


class DraftError(CovelError):
    def __init__(
        self,
        cause: str,
        field: str,
        question: int | None = None,
        *,
        offset: int | None = None,
    ) -> None:
        """`offset` is a character of the state, or a row of the criteria."""
        super().__init__(cause)
        self.field = field
        self.question = question
        self.offset = offset


def _path() -> Path:
    return data_folder() / "draft.json"


def _value(typed: str) -> str | None:
    return typed if typed.strip() else None


def _criteria(question: QuestionDraft, index: int) -> Any:
    if question.type == "boolean":
        sides = {"true": question.when_true, "false": question.when_false}
        return {side: text for side, text in sides.items() if text.strip()} or None
    if question.type == "score":
        # Unused rows at the end are dropped; one in the middle would renumber the levels.
        filled = [row for row, level in enumerate(question.levels) if level.strip()]
        for row in set(range(len(filled))) - set(filled):
            raise DraftError(
                tr("Describe this level, or remove it."), "criteria", index, offset=row
            )
        return question.levels[: len(filled)]
    options: dict[str, str | None] = {}
    for row, option in enumerate(question.options):
        name = option.name.strip()
        if name in options:
            raise DraftError(tr("Another option has this name."), "criteria", index, offset=row)
        if name:
            options[name] = _value(option.description)
        elif option.description.strip():
            raise DraftError(tr("Give this option a name."), "criteria", index, offset=row)
    return options


def _typed(value: Any) -> str:
    return "" if value is None else as_text(value)


def _draft_of(name: str, question: Question) -> QuestionDraft:
    draft = QuestionDraft(name=name, type=question.type, instructions=_typed(question.instructions))
    if isinstance(question, BooleanQuestion):
        draft.when_true = _typed(question.sides.get("true"))
        draft.when_false = _typed(question.sides.get("false"))
    elif question.type == "score":
        draft.levels = [_typed(level) for level in question.criteria]
    else:
        draft.options = [
            Option(name=n, description=_typed(d)) for n, d in question.outcomes.items()
        ]
    return draft
