"""The one way to a fixture on disk: mask it, replay it, and only then write it."""

import errno
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.masking import pattern_of
from covel_desktop.contract.redaction import looks_secret
from covel_desktop.home.files import read_file, refuse_own_file
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, sentences, shorten, tr
from covel_desktop.recordings.masking import masked
from covel_desktop.recordings.reading import parse_fixture
from covel_desktop.recordings.recording import Recording
from covel_desktop.recordings.replay import replay
from covel_desktop.recordings.suggestions import personal_details, readable_text, stray_keys
from covel_desktop.recordings.writing import SUFFIX, fixture_text
from covel_desktop.storage.atomic import save_file
from covel_desktop.storage.failures import cannot_write
from covel_desktop.storage.reading import MAX_MEGABYTES

_LONGEST_WORD, _LONGEST_QUOTE, _MOST_QUOTED = 2000, 40, 5


@dataclass(frozen=True)
class Preview:
    recording: Recording
    text: str
    """Exactly what would be written."""
    refusal: str
    """Why it cannot be saved; empty if it can."""
    suggestions: list[str]
    """What still looks personal."""
    notes: list[str]

    @property
    def file_name(self) -> str:
        return f"{self.recording.protocol}-{self.recording.expected.outcome}{SUFFIX}"


def preview(recording: Recording, words: Iterable[str], home: Home) -> Preview:
    """It blocks, as replay does."""
    wanted = list(dict.fromkeys(filter(None, map(str.strip, words))))
    if any(len(word) > _LONGEST_WORD for word in wanted):
        raise CovelError(tr("A text to mask has at most {most:,} characters.", most=_LONGEST_WORD))
    before = readable_text(recording)
    keys = {*filter(looks_secret, home.keys.secrets), *stray_keys(before)}
    safe, refusal = _replayed(masked(recording, keys, wanted))
    text, after = fixture_text(safe), readable_text(safe)
    if len(text.encode()) > MAX_MEGABYTES * 2**20:
        refusal = tr("It is larger than {limit} MB.", limit=MAX_MEGABYTES)
    notes = _notes(wanted, before + fixture_text(recording), after + text)
    return Preview(safe, text, refusal, personal_details(after), list(notes))


def _replayed(safe: Recording) -> tuple[Recording, str]:
    """With the output that it now gives, and the reason to refuse it if its outcome changed."""
    safe = replace(safe, model_version="", expected=replace(safe.expected, output=""))
    try:
        again = replay(parse_fixture(fixture_text(safe)))
    except CovelError as error:
        return safe, _changed_by_masking(error.cause)
    expected = replace(safe.expected, output=again.actual.output)
    refusal = "" if again.actual == expected else _changed_by_masking(again.mismatch)
    return replace(safe, model_version=again.model_version, expected=expected), refusal


def _changed_by_masking(how: str) -> str:
    return sentences(
        tr("Masking changes the outcome, so this cannot be saved."),
        how,
        tr("Mask fewer words, or longer ones."),
    )


def _notes(words: list[str], before: str, after: str) -> Iterator[str]:
    def quoted(some: list[str]) -> str:
        return listing([shorten(word, _LONGEST_QUOTE) for word in some], _MOST_QUOTED)

    patterns = {word: pattern_of([word]) for word in words}
    if absent := [word for word in words if not patterns[word].search(before)]:
        yield tr("Not found in the exchange: {words}", words=quoted(absent))
    if left := [word for word in words if patterns[word].search(after)]:
        yield tr("Left where it is part of the structure: {words}", words=quoted(left))


def check_destination(path: Path, home: Home, *, may_replace: bool) -> None:
    refuse_own_file(home.folder, path)
    if os.path.isdir(path):  # noqa: PTH112 - never raises
        raise cannot_write(path, IsADirectoryError(errno.EISDIR, ""))
    if not may_replace and os.path.lexists(path):
        raise CovelError(
            tr("{path} already exists.", path=path), tr("Choose another name, or add --overwrite.")
        )


def save(shown: Preview, path: Path, home: Home, *, may_replace: bool) -> None:
    if shown.refusal:
        raise CovelError(shown.refusal)
    content = shown.text.encode()
    is_same = read_file(path.parent, path.name).content == content
    check_destination(path, home, may_replace=may_replace or is_same)
    save_file(path, content, is_private=False)
