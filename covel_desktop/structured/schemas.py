"""JSON schemas from users: checking them, and checking values against them."""

from collections.abc import Iterator
from typing import Any

from covel_desktop.contract.chat import Schema
from covel_desktop.contract.errors import Place
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.questions import RequestError
from covel_desktop.contract.validation import dotted
from covel_desktop.i18n import listing, mark, shorten, tr

_DEEPEST_FIELD = 5
_MOST_REFERENCES = 20
_COMPLAINTS = {
    "type": mark("This must be of the type {limit}."),
    "enum": mark("This must be one of: {limit}."),
}


class Checker:
    """It never fetches a reference: they all have to point into the schema itself."""

    def __init__(self, schema: Schema) -> None:
        # Loading these takes a tenth of a second, which only chat models need to pay.
        from jsonschema import Draft202012Validator
        from referencing import Registry

        self._validator = Draft202012Validator(schema, registry=Registry())

    def complaint(self, value: Any) -> str:
        """Empty if the value fits."""
        from jsonschema.exceptions import best_match

        try:
            error = best_match(self._validator.iter_errors(value))
        except RecursionError:
            return tr("The JSON is nested too deeply.")
        if error is None:
            return ""
        place, limit = tuple(error.absolute_path), error.validator_value
        if error.validator == "required":
            place += (next(name for name in limit if name not in error.instance),)
            finding = tr("This is required, but missing.")
        elif error.validator == "additionalProperties":
            known = member_schemas(error.schema)
            place += (next((name for name in error.instance if name not in known), ""),)
            finding = tr("This field is not allowed here.")
        else:
            shown = [*map(compact_json, limit if isinstance(limit, list) else [limit])]
            finding = tr(
                _COMPLAINTS.get(error.validator, mark("This breaks “{keyword}”: {limit}.")),
                keyword=error.validator,
                limit=shorten(listing(shown, 12), 200),
            )
        where = shorten(dotted(place), 80)
        return tr("{place}: {text}", place=where, text=finding) if place else finding


def check_schema(schema: Schema, place: Place) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        finding = tr("A JSON schema cannot have this value here.")
        raise RequestError((*place, *error.absolute_path), finding) from None
    if schema.get("type") != "object":
        raise RequestError(
            (*place, "type"), tr("This must be one of: {expected}.", expected="object")
        )
    for inner, part in _parts(schema, place):
        if isinstance(part.get("$id"), str) and part is not schema:
            raise RequestError((*inner, "$id"), tr("This field is not allowed here."))
        for keyword in ("$ref", "$dynamicRef"):
            if (
                isinstance(part.get(keyword), str)
                and _followed(schema, {"$ref": part[keyword]}) is None
            ):
                finding = tr("This must lead to a part of the same schema, such as #/$defs/name.")
                raise RequestError((*inner, keyword), finding)


def member_schemas(schema: Any) -> dict[str, Any]:
    return schema.get("properties", {}) if isinstance(schema, dict) else {}


def fields_of(schema: Schema) -> dict[str, Schema]:
    """Each field of the reply by its dotted path, with those of the objects inside it."""
    found: dict[str, Schema] = {}
    level = {"": schema}
    for _ in range(_DEEPEST_FIELD):
        level = {
            f"{path}.{name}".removeprefix("."): _followed(schema, part) or {}
            for path, outer in level.items()
            for name, part in member_schemas(outer).items()
        }
        found |= level
        if len(level) > 1000:
            break
    return found


def _parts(value: Any, place: Place) -> Iterator[tuple[Place, Schema]]:
    if isinstance(value, dict):
        yield place, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _parts(inner, (*place, key))


def _followed(root: Schema, part: Any) -> Schema | None:
    """None for a reference that leads out of the schema, nowhere, or round in a circle."""
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(root))
    for _ in range(_MOST_REFERENCES):
        if not isinstance(part, dict) or "$ref" not in part:
            return part if isinstance(part, dict) else {} if isinstance(part, bool) else None
        try:
            part = resolver.lookup(part["$ref"]).contents
        except (Unresolvable, ValueError, TypeError):
            return None
    return None
