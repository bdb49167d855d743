"""Question-set files. A bare `{"state", "questions"}` is one too."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from covel_desktop.bundled import RESOURCES
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import parse_json
from covel_desktop.contract.questions import EvaluationRequest, parse_request
from covel_desktop.i18n import current_language, tr
from covel_desktop.storage.failures import cannot_read
from covel_desktop.storage.reading import decode_text, read_within_limit

FORMAT = 1


@dataclass(frozen=True)
class QuestionSet:
    name: str
    request: EvaluationRequest


def open_set(path: Path) -> QuestionSet:
    try:
        with path.open("rb") as file:
            return read_set(file, str(path))
    except OSError as error:
        raise cannot_read(path, error) from None


def read_set(file: BinaryIO, label: str) -> QuestionSet:
    try:
        return _parse_set(parse_json(decode_text(read_within_limit(file))))
    except CovelError as error:
        error.cause = tr("{place}: {text}", place=label, text=error.cause)
        raise


def examples() -> dict[str, QuestionSet]:
    """The bundled sets by file name, those in the user's language first."""
    own = f".{current_language()[:2]}"
    paths = sorted((RESOURCES / "examples").glob("*.json"), key=lambda p: (own not in p.name, p))
    return {path.stem: _parse_set(parse_json(path.read_text(encoding="utf-8"))) for path in paths}


def _parse_set(document: Any) -> QuestionSet:
    if isinstance(document, dict) and document.get("format", FORMAT) != FORMAT:
        raise CovelError(
            tr("Its “format” is not {format}, the one that this app knows.", format=FORMAT),
            tr("If a newer Covel Desktop saved it, update this one."),
        )
    request = parse_request(document)
    return QuestionSet(str(document.get("name") or ""), request)
