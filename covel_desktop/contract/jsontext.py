"""Strict JSON: what JavaScript's parser accepts, with errors that a person can act on."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NoReturn

from pydantic_core import PydanticSerializationError, to_json

from covel_desktop.contract.errors import CovelError, Place
from covel_desktop.contract.punctuation import full_width_advice
from covel_desktop.i18n import mark, tr

_SYNTAX_HINTS = {
    "Expecting value": mark("A value is missing here. Text needs double quotes."),
    "Expecting property name": mark("A name in double quotes is missing, or a comma is extra."),
    "Illegal trailing comma": mark("A name in double quotes is missing, or a comma is extra."),
    "Expecting ':'": mark("A colon is missing here."),
    "Expecting ','": mark("A comma or a closing bracket is missing here."),
    "Unterminated string": mark("This text has no closing quote."),
    "Invalid control character": mark(
        "A line break or tab inside text must be written \\n or \\t."
    ),
    "Invalid \\": mark("A backslash inside text must be doubled."),
    "Extra data": mark("There is more text after the JSON ends."),
}
_SURROGATE = re.compile("[\ud800-\udfff]")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[\[\]{},\n]|[^\s\[\]{},:"]+')


class JsonError(CovelError):
    """Text that is not JSON. `offset` is the index of the character at fault, if there is one."""

    def __init__(self, cause: str, advice: str = "", offset: int | None = None) -> None:
        super().__init__(cause, advice)
        self.offset = offset


class ObjectWithRepeats(dict[str, Any]):
    """A JSON object that named something twice. The last value stands, as in JavaScript."""

    repeated: str


def _collect(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    flagged = ObjectWithRepeats(members)
    flagged.repeated = Counter(name for name, _ in pairs).most_common(1)[0][0]
    return flagged


class _RepeatedName(Exception):
    pass


def _collect_unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedName
    return members


def _refuse_constant(name: str) -> NoReturn:
    raise JsonError(tr("{name} is not a JSON value.", name=name))


_TOLERANT = json.JSONDecoder(object_pairs_hook=_collect, parse_constant=_refuse_constant)
_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_UNIQUE = json.JSONDecoder(object_pairs_hook=_collect_unique, parse_constant=_refuse_constant)


def parse_json(text: str, *, allow_repeats: bool = False) -> Any:
    try:
        return (_TOLERANT if allow_repeats else _UNIQUE).decode(text)
    except json.JSONDecodeError as error:
        raise _explain(error) from None
    except _RepeatedName:
        raise _first_repeat(text) from None
    except RecursionError:
        raise JsonError(tr("The JSON is nested too deeply.")) from None
    except ValueError:
        raise JsonError(tr("A number in the JSON has too many digits.")) from None


def _explain(error: json.JSONDecodeError) -> JsonError:
    hints = (tr(hint) for start, hint in _SYNTAX_HINTS.items() if error.msg.startswith(start))
    advice = full_width_advice(error.doc[error.pos : error.pos + 1]) or next(hints, "")
    if not error.doc[error.pos :].strip():
        advice = tr("The text ends too early.")
    cause = tr(
        "Not valid JSON at line {line}, column {column}.", line=error.lineno, column=error.colno
    )
    return JsonError(cause, advice, error.pos)


def _first_repeat(text: str) -> JsonError:
    seen: set[Place] = set()
    for place, line, offset, is_name in _members(text):
        if is_name and place in seen:
            cause = tr(
                "Line {line}: {text}",
                line=line,
                text=tr("The name “{name}” appears twice in one JSON object.", name=place[-1]),
            )
            return JsonError(cause, tr("Rename or remove one of them."), offset)
        seen.add(place)
    raise AssertionError


def compact_json(value: Any) -> str:
    return _COMPACT.encode(value)


def wire_json(value: Any) -> bytes:
    """Five times as quick as `compact_json`, and it writes `1e-7` as JavaScript does."""
    try:
        return to_json(value)
    except PydanticSerializationError:
        return compact_json(value).encode(errors="backslashreplace")


def pretty_json(value: Any) -> str:
    """Raises `ValueError` for a number that JSON cannot say."""
    if _SURROGATE.search(json.dumps(value, ensure_ascii=False, allow_nan=False)):
        return json.dumps(value, ensure_ascii=False, indent=2)
    # Ten times as quick as `json` once there is an indent, but it refuses a lone surrogate.
    return to_json(value, indent=2).decode()


def as_text(value: Any) -> str:
    """A string itself; anything else as compact JSON."""
    return value if isinstance(value, str) else compact_json(value)


def json_lines(text: str) -> dict[Place, int]:
    """The line on which each member of a valid JSON text starts."""
    lines: dict[Place, int] = {}
    for place, line, _, _ in _members(text):
        lines.setdefault(place, line)
    return lines


def _members(text: str) -> Iterator[tuple[Place, int, int, bool]]:
    """For each name and value: its place, line and offset, and whether it is a name."""
    place: list[str | int] = []
    line, expects_name = 1, False
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token == "\n":
            line += 1
        elif token in "]}":
            place.pop()
            expects_name = False
        elif token == ",":
            expects_name = isinstance(place[-1], str)
            place[-1] = "" if isinstance(place[-1], str) else place[-1] + 1
        else:
            if expects_name:
                place[-1] = json.loads(token)
            yield tuple(place), line, found.start(), expects_name
            expects_name = token == "{"
            if token in "[{":
                place.append("" if expects_name else 0)
