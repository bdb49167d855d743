"""The definitions, on plain arrays. With nothing to measure, a figure is None."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.runs.records import Flags, Floats

BINS = 10
# Providers round to two decimals, and 1 − 0.3 must be the same number as 0.7.
DECIMALS = 12

_Z = NormalDist().inv_cdf(0.975)

Interval = tuple[float, float]


def mean(values: Floats | Flags) -> float | None:
    return float(values.mean()) if len(values) else None


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def wilson(share: float, count: float) -> Interval:
    """95%. Give it the number of cases: a repeat is not a new sample."""
    pull = _Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    spread = _Z * math.sqrt(share * (1 - share) / count + pull / (4 * count)) / (1 + pull)
    # Rounding must not leave a perfect share outside its own interval.
    return 0 if share == 0 else centre - spread, 1 if share == 1 else centre + spread


def paired_interval(differences: Floats, confidence: float = 0.95) -> Interval:
    """For the mean of each case's change in accuracy.

    It is Student's, after adding one fixed and one regressed case, as Bonett and Price do. Without
    them, four changes that all went one way would count as proof.
    """
    padded = np.concatenate([differences, [-1, 1]])
    spread = _student(len(padded) - 1, confidence) * padded.std(ddof=1) / math.sqrt(len(padded))
    return max(-1, float(padded.mean() - spread)), min(1, float(padded.mean() + spread))


def _student(freedom: int, confidence: float) -> float:
    """The two-sided point, by Fisher's expansion."""
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return float(sum(term / freedom**power for power, term in enumerate(terms)))


def confusion(labels: Ints, predicted: Ints, size: int) -> Ints:
    """A row for each label, and a column for each answer."""
    return np.bincount(labels * size + predicted, minlength=size * size).reshape(size, size)


@dataclass(frozen=True)
class ClassFigures:
    labelled: int
    precision: float | None
    recall: float | None
    f1: float | None


def class_figures(matrix: Ints) -> list[ClassFigures]:
    counts = zip(matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0), strict=True)
    return [
        ClassFigures(int(true), ratio(hits, said), ratio(hits, true), ratio(2 * hits, true + said))
        for hits, true, said in counts
    ]


def macro(figures: list[float | None]) -> float | None:
    return mean(np.array([figure for figure in figures if figure is not None]))


def confidence_bins(confidence: Floats) -> Ints:
    """Open below and closed above; 0 joins the first."""
    bins: Ints = np.ceil(np.round(confidence * BINS, DECIMALS - 3)).astype(np.int64) - 1
    return np.clip(bins, 0, BINS - 1)


@dataclass(frozen=True)
class Bin:
    place: int
    count: int
    confidence: float
    accuracy: float


def reliability(confidence: Floats, is_right: Flags) -> list[Bin]:
    bins = confidence_bins(confidence)
    counts, sure, right = (
        np.bincount(bins, w, BINS).tolist() for w in (None, confidence, is_right)
    )
    return [
        Bin(n, count, sure[n] / count, right[n] / count) for n, count in enumerate(counts) if count
    ]


def ece(bins: list[Bin]) -> float | None:
    gaps = sum(one.count * abs(one.accuracy - one.confidence) for one in bins)
    return ratio(gaps, sum(one.count for one in bins))


@dataclass(frozen=True)
class Curve:
    """For each distinct value, from the highest: how many at or above it are true, and false."""

    values: Floats
    true: Ints
    false: Ints

    @staticmethod
    def of(values: Floats, is_true: Flags) -> "Curve":
        distinct, places = np.unique(values, return_inverse=True)
        true, false = (
            np.bincount(places[chosen], minlength=len(distinct))[::-1].cumsum()
            for chosen in (is_true, ~is_true)
        )
        return Curve(distinct[::-1], true, false)

    @property
    def has_both(self) -> bool:
        return bool(len(self.values) and self.true[-1] and self.false[-1])

    @property
    def precision(self) -> Floats:
        return self.true / (self.true + self.false)

    @property
    def recall(self) -> Floats:
        return self.true / float(self.true[-1])

    @property
    def false_alarms(self) -> Floats:
        return self.false / float(self.false[-1])

    @property
    def auroc(self) -> float | None:
        if not self.has_both:
            return None
        return float(np.trapezoid(np.append(0, self.recall), np.append(0, self.false_alarms)))

    @property
    def average_precision(self) -> float | None:
        if not self.has_both:
            return None
        return float(np.diff(self.recall, prepend=0) @ self.precision)
