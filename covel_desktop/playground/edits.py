"""The changes that the builder can make to a draft."""

import re
from dataclasses import replace
from itertools import count
from typing import TypeVar

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.questions import QuestionType
from covel_desktop.i18n import tr
from covel_desktop.playground.documents import MOST_QUESTIONS, MOST_ROWS
from covel_desktop.playground.draft import SELECTED, Draft, QuestionDraft, Row, Spot, Value

Part = TypeVar("Part")
Edited = tuple[Draft, Spot]
"""With the field that the caret should be in afterwards."""

_BULLET = re.compile(
    r"^\s*(?:[-*•·]\s+|\d{1,3}[.)]\s+|(?:[(（][\d一二三四五六七八九十]{1,3}[)）]"
    r"|[\d一二三四五六七八九十]{1,3}[、）．]|[①-⑳])\s*)"
)
# A bare colon is not one: "prompt:1" is a real option name.
_SEPARATOR = re.compile(r"：|:\s|\s[-–—=]\s")


def value_at(draft: Draft, spot: Spot) -> Value:
    if spot.question is None:
        return draft.state
    question = draft.questions[spot.question]
    return question.instructions if spot.row is None else question.rows[spot.row].value


def set_value(draft: Draft, spot: Spot, value: Value) -> Draft:
    if spot.question is None:
        return replace(draft, state=value)
    question = draft.questions[spot.question]
    if spot.row is None:
        return draft.with_question(spot.question, replace(question, instructions=value))
    return _splice_rows(draft, spot, 1, replace(question.rows[spot.row], value=value))


def set_text(draft: Draft, spot: Spot, text: str) -> Draft:
    """Of a value, a question's name or an option's name."""
    if spot.question is None or spot.field not in ("name", "rows"):
        return set_value(draft, spot, replace(value_at(draft, spot), text=text))
    question = draft.questions[spot.question]
    if spot.row is None:
        return draft.with_question(spot.question, replace(question, name=text))
    return _splice_rows(draft, spot, 1, replace(question.rows[spot.row], name=text))


def set_type(draft: Draft, index: int, kind: QuestionType) -> Draft:
    return draft.with_question(index, replace(draft.questions[index], type=kind))


def add_question(draft: Draft, kind: QuestionType) -> Edited:
    name = _unused("question", {question.name for question in draft.questions}, 1)
    index = len(draft.questions)
    edited = _splice_questions(draft, index, 0, QuestionDraft(name, kind))
    return edited, Spot("name", index, offset=SELECTED)


def add_rows(draft: Draft, spot: Spot, *rows: Row) -> Edited:
    """After the spot's row, or at the end."""
    question = draft.questions[spot.question or 0]
    place = len(question.rows) if spot.row is None else spot.row + 1
    edited = _splice_rows(draft, replace(spot, row=place), 0, *rows)
    return edited, Spot("rows", spot.question, place + len(rows) - 1)


def paste_rows(draft: Draft, spot: Spot, text: str) -> Edited:
    """One row for each line. They take the place of any blank rows."""
    index = spot.question or 0
    question = draft.questions[index]
    lines = [_BULLET.sub("", line, count=1) for line in text.splitlines()]
    is_choice = question.type == "choice"
    new = [
        _option(line) if is_choice else Row("", Value(line.strip()))
        for line in lines
        if line.strip()
    ]
    if not new:
        raise CovelError(tr("There is nothing to add. Write one on each line."))
    place = len(question.rows) if spot.row is None else spot.row + 1
    before, after = (
        [r for r in part if not r.is_blank]
        for part in (question.rows[:place], question.rows[place:])
    )
    edited = _splice_rows(draft, Spot("rows", index, 0), len(question.rows), *before, *new, *after)
    return edited, Spot("rows", index, len(before) + len(new) - 1)


def _option(line: str) -> Row:
    line = line.strip(" ")
    name, *description = line.split("\t", 1) if "\t" in line else _SEPARATOR.split(line, maxsplit=1)
    return Row(name.strip(), Value("".join(description).strip()))


def duplicate(draft: Draft, spot: Spot) -> Edited:
    """The spot's row if it has one, else its question. So too for `move` and `remove`."""
    index = spot.question or 0
    question = draft.questions[index]
    if spot.row is None:
        name = _unused(question.name, {one.name for one in draft.questions}, 2)
        edited = _splice_questions(draft, index + 1, 0, replace(question, name=name))
        return edited, Spot("name", index + 1, offset=SELECTED)
    row = question.rows[spot.row]
    name = row.name and _unused(row.name, {one.name for one in question.rows}, 2)
    edited, added = add_rows(draft, spot, replace(row, name=name))
    return edited, replace(added, offset=SELECTED)


def move(draft: Draft, spot: Spot, step: int) -> Edited:
    index = spot.question or 0
    if spot.row is None:
        questions, place = _moved(draft.questions, index, step)
        return replace(draft, questions=questions), replace(spot, question=place)
    rows, place = _moved(draft.questions[index].rows, spot.row, step)
    return draft.with_question(index, draft.questions[index].with_rows(rows)), replace(
        spot, row=place
    )


def remove(draft: Draft, spot: Spot) -> Edited:
    index = spot.question or 0
    if spot.row is None:
        edited = _splice_questions(draft, index, 1)
        left = len(edited.questions)
        return edited, Spot("name", min(index, left - 1)) if left else Spot("state")
    edited = _splice_rows(draft, spot, 1)
    left = len(edited.questions[index].rows)
    return edited, Spot("rows", index, min(spot.row, left - 1) if left else None)


def _moved(parts: tuple[Part, ...], index: int, step: int) -> tuple[tuple[Part, ...], int]:
    moved, place = list(parts), min(max(index + step, 0), len(parts) - 1)
    moved.insert(place, moved.pop(index))
    return tuple(moved), place


def _splice_questions(draft: Draft, index: int, removed: int, *new: QuestionDraft) -> Draft:
    return replace(draft, questions=_spliced(draft.questions, index, removed, new, MOST_QUESTIONS))


def _splice_rows(draft: Draft, spot: Spot, removed: int, *new: Row) -> Draft:
    question = draft.questions[spot.question or 0]
    rows = _spliced(question.rows, spot.row or 0, removed, new, MOST_ROWS)
    return draft.with_question(spot.question or 0, question.with_rows(rows))


def _spliced(
    parts: tuple[Part, ...], index: int, removed: int, new: tuple[Part, ...], limit: int
) -> tuple[Part, ...]:
    if len(parts) - removed + len(new) > limit:
        raise CovelError(tr("The playground holds at most {limit} of these.", limit=limit))
    return (*parts[:index], *new, *parts[index + removed :])


def _unused(name: str, taken: set[str], first: int) -> str:
    stem = name.rstrip("0123456789")
    return next(f"{stem}{number}" for number in count(first) if f"{stem}{number}" not in taken)
