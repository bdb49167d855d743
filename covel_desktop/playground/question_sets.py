"""Question-set files. A bare `{"state", "questions"}` is one too."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from covel_desktop.bundled import RESOURCES
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import parse_json, pretty_json
from covel_desktop.contract.questions import EvaluationRequest, parse_request
from covel_desktop.i18n import current_language, listing, tr
from covel_desktop.playground.desk import Origin, digest, digest_of
from covel_desktop.playground.documents import (
    FORMAT,
    check_format,
    from_document,
    is_task,
    to_document,
)
from covel_desktop.playground.draft import Draft
from covel_desktop.storage.atomic import save_file
from covel_desktop.storage.failures import cannot_read
from covel_desktop.storage.reading import decode_text, read_within_limit
from covel_desktop.structured.tasks import Task

Read = TypeVar("Read")

LABELLED_EXAMPLE = "labelled-actions"
_TASK_EXAMPLE = "refund-review"

_EXAMPLES = (
    "player-intent",
    "world-rules",
    "memory-relevance",
    "npc-action",
    "quick-reply",
    "tavern-scene",
    LABELLED_EXAMPLE,
)


@dataclass(frozen=True)
class Example:
    draft: Draft
    request: EvaluationRequest


def examples() -> dict[str, Example]:
    """The bundled sets by file name, those in the user's language first."""
    documents = _bundled(_EXAMPLES).items()
    return {name: Example(from_document(one), parse_request(one)) for name, one in documents}


def labelled_examples() -> dict[str, Draft]:
    """Those for the bench."""
    documents = _bundled([LABELLED_EXAMPLE, _TASK_EXAMPLE]).items()
    return {name: from_document(one) for name, one in documents}


def _bundled(stems: Sequence[str]) -> dict[str, Any]:
    languages = sorted(("en", "zh"), key=lambda language: language != current_language()[:2])
    names = [f"{name}.{language}" for language in languages for name in stems]
    texts = {n: (RESOURCES / "examples" / f"{n}.json").read_text(encoding="utf-8") for n in names}
    documents = {name: parse_json(text) for name, text in texts.items()}
    for document in documents.values():
        if "cases" in document:
            document["cases"]["file"] = (
                RESOURCES / "examples" / document["cases"]["file"]
            ).as_posix()
    return documents


def set_path(name: str) -> Path:
    """A file's name, or `example:NAME`."""
    if not name.startswith("example:"):
        return Path(name)
    if name.removeprefix("example:") not in (known := _bundled([*_EXAMPLES, _TASK_EXAMPLE])):
        raise CovelError(
            tr("There is no such example."),
            tr("Name one of these: {choices}.", choices=listing([f"example:{n}" for n in known])),
        )
    return RESOURCES / "examples" / f"{name.removeprefix('example:')}.json"


def open_document(path: Path, understand: Callable[[Any], Read]) -> Read:
    """Any JSON file of format 1. An error names the file."""
    return _open(path, understand)[0]


def open_request(path: Path) -> EvaluationRequest:
    return open_document(path, _request_of)


def open_set(path: Path) -> tuple[EvaluationRequest, Task | None, dict[str, Any]]:
    """With the whole document. Its own state, which the bench does not use, may be missing."""

    def understand(document: Any) -> tuple[EvaluationRequest, Task | None, dict[str, Any]]:
        if is_task(document):
            return (task := Task.of(document["task"])).request, task, document
        request = document | {"state": ""} if isinstance(document, dict) else document
        return parse_request(request), None, document

    return open_document(path, understand)


def _request_of(document: Any) -> EvaluationRequest:
    if is_task(document):
        raise CovelError(task_notice(), tr("Use “run” for it."))
    return parse_request(document)


def task_notice() -> str:
    return tr("This is a structured task, which runs on the test bench.")


def read_request(file: BinaryIO, label: str) -> EvaluationRequest:
    return _read(file, label, _request_of)[0]


def open_draft(path: Path) -> tuple[Draft, Origin]:
    """Unlike a request, it may be unfinished."""
    draft, content = _open(path, from_document)
    return draft, Origin(str(path.absolute()), digest(content), digest_of(draft))


def has_bundled_cases(draft: Draft) -> bool:
    cases = draft.outer.get("cases")
    return isinstance(cases, dict) and Path(str(cases.get("file"))).is_relative_to(RESOURCES)


def has_changed_outside(origin: Origin) -> bool:
    try:
        return digest(Path(origin.path).read_bytes()) != origin.file_digest
    except OSError:
        return False


def save_draft(draft: Draft, origin: Origin, path: Path) -> tuple[Draft, Origin]:
    """Returns the draft as saved: its path to a file of cases follows it to another folder."""
    old_folder = Path(origin.path).parent if origin.path else None
    if old_folder != path.absolute().parent:
        draft = _with_cases_rebased(draft, old_folder, path.absolute().parent)
    document = to_document(draft)
    text = pretty_json(document if "format" in document else {"format": FORMAT} | document)
    content = (text + "\n").encode(errors="backslashreplace")
    save_file(path, content, is_private=False)
    return draft, Origin(str(path.absolute()), digest(content), digest_of(draft))


def _with_cases_rebased(draft: Draft, old: Path | None, new: Path) -> Draft:
    cases = draft.outer.get("cases")
    if not isinstance(cases, dict) or not isinstance(cases.get("file"), str):
        return draft
    if old and Path(cases["file"]).is_absolute():
        return draft
    moved = path_from(new, (old or new) / cases["file"])
    return replace(draft, outer=draft.outer | {"cases": cases | {"file": moved}})


def path_from(folder: Path, target: Path) -> str:
    """As a set in this folder names it. On Windows, no relative path leads to another drive."""
    is_reachable = target.drive == folder.drive
    return Path(os.path.relpath(target, folder) if is_reachable else target).as_posix()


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
