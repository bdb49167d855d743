"""One set of questions that the game asks, with a file of cases that only ever grows."""

import errno
import json
import os
import re
from pathlib import Path
from typing import Any

from covel_desktop.bench.cases.files import read_table
from covel_desktop.bench.cases.mapping import CaseMapping
from covel_desktop.bench.cases.saving import cases_path
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import compact_json, pretty_json
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.i18n import listing, shorten, tr
from covel_desktop.playground.desk import digest
from covel_desktop.playground.documents import FORMAT
from covel_desktop.playground.question_sets import open_document
from covel_desktop.storage.atomic import write_atomically
from covel_desktop.storage.failures import cannot_write

MOST_CASES = 10_000

_STATE = "state"


def questions_of(request: EvaluationRequest) -> dict[str, Any]:
    """As the game wrote them."""
    return {name: one.model_dump(exclude_unset=True) for name, one in request.questions.items()}


class CapturedSet:
    def __init__(self, folder: Path, request: EvaluationRequest) -> None:
        self._questions = questions_of(request)
        name = re.sub(r"\W+", "-", next(iter(self._questions)))[:30].strip("-") or "questions"
        self.path = folder / f"{name}-{_fingerprint(self._questions)[:8]}.json"
        self.added = 0
        self.is_written = False
        self._seen: set[str] = set()
        self._read: Path | None = None

    def append(self, states: list[object]) -> int:
        """Returns how many found no room. Labels are safe, since no byte is ever rewritten."""
        try:
            if not self.path.exists():
                self._write_set(states[0])
            cases = self._cases_file()
            if cases != self._read:
                self._seen |= _fingerprints_in(cases)
                self._read = cases
            unseen = {mark: one for one in states if (mark := _fingerprint(one)) not in self._seen}
            new = dict(list(unseen.items())[: max(0, MOST_CASES - len(self._seen))])
            # In the bench's own style, or it could not save labels into this file.
            lines = (json.dumps({_STATE: one}, ensure_ascii=False) + "\n" for one in new.values())
            _append(cases, "".join(lines).encode())
        except OSError as error:
            raise cannot_write(self.path.parent, error) from None
        self._seen |= new.keys()
        self.added += len(new)
        self.is_written = True
        return len(unseen) - len(new)

    def _write_set(self, state: object) -> None:
        document = {
            "format": FORMAT,
            "name": tr("Captured: {names}", names=shorten(listing(list(self._questions), 3), 60)),
            "state": state,
            "questions": self._questions,
            "cases": {"file": self.path.with_suffix(".jsonl").name, "state": _STATE},
        }
        write_atomically(self.path, (pretty_json(document) + "\n").encode())

    def _cases_file(self) -> Path:
        """The bench moves a set on to a copy when the file changes just as it saves."""
        mapping = open_document(self.path, _mapping_of)
        named = cases_path(str(self.path), mapping)
        is_copy = named.parent == self.path.parent and named.name.startswith(f"{self.path.stem}.")
        return named if is_copy and named.suffix == ".jsonl" else self.path.with_suffix(".jsonl")


def _mapping_of(document: object) -> CaseMapping:
    if not isinstance(document, dict):
        raise CovelError(tr("It is not a JSON object."))
    return CaseMapping.of(document)


def _fingerprint(value: object) -> str:
    return digest(compact_json(value).encode(errors="replace"))


def _fingerprints_in(path: Path) -> set[str]:
    if not path.exists() or not path.read_bytes().strip():
        return set()
    table = read_table(path, CaseMapping().hints(()))
    place = table.find(_STATE)
    return set() if place is None else set(map(_fingerprint, table.columns[place]))


def _append(path: Path, lines: bytes) -> None:
    """In one write, so that a reader never meets half a line."""
    if not lines:
        return
    with open(path, "a+b", 0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 1))
        content = (b"" if file.read(1) in (b"", b"\n") else b"\n") + lines
        if file.write(content) != len(content):
            file.truncate(size)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
