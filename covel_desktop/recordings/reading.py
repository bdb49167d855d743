"""Reading a fixture. An error names the file and the line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic_core import ValidationError

from covel_desktop.contract.errors import CovelError, Layer, Outcome
from covel_desktop.contract.jsontext import JsonError, parse_json
from covel_desktop.contract.protocols import PROTOCOLS
from covel_desktop.contract.questions import RequestError
from covel_desktop.contract.shapes import (
    ANYTHING,
    FILLED,
    TEXT,
    fields,
    map_of,
    number,
    one_of,
    or_null,
    then,
    validator,
    whole,
)
from covel_desktop.contract.streams import Close
from covel_desktop.contract.validation import findings
from covel_desktop.i18n import listing, tr
from covel_desktop.recordings.asked import preparing
from covel_desktop.recordings.recording import Event, Json, Recording, Request, Response, Result
from covel_desktop.recordings.writing import FORMAT
from covel_desktop.storage.reading import parse_text_file


def _known_format(given: int) -> int:
    if given > FORMAT:
        raise ValueError(tr("A newer Covel Desktop saved this. Update this one."))
    return given


_EXPECTED = {
    "outcome": one_of(*map(str, Outcome)),
    "layer": or_null(one_of(*map(str, Layer))),
    "output": TEXT,
}
_HEADER = {
    "format": then(whole(ge=1), _known_format),
    "provider": TEXT,
    "protocol": one_of(*PROTOCOLS),
    "apiVersion": TEXT,
    "model": FILLED,
    "modelVersion": TEXT,
    "time": TEXT,
    "simulated": one_of(True, False),
    "redaction": fields({"maskedWords": whole(ge=0)}, {}),
    "expected": fields(_EXPECTED, {}),
    "asked": map_of(ANYTHING),
}
_SHAPES: dict[str, Json] = {
    "header": _HEADER,
    "request": {"method": TEXT, "path": TEXT, "headers": map_of(TEXT), "body": ANYTHING},
    "response": {"status": whole(ge=100, le=999), "headers": map_of(TEXT)},
    "event": {"seconds": number(ge=0), "name": TEXT, "data": TEXT},
    "body": {"text": TEXT},
    "end": {"how": one_of(*map(str, Close))},
}
_CHECKS = {kind: validator(fields(shape, {})) for kind, shape in _SHAPES.items()}
_MAY_FOLLOW = {
    "": ["header"],
    "header": ["request"],
    "request": ["response", "end"],
    "response": ["event", "body", "end"],
    "event": ["event", "end"],
    "body": ["end"],
}


def read_fixture(path: Path) -> Recording:
    return parse_text_file(path, parse_fixture)


def parse_fixture(text: str) -> Recording:
    lines = list(_checked_lines(text))
    parts = dict(lines)
    header, expected, response = parts["header"], parts["header"]["expected"], None
    if "response" in parts:
        events = tuple(Event(**line) for kind, line in lines if kind == "event")
        body = parts["body"]["text"] if "body" in parts else ""
        response = Response(**parts["response"], events=events, body=body)
    layer = Layer(expected["layer"]) if expected["layer"] else None
    return Recording(
        provider=header["provider"],
        protocol=header["protocol"],
        api_version=header["apiVersion"],
        model=header["model"],
        model_version=header["modelVersion"],
        time=header["time"],
        is_simulated=header["simulated"],
        asked=header["asked"],
        request=Request(**parts["request"]),
        response=response,
        ending=Close(parts["end"]["how"]),
        expected=Result(Outcome(expected["outcome"]), layer, expected["output"]),
        masked_words=header["redaction"]["maskedWords"],
    )


def _checked_lines(text: str) -> Iterator[tuple[str, Json]]:
    kind, last = "", 1
    for place, written in enumerate(re.split("\r\n?|\n", text), start=1):
        if not written.strip():
            continue
        line, last = _parsed(written, place), place
        with _on_line(place):
            kind = _kind_of(line, after=kind)
            checked = _CHECKS[kind](line)
        if kind == "header":
            with _on_line(place, "asked"):
                preparing(checked["asked"])
        yield kind, checked
    if kind != "end":
        with _on_line(last):
            raise CovelError(tr("The text ends too early.") if kind else tr("It is empty."))


def _parsed(written: str, place: int) -> object:
    try:
        return parse_json(written)
    except JsonError as error:
        if error.offset is None:
            with _on_line(place):
                raise
    # Again at its own place in the file, for the error to give that line.
    return parse_json("\n" * (place - 1) + written)


def _kind_of(line: object, after: str) -> str:
    if after not in _MAY_FOLLOW:
        raise CovelError(tr("A fixture holds one exchange, and this comes after its end."))
    kind = line.get("type") if isinstance(line, dict) else None
    if kind in _MAY_FOLLOW[after]:
        return str(kind)
    if not after:
        raise CovelError(tr("This is not the header of a fixture."))
    allowed = listing(_MAY_FOLLOW[after])
    raise RequestError(("type",), tr("This must be one of: {expected}.", expected=allowed))


@contextmanager
def _on_line(place: int, *within: str) -> Iterator[None]:
    try:
        try:
            yield
        except ValidationError as error:
            inner, finding = next(findings(error))
            raise RequestError((*within, *inner), finding) from None
        except RequestError as error:
            raise RequestError((*within, *error.place), error.finding) from None
    except CovelError as error:
        cause = tr("Line {line}: {text}", line=place, text=error.cause)
        raise CovelError(cause, error.advice) from None
