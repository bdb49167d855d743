"""A structured task as its editor holds it: some plain fields, and the rest as JSON."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from covel_desktop.contract.errors import CovelError, Place
from covel_desktop.contract.jsontext import JsonError, json_lines, parse_json, pretty_json
from covel_desktop.contract.questions import RequestError
from covel_desktop.i18n import tr
from covel_desktop.playground.draft import Draft
from covel_desktop.structured.tasks import Task

PROMPT, SCHEMA, CHECKS = "prompt", "schema", "checks"

_WORDS = ("system", "prompt")
_SETTINGS = ("maxOutputTokens", "reasoning", "timeoutSeconds")


class TaskTextError(CovelError):
    def __init__(self, message: str, part: str, line: int | None = None) -> None:
        super().__init__(message)
        self.part, self.line = part, line


@dataclass(frozen=True)
class TaskText:
    plain: dict[str, str]
    """Blank means left out."""
    schema: str
    checks: str
    """Tools, rules and all else, also whatever the plain fields cannot show."""

    @staticmethod
    def of(task: Any) -> "TaskText":
        rest = dict(task) if isinstance(task, dict) else {}
        plain = {name: rest.pop(name) for name in _WORDS if isinstance(rest.get(name), str)}
        for name in _SETTINGS:
            if type(rest.get(name)) in (str, int, float):
                plain[name] = str(rest.pop(name))
        return TaskText(plain, pretty_json(rest.pop("schema", {})), pretty_json(rest))

    def to_json(self) -> dict[str, Any]:
        """Raises `TaskTextError` unless it is a valid task."""
        checks = _parsed(self.checks if self.checks.strip() else "{}", CHECKS)
        if not isinstance(checks, dict):
            raise TaskTextError(tr("This must be a group of named fields."), CHECKS, 1)
        given = {name: text for name, text in self.plain.items() if text.strip()}
        task = {
            **{name: given[name] for name in _WORDS if name in given},
            "schema": _parsed(self.schema, SCHEMA),
            **checks,
            **{name: _setting(given[name]) for name in _SETTINGS if name in given},
        }
        try:
            Task.of(task)
        except RequestError as error:
            raise self._located(error, checks) from None
        return task

    def _located(self, error: RequestError, checks: dict[str, Any]) -> TaskTextError:
        place = error.place[1:]
        message = str(RequestError(place, error.finding))
        if place[:1] == ("schema",):
            return TaskTextError(message, SCHEMA, line_of(self.schema, place[1:]))
        if place and place[0] in checks:
            return TaskTextError(message, CHECKS, line_of(self.checks, place))
        return TaskTextError(message, PROMPT)


def new_task() -> Draft:
    fields = {"reason": {"type": "string"}, "verdict": {"type": "string", "enum": ["yes", "no"]}}
    schema = {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }
    return Draft(outer={"task": {"prompt": "{{state}}", "schema": schema}})


def line_of(text: str, place: Place) -> int:
    lines = json_lines(text)
    return next((lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in lines), 1)


def _parsed(text: str, part: str) -> Any:
    try:
        return parse_json(text)
    except JsonError as error:
        raise TaskTextError(error.message, part, text.count("\n", 0, error.offset) + 1) from None


def _setting(typed: str) -> Any:
    try:
        return parse_json(unicodedata.normalize("NFKC", typed))
    except JsonError:
        return typed.strip().lower()
