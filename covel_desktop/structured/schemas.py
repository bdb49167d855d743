"""JSON schemas from users: checking them, and checking values against them."""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from pydantic_core import SchemaError as UnsupportedPattern
from pydantic_core import SchemaValidator, core_schema

from covel_desktop.contract.chat import Schema
from covel_desktop.contract.errors import Place
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.questions import RequestError
from covel_desktop.contract.validation import dotted
from covel_desktop.i18n import listing, mark, shorten, tr
from covel_desktop.structured.outline import Outline

_COMPLAINTS = {
    "type": mark("This must be of the type {limit}."),
    "enum": mark("This must be one of: {limit}."),
    None: mark("This value is not allowed."),
}
_OTHER_COMPLAINT = mark("This breaks “{keyword}”: {limit}.")


class Checker:
    """For a schema that passed `check_schema`. It never fetches a reference."""

    def __init__(self, schema: Schema) -> None:
        from referencing import Registry

        # With it, a reference to the root would change to another draft half-way.
        schema = {keyword: value for keyword, value in schema.items() if keyword != "$schema"}
        self._validator = _validator_class()(schema, registry=Registry())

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
            place += (next((n for n in error.instance if not _is_known(n, error.schema)), ""),)
            finding = tr("This field is not allowed here.")
        else:
            shown = [*map(compact_json, limit if isinstance(limit, list) else [limit])]
            finding = tr(
                _COMPLAINTS.get(error.validator, _OTHER_COMPLAINT),
                keyword=error.validator,
                limit=shorten(listing(shown, 12), 200),
            )
        where = shorten(dotted(place), 80)
        return tr("{place}: {text}", place=where, text=finding) if place else finding


def check_schema(schema: Schema, place: Place) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except (SchemaError, OverflowError) as error:
        finding = tr("A JSON schema cannot have this value here.")
        raise RequestError((*place, *getattr(error, "absolute_path", ())), finding) from None
    except RecursionError:
        raise RequestError(place, tr("The JSON is nested too deeply.")) from None
    if schema.get("type") != "object":
        raise RequestError(
            (*place, "type"), tr("This must be one of: {expected}.", expected="object")
        )
    for inner, finding in Outline(schema).faults():
        raise RequestError((*place, *inner), finding)


@cache
def _validator_class() -> Any:
    # Loading it takes a tenth of a second, which only chat models need to pay.
    from jsonschema import Draft202012Validator, ValidationError, validators

    def multiple_of(validator: Any, step: float, value: Any, _: Schema) -> Iterator[Exception]:
        """In decimals: in binary, 19.99 is not a multiple of 0.01."""
        if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
            yield ValidationError("")

    def unique_items(validator: Any, is_on: bool, value: Any, _: Schema) -> Iterator[Exception]:
        """The library's own compares every pair of objects."""
        if is_on and isinstance(value, list) and len({*map(_hashable, value)}) < len(value):
            yield ValidationError("")

    def pattern(validator: Any, wanted: str, value: Any, _: Schema) -> Iterator[Exception]:
        if isinstance(value, str) and not _finder(wanted)(value):
            yield ValidationError("")

    extend: Any = validators.extend
    ours = {"multipleOf": multiple_of, "uniqueItems": unique_items, "pattern": pattern}
    return extend(Draft202012Validator, ours)


@lru_cache(maxsize=1000)
def _finder(pattern: str) -> Callable[[str], object]:
    """Python's `re` can take for ever over a model's text; this engine cannot look around."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except UnsupportedPattern:
        return re.compile(pattern).search


def _hashable(value: Any) -> object:
    if isinstance(value, dict):
        return frozenset((name, _hashable(inner)) for name, inner in value.items())
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    # To Python, true equals 1.
    return (bool, value) if isinstance(value, bool) else value


def _is_known(name: str, schema: Any) -> bool:
    patterns = schema.get("patternProperties", ())
    return name in schema.get("properties", ()) or any(re.search(one, name) for one in patterns)
