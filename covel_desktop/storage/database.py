"""Our one SQLite database. Each use opens its own connection, so any thread may be the user."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import mark, tr
from covel_desktop.storage.failures import cannot_write
from covel_desktop.storage.folders import data_folder

# Another process may be storing or deleting a million cases.
_PATIENCE_SECONDS = 30
_DAMAGED = mark("If it is damaged, move it away, and a new one is made.")
_ADVICE = {
    sqlite3.SQLITE_BUSY: mark("Wait a moment and try again."),
    sqlite3.SQLITE_FULL: mark("The disk is full. Free some space and try again."),
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}

# `user_version` counts those that have been applied. A released one is never edited.
_MIGRATIONS = [
    """
    CREATE TABLE playground_runs (
        id INTEGER PRIMARY KEY,
        started_at REAL NOT NULL,
        title TEXT NOT NULL,
        models TEXT NOT NULL,
        words TEXT NOT NULL,
        record BLOB NOT NULL
    )
    """,
    """
    CREATE TABLE bench_runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        started_at REAL NOT NULL,
        status TEXT NOT NULL,
        reason TEXT NOT NULL,
        snapshot TEXT NOT NULL
    );
    CREATE TABLE bench_facts (
        run INTEGER PRIMARY KEY,
        fingerprints BLOB NOT NULL,
        at_start BLOB NOT NULL,
        corrected BLOB
    );
    CREATE TABLE bench_states (
        id INTEGER PRIMARY KEY,
        is_json INTEGER NOT NULL,
        state TEXT NOT NULL
    );
    CREATE TABLE bench_calls (
        id INTEGER PRIMARY KEY,
        slot INTEGER NOT NULL,
        outcome TEXT NOT NULL,
        ask_again INTEGER NOT NULL,
        seconds REAL,
        retries INTEGER NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        cost REAL,
        is_estimate INTEGER NOT NULL,
        model TEXT NOT NULL,
        answers BLOB,
        sent_at REAL NOT NULL,
        request_id TEXT NOT NULL,
        failures TEXT,
        response TEXT NOT NULL
    )
    """,
    """
    ALTER TABLE bench_calls ADD COLUMN first_token REAL;
    ALTER TABLE bench_calls ADD COLUMN findings TEXT;
    ALTER TABLE bench_calls ADD COLUMN corrected_fault TEXT;
    ALTER TABLE bench_calls ADD COLUMN trace BLOB
    """,
]


@contextmanager
def database() -> Iterator[sqlite3.Connection]:
    """Each statement commits by itself, unless the caller begins a transaction."""
    path = data_folder() / "covel-desktop.sqlite3"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # States may be private.
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path, _PATIENCE_SECONDS, isolation_level=None)) as connection:
            _prepare(connection)
            yield connection
    except OSError as error:
        raise cannot_write(path.parent, error) from None
    except sqlite3.Error as error:
        advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        cause = tr("Could not use {path}: {why}", path=path, why=error)
        raise CovelError(cause, tr(advice) if advice else "") from None


def storable(text: str) -> str:
    """SQLite refuses half a surrogate pair, which JSON and file names can hold."""
    return text.encode(errors="replace").decode()


def _prepare(connection: sqlite3.Connection) -> None:
    def version() -> int:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])

    if version() > len(_MIGRATIONS):
        raise CovelError(tr("A newer Covel Desktop saved the history. Update this one."))
    connection.execute("PRAGMA secure_delete = ON")
    if version() < len(_MIGRATIONS):
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("BEGIN IMMEDIATE")
        for migration in _MIGRATIONS[version() :]:
            for statement in migration.split(";"):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")
        connection.execute("COMMIT")
