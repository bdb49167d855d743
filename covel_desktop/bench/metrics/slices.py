"""Ways to divide a run's cases into groups."""

from dataclasses import dataclass

import numpy as np

from covel_desktop.bench.cases.facts import LANGUAGES, Facts, Ints, length_titles
from covel_desktop.bench.cases.labels import KINDS
from covel_desktop.bench.cases.table import folded
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.statistics import Interval, wilson
from covel_desktop.i18n import tr

FEWEST_TO_RANK = 5

_COLUMN = "column:"
_LANGUAGE_COLUMNS = ("language", "lang", "语言")


@dataclass(frozen=True)
class Division:
    key: str
    title: str
    values: list[str]
    groups: Ints
    """For each case, its place among the values."""

    def name(self, group: int) -> str:
        return tr("{place}: {text}", place=self.title, text=self.values[group])


def column_key(name: str) -> str:
    return _COLUMN + name


def division_titles(facts: Facts) -> dict[str, str]:
    ours = {"kind": tr("Kind"), "language": tr("Writing"), "length": tr("Length")}
    return ours | {column_key(name): name for name in facts.columns}


def usual_divisions(facts: Facts) -> list[Division]:
    """The set's own, then ours. The user's word on the language is better than our guess."""
    languages = [name for name in facts.columns if folded(name) in _LANGUAGE_COLUMNS]
    columns = [column_key(name) for name in dict.fromkeys([*facts.slices, *languages])]
    keys = [*columns, "kind", *["language"] * (not languages), "length"]
    divisions = (divide(facts, key) for key in keys)
    return [one for one in divisions if one.groups.min() < one.groups.max()]


def divide(facts: Facts, key: str) -> Division:
    title = division_titles(facts)[key]
    if key == "kind":
        return Division(key, title, [tr(kind) for kind in KINDS.values()], facts.kinds)
    if key == "language":
        return Division(key, title, [tr(name) for name in LANGUAGES], facts.languages)
    if key == "length":
        return Division(key, title, length_titles(), facts.lengths)
    cells = facts.columns[title]
    first: dict[str, tuple[int, str]] = {}
    places = {
        cell: first.setdefault(cell.strip().casefold(), (len(first), cell.strip()))[0]
        for cell in dict.fromkeys(cells)
    }
    values = [value or tr("(blank)") for _, value in first.values()]
    return Division(key, title, values, np.array([*map(places.__getitem__, cells)]))


@dataclass(frozen=True)
class Slice:
    division: Division
    group: int
    cases: int
    answers: int
    accuracy: float

    @property
    def interval(self) -> Interval:
        return wilson(self.accuracy, self.cases)


def worst_first(answers: Answers, divisions: list[Division], most: int) -> list[Slice]:
    """A slice of a few cases is wholly wrong by chance, so those come after all the others."""
    found = []
    for division in divisions:
        groups, size = division.groups[answers.cases], len(division.values)
        counts = np.bincount(groups, minlength=size)
        cases = np.bincount(division.groups[np.unique(answers.cases)], minlength=size)
        accuracy = np.bincount(groups, answers.is_right, size) / np.maximum(counts, 1)
        order = np.lexsort((-cases, accuracy, cases < FEWEST_TO_RANK))
        found += [
            Slice(division, group, int(cases[group]), int(counts[group]), float(accuracy[group]))
            for group in order[counts[order] > 0][:most].tolist()
        ]
    return sorted(found, key=lambda one: (one.cases < FEWEST_TO_RANK, one.accuracy, -one.cases))[
        :most
    ]
