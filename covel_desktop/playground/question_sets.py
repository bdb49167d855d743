"""Question-set files. A bare `{"state", "questions"}` is one too."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from covel_desktop.bundled import RESOURCES
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import parse_json, pretty_json
from covel_desktop.contract.questions import EvaluationRequest, parse_request
from covel_desktop.i18n import current_language, tr
from covel_desktop.playground.desk import Origin, digest, digest_of
from covel_desktop.playground.documents import FORMAT, check_format, from_document, to_document
from covel_desktop.playground.draft import Draft
from covel_desktop.storage.atomic import write_atomically
from covel_desktop.storage.failures import cannot_read, cannot_write
from covel_desktop.storage.reading import decode_text, read_within_limit

Read = TypeVar("Read")

_EXAMPLES = (
    "player-intent",
    "world-rules",
    "memory-relevance",
    "npc-action",
    "quick-reply",
    "tavern-scene",
)


@dataclass(frozen=True)
class Example:
    draft: Draft
    request: EvaluationRequest


def examples() -> dict[str, Example]:
    """The bundled sets by file name, those in the user's language first."""
    languages = sorted(("en", "zh"), key=lambda language: language != current_language()[:2])
    names = [f"{name}.{language}" for language in languages for name in _EXAMPLES]
    texts = {n: (RESOURCES / "examples" / f"{n}.json").read_text(encoding="utf-8") for n in names}
    documents = {name: parse_json(text) for name, text in texts.items()}
    return {
        name: Example(from_document(one), parse_request(one)) for name, one in documents.items()
    }


def open_request(path: Path) -> EvaluationRequest:
    return _open(path, parse_request)[0]


def read_request(file: BinaryIO, label: str) -> EvaluationRequest:
    return _read(file, label, parse_request)[0]


def open_draft(path: Path) -> tuple[Draft, Origin]:
    """Unlike a request, it may be unfinished."""
    draft, content = _open(path, from_document)
    return draft, Origin(str(path.absolute()), digest(content), digest_of(draft))


def has_changed_outside(origin: Origin) -> bool:
    try:
        return digest(Path(origin.path).read_bytes()) != origin.file_digest
    except OSError:
        return False


def save_draft(draft: Draft, origin: Origin, path: Path) -> tuple[Draft, Origin]:
    """Returns the draft as saved: its path to a file of cases follows it to another folder."""
    if origin.path and Path(origin.path).parent != path.absolute().parent:
        draft = _with_cases_rebased(draft, Path(origin.path).parent, path.absolute().parent)
    document = to_document(draft)
    text = pretty_json(document if "format" in document else {"format": FORMAT} | document)
    content = (text + "\n").encode(errors="backslashreplace")
    try:
        write_atomically(path, content, is_private=False)
    except OSError as error:
        raise cannot_write(path.parent, error) from None
    return draft, Origin(str(path.absolute()), digest(content), digest_of(draft))


def _with_cases_rebased(draft: Draft, old: Path, new: Path) -> Draft:
    cases = draft.outer.get("cases")
    if not isinstance(cases, dict) or not isinstance(cases.get("file"), str):
        return draft
    target = old / cases["file"]
    if not Path(cases["file"]).is_absolute() and target.drive == new.drive:
        target = Path(os.path.relpath(target, new))
    return replace(draft, outer=draft.outer | {"cases": cases | {"file": target.as_posix()}})


def _open(path: Path, understand: Callable[[Any], Read]) -> tuple[Read, bytes]:
    try:
        with path.open("rb") as file:
            return _read(file, str(path), understand)
    except OSError as error:
        raise cannot_read(path, error) from None


def _read(file: BinaryIO, label: str, understand: Callable[[Any], Read]) -> tuple[Read, bytes]:
    try:
        content = read_within_limit(file)
        document = parse_json(decode_text(content))
        check_format(document)
        return understand(document), content
    except CovelError as error:
        error.cause = tr("{place}: {text}", place=label, text=error.cause)
        raise
