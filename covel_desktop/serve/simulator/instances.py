"""A small value that fits a JSON schema."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from covel_desktop.contract.jsontext import compact_json
from covel_desktop.i18n import tr
from covel_desktop.serve.simulator.bounds import is_within, number_within
from covel_desktop.serve.simulator.calls import BadCall
from covel_desktop.serve.simulator.probabilities import shares

MAX_DEPTH = 64
MAX_EFFORT = 200_000
"""Roughly in characters written and keywords read."""

# A schema comes from the client, and any keyword in it may hold the wrong kind of value.
_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_GOOGLES_SPELLINGS = {
    "any_of": "anyOf",
    "min_items": "minItems",
    "max_items": "maxItems",
    "min_length": "minLength",
    "max_length": "maxLength",
}
_WORD = "simulated"
_FORMATS = {
    "date": "2000-01-01",
    "date-time": "2000-01-01T00:00:00Z",
    "time": "00:00:00Z",
    "duration": "P1D",
    "email": "simulated@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.com/simulated",
    "uuid": "00000000-0000-4000-8000-000000000000",
}

Schema = dict[str, Any]
Trail = tuple[str, ...]
"""The way down to a value: the references followed, and "" for any other step."""


class _DeadEnd(Exception):
    """This branch has no finite value, though another may."""


def instance_of(schema: Any) -> Any:
    try:
        return _Builder(schema).build(schema, ())
    except (_DeadEnd, RecursionError, *_MALFORMED):
        raise _no_instance() from None


def _no_instance() -> BadCall:
    return BadCall(
        tr("The simulator cannot invent a small value for this JSON schema."),
        tr("Give the reply in a script."),
    )


class _Builder:
    def __init__(self, root: Any) -> None:
        self._root = root
        self._effort = 0

    def build(self, schema: Any, trail: Trail, variant: int = 0) -> Any:
        """Values of different `variant` differ, where that is easy."""
        for plain, longer in self._alternatives(schema, trail):
            with suppress(_DeadEnd):
                return self._value(plain, longer, variant)
        raise _DeadEnd

    def _spend(self, effort: int) -> None:
        self._effort += max(effort, 1)
        if self._effort > MAX_EFFORT:
            raise _no_instance()

    def _alternatives(self, schema: Any, trail: Trail) -> Iterator[tuple[Schema, Trail]]:
        """The schemas of one type and no references that this one allows, null last."""
        given = {} if isinstance(schema, bool) else schema
        rest = {_GOOGLES_SPELLINGS.get(name, name): value for name, value in given.items()}
        self._spend(len(rest) + len(rest.get("properties", ())) + len(rest.get("required", ())))
        if schema is False or len(trail) > MAX_DEPTH:
            return
        step = ""
        if "$ref" in rest:
            step = rest.pop("$ref")
            branches = [] if step in trail else [self._resolve(step)]
        elif parts := rest.pop("allOf", None):
            for first, longer in self._alternatives(parts[0], (*trail, "")):
                yield from self._alternatives(_merge(rest, first) | {"allOf": parts[1:]}, longer)
            return
        elif isinstance(rest.get("type"), list):
            branches = [{"type": kind} for kind in rest.pop("type")]
        elif not (branches := rest.pop("anyOf", None) or rest.pop("oneOf", [])):
            yield rest, (*trail, "")
            return
        self._spend(len(branches))
        for branch in sorted(branches, key=lambda one: one == {"type": "null"}):
            if branch is not False:
                yield from self._alternatives(_merge(rest, branch), (*trail, step))

    def _resolve(self, reference: str) -> Any:
        document, *names = unquote(reference).split("/")
        if document != "#":
            raise _no_instance()
        target = self._root
        for name in names:
            key = name.replace("~1", "/").replace("~0", "~")
            target = target[int(key) if isinstance(target, list) else key]
        return target

    def _value(self, schema: Schema, trail: Trail, variant: int) -> Any:
        if "const" in schema or "enum" in schema:
            values = [schema["const"]] if "const" in schema else schema["enum"]
            self._spend(len(compact_json(value := values[variant % len(values)])))
            return value
        match _type(schema):
            case "object":
                return self._object(schema, trail, variant)
            case "array":
                return self._array(schema, trail)
            case "number" | "integer" as kind:
                if (number := number_within(schema, kind == "integer", variant)) is None:
                    raise _DeadEnd
                return number
            case "boolean":
                return variant % 2 == 0
            case "null":
                return None
        self._spend(least := int(schema.get("minLength", 0)))
        text = _FORMATS.get(schema.get("format", "")) or f"{variant or ''}{_WORD}"
        return text.ljust(least, ".")[: int(schema.get("maxLength", MAX_EFFORT))]

    def _object(self, schema: Schema, trail: Trail, variant: int) -> dict[str, Any]:
        properties, required = schema.get("properties", {}), schema.get("required", [])
        others = schema.get("additionalProperties", True)
        members = {}
        for name in required or properties:
            self._spend(len(name))
            try:
                members[name] = self.build(properties.get(name, others), trail, variant)
            except _DeadEnd:
                if required:
                    raise
        if members and not variant and members.keys() <= properties.keys():
            spread = dict(zip(members, shares(len(members)), strict=True))
            if all(self._takes(one, spread.get(name), trail) for name, one in properties.items()):
                return spread
        return members

    def _takes(self, schema: Any, share: float | None, trail: Trail) -> bool:
        """Whether this is a plain number that allows the share, if it is to have one."""
        plain = next((one for one, _ in self._alternatives(schema, trail)), {})
        if _type(plain) != "number" or plain.keys() & {"const", "enum", "multipleOf"}:
            return False
        return share is None or is_within(plain, share)

    def _array(self, schema: Schema, trail: Trail) -> list[Any]:
        leading, others = schema.get("prefixItems", []), schema.get("items", True)
        if isinstance(others, list):
            leading, others = others, schema.get("additionalItems", True)
        least = int(schema.get("minItems", 0))
        count = max(least, len(leading), 1)
        items: list[Any] = []
        for index in range(min(count, int(schema.get("maxItems", count)))):
            item = leading[index] if index < len(leading) else others
            try:
                items.append(self.build(item, trail, index if schema.get("uniqueItems") else 0))
            except _DeadEnd:
                if index < least:
                    raise
                break
        return items


def _merge(one: Schema, other: Any) -> Schema:
    merged: Schema = one | ({} if other is True else other)
    if "properties" in one:
        merged["properties"] = one["properties"] | merged["properties"]
    if "required" in one:
        merged["required"] = list(dict.fromkeys([*one["required"], *merged["required"]]))
    return merged


def _type(schema: Schema) -> str:
    """Google's older form of schema writes types in capitals."""
    implied = {"properties": "object", "required": "object", "items": "array"}
    guess = next((kind for keyword, kind in implied.items() if keyword in schema), "string")
    return str(schema.get("type", guess)).lower()
