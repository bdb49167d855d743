"""Domain rules: conditions on a case, a reply and its tool calls, written as data."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from covel_desktop.contract.shapes import ANYTHING, FILLED, before, fields, list_of, one_of, then
from covel_desktop.i18n import listing, tr
from covel_desktop.structured import values
from covel_desktop.structured.validators import Fault

SOURCES = ("field", "input", "argument")

Json = dict[str, Any]


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def test(value: Any, limit: Any) -> bool:
        try:
            return compare(values.ordered(value), values.ordered(limit))
        except TypeError:
            return False

    return test


_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "is": values.is_same,
    "isNot": lambda value, other: not values.is_same(value, other),
    "in": lambda value, others: all(values.is_among(one, others) for one in values.members(value)),
    "has": lambda value, member: values.is_among(member, value),
    "lacks": lambda value, member: not values.is_among(member, value),
    "above": _ordering(operator.gt),
    "atLeast": _ordering(operator.ge),
    "below": _ordering(operator.lt),
    "atMost": _ordering(operator.le),
    "isEmpty": lambda value, wanted: values.is_empty(value) == wanted,
}
_ORDERINGS = ("above", "atLeast", "below", "atMost")


@dataclass(frozen=True)
class Scene:
    """All that a condition can look at."""

    state: Any
    reply: Any
    arguments: dict[str, list[Any]]
    """Of each proposed call, by tool."""

    def find(self, reference: Json) -> Any:
        if "input" in reference:
            return values.in_state(self.state, reference["input"])
        if "field" in reference:
            return values.at(self.reply, reference["field"])
        found = values.at(self.arguments, reference["argument"])
        return found[0] if isinstance(found, list) and len(found) == 1 else found

    def meets(self, conditions: list[Json]) -> bool:
        return all(
            test(self.find(one), self.find(one[name]) if _is_reference(one[name]) else one[name])
            for one in conditions
            for name, test in _TESTS.items()
            if name in one
        )

    def breaks(self, rule: Json) -> bool:
        """A rule about the reply's fields is silent on a reply that only proposes a tool."""
        conditions = [*rule.get("when", []), *rule["then"]]
        if self.reply is None and any("field" in one for one in references(conditions)):
            return False
        return self.meets(rule.get("when", [])) and not self.meets(rule["then"])


def references(conditions: list[Json]) -> Iterator[Json]:
    for condition in conditions:
        yield from filter(_is_reference, condition.values())
        yield {name: condition[name] for name in SOURCES if name in condition}


def _is_reference(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and len(value) == 1
        and any(isinstance(value.get(name), str) for name in SOURCES)
    )


def _checked(condition: Json) -> Json:
    if sum(name in condition for name in SOURCES) != 1:
        raise ValueError(tr("This needs exactly one of: {choices}.", choices=listing([*SOURCES])))
    if _TESTS.keys().isdisjoint(condition):
        raise ValueError(tr("This needs at least one of: {choices}.", choices=listing([*_TESTS])))
    for name in _ORDERINGS:
        limit = condition.get(name, 0)
        if values.ordered(limit) is None and not _is_reference(limit):
            raise ValueError(
                tr("“{name}” takes a number, or a date such as 2026-03-01.", name=name)
            )
    return condition


def _as_list(conditions: Any) -> Any:
    return conditions if isinstance(conditions, list) else [conditions]


_CONDITION = fields(
    {},
    dict.fromkeys(SOURCES, FILLED)
    | dict.fromkeys(_TESTS, ANYTHING)
    | {"isEmpty": one_of(True, False)},
    "forbid",
)
CONDITIONS = before(_as_list, list_of(then(_CONDITION, _checked)))
RULE = fields(
    {"name": FILLED, "then": CONDITIONS},
    {"when": CONDITIONS, "class": one_of(*(fault.value for fault in Fault))},
    "forbid",
)
