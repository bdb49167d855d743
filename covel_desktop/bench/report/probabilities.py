"""Whether a model's probabilities can be believed, and how well they rank the cases."""

import numpy as np

from covel_desktop.bench.cases.labels import labels_of
from covel_desktop.bench.metrics.answers import SURE, Answers
from covel_desktop.bench.metrics.statistics import BINS, Bin, Curve, confidence_bins
from covel_desktop.bench.report.accuracy import wrong_first
from covel_desktop.bench.report.parts import (
    Cell,
    Dot,
    Grid,
    Plot,
    Point,
    Section,
    Subset,
    Tile,
    Tiles,
    decimal_text,
    share_text,
)
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.records import Floats
from covel_desktop.i18n import sentences, shorten, tr

_MOST_POINTS = 300
_MOST_EXAMPLES = 5
_WELL_CALIBRATED = 0.05


def line_through(xs: Floats, ys: Floats) -> list[Point]:
    kept = np.unique(np.linspace(0, len(xs) - 1, _MOST_POINTS).round().astype(int))
    return list(zip(xs[kept].tolist(), ys[kept].tolist(), strict=True))


def calibration_section(answers: Answers) -> Section:
    given, title = answers.with_probabilities, tr("Can the probabilities be believed?")
    if (ece := answers.ece) is None:
        reading = tr(
            "The model gave no probabilities, so there is no Brier score, ECE or threshold."
        )
        return Section("calibration", title, reading)
    lean = float(given.confidence.mean()) - (given.accuracy or 0)
    if ece <= _WELL_CALIBRATED:
        verdict = tr("That is close enough to take them at their word.")
    elif abs(lean) < ece / 2:
        verdict = tr("Choose a threshold from measured results, not from the number itself.")
    else:
        verdict = (
            tr("It is too sure of itself.")
            if lean > 0
            else tr("It is right more often than it says.")
        )
    reading = sentences(
        tr(
            "What it says and how often it is right differ by {points:.1f} points on average.",
            points=100 * ece,
        ),
        verdict,
        tr("{count:,} answers had no probabilities.", count=len(answers) - len(given))
        if len(given) < len(answers)
        else "",
    )

    def dot(one: Bin) -> Dot:
        span = f"{share_text(one.place / BINS)}–{share_text((one.place + 1) / BINS)}"
        text = tr(
            "Said {span}: {share} of {count:,} right",
            span=span,
            share=share_text(one.accuracy),
            count=one.count,
        )
        subset = Subset(
            text, lambda: wrong_first(given.where(confidence_bins(given.confidence) == one.place))
        )
        return Dot((one.confidence, one.accuracy), text, one.count / len(given), subset)

    worst = Subset(
        tr("Furthest from the label"), lambda: given.rows[np.argsort(-given.squared_errors)]
    )
    best_is_zero = tr("0 is perfect")
    tiles = [
        Tile(tr("Brier score"), decimal_text(answers.brier), best_is_zero, worst),
        Tile(tr("Calibration error (ECE)"), decimal_text(ece), best_is_zero, worst),
    ]
    dots = [*map(dot, answers.reliability)]
    plot = Plot(
        tr("Reliability"),
        tr("Probability that it gave"),
        tr("Accuracy"),
        [one.at for one in dots],
        dots,
        ((0, 0), (1, 1)),
        key=tr("Dots below the dashed line are overconfident; a larger dot holds more answers."),
    )
    return Section("calibration", title, reading, [Tiles(tiles), plot])


def ranking_section(answers: Answers, curve: Curve) -> Section:
    title = tr("Telling yes from no")
    if curve.auroc is None:
        return Section("ranking", title, tr("This needs cases of both labels."))
    reading = tr(
        "Given one yes case and one no case, it puts the yes case higher {share} of the time; "
        "a coin gets 50%. This does not depend on the threshold.",
        share=share_text(curve.auroc),
    )
    precision, recall, alarms = curve.precision, curve.recall, curve.false_alarms

    def dots(xs: Floats, ys: Floats) -> list[Dot]:
        def dot(threshold: float, place: int) -> Dot:
            text = tr(
                "Yes from {threshold}: precision {precision}, recall {recall}, false alarms "
                "{alarms}",
                threshold=threshold,
                precision=share_text(precision[place]),
                recall=share_text(recall[place]),
                alarms=share_text(alarms[place]),
            )
            subset = Subset(text, lambda: wrong_first(answers.where(answers.values >= threshold)))
            return Dot((xs[place], ys[place]), text, subset=subset)

        above = {t: int((curve.values >= t).sum()) for t in (0.1, 0.3, 0.5, 0.7, 0.9)}
        return [dot(threshold, count - 1) for threshold, count in above.items() if count]

    ranked = Subset(
        tr("From the likeliest yes down"), lambda: answers.rows[np.argsort(-answers.values)]
    )
    share_of_yes = float((answers.labels == 1).mean())
    tiles = [
        Tile(tr("Area under ROC"), decimal_text(curve.auroc), tr("1 is perfect"), ranked),
        Tile(
            tr("Average precision"),
            decimal_text(curve.average_precision),
            tr("1 is perfect"),
            ranked,
        ),
    ]
    roc = Plot(
        "ROC",
        tr("False alarms"),
        tr("Recall"),
        [(0, 0), *line_through(alarms, recall)],
        dots(alarms, recall),
        ((0, 0), (1, 1)),
        key=tr("The dots are thresholds from 0.1 to 0.9, and the dashed line is guessing."),
    )
    trade = Plot(
        tr("Precision and recall"),
        tr("Recall"),
        tr("Precision"),
        line_through(recall, precision),
        dots(recall, precision),
        ((0, share_of_yes), (1, share_of_yes)),
    )
    return Section("ranking", title, reading, [Tiles(tiles), roc, trade])


def confident_section(run_id: int, answers: Answers) -> Section:
    wrong, title = answers.where(answers.is_confidently_wrong), tr("Confident but wrong")
    if not len(wrong):
        reading = tr(
            "No wrong answer had a probability of {share} or more.", share=share_text(SURE)
        )
        return Section("confident", title, reading)
    reading = tr(
        "Wrong answers with a probability of {share} or more: {count:,}. "
        "A threshold will hardly catch these. Check the label first, then the wording.",
        share=share_text(SURE),
        count=len(wrong),
    )
    order = np.argsort(-wrong.confidence, kind="stable")
    _, firsts = np.unique(wrong.cases[order], return_index=True)
    places = order[np.sort(firsts)[:_MOST_EXAMPLES]]
    states = store.state_beginnings(run_id, wrong.cases[places].tolist())
    titles = labels_of(answers.question).titles

    def row(place: int) -> list[Cell]:
        subset = Subset(title, lambda: wrong.rows[place : place + 1])
        texts = (
            shorten(" ".join(states.get(wrong.cases[place], "").split()), 80),
            titles[wrong.labels[place]],
            titles[wrong.predicted[place]],
            share_text(wrong.confidence[place]),
        )
        return [Cell(text, subset) for text in texts]

    everything = Subset(title, lambda: wrong.rows[order])
    tile = Tile(title, f"{len(wrong):,}", tr("of {count:,}", count=len(answers)), everything)
    header = [tr("State"), tr("Label"), tr("Answer"), tr("Probability")]
    return Section(
        "confident", title, reading, [Tiles([tile]), Grid(title, header, [*map(row, places)])]
    )
