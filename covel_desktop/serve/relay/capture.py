"""Keeping the game's states as unlabelled cases, off the path of its calls."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from covel_desktop.bench.cases.checking import MOST_STATE_BYTES
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import as_text, compact_json
from covel_desktop.contract.questions import EvaluationRequest
from covel_desktop.contract.redaction import hide_keys
from covel_desktop.i18n import sentences, tr
from covel_desktop.serve.relay.captured_set import CapturedSet, questions_of
from covel_desktop.storage.failures import cannot_write

MOST_SETS = 200

_MOST_WAITING = 2000
_SECONDS_BETWEEN_WRITES = 0.2


class Capture:
    def __init__(self, folder: Path, secrets: Callable[[], set[str]]) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(folder, error) from None
        self.folder = folder
        # Apart, since the relay's thread counts the first and the writer's thread the second.
        self._overflowed = self._unwritten = 0
        self.error = ""
        self._secrets = secrets
        self._sets: dict[str, CapturedSet] = {}
        self._waiting: deque[EvaluationRequest] = deque()

    @property
    def cases(self) -> dict[Path, int]:
        """How many this trial has added to each question set."""
        return {path: n for one in [*self._sets.values()] for path, n in [*one.added.items()]}

    @property
    def left_out(self) -> int:
        """States that were empty, too large, over a limit or held a key. Not repeated ones."""
        return self._overflowed + self._unwritten

    def in_words(self) -> str:
        return sentences(
            tr("New cases captured: {count:,}.", count=sum(self.cases.values())),
            tr("Left out: {count:,}.", count=self.left_out) if self.left_out else "",
            self.error,
        )

    def add(self, request: EvaluationRequest) -> None:
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.append(request)
        else:
            self._overflowed += 1

    async def write_until(self, ended: asyncio.Event) -> None:
        while self._waiting or not ended.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), _SECONDS_BETWEEN_WRITES)
            if self._waiting:
                await asyncio.to_thread(self.write)

    def write(self) -> None:
        secrets, batches = self._secrets(), dict[CapturedSet, list[object]]()
        for _ in range(len(self._waiting)):
            request = self._waiting.popleft()
            wording, state = compact_json(questions_of(request)), as_text(request.state)
            has_room = wording in self._sets or len(self._sets) < MOST_SETS
            is_clean = all(hide_keys(text, secrets) == text for text in (wording, state))
            is_case = request.state and state.strip() and len(state.encode()) <= MOST_STATE_BYTES
            if not (has_room and is_clean and is_case):
                self._unwritten += 1
                continue
            if wording not in self._sets:
                self._sets[wording] = CapturedSet(self.folder, request)
            batches.setdefault(self._sets[wording], []).append(request.state)
        for one, states in batches.items():
            try:
                self._unwritten += one.append(states)
            except CovelError as error:
                self._unwritten += len(states)
                self.error = error.message
