"""Checks a script's JSON, and turns it into steps."""

import json
from collections.abc import Callable
from typing import Any

from pydantic_core import CoreSchema, ValidationError

from covel_desktop.contract import shapes
from covel_desktop.contract.errors import Place
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.questions import RequestError
from covel_desktop.contract.validation import findings
from covel_desktop.i18n import listing, sentences, tr
from covel_desktop.playground.documents import check_format
from covel_desktop.serve.simulator.script import Fault, FaultType, Script, Step, ToolCall

MAX_STEPS = 1000
MAX_FAULTS = 50
MAX_TOOL_CALLS = 50
MAX_SECONDS = 3600


def _list(most: int) -> CoreSchema:
    def check(items: list[Any]) -> list[Any]:
        if len(items) > most:
            raise ValueError(tr("This can hold at most {most} entries.", most=most))
        return items

    return shapes.then(shapes.list_of(shapes.ANYTHING), check)


def _json_text(value: Any) -> str:
    try:
        json.dumps(value, allow_nan=False)
    except ValueError:
        raise ValueError(tr("A number in the JSON has too many digits.")) from None
    return compact_json(value)


def _check_answer(answer: Any) -> Any:
    def is_probability(value: Any) -> bool:
        return isinstance(value, int | float) and 0 <= value <= 1

    is_distribution = isinstance(answer, dict) and all(map(is_probability, answer.values()))
    if isinstance(answer, str | int) or is_probability(answer) or is_distribution:
        return answer
    raise ValueError(
        tr("Give a probability from 0 to 1, an option, a level, or a probability for each.")
    )


def _reader(
    required: dict[str, CoreSchema], optional: dict[str, CoreSchema]
) -> Callable[[Any, Place], dict[str, Any]]:
    validate, known = shapes.validator(shapes.fields(required, optional)), [*required, *optional]

    def read(value: Any, place: Place) -> dict[str, Any]:
        # A misspelt name comes first, since it also explains a missing one.
        for name in value if isinstance(value, dict) else ():
            if name not in known:
                advice = tr("Name one of these: {choices}.", choices=listing(known))
                finding = sentences(tr("This field is not allowed here."), advice)
                raise RequestError((*place, name), finding)
        try:
            return dict(validate(value))
        except ValidationError as error:
            inner, finding = next(findings(error))
            raise RequestError((*place, *inner), finding) from None

    return read


_SECONDS = shapes.number(ge=0, le=MAX_SECONDS)
_EVENT = {"event": shapes.whole()}
_HINTS = {"retry_after": shapes.whole(ge=0, le=86_400), "code": shapes.FILLED}
_FAULT_FIELDS: dict[FaultType, tuple[dict[str, CoreSchema], dict[str, CoreSchema]]] = {
    FaultType.DELAY: ({"seconds": _SECONDS}, _EVENT),
    FaultType.REPEAT: ({}, _EVENT),
    FaultType.UNKNOWN_EVENT: ({}, _EVENT),
    FaultType.LATE_EVENT: ({}, {"seconds": _SECONDS}),
    FaultType.ERROR_EVENT: ({}, _EVENT),
    FaultType.TRUNCATE: ({}, _EVENT),
    FaultType.DROP: ({}, _EVENT),
    FaultType.LENGTH: ({}, {}),
    FaultType.REFUSE: ({}, {}),
    FaultType.RATE_LIMIT: ({}, _HINTS),
    FaultType.STATUS: ({"status": shapes.whole(ge=200, le=599)}, _HINTS),
    FaultType.IGNORE_CANCEL: ({}, {}),
}
_FAULT_READERS = {
    kind: _reader({"type": shapes.TEXT, **required}, optional)
    for kind, (required, optional) in _FAULT_FIELDS.items()
}
_read_script = _reader({"steps": _list(MAX_STEPS)}, {"format": shapes.whole()})
_read_step = _reader(
    {},
    {
        "name": shapes.TEXT,
        "match": shapes.FILLED,
        "times": shapes.whole(ge=1),
        "every": shapes.whole(ge=1),
        "pace": _SECONDS,
        "reply": shapes.ANYTHING,
        "faults": _list(MAX_FAULTS),
    },
)
_read_reply = _reader(
    {},
    {
        "text": shapes.TEXT,
        "json": shapes.then(shapes.ANYTHING, _json_text),
        "reasoning": shapes.TEXT,
        "tool_calls": _list(MAX_TOOL_CALLS),
        "answers": shapes.map_of(shapes.then(shapes.ANYTHING, _check_answer)),
    },
)
_read_tool_call = _reader(
    {"name": shapes.FILLED}, {"arguments": shapes.then(shapes.map_of(shapes.ANYTHING), _json_text)}
)


def parse_script(document: Any) -> Script:
    """Raises `RequestError`, with the place at fault."""
    if not isinstance(document, dict):
        raise RequestError((), tr("A script is a JSON object with “format” and “steps”."))
    check_format(document)
    steps = _read_script(document, ())["steps"]
    return tuple(_step(step, ("steps", index)) for index, step in enumerate(steps))


def _step(value: Any, place: Place) -> Step:
    step = _read_step(value, place)
    reply = _reply(step.pop("reply", {}), (*place, "reply"))
    faults = enumerate(step.pop("faults", ()))
    return Step(**step, **reply, faults=tuple(_fault(f, (*place, "faults", i)) for i, f in faults))


def _reply(value: Any, place: Place) -> dict[str, Any]:
    reply = _read_reply(value, place)
    if "json" in reply:
        if "text" in reply:
            raise RequestError(place, tr("Give “text” or “json”, not both."))
        reply["text"] = reply.pop("json")
    calls = enumerate(reply.get("tool_calls", ()))
    read = (_read_tool_call(call, (*place, "tool_calls", index)) for index, call in calls)
    return reply | {"tool_calls": tuple(ToolCall(**call) for call in read)}


def _fault(value: Any, place: Place) -> Fault:
    fields = value if isinstance(value, dict) else {"type": value}
    if fields.get("type") not in list(FaultType):
        finding = tr("This must be one of: {expected}.", expected=", ".join(FaultType))
        raise RequestError((*place, "type") if fields is value else place, finding)
    kind = FaultType(fields["type"])
    given = _FAULT_READERS[kind](fields, place)
    fault = Fault(FaultType(given.pop("type")), **given)
    if fault.event == 0 and kind not in (FaultType.DELAY, FaultType.DROP):
        raise RequestError((*place, "event"), tr("Events count from 1, or from -1 for the last."))
    return fault
