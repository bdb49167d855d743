"""Small JSON files of our own, each holding one pydantic model."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from covel_desktop.contract.jsontext import pretty_json
from covel_desktop.storage.atomic import write_atomically
from covel_desktop.storage.failures import cannot_write

Record = TypeVar("Record", bound=BaseModel)


def load_record(path: Path, kind: type[Record]) -> Record | None:
    """The saved record, if any. A damaged one is set aside, so the next save cannot destroy it."""
    try:
        return kind.model_validate_json(path.read_bytes())
    except OSError:
        return None
    except ValueError:
        with suppress(OSError):
            path.replace(path.with_suffix(f".unreadable-{time.time_ns()}.json"))
        return None


def save_record(path: Path, record: BaseModel) -> None:
    try:
        write_atomically(path, pretty_json(record.model_dump()).encode(errors="replace"))
    except OSError as error:
        raise cannot_write(path.parent, error) from None
