"""Domain rules: conditions on a case, a reply and its tool calls, written as data."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from covel_desktop.contract.shapes import ANYTHING, FILLED, before, fields, list_of, one_of, then
from covel_desktop.i18n import listing, tr
from covel_desktop.structured import values
from covel_desktop.structured.validators import Fault

SOURCES = ("field", "input", "argument")

Json = dict[str, Any]


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def test(value: Any, limit: Any) -> bool:
        bound, given = values.ordered(limit), values.members(value)
        try:
            return bool(given) and all(compare(values.ordered(one), bound) for one in given)
        except TypeError:
            return False

    return test


def _found(wanted: Any, others: Any) -> list[bool]:
    return [*map(values.Pool(others).__contains__, values.members(wanted))]


def _all_found(wanted: Any, others: Any) -> bool:
    return set(_found(wanted, others)) == {True}


_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "is": values.is_same,
    "isNot": lambda value, other: not values.is_same(value, other),
    "in": _all_found,
    "has": lambda value, wanted: _all_found(wanted, value),
    "lacks": lambda value, unwanted: not any(_found(unwanted, value)),
    "above": _ordering(operator.gt),
    "atLeast": _ordering(operator.ge),
    "below": _ordering(operator.lt),
    "atMost": _ordering(operator.le),
    "isEmpty": lambda value, wanted: values.is_empty(value) == wanted,
}
# What is not there meets no `when`, but neither is it outside the list of a `then`.
_DEMANDS = _TESTS | {"in": lambda value, others: all(_found(value, others))}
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
        tool, _, path = reference["argument"].partition(".")
        calls = self.arguments.get(tool, [])
        return values.at(calls[0] if len(calls) == 1 else calls, path) if path and calls else calls

    def meets(self, conditions: list[Json]) -> bool:
        return self._passes(conditions, _TESTS)

    def breaks(self, rule: Json) -> bool:
        """A rule about the reply's fields is silent on a reply that only proposes a tool."""
        named = [*references([*rule.get("when", []), *rule["then"]])]
        if self.reply is None and any("field" in one for one in named):
            return False
        tools = {one["argument"].partition(".")[0] for one in named if "argument" in one}
        return any(
            scene.meets(rule.get("when", [])) and not scene._passes(rule["then"], _DEMANDS)
            for scene in self._call_by_call([*tools & self.arguments.keys()])
        )

    def _call_by_call(self, tools: list[str]) -> Iterator["Scene"]:
        for calls in product(*(self.arguments[tool] for tool in tools)):
            chosen = {tool: [call] for tool, call in zip(tools, calls, strict=True)}
            yield Scene(self.state, self.reply, chosen)

    def _passes(self, conditions: list[Json], tests: dict[str, Callable[[Any, Any], bool]]) -> bool:
        return all(
            tests[name](self.find(one), self.find(given) if _is_reference(given) else given)
            for one in conditions
            for name, given in one.items()
            if name in tests
        )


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
    if conditions == []:
        raise ValueError(tr("This cannot be empty."))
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
