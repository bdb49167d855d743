"""Small JSON files of our own."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from covel_desktop.storage.atomic import save_file
from covel_desktop.storage.failures import cannot_read

Record = TypeVar("Record")


def load_record(path: Path, validate: Callable[[Any], Record]) -> Record | None:
    """The saved record, if any. A damaged one is set aside, so the next save cannot destroy it."""
    try:
        return validate(json.loads(path.read_bytes()))
    except OSError as error:
        # Taking it for missing would let the next save replace it, and make known keys look new.
        if os.path.isfile(path) and not isinstance(error, FileNotFoundError):  # noqa: PTH113
            raise cannot_read(path, error) from None
        return None
    except ValueError:
        with suppress(OSError):
            path.replace(path.with_suffix(f".unreadable-{time.time_ns()}.json"))
        return None


def save_record(path: Path, record: dict[str, Any]) -> None:
    text = json.dumps(record, ensure_ascii=False, indent=2, allow_nan=False)
    save_file(path, text.encode(errors="replace"))
