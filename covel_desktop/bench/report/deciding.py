"""What a threshold would do, in words and charts."""

import math

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.statistics import Curve
from covel_desktop.bench.metrics.thresholds import FEWEST_CASES, FEWEST_OF_A_SIDE, Part
from covel_desktop.bench.report.parts import (
    Cell,
    Dot,
    Grid,
    Plot,
    Subset,
    interval_text,
    share_text,
)
from covel_desktop.bench.report.probabilities import line_through
from covel_desktop.i18n import sentences, tr
from covel_desktop.playground.thresholds import Threshold


def too_few_text(choosing: Part, held_out: Part) -> str:
    if not (choosing.is_too_small or held_out.is_too_small):
        return ""
    if min(choosing.cases, held_out.cases) >= FEWEST_CASES:
        return tr(
            "There are too few cases of one label to trust this. "
            "Each half needs at least {least} yes and {least} no.",
            least=FEWEST_OF_A_SIDE,
        )
    return tr(
        "There are too few cases to trust this: {choosing:,} to choose on and {held_out:,} "
        "held out. Each half needs at least {least}.",
        choosing=choosing.cases,
        held_out=held_out.cases,
        least=FEWEST_CASES,
    )


def held_out_text(part: Part, threshold: Threshold) -> str:
    split = part.split(threshold)
    if split.accuracy is None:
        return tr("On the held-out cases it would decide nothing.")
    decided = tr(
        "On the held-out cases it decides {coverage}, and {accuracy} of those rightly "
        "({interval}).",
        coverage=share_text(split.coverage),
        accuracy=share_text(split.accuracy),
        interval=interval_text(part.interval(split.accuracy, split.decided)),
    )
    if not part.is_boolean or split.precision is None:
        return decided
    yes = tr(
        "A yes is right {precision} of the time ({interval}).",
        precision=share_text(split.precision),
        interval=interval_text(part.interval(split.precision, split.right_yes + split.wrong_yes)),
    )
    return sentences(decided, yes)


def halves_grid(choosing: Part, held_out: Part, threshold: Threshold) -> Grid:
    rows = [_row(tr("Chosen on"), choosing, threshold), _row(tr("Held out"), held_out, threshold)]
    return Grid(tr("What it would do"), ["", *list(rows[0])[1:]], [[*row.values()] for row in rows])


def _row(name: str, part: Part, threshold: Threshold) -> dict[str, Cell]:
    split, (no_until, yes_from) = part.split(threshold), part.cuts(threshold)
    yes, no, every = slice(yes_from, None), slice(0, no_until), slice(None)

    def cell(title: str, text: str, *spans: tuple[slice, bool | None]) -> tuple[str, Cell]:
        def rows() -> Ints:
            return np.concatenate(
                [part.rows[at][part.is_true[at] != unwanted] for at, unwanted in spans]
            )

        return title, Cell(text, Subset(f"{name} · {title}", rows))

    decided = (yes, True), (no, False), (yes, False), (no, True)
    cells = [
        cell(tr("Answers"), f"{len(part):,}", (every, None)),
        cell(tr("Coverage"), share_text(split.coverage), *decided),
        cell(tr("Accuracy"), share_text(split.accuracy), *decided),
        cell(tr("Unsure"), f"{split.unsure:,}", (slice(no_until, yes_from), None)),
    ]
    if part.is_boolean:
        cells += [
            cell(tr("Precision"), share_text(split.precision), (yes, True), (yes, False)),
            cell(tr("Recall"), share_text(split.recall), (every, False)),
            cell(tr("Wrong yes"), f"{split.wrong_yes:,}", (yes, True)),
            cell(tr("Wrong no"), f"{split.wrong_no:,}", (no, False)),
        ]
    else:
        cells.append(cell(tr("Let through"), f"{split.wrong_yes:,}", (yes, True)))
    return {"": Cell(name), **dict(cells)}


def coverage_plot(answers: Answers) -> Plot:
    """Accuracy, as the least sure answers are set aside."""
    given = answers.with_probabilities
    curve: Curve = given.confidence_curve
    coverage, accuracy = (curve.true + curve.false) / len(given), curve.precision

    def dot(least: float, place: int) -> Dot:
        text = tr(
            "At least {least} sure: {coverage} decided, {accuracy} right",
            least=share_text(least),
            coverage=share_text(coverage[place]),
            accuracy=share_text(accuracy[place]),
        )
        subset = Subset(text, lambda: given.rows[given.confidence >= least])
        return Dot((coverage[place], accuracy[place]), text, subset=subset)

    above = {
        least: int((curve.values >= least).sum()) for least in (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
    }
    return Plot(
        tr("Coverage against accuracy"),
        tr("Coverage"),
        tr("Accuracy"),
        line_through(coverage, accuracy),
        [dot(least, count - 1) for least, count in above.items() if count],
        y_from=min(0.8, math.floor(5 * accuracy.min()) / 5),
    )
