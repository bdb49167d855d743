"""One set of questions that the game asks, with a file of cases that only ever grows."""

import errno
import json
import os
import re
from pathlib import Path
from typing import Any

from covel_desktop.bench.cases.files import read_table
from covel_desktop.bench.cases.mapping import CaseMapping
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
        self.added: dict[Path, int] = {}
        """By the file of the set."""
        self._folder = folder
        self._stem = f"{name}-{_fingerprint(self._questions)[:8]}"
        self._seen: set[str] = set()
        self._read: set[Path] = set()

    def append(self, states: list[object]) -> int:
        """Returns how many found no room. Labels are safe, since no byte is ever rewritten."""
        try:
            path = self._open_set()
            unseen = {mark: one for one in states if (mark := _fingerprint(one)) not in self._seen}
            new = dict(list(unseen.items())[: max(0, MOST_CASES - len(self._seen))])
            # In the bench's own style, or it could not save labels into this file.
            lines = (json.dumps({_STATE: one}, ensure_ascii=False) + "\n" for one in new.values())
            if new and not path.exists():
                self._write_set(path, next(iter(new.values())))
            _append(_cases_of(path), "".join(lines).encode())
        except OSError as error:
            raise cannot_write(self._folder, error) from None
        self._seen |= new.keys()
        if path.exists():
            self.added[path] = self.added.get(path, 0) + len(new)
        return len(unseen) - len(new)

    def _open_set(self) -> Path:
        """Once a set names other cases, as after the bench saved a copy, a new one follows it."""
        path, number = self._folder / f"{self._stem}.json", 1
        while True:
            if path not in self._read:
                self._seen |= _fingerprints_in(_cases_of(path))
                self._read.add(path)
            if not path.exists() or open_document(path, _named_cases) == _cases_of(path).name:
                return path
            number += 1
            path = self._folder / f"{self._stem}-{number}.json"

    def _write_set(self, path: Path, state: object) -> None:
        document = {
            "format": FORMAT,
            "name": tr("Captured: {names}", names=shorten(listing(list(self._questions), 3), 60)),
            "state": state,
            "questions": self._questions,
            "cases": {"file": _cases_of(path).name, "state": _STATE},
        }
        write_atomically(path, (pretty_json(document) + "\n").encode())


def _cases_of(path: Path) -> Path:
    return path.with_suffix(".jsonl")


def _named_cases(document: object) -> str:
    return CaseMapping.of(document).file if isinstance(document, dict) else ""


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
