"""What the keys typed in a column of labels mean."""

import time
from dataclasses import dataclass

from covel_desktop.bench.cases.labels import Vocabulary
from covel_desktop.bench.cases.table import folded

_SAME_WORD_SECONDS = 0.8


@dataclass(frozen=True)
class Pick:
    place: int
    is_certain: bool
    """No other label starts that way."""
    continues: bool = False
    """It spells more of the last pick, so it is for the same rows."""


class LabelKeys:
    def __init__(self, vocabulary: Vocabulary, first_digit: int) -> None:
        self.vocabulary = vocabulary
        places = range(min(len(vocabulary.keys), 10 - first_digit))
        self.digits = {str(place + first_digit): place for place in places}
        self._word, self._typed_at = "", 0.0

    def pick(self, text: str, current: int) -> Pick | None:
        typed, now = folded(text), time.monotonic()
        word = self._word if now - self._typed_at < _SAME_WORD_SECONDS else ""
        self._word, self._typed_at = "", now
        if typed in self.digits:
            return Pick(self.digits[typed], is_certain=True)
        if word and (starting := self._starting(word + typed)):
            self._word = word + typed
            return Pick(starting[0], len(starting) == 1, continues=True)
        starting, self._word = self._starting(typed), typed
        if (named := self.vocabulary.read(text)) >= 0:
            return Pick(named, is_certain=True)
        # Where several start with the letter, pressing it again gives the next.
        following = [place for place in starting if place > current] or starting
        return Pick(following[0], len(starting) == 1) if following else None

    def _starting(self, typed: str) -> list[int]:
        return self.vocabulary.starting_with(typed) if typed else []
