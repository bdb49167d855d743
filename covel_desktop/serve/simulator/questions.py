"""The questions of an evaluation request, read from either wire form."""

from dataclasses import dataclass
from typing import Any

from covel_desktop.contract import protocols
from covel_desktop.contract.jsontext import as_text
from covel_desktop.i18n import tr
from covel_desktop.serve.simulator.calls import BadCall, Call, at


@dataclass(frozen=True)
class Question:
    name: str
    type: str
    options: dict[str, Any]
    """By option or level number: what a reply may echo about it. A boolean has none."""


def read_questions(call: Call) -> list[Question]:
    given = call.body.get("questions")
    if call.protocol == protocols.OPENAI_DECISIONS:
        questions = [_listed(one) for one in _items(given)]
    else:
        boolean = "boolean" if call.protocol == protocols.VERCEL_EVALUATION else "noul"
        named = given.items() if isinstance(given, dict) else ()
        questions = [_keyed(name, one, boolean) for name, one in named]
    if not questions:
        raise BadCall(tr("The request has no “{name}” in this protocol's form.", name="questions"))
    return questions


def _keyed(name: str, question: Any, boolean: str) -> Question:
    kind, criteria = at(question, "type"), at(question, "criteria")
    if kind == boolean:
        return Question(name, kind, {})
    if kind == "choice" and isinstance(criteria, dict) and criteria:
        return Question(name, kind, criteria)
    if kind == "score" and _items(criteria):
        return Question(name, kind, {str(level): one for level, one in enumerate(criteria)})
    raise _malformed(name)


def _listed(question: Any) -> Question:
    name, kind = at(question, "name"), at(question, "type")
    if not isinstance(name, str):
        raise _malformed(as_text(name))
    if kind == "predicate":
        return Question(name, kind, {})
    if kind == "choice" and (choices := _items(at(question, "choices"))):
        values = [at(choice, "value") for choice in choices]
        return Question(name, kind, {as_text(value): value for value in values})
    if kind == "score" and (levels := _items(at(question, "levels"))):
        return Question(name, kind, {str(n): at(level, "label") for n, level in enumerate(levels)})
    raise _malformed(name)


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _malformed(name: str) -> BadCall:
    return BadCall(
        tr("A question is not in this protocol's form."),
        tr("Check the name, type and options of “{name}”.", name=name),
    )
