"""Script files."""

from pathlib import Path

from covel_desktop.bundled import RESOURCES
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import json_lines, parse_json
from covel_desktop.contract.questions import RequestError
from covel_desktop.i18n import tr
from covel_desktop.serve.simulator.script import Script
from covel_desktop.serve.simulator.script_format import parse_script
from covel_desktop.storage.reading import parse_text_file

EXAMPLE = "example:faults"


def open_script(name: str) -> Script:
    """A file's name, or `example:faults`."""
    return parse_text_file(_path(name), _parse)


def _path(name: str) -> Path:
    if name == EXAMPLE:
        return RESOURCES / "simulator" / "faults.json"
    if name.startswith("example:"):
        raise CovelError(
            tr("There is no such example."), tr("Name one of these: {choices}.", choices=EXAMPLE)
        )
    return Path(name)


def _parse(text: str) -> Script:
    try:
        return parse_script(parse_json(text))
    except RequestError as error:
        lines = json_lines(text)
        # What is missing has no line, but the object that lacks it has.
        if line := lines.get(error.place) or lines.get(error.place[:-1]):
            error.cause = tr("Line {line}: {text}", line=line, text=error.cause)
        raise
