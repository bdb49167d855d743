"""All that is known of each case besides its state: its labels, its kind and its other columns."""

import hashlib
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covel_desktop.i18n import mark, tr

Ints = NDArray[np.int64]

LANGUAGES = {
    mark("Japanese"): re.compile("[\u3040-\u30ff]"),
    mark("Korean"): re.compile("[\uac00-\ud7af]"),
    mark("Chinese"): re.compile("[\u3400-\u9fff]"),
    mark("English or other Latin script"): re.compile("[A-Za-z]"),
    mark("Other"): re.compile(""),
}
_LONGEST = (20, 50, 100, 200, 500, 2000)


@dataclass(frozen=True)
class Facts:
    rows: Ints
    labels: dict[str, Ints]
    """By question: a place among its answers, or `BLANK`."""
    kinds: Ints
    languages: Ints
    lengths: Ints
    columns: dict[str, list[str]]
    slices: list[str]
    """The columns that the set names as such."""

    def __len__(self) -> int:
        return len(self.rows)

    def labels_changed_from(self, earlier: "Facts") -> int:
        return sum(int((self.labels[name] != was).sum()) for name, was in earlier.labels.items())


@dataclass(frozen=True)
class Cases:
    states: list[Any]
    fingerprints: Ints
    """Of each state: how a case is known again in another run or file."""
    facts: Facts


def fingerprints_of(texts: Sequence[str]) -> Ints:
    digests = [hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts]
    return np.frombuffer(b"".join(digests), "<i8")


def language_of(text: str) -> int:
    """By its script."""
    return next(place for place, script in enumerate(LANGUAGES.values()) if script.search(text))


def length_of(text: str) -> int:
    return bisect_left(_LONGEST, len(text))


def length_titles() -> list[str]:
    starts = (1, *(longest + 1 for longest in _LONGEST))
    return [
        *(
            tr("{least}–{most} characters", least=least, most=most)
            for least, most in zip(starts, _LONGEST, strict=False)
        ),
        tr("Over {most} characters", most=_LONGEST[-1]),
    ]


def same_cases(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """The places, in each, of the cases that both have. Equal states pair off in their order."""
    _, in_first, in_second = np.intersect1d(
        _told_apart(first), _told_apart(second), assume_unique=False, return_indices=True
    )
    order = np.argsort(in_second)
    return in_first[order], in_second[order]


def _told_apart(fingerprints: Ints) -> Ints:
    order = np.argsort(fingerprints, kind="stable")
    ranked = fingerprints[order]
    distinct = np.empty_like(fingerprints)
    distinct[order] = ranked + np.arange(len(ranked)) - np.searchsorted(ranked, ranked)
    return distinct
