"""Runs in the database. Every function here blocks.

A state's or a call's `id` is its run's, shifted left by 32 bits, plus its number in the run.
"""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, fields
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from covel_desktop.bench.cases.facts import Cases, Facts, Ints
from covel_desktop.bench.runs.chats import CHAT_COLUMNS, Chats
from covel_desktop.bench.runs.glimpses import glimpse, variety_of
from covel_desktop.bench.runs.records import FIGURES, Packing, Record, Records
from covel_desktop.bench.runs.snapshot import Snapshot
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import as_text
from covel_desktop.i18n import mark, tr
from covel_desktop.storage.database import database, storable
from covel_desktop.storage.folders import data_folder
from covel_desktop.storage.locks import is_locked, locked
from covel_desktop.structured.validators import Fault

MOST_NAME_CHARACTERS = 200

_SNAPSHOT = TypeAdapter(Snapshot)
_ROWS_AT_A_TIME = 1000
_SAMPLED = 20
_OF_RUN = "id >= :run << 32 AND id < (:run + 1) << 32"


class Status(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"
    PAUSED = "paused"
    CANCELLED = "cancelled"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"
    """Never stored: it is a running one whose process is gone."""


STATUS_LABELS = {
    Status.RUNNING: mark("Under way"),
    Status.FINISHED: mark("Finished"),
    Status.PAUSED: mark("Paused"),
    Status.CANCELLED: mark("Cancelled"),
    Status.STOPPED: mark("Stopped early"),
    Status.INTERRUPTED: mark("Interrupted"),
}


@dataclass(frozen=True)
class Entry:
    id: int
    name: str
    started_at: float
    status: Status
    reason: str
    snapshot: Snapshot


@dataclass(frozen=True)
class Run:
    entry: Entry
    fingerprints: Ints
    facts: Facts
    corrected_labels: int
    """How many differ from those that it started with."""
    records: Records
    chats: Chats | None = None
    """Only if it has a chat model."""

    @property
    def snapshot(self) -> Snapshot:
        return self.entry.snapshot

    def labels(self, subject: str) -> Ints:
        """Every case is expected to succeed at a whole task."""
        if self.snapshot.is_whole_task(subject):
            return np.ones(len(self.facts), np.int64)
        return self.facts.labels[subject]


def first_id(run_id: int) -> int:
    return run_id << 32


def insert(connection: sqlite3.Connection, table: str, rows: Sequence[Sequence[Any]]) -> None:
    """Many rows in each statement: `executemany` would wait for the interpreter at every row."""
    for start in range(0, len(rows), _ROWS_AT_A_TIME):
        batch = rows[start : start + _ROWS_AT_A_TIME]
        one = f"({','.join('?' * len(batch[0]))})"
        connection.execute(
            f"INSERT OR REPLACE INTO {table} VALUES {','.join([one] * len(batch))}",
            list(chain.from_iterable(batch)),
        )


def create(name: str, snapshot: Snapshot, cases: Cases) -> int:
    with database() as connection:
        connection.execute("BEGIN IMMEDIATE")
        values = storable(name), time.time(), Status.RUNNING, _dumped(snapshot)
        added = connection.execute("INSERT INTO bench_runs VALUES (NULL, ?, ?, ?, '', ?)", values)
        run_id = added.lastrowid or 0
        facts = run_id, cases.fingerprints.tobytes(), _packed(cases.facts), None
        insert(connection, "bench_facts", [facts])
        for start in range(0, len(cases.states), _ROWS_AT_A_TIME):
            states = enumerate(
                cases.states[start : start + _ROWS_AT_A_TIME], first_id(run_id) + start
            )
            rows = [(n, not isinstance(state, str), as_text(state)) for n, state in states]
            insert(connection, "bench_states", rows)
        connection.execute("COMMIT")
    return run_id


def entries() -> list[Entry]:
    """Newest first."""
    with database() as connection:
        return [*map(_entry, connection.execute("SELECT * FROM bench_runs ORDER BY id DESC"))]


def load(run_id: int) -> Run:
    with database() as connection:
        # One view of it, even while another process adds answers.
        connection.execute("BEGIN")
        entry = _entry(_one(connection, "SELECT * FROM bench_runs WHERE id = ?", run_id))
        _, marks, at_start, corrected = _one(
            connection, "SELECT * FROM bench_facts WHERE run = ?", run_id
        )
        count = _attempt_count(connection, run_id)
        query = f"SELECT {', '.join(FIGURES)} FROM bench_calls WHERE {_OF_RUN} ORDER BY id"
        rows = connection.execute(query, {"run": run_id})
        width = Packing(entry.snapshot.request.questions).width
        records = Records.of(iter(lambda: rows.fetchmany(_ROWS_AT_A_TIME), []), count, width)
        chats = None
        if any(candidate.chat for candidate in entry.snapshot.candidates):
            query = f"SELECT {', '.join(CHAT_COLUMNS)} FROM bench_calls WHERE {_OF_RUN} ORDER BY id"
            chats = Chats.of(connection.execute(query, {"run": run_id}))
    first = _unpacked(at_start)
    facts = _unpacked(corrected) if corrected else first
    changed = facts.labels_changed_from(first)
    return Run(entry, np.frombuffer(marks, "<i8"), facts, changed, records, chats)


def attempt_count(run_id: int) -> int:
    with database() as connection:
        _one(connection, "SELECT id FROM bench_runs WHERE id = ?", run_id)
        return _attempt_count(connection, run_id)


def _attempt_count(connection: sqlite3.Connection, run_id: int) -> int:
    """They are numbered, and stored, without a gap."""
    query = f"SELECT max(id) FROM bench_calls WHERE {_OF_RUN}"
    newest: int | None = connection.execute(query, {"run": run_id}).fetchone()[0]
    return 0 if newest is None else newest - first_id(run_id) + 1


def all_states(run_id: int) -> list[Any]:
    with database() as connection:
        query = f"SELECT is_json, state FROM bench_states WHERE {_OF_RUN} ORDER BY id"
        return [_state(*row) for row in connection.execute(query, {"run": run_id})]


def state_of(run_id: int, case: int) -> Any:
    with database() as connection:
        query = "SELECT is_json, state FROM bench_states WHERE id = ?"
        return _state(*_one(connection, query, first_id(run_id) + case))


def state_beginnings(run_id: int, cases: Sequence[int]) -> dict[int, str]:
    """For lists. Of a state with several parts, those that tell cases apart come first."""
    start = first_id(run_id)
    with database() as connection:
        marks = ",".join("?" * len(cases))
        query = "SELECT id, is_json, iif(is_json, state, substr(state, 1, 300)) FROM bench_states"
        first = connection.execute(f"{query} WHERE id BETWEEN ? AND ?", (start, start + _SAMPLED))
        variety = variety_of(_state(*row[1:]) for row in first)
        rows = connection.execute(
            f"{query} WHERE id IN ({marks})", [start + case for case in cases]
        )
        return {number - start: glimpse(_state(*row), variety) for number, *row in rows}


def full_records(ids: Sequence[int]) -> Iterator[Record]:
    with database() as connection:
        for number in ids:
            yield Record(*_one(connection, "SELECT * FROM bench_calls WHERE id = ?", number))


def set_status(run_id: int, status: Status, reason: str = "") -> None:
    with database() as connection:
        query = "UPDATE bench_runs SET status = ?, reason = ? WHERE id = ?"
        connection.execute(query, (status, storable(reason), run_id))


def rename(run_id: int, name: str) -> None:
    if not 0 < len(name.strip()) <= MOST_NAME_CHARACTERS:
        raise CovelError(tr("A name has 1 to {most} characters.", most=MOST_NAME_CHARACTERS))
    with database() as connection:
        query = "UPDATE bench_runs SET name = ? WHERE id = ? RETURNING id"
        _one(connection, query, storable(name.strip()), run_id)


def correct(run_id: int, facts: Facts) -> None:
    with database() as connection:
        query = "UPDATE bench_facts SET corrected = ? WHERE run = ? RETURNING run"
        _one(connection, query, _packed(facts), run_id)


def correct_fault(call_id: int, fault: Fault) -> None:
    with database() as connection:
        query = "UPDATE bench_calls SET corrected_fault = ? WHERE id = ? RETURNING id"
        _one(connection, query, fault.value, call_id)


def delete(run_id: int) -> None:
    """What is deleted is overwritten on disk."""
    with held(run_id), database() as connection:
        connection.execute("BEGIN IMMEDIATE")
        _one(connection, "DELETE FROM bench_runs WHERE id = ? RETURNING id", run_id)
        connection.execute("DELETE FROM bench_facts WHERE run = ?", (run_id,))
        for table in ("bench_states", "bench_calls"):
            connection.execute(f"DELETE FROM {table} WHERE {_OF_RUN}", {"run": run_id})
        connection.execute("COMMIT")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with suppress(OSError):
        _lock_path(run_id).unlink()


def held(run_id: int) -> AbstractContextManager[None]:
    """Two processes on one run would each pay for its calls."""
    return locked(
        _lock_path(run_id),
        lambda: CovelError(tr("This run is under way in another window or command.")),
    )


def _lock_path(run_id: int) -> Path:
    return data_folder() / "locks" / f"run-{run_id}"


def _one(connection: sqlite3.Connection, query: str, *values: object) -> Any:
    if not (rows := connection.execute(query, values).fetchall()):
        raise CovelError(tr("There is no such run. It may have been deleted."))
    return rows[0]


def _entry(row: Any) -> Entry:
    run_id, name, started_at, status, reason, snapshot = row
    if status == Status.RUNNING and not is_locked(_lock_path(run_id)):
        status = Status.INTERRUPTED
    read = _SNAPSHOT.validate_python(json.loads(snapshot))
    return Entry(run_id, name, started_at, Status(status), reason, read)


def _dumped(snapshot: Snapshot) -> str:
    return json.dumps(_SNAPSHOT.dump_python(snapshot))


def _state(is_json: int, text: str) -> Any:
    return json.loads(text) if is_json else text


def _packed(facts: Facts) -> bytes:
    members = {field.name: getattr(facts, field.name) for field in fields(facts)}
    return zlib.compress(to_json(members, fallback=np.ndarray.tolist), 1)


def _unpacked(packed: bytes) -> Facts:
    members = from_json(zlib.decompress(packed))
    for name in ("rows", "kinds", "languages", "lengths"):
        members[name] = np.array(members[name], np.int64)
    members["labels"] = {name: np.array(one, np.int64) for name, one in members["labels"].items()}
    return Facts(**members)
