"""What the user has typed into the playground, valid or not. A change makes a new draft."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.questions import QuestionType

ValueKind = Literal["text", "json", "null"]
Field = Literal["state", "questions", "name", "instructions", "rows", "value"]

SELECTED = -1
"""As a spot's offset: the whole text, to be typed over."""

_ROWS_FIELD = {"choice": "options", "score": "levels", "boolean": "sides"}


@dataclass(frozen=True)
class Value:
    """A state, instructions or a description. Its text is kept while it is null."""

    text: str = ""
    kind: ValueKind = "text"

    @property
    def is_blank(self) -> bool:
        return self.kind == "text" and (not self.text or self.text.isspace())


@dataclass(frozen=True)
class Row:
    """An option, a level (which has no name), or one side of a yes/no question."""

    name: str = ""
    value: Value = Value()

    @property
    def is_blank(self) -> bool:
        return not self.name and self.value.is_blank


@dataclass(frozen=True)
class QuestionDraft:
    """It has the rows of every type, so that changing type and back loses nothing."""

    name: str = ""
    type: QuestionType = "choice"
    instructions: Value = Value()
    options: tuple[Row, ...] = (Row(), Row())
    levels: tuple[Row, ...] = (Row(), Row(), Row())
    sides: tuple[Row, ...] = (Row("true"), Row("false"))
    others: dict[str, Any] = field(default_factory=dict)
    """Keys that the contract does not know. They are saved, but never sent."""

    @property
    def rows(self) -> tuple[Row, ...]:
        rows: tuple[Row, ...] = getattr(self, _ROWS_FIELD[self.type])
        return rows

    def with_rows(self, rows: tuple[Row, ...]) -> "QuestionDraft":
        changes: dict[str, Any] = {_ROWS_FIELD[self.type]: rows}
        return replace(self, **changes)


@dataclass(frozen=True)
class Draft:
    state: Value = Value()
    questions: tuple[QuestionDraft, ...] = ()
    outer: dict[str, Any] = field(default_factory=dict)
    """The set's keys in their order, such as `name` and `cases`. Ours hold only their place."""
    unread_json: str | None = None
    """What the JSON view holds while the forms cannot."""

    @property
    def name(self) -> str:
        return str(self.outer.get("name") or "")

    @property
    def is_task(self) -> bool:
        """A structured task has no state or questions of its own, and lives on the bench."""
        return "task" in self.outer and "questions" not in self.outer

    def with_question(self, index: int, question: QuestionDraft) -> "Draft":
        return replace(
            self, questions=(*self.questions[:index], question, *self.questions[index + 1 :])
        )


@dataclass(frozen=True)
class Spot:
    """A field of the forms. `rows` is a row's name, and `value` its description."""

    field: Field
    question: int | None = None
    row: int | None = None
    offset: int | None = None
    """A character of the field's text."""


class DraftError(CovelError):
    def __init__(self, cause: str, spot: Spot) -> None:
        super().__init__(cause)
        self.spot = spot
