"""Wording that tends to get poor answers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from covel_desktop.contract.questions import MAX_OPTIONS
from covel_desktop.i18n import listing, tr
from covel_desktop.playground.checks.finding import Finding, Level
from covel_desktop.playground.draft import Draft, QuestionDraft, Row, Spot, Value

_MOST_NAMED = 3
_CATCH_ALL = re.compile(
    r"(?<![a-z])(others?|none|neither|unknown|unclear|otherwise|else|nothing)(?![a-z])"
    "|其他|其它|都不|都没|均不|别的|未知|不确定|不明",
    re.IGNORECASE,
)


def in_state(draft: Draft) -> Iterator[Finding]:
    if draft.state.is_blank and draft.questions:
        text = tr("The state is empty, so there is nothing to judge.")
        yield Finding(Level.HINT, text, Spot("state"))


def in_question(draft: Draft, index: int, has_builtin: bool) -> Iterator[Finding]:
    question, rows = draft.questions[index], Spot("rows", index)
    names = [question.name, *(row.name for row in question.rows)]
    if any(name != name.strip() for name in names):
        text = tr("A name starts or ends with a space, which your code would have to match.")
        yield Finding(Level.WARNING, text, rows, tr("Trim it"), lambda d: _trimmed(d, index))
    if question.type == "choice":
        yield from _in_options(question, index)
    described = [
        row.value.text.strip().casefold() for row in question.rows if row.value.kind != "null"
    ]
    for text, _ in _repeats(described):
        hint = tr(
            "“{text}” describes more than one row, so the model cannot tell them apart.",
            text=text[:40],
        )
        yield Finding(Level.HINT, hint, rows)
    if question.type == "boolean" and sum(row.value.is_blank for row in question.sides) == 1:
        yield Finding(
            Level.HINT, tr("Describe both sides or neither: some services want the pair."), rows
        )
    if has_builtin and (caveat := _builtin_caveat(question)):
        yield Finding(Level.HINT, caveat, Spot("instructions", index))


def _in_options(question: QuestionDraft, index: int) -> Iterator[Finding]:
    options, rows = [row for row in question.options if row.name], Spot("rows", index)
    for name, _ in _repeats([row.name.strip().casefold() for row in options]):
        yield Finding(
            Level.HINT, tr("Several options are named like “{name}”.", name=name[:40]), rows
        )
    if bare := [row.name for row in options if row.value.is_blank or row.value.kind == "null"]:
        text = tr(
            "The model has only the name to go on for: {names}.",
            names=listing([f"“{name}”" for name in bare], _MOST_NAMED),
        )
        yield Finding(Level.HINT, text, rows)
    # "another" or "attack others" in a description is no catch-all, so only its start counts.
    has_way_out = any(
        _CATCH_ALL.search(r.name) or _CATCH_ALL.match(r.value.text.removeprefix("以上"))
        for r in options
    )
    if 1 < len(options) < MAX_OPTIONS and not has_way_out:
        text = tr("With no catch-all option, the model must pick one even when none fits.")
        yield Finding(
            Level.HINT, text, rows, tr("Add “other”"), lambda d: _with_catch_all(d, index)
        )


def _repeats(texts: list[str]) -> list[tuple[str, int]]:
    return [one for one in Counter(filter(None, texts)).most_common(1) if one[1] > 1]


def _with_catch_all(draft: Draft, index: int) -> Draft:
    question = draft.questions[index]
    kept = (row for row in question.options if not row.is_blank)
    other = Row("other", Value(tr("None of the above")))
    return draft.with_question(index, replace(question, options=(*kept, other)))


def _trimmed(draft: Draft, index: int) -> Draft:
    question = draft.questions[index]
    rows = tuple(replace(row, name=row.name.strip()) for row in question.rows)
    return draft.with_question(index, replace(question.with_rows(rows), name=question.name.strip()))


def _builtin_caveat(question: QuestionDraft) -> str:
    """Where editing would not change the built-in model's answer."""
    if question.type != "boolean":
        return tr(
            "The built-in model ignores the instructions; it reads only the options or levels."
        )
    filled = {row.name for row in question.sides if not row.value.is_blank}
    if "true" in filled:
        return tr("The built-in model reads only the “Yes” row.")
    return tr("The built-in model ignores the “No” row.") if filled else ""
