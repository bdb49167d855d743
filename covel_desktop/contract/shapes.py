"""Short names for pydantic's core schemas, for the files that are read before the first paint.

Importing `pydantic` itself takes half as long as starting Qt, and would cost the launch goal.
"""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic_core import CoreSchema, SchemaValidator
from pydantic_core import core_schema as core

ANYTHING = core.any_schema()
TEXT = core.str_schema()
FILLED = core.str_schema(min_length=1)


def number(**bounds: Any) -> CoreSchema:
    return core.float_schema(allow_inf_nan=False, **bounds)


def whole(**bounds: Any) -> CoreSchema:
    """JavaScript does not tell `8192.0` from `8192`."""

    def from_float(value: Any) -> Any:
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return before(from_float, core.int_schema(**bounds))


def before(step: Callable[[Any], Any], shape: CoreSchema) -> CoreSchema:
    """`step` converts a value before its shape is checked."""
    return core.no_info_before_validator_function(step, shape)


def one_of(*values: object) -> CoreSchema:
    return core.literal_schema(list(values))


def or_null(shape: CoreSchema) -> CoreSchema:
    return core.nullable_schema(shape)


def list_of(item: CoreSchema) -> CoreSchema:
    return core.list_schema(item)


def map_of(value: CoreSchema) -> CoreSchema:
    return core.dict_schema(values_schema=value)


def fields(
    required: Mapping[str, CoreSchema],
    optional: Mapping[str, CoreSchema],
    others: core.ExtraBehavior = "ignore",
) -> CoreSchema:
    """An optional field may be absent, but not null."""
    named = {
        name: core.typed_dict_field(shape, required=name in required)
        for name, shape in {**required, **optional}.items()
    }
    return core.typed_dict_schema(named, extra_behavior=others, config={"strict": True})


def then(shape: CoreSchema, step: Callable[[Any], Any]) -> CoreSchema:
    """`step` converts a value of this shape, or raises `ValueError` with a translated reason."""
    return core.no_info_after_validator_function(step, shape)


def validator(shape: CoreSchema) -> Callable[[Any], Any]:
    return SchemaValidator(shape, {"strict": True}).validate_python
