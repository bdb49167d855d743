"""What is asked of a chat model, whatever its protocol."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from covel_desktop.contract.errors import Place
from covel_desktop.i18n import mark

PROMPT_VERSION = 1
"""Goes up when the same input would become other words."""

Schema = dict[str, Any]
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")

_HOLDS_ONE = {
    *("items", "contains", "unevaluatedItems", "not", "if", "then", "else"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
}
_HOLDS_SEVERAL = {
    *("properties", "patternProperties", "dependentSchemas", "$defs", "definitions"),
    *("prefixItems", "allOf", "anyOf", "oneOf"),
}


class Format(StrEnum):
    """How a model is held to a schema. Only the user chooses: none falls back to another."""

    SCHEMA = "schema"
    JSON = "json"
    PROMPT = "prompt"


FORMAT_LABELS = {
    Format.SCHEMA: mark("JSON schema, enforced by the server"),
    Format.JSON: mark("JSON mode, with the schema in the prompt"),
    Format.PROMPT: mark("Schema in the prompt only"),
}


@dataclass(frozen=True)
class Judging:
    """How a chat model stands in for an evaluation model."""

    format: Format = Format.SCHEMA
    states_probabilities: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Schema


@dataclass(frozen=True)
class ChatRequest:
    prompt: str
    max_tokens: int
    system: str = ""
    schema: Schema | None = None
    """For the server to enforce."""
    json_mode: bool = False
    tools: tuple[Tool, ...] = ()
    reasoning: str | int | None = None
    """One of `EFFORTS`, or a budget in tokens."""
    temperature: float | None = None
    version: int = PROMPT_VERSION


def is_closed(schema: Any) -> bool:
    """Whether every object requires all its fields and allows no other, as strict modes demand."""
    if not isinstance(schema, dict):
        return True
    fields, kind = schema.get("properties", {}), schema.get("type")
    if (fields or "object" in (kind if isinstance(kind, list) else [kind])) and not (
        schema.get("additionalProperties") is False and set(schema.get("required", ())) == {*fields}
    ):
        return False
    return all(is_closed(part) for _, part in subschemas(schema))


def subschemas(schema: Schema) -> Iterator[tuple[Place, Any]]:
    """Those directly inside a valid schema. What `enum`, `const` or `default` holds is data."""
    for keyword, value in schema.items():
        if keyword in _HOLDS_ONE:
            yield (keyword,), value
        elif keyword in _HOLDS_SEVERAL:
            named = value.items() if isinstance(value, dict) else enumerate(value)
            yield from (((keyword, name), part) for name, part in named)
