"""The draft with its file, who is asked, and its earlier versions. It is kept between launches."""

import hashlib
import json
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from covel_desktop.contract.jsontext import wire_json
from covel_desktop.home.files import locate_home
from covel_desktop.playground.draft import Draft, Spot
from covel_desktop.storage.atomic import save_file
from covel_desktop.storage.drafts import draft_path
from covel_desktop.storage.records import load_record

_MOST_UNDOS = 200
_SAME_BURST_SECONDS = 1.5


@dataclass(frozen=True)
class Origin:
    """Where a draft was opened from or saved to."""

    path: str = ""
    file_digest: str = ""
    draft_digest: str = ""
    """Of the draft at that moment. An example has only this."""


@dataclass(frozen=True)
class CaseEdit:
    """An unsaved change to one row of the set's file of cases."""

    row: int | None
    """Its place among the file's rows; None for a new case."""
    before: dict[str, Any]
    cells: dict[str, Any] | None
    """Those that differ; None if the row is removed."""


@dataclass(frozen=True)
class CaseEdits:
    file_digest: str = ""
    """Of the file whose rows they count."""
    rows: tuple[CaseEdit, ...] = ()
    new_columns: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.rows or self.new_columns)


@dataclass(frozen=True)
class Desk:
    draft: Draft = Draft()  # noqa: RUF009 - frozen
    origin: Origin = Origin()
    targets: tuple[str, ...] = ()
    format: Literal[2] = 2
    case_edits: CaseEdits = CaseEdits()

    @staticmethod
    def load(home: Path | None = None) -> "Desk":
        path = draft_path(locate_home(home))
        return load_record(path, lambda saved: _DESK.validate_python(_upgraded(saved))) or Desk()

    def save(self, hide_keys: Callable[[str], str] = str, home: Path | None = None) -> None:
        # Not indented like other records, which is slow with many edited cases.
        content = wire_json(_DESK.dump_python(self.without_keys(hide_keys)))
        save_file(draft_path(locate_home(home)), content)

    def without_keys(self, hide_keys: Callable[[str], str]) -> "Desk":
        text = wire_json(_DESK.dump_python(self)).decode()
        hidden = hide_keys(text)
        return self if hidden == text else _DESK.validate_python(json.loads(hidden))

    @property
    def has_unsaved_work(self) -> bool:
        is_edited = self.draft != Draft() and digest_of(self.draft) != self.origin.draft_digest
        return is_edited or bool(self.case_edits)


_DESK = TypeAdapter(Desk)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of(draft: Draft) -> str:
    return digest(repr(draft).encode(errors="replace"))


class Timeline:
    """Undo and redo. Typing that goes on in one field is one step."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._past: deque[tuple[Desk, Spot | None]] = deque(maxlen=_MOST_UNDOS)
        self._future: list[tuple[Desk, Spot | None]] = []
        self._burst: tuple[Spot | None, float] = (None, 0)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def change(self, desk: Desk, spot: Spot | None = None, *, is_typing: bool = False) -> None:
        last_spot, last_time = self._burst
        is_same_burst = spot == last_spot and time.monotonic() - last_time < _SAME_BURST_SECONDS
        if not (is_typing and is_same_burst):
            self._past.append((self.desk, spot))
        self._burst = spot, time.monotonic() if is_typing else 0
        self._future.clear()
        self.desk = desk

    def note_saved(self, saved: Draft, origin: Origin) -> None:
        """Not a step: earlier versions now belong to that file too, with its path to the cases."""
        before = self.desk
        for steps in (self._past, self._future):
            for index, (desk, spot) in enumerate(list(steps)):
                if desk.origin is before.origin:
                    draft = desk.draft
                    if "cases" in draft.outer and "cases" in saved.outer:
                        is_same = draft.outer["cases"] == before.draft.outer["cases"]
                        moved = {"cases": saved.outer["cases"]} if is_same else {}
                        draft = replace(draft, outer=draft.outer | moved)
                    steps[index] = replace(desk, draft=draft, origin=origin), spot
        self.desk = replace(before, draft=saved, origin=origin)

    def note_cases_saved(self, cases: dict[str, Any]) -> None:
        """Not a step either: earlier versions of this set now use the file, edits and all."""
        origin = self.desk.origin

        def moved(desk: Desk) -> Desk:
            draft = replace(desk.draft, outer=desk.draft.outer | {"cases": cases})
            return replace(desk, draft=draft, case_edits=CaseEdits())

        for steps in (self._past, self._future):
            for index, (desk, spot) in enumerate(list(steps)):
                if desk.origin is origin:
                    steps[index] = moved(desk), spot
        self.desk = moved(self.desk)

    def next_step(self, *, back: bool) -> Desk | None:
        steps = self._past if back else self._future
        return steps[-1][0] if steps else None

    def step(self, *, back: bool) -> Spot | None:
        """Returns where the change was."""
        source, sink = (self._past, self._future) if back else (self._future, self._past)
        if not source:
            return None
        desk, spot = source.pop()
        sink.append((self.desk, spot))
        self.desk, self._burst = replace(desk, targets=self.desk.targets), (None, 0)
        return spot


def _upgraded(saved: Any) -> Any:
    """Format 1 had only text, and trimmed names as it sent them."""
    if not isinstance(saved, dict) or saved.get("format") != 1:
        return saved

    def row(name: str, text: str) -> dict[str, Any]:
        return {"name": name.strip(), "value": {"text": text}}

    try:
        questions = [
            {
                "name": one["name"].strip(),
                "type": one["type"],
                "instructions": {"text": one["instructions"]},
                "options": [
                    row(option["name"], option["description"]) for option in one["options"]
                ],
                "levels": [row("", level) for level in one["levels"]],
                "sides": [row("true", one["when_true"]), row("false", one["when_false"])],
            }
            for one in saved["questions"]
        ]
        state = {"text": saved["state"], "kind": "json" if saved["state_is_json"] else "text"}
        targets = [saved["target"]] if saved["target"] else []
    except (LookupError, TypeError, AttributeError):
        raise ValueError("not a draft") from None
    return {"draft": {"state": state, "questions": questions}, "targets": targets}
