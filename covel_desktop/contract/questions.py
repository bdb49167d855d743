"""The public request: a state, and named questions about it."""

import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from covel_desktop.contract.errors import CovelError, Place
from covel_desktop.contract.validation import dotted, findings
from covel_desktop.i18n import tr

MAX_OPTIONS = 255
MIN_LEVELS = 2
MAX_LEVELS = 10
MAX_NESTING = 100

_LEVEL_KEYS = [str(level) for level in range(MAX_LEVELS)]
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_json(value: Any, depth: int = 0) -> None:
    """Raises `ValueError`, with a translated reason."""
    if isinstance(value, str):
        if not value.isascii() and _SURROGATE.search(value):
            raise ValueError(tr("This holds a broken Unicode character."))
    elif isinstance(value, dict | list):
        if depth >= MAX_NESTING:
            raise ValueError(tr("This is nested more than {limit} levels deep.", limit=MAX_NESTING))
        if isinstance(value, dict) and not all(isinstance(name, str) for name in value):
            raise ValueError(tr("This holds something that JSON cannot express."))
        for member in [*value, *value.values()] if isinstance(value, dict) else value:
            check_json(member, depth + 1)
    elif not (value is None or isinstance(value, int) or _is_finite_float(value)):
        raise ValueError(tr("This holds something that JSON cannot express."))


def _is_finite_float(value: Any) -> bool:
    return isinstance(value, float) and math.isfinite(value)


def _check_value(value: Any) -> Any:
    if isinstance(value, int | float):
        raise ValueError(tr("This cannot be a bare number, true or false. Put it in quotes."))
    check_json(value)
    return value


def _check_name(name: str) -> str:
    if not name:
        raise ValueError(tr("A name is needed."))
    check_json(name)
    return name


Value = Annotated[Any, AfterValidator(_check_value)]
"""A string, a JSON object, a JSON array or null."""
Name = Annotated[str, AfterValidator(_check_name)]


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)


class BooleanQuestion(_Part):
    type: Literal["boolean"] = "boolean"
    instructions: Value = None
    criteria: dict[Literal["true", "false"], Value] | None = None

    @property
    def sides(self) -> dict[str, Any]:
        """The criteria that are not null."""
        return {side: text for side, text in (self.criteria or {}).items() if text is not None}

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if all(part in (None, "") for part in (self.instructions, *self.sides.values())):
            raise ValueError(tr("Write what to ask: the model does not see the question's name."))
        return self


class ChoiceQuestion(_Part):
    type: Literal["choice"] = "choice"
    instructions: Value = None
    criteria: dict[Name, Value]

    @property
    def outcomes(self) -> dict[str, Any]:
        """Each description, under the key that it has in a distribution."""
        return self.criteria

    @field_validator("criteria")
    @classmethod
    def _count_options(cls, options: dict[str, Any]) -> dict[str, Any]:
        if not 1 <= len(options) <= MAX_OPTIONS:
            raise ValueError(
                tr(
                    "A choice needs 1 to {most} options; this one has {count}.",
                    most=MAX_OPTIONS,
                    count=len(options),
                )
            )
        return options


class ScoreQuestion(_Part):
    type: Literal["score"] = "score"
    instructions: Value = None
    criteria: list[Value]

    @property
    def outcomes(self) -> dict[str, Any]:
        """Each description, under the key that it has in a distribution."""
        return dict(zip(_LEVEL_KEYS, self.criteria, strict=False))

    @field_validator("criteria")
    @classmethod
    def _count_levels(cls, levels: list[Any]) -> list[Any]:
        if not MIN_LEVELS <= len(levels) <= MAX_LEVELS:
            raise ValueError(
                tr(
                    "A score needs {least} to {most} levels; this one has {count}.",
                    least=MIN_LEVELS,
                    most=MAX_LEVELS,
                    count=len(levels),
                )
            )
        return levels


Question = BooleanQuestion | ChoiceQuestion | ScoreQuestion
QuestionType = Literal["choice", "score", "boolean"]


class EvaluationRequest(_Part):
    state: Value
    questions: dict[Name, Annotated[Question, Field(discriminator="type")]]

    @field_validator("questions")
    @classmethod
    def _has_questions(cls, questions: dict[str, Question]) -> dict[str, Question]:
        if not questions:
            raise ValueError(tr("Add at least one question."))
        return questions


class RequestError(CovelError):
    """A request that breaks the contract. `finding` is the cause without its place."""

    def __init__(self, place: Place, finding: str) -> None:
        cause = tr("{place}: {text}", place=dotted(place), text=finding) if place else finding
        super().__init__(cause, place=place)
        self.finding = finding


def parse_request(data: object) -> EvaluationRequest:
    """Check `{"state", "questions"}` against the contract. Other keys are dropped."""
    if not isinstance(data, dict):
        raise RequestError((), tr("A request is a JSON object with “state” and “questions”."))
    try:
        return EvaluationRequest.model_validate(data)
    except ValidationError as error:
        place, finding = next(findings(error))
        if error.errors()[0]["type"].startswith("union_tag"):
            finding = tr("“type” must be choice, score or boolean.")
        # pydantic adds the union's tag after the question's name, and a marker after a bad key.
        place = tuple(step for step in (*place[:2], *place[3:]) if step != "[key]")
        raise RequestError(place, finding) from None
