"""Reading a file that the user supplies, within a limit."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO, TypeVar

from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr
from covel_desktop.storage.failures import cannot_read

Parsed = TypeVar("Parsed")

MAX_MEGABYTES = 16

# With cp1252 among these, short JSON files in GBK are sometimes taken for it and silently garbled.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030"]


def read_within_limit(file: BinaryIO) -> bytes:
    limit = MAX_MEGABYTES * 2**20
    content = file.read(limit + 1)
    if len(content) > limit:
        raise CovelError(tr("It is larger than {limit} MB.", limit=MAX_MEGABYTES))
    return content


def read_text_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode_text(read_within_limit(file))
    except OSError as error:
        raise cannot_read(path, error) from None


def parse_text_file(path: Path, parse: Callable[[str], Parsed], label: str = "") -> Parsed:
    """An error in the content names the file, by its path unless there is a label."""
    try:
        with path.open("rb") as file:
            return parse(decode_text(read_within_limit(file)))
    except OSError as error:
        raise cannot_read(path, error) from None
    except CovelError as error:
        error.cause = tr("{place}: {text}", place=label or path, text=error.cause)
        raise


def detect_encoding(content: bytes, also: Sequence[str] = ()) -> str:
    import chardet

    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        include_encodings=[*_ENCODINGS, *also],
        no_match_encoding=None,
    )
    return found["encoding"] or "utf-8"


def decode_text(content: bytes) -> str:
    try:
        return content.decode(detect_encoding(content))
    except UnicodeDecodeError:
        raise CovelError(
            tr("It is not text that this app can read."), tr("Save it as UTF-8.")
        ) from None
