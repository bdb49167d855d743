"""A structured task as it is written in a set: a prompt, a schema, tools and rules."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic_core import ValidationError

from covel_desktop.contract.chat import EFFORTS, Format, Schema, Tool
from covel_desktop.contract.errors import Place
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.questions import (
    MAX_OPTIONS,
    EvaluationRequest,
    RequestError,
    check_json,
    parse_request,
)
from covel_desktop.contract.shapes import (
    ANYTHING,
    FILLED,
    TEXT,
    fields,
    list_of,
    map_of,
    number,
    one_of,
    then,
    validator,
    whole,
)
from covel_desktop.contract.validation import findings
from covel_desktop.i18n import listing, tr
from covel_desktop.structured import rules
from covel_desktop.structured.outline import Outline
from covel_desktop.structured.schemas import check_schema
from covel_desktop.structured.values import WHOLE_STATE

EXPECTED_TOOL, NO_TOOL = "expected_tool", "none"
SHOULD_REFUSE = "should_refuse"
MAX_TOKENS, TIMEOUT_SECONDS = 2048, 120
MOST_TOKENS, MOST_SECONDS = 1_000_000, 1800
PLACEHOLDER = re.compile(r"\{\{\s*([^{}\s\"](?:[^{}\n]*[^{}\s])?)\s*\}\}")

Json = dict[str, Any]

_MOST_FIELDS = 200
_TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def _reasoning(value: Any) -> Any:
    if value not in EFFORTS and not (type(value) is int and 0 < value <= MOST_TOKENS):
        choices = listing([*EFFORTS, tr("a budget in tokens")])
        raise ValueError(tr("This must be one of: {expected}.", expected=choices))
    return value


def _tool_name(name: str) -> str:
    if not _TOOL_NAME.fullmatch(name) or name == NO_TOOL:
        raise ValueError(
            tr("A tool's name has up to 64 letters, digits, _ or -, and is not “none”.")
        )
    return name


_TUNABLE = {
    "system": TEXT,
    "prompt": FILLED,
    "maxOutputTokens": whole(ge=1, le=MOST_TOKENS),
    "reasoning": then(ANYTHING, _reasoning),
    "temperature": number(ge=0, le=2),
}
_TOOL = fields(
    {"name": then(TEXT, _tool_name), "parameters": map_of(ANYTHING)},
    {"description": TEXT},
    "forbid",
)
_TUNING = fields({}, _TUNABLE | {"format": one_of(*(one.value for one in Format))}, "forbid")
_validate = validator(
    fields(
        {"schema": map_of(ANYTHING)},
        {
            **_TUNABLE,
            "timeoutSeconds": number(gt=0, le=MOST_SECONDS),
            "tools": list_of(_TOOL),
            "citations": fields({"field": FILLED, "input": FILLED}, {}, "forbid"),
            "rules": list_of(rules.RULE),
            "refusal": rules.CONDITIONS,
            "exactFields": list_of(FILLED),
            "tuned": map_of(_TUNING),
        },
        "forbid",
    )
)


@dataclass(frozen=True)
class Task:
    written: Json
    """Checked, with each condition in a list."""

    @staticmethod
    def of(given: Any) -> "Task":
        """Raises `RequestError` for the first thing that is wrong."""
        try:
            check_json(given)
            task = Task(_validate(given))
        except ValidationError as error:
            place, finding = next(findings(error))
            raise RequestError(("task", *place), finding) from None
        except ValueError as error:
            raise RequestError(("task",), str(error)) from None
        task._check_parts()
        return task

    @property
    def schema(self) -> Schema:
        schema: Schema = self.written["schema"]
        return schema

    @property
    def exact_fields(self) -> list[str]:
        return list(self.written.get("exactFields", []))

    @property
    def seconds(self) -> float:
        return float(self.written.get("timeoutSeconds", TIMEOUT_SECONDS))

    @cached_property
    def tools(self) -> tuple[Tool, ...]:
        given = self.written.get("tools", [])
        return tuple(Tool(t["name"], t.get("description", ""), t["parameters"]) for t in given)

    @cached_property
    def labelled_fields(self) -> Json:
        """The fields with a few possible values, as questions, so that cases label them alike."""
        found: Json = {}
        for path, part in Outline(self.schema).fields().items():
            options = [text for text in map(as_text, part.get("enum", ())) if text]
            if part.get("type") == "boolean":
                found[path] = {"type": "boolean", "instructions": path}
            elif 0 < len(options) <= MAX_OPTIONS:
                found[path] = {"type": "choice", "criteria": dict.fromkeys(options)}
        return found

    @cached_property
    def request(self) -> EvaluationRequest:
        """All that a case can have a label for. None of it is sent."""
        tools = dict.fromkeys([NO_TOOL, *(tool.name for tool in self.tools)])
        questions = {
            **self.labelled_fields,
            **({EXPECTED_TOOL: {"type": "choice", "criteria": tools}} if self.tools else {}),
            SHOULD_REFUSE: {"type": "boolean", "instructions": SHOULD_REFUSE},
        }
        return parse_request({"state": "", "questions": questions})

    @property
    def columns(self) -> list[str]:
        """Those of the state that it names."""
        named = dict.fromkeys(path.partition(".")[0] for _, path in self._inputs())
        return [name for name in named if name != WHOLE_STATE]

    @property
    def sends_whole_state(self) -> bool:
        return any(WHOLE_STATE in PLACEHOLDER.findall(text) for _, text in self._full_wordings())

    def tuned_for(self, name: str) -> "Task":
        return Task(self.written | self.written.get("tuned", {}).get(name, {}))

    def check_inputs(self, columns: Sequence[str], is_object: bool) -> None:
        """Raises for a name that the cases' state does not have."""
        known = [WHOLE_STATE, *(columns if is_object else ())]
        for place, path in self._inputs():
            if path not in known and path.partition(".")[0] not in known:
                finding = tr(
                    "“{name}” is not part of the state. It has: {names}.",
                    name=path,
                    names=listing(known, 12),
                )
                raise RequestError(("task", *place), finding)

    def _wordings(self) -> Iterator[tuple[Place, Json]]:
        yield (), self.written
        for name, tuning in self.written.get("tuned", {}).items():
            yield ("tuned", name), tuning

    def _full_wordings(self) -> Iterator[tuple[Place, str]]:
        for place, wording in self._wordings():
            given = self.written | wording
            yield place, given.get("system", "") + given.get("prompt", "{{state}}")

    def _inputs(self) -> Iterator[tuple[Place, str]]:
        for place, wording in self._wordings():
            for part in ("system", "prompt"):
                yield from (((*place, part), p) for p in PLACEHOLDER.findall(wording.get(part, "")))
        yield from ((place, one["input"]) for place, one in self._references() if "input" in one)

    def _references(self) -> Iterator[tuple[Place, Json]]:
        written = self.written
        for index, rule in enumerate(written.get("rules", [])):
            for one in rules.references([*rule.get("when", []), *rule["then"]]):
                yield ("rules", index), one
        yield from ((("refusal",), one) for one in rules.references(written.get("refusal", [])))
        yield ("citations",), written.get("citations", {})
        yield from ((("exactFields",), {"field": path}) for path in self.exact_fields)

    def _check_references(self) -> None:
        """A rule with a misspelt name would pass every reply, or none."""
        reply, tools = Outline(self.schema), {t.name: Outline(t.parameters) for t in self.tools}
        for place, reference in self._references():
            path = reference.get("field") or reference.get("argument", "")
            tool, _, argument = path.partition(".")
            if "argument" not in reference:
                known = reply.names_instead_of(path)
            elif tool in tools:
                known = tools[tool].names_instead_of(argument)
            else:
                known = list(tools) or [NO_TOOL]
            if known:
                finding = tr(
                    "“{label}” is not one of: {choices}.", label=path, choices=listing(known, 12)
                )
                raise RequestError(("task", *place), finding)

    def _check_parts(self) -> None:
        check_schema(self.schema, ("task", "schema"))
        names = [tool.name for tool in self.tools]
        for index, tool in enumerate(self.tools):
            check_schema(tool.parameters, ("task", "tools", index, "parameters"))
            if tool.name in names[:index]:
                raise RequestError(("task", "tools", index), tr("Another tool has this name."))
        if len(self.labelled_fields) > _MOST_FIELDS:
            finding = tr("At most {limit} fields can have labels.", limit=_MOST_FIELDS)
            raise RequestError(("task", "schema"), finding)
        for name in {EXPECTED_TOOL, SHOULD_REFUSE} & self.labelled_fields.keys():
            finding = tr("The bench uses this name for a label of its own. Rename the field.")
            raise RequestError(("task", "schema", "properties", name), finding)
        self._check_references()
        for path in self.labelled_fields.keys() & self.exact_fields:
            finding = tr("“{name}” has labels already. Remove it from this list.", name=path)
            raise RequestError(("task", "exactFields"), finding)
        for place, text in self._full_wordings():
            if not PLACEHOLDER.search(text):
                finding = tr(
                    "Every case would get the same prompt. Put in {example} or a column's name.",
                    example="{{state}}",
                )
                raise RequestError(("task", *place, "prompt"), finding)
