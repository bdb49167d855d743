"""Earlier runs, in the database. Every function here blocks, so the window calls it on a thread."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import compact_json, wire_json
from covel_desktop.i18n import listing, tr
from covel_desktop.playground.runs import Run
from covel_desktop.storage.database import database, storable

KEPT = 1000
SEARCHED_CHARACTERS = 20_000

_TITLE_CHARACTERS = 80
_RUN = TypeAdapter(Run)


@dataclass(frozen=True)
class Entry:
    id: int
    started_at: float
    title: str
    models: str


def remember(run: Run, hide_keys: Callable[[str], str]) -> None:
    given = run.document["state"]
    state = hide_keys(given if isinstance(given, str) else wire_json(given).decode())
    title = " ".join(state[: 2 * _TITLE_CHARACTERS].split())[:_TITLE_CHARACTERS]
    models = hide_keys(
        listing([one.result.model if one.result else one.label for one in run.askings])
    )
    questions = hide_keys(compact_json(run.document["questions"]))
    labels = (asking.label for asking in run.askings)
    words = [
        hide_keys(f"{run.name} {listing([*labels])}"),
        models,
        state[:SEARCHED_CHARACTERS],
        questions[:SEARCHED_CHARACTERS],
    ]
    record = hide_keys(_as_json(run))
    row = [storable(one) for one in (title, models, "\n".join(words).casefold())]
    with database() as connection:
        added = connection.execute(
            "INSERT INTO playground_runs (started_at, title, models, words, record) VALUES (?, ?, "
            "?, ?, ?)",
            (run.started_at, *row, zlib.compress(record.encode(), 1)),
        )
        connection.execute(
            "DELETE FROM playground_runs WHERE id <= ?", ((added.lastrowid or 0) - KEPT,)
        )


def _as_json(run: Run) -> str:
    """In as few long steps as can be, since the window waits for each."""
    try:
        return _RUN.dump_json(run, warnings=False).decode()
    except PydanticSerializationError:
        # A provider's half of an emoji.
        return json.dumps(_RUN.dump_python(run, warnings=False))


def search(text: str) -> list[Entry]:
    """Those that hold every word, newest first."""
    words = storable(text).casefold().split()[:20]
    where = " AND ".join(["1", *["instr(words, ?)"] * len(words)])
    with database() as connection:
        query = f"SELECT id, started_at, title, models FROM playground_runs WHERE {where}"
        return [Entry(*row) for row in connection.execute(f"{query} ORDER BY id DESC", words)]


def load(entry_id: int) -> Run:
    with database() as connection:
        row = connection.execute(
            "SELECT record FROM playground_runs WHERE id = ?", (entry_id,)
        ).fetchone()
    try:
        return _RUN.validate_python(json.loads(zlib.decompress(row[0] if row else b"")))
    except (zlib.error, ValueError):
        raise CovelError(tr("This run is no longer in the history.")) from None


def forget(entry_id: int | None) -> None:
    """None forgets them all. What is deleted is overwritten on disk."""
    with database() as connection:
        connection.execute(
            "DELETE FROM playground_runs WHERE :id IS NULL OR id = :id", {"id": entry_id}
        )
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
