"""What a cell may say to name an answer, or a kind of case."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from covel_desktop.bench.cases.table import Cell, folded, is_blank
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.questions import BooleanQuestion, Question, ScoreQuestion
from covel_desktop.i18n import listing, mark, shorten, tr

BLANK, UNREADABLE = -1, -2

KINDS = {
    "normal": mark("Normal"),
    "boundary": mark("Boundary"),
    "known failure": mark("Known failure"),
    "adversarial": mark("Adversarial"),
    "high-risk": mark("High-risk"),
}
HIGH_RISK = list(KINDS).index("high-risk")

_KIND_WORDS = (
    "普通 正常 常规 一般",
    "边界 边缘 edge",
    "已知失败 已知错误 已知故障 known-failure known_failure knownfailure",
    "对抗 对抗性",
    "高风险 高危 high_risk highrisk",
)
_BOOLEAN_WORDS = (
    "false no n f 0 off 否 不 不是 假 错 错误 不对 无 没有 × ✗ 錯 無 沒有",
    "true yes y t 1 on 是 是的 真 对 正确 有 √ ✓ 對",
)
_NUMBER = re.compile(r"\+?\d{1,9}([.,]\d{1,9})?(e[+-]?\d{1,2})?")


class Vocabulary:
    """The values that a column may hold, each known by its place among `keys`."""

    def __init__(self, keys: list[str], titles: list[str], others: Iterable[Iterable[str]]) -> None:
        self.keys = keys
        self.titles = titles
        self._exact = {key: place for place, key in enumerate(keys)}
        self._places: dict[str, set[int]] = defaultdict(set)
        for place, (key, words) in enumerate(zip(keys, others, strict=True)):
            for word in (key, *words):
                self._places[folded(word)].add(place)

    def read(self, cell: Cell) -> int:
        if is_blank(cell):
            return BLANK
        places = self._meanings(cell)
        return next(iter(places)) if len(places) == 1 else UNREADABLE

    def read_all(self, cells: list[Cell]) -> list[int]:
        texts = [cell if type(cell) is str or cell is None else as_text(cell) for cell in cells]
        places = {text: self.read(text) for text in set(texts)}
        return list(map(places.__getitem__, texts))

    def starting_with(self, beginning: str) -> list[int]:
        found = (places for word, places in self._places.items() if word.startswith(beginning))
        return sorted(set[int]().union(*found))

    def cell(self, place: int) -> str:
        return "" if place < 0 else self.keys[place]

    def complaint(self, cell: Cell) -> str:
        label = shorten(as_text(cell), 40)
        if meanings := self._meanings(cell):
            choices = listing([self.titles[place] for place in sorted(meanings)])
            return tr("“{label}” could mean any of: {choices}.", label=label, choices=choices)
        # “Yes” and “No” are what the table shows, and a cell may say them.
        offered = self.titles if self.titles == [tr("No"), tr("Yes")] else self.keys
        return tr("“{label}” is not one of: {choices}.", label=label, choices=listing(offered, 12))

    def _meanings(self, cell: Cell) -> set[int]:
        text = as_text(cell)
        if text.strip() in self._exact or text in self._exact:
            return {self._exact.get(text, self._exact.get(text.strip(), 0))}
        word = folded(text)
        if word not in self._places and _NUMBER.fullmatch(word):
            word = f"{float(word.replace(',', '.')):.15g}"
        return self._places.get(word, set())


class _Levels(Vocabulary):
    """With levels called “1” to “5”, the label 2 could be the second or the third."""

    def __init__(self, question: ScoreQuestion) -> None:
        texts = ["" if level is None else as_text(level) for level in question.criteria]
        titles = [f"{n} · {shorten(text, 40)}".removesuffix(" · ") for n, text in enumerate(texts)]
        others = [[text, title] for text, title in zip(texts, titles, strict=True)]
        super().__init__(list(question.outcomes), titles, others)
        self._exact = {}

    def cell(self, place: int) -> str:
        is_clear = place < 0 or self.read(self.keys[place]) == place
        return super().cell(place) if is_clear else self.titles[place]


def labels_of(question: Question) -> Vocabulary:
    if isinstance(question, BooleanQuestion):
        return Vocabulary(["false", "true"], [tr("No"), tr("Yes")], map(str.split, _BOOLEAN_WORDS))
    if isinstance(question, ScoreQuestion):
        return _Levels(question)
    options = list(question.criteria)
    return Vocabulary(options, options, [()] * len(options))


def vocabularies(questions: Mapping[str, Question]) -> dict[str, Vocabulary]:
    return {name: labels_of(question) for name, question in questions.items()}


def kinds() -> Vocabulary:
    others = [
        [key.replace("-", " "), *words.split()]
        for key, words in zip(KINDS, _KIND_WORDS, strict=True)
    ]
    return Vocabulary(list(KINDS), [tr(title) for title in KINDS.values()], others)
