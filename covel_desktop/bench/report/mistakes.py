"""Which answers a model gets wrong, and by how much."""

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.cases.labels import labels_of
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.statistics import class_figures, macro
from covel_desktop.bench.report.accuracy import wrong_first
from covel_desktop.bench.report.parts import (
    Bar,
    Bars,
    Cell,
    Grid,
    Section,
    Subset,
    Tile,
    Tiles,
    decimal_text,
    share_text,
)
from covel_desktop.i18n import sentences, shorten, tr

_MOST_IN_MATRIX = 16
_MOST_CLASSES = 40


def confusion_section(answers: Answers) -> Section:
    matrix, titles = answers.confusion, labels_of(answers.question).titles
    errors = matrix * (1 - np.eye(len(matrix), dtype=np.int64))
    label, answer = divmod(int(errors.argmax()), len(matrix))
    reading = tr("It made no mistakes.")
    if errors.any():
        reading = tr(
            "Its commonest mistake is answering “{answer}” when the label is “{label}” "
            "({count:,}).",
            answer=shorten(titles[answer], 30),
            label=shorten(titles[label], 30),
            count=int(errors.max()),
        )
    used = np.flatnonzero(matrix.sum(axis=0) + matrix.sum(axis=1))
    troubled = used[np.argsort(-(errors.sum(axis=0) + errors.sum(axis=1))[used], kind="stable")]
    shown = np.sort(troubled[:_MOST_IN_MATRIX]).tolist()
    if len(shown) < len(used):
        most = tr("Only the {count} with the most mistakes are shown.", count=len(shown))
        reading = sentences(reading, most)

    def cell(label: int, answer: int) -> Cell:
        count = int(matrix[label, answer])
        subset = Subset(
            tr(
                "Labelled “{label}”, answered “{answer}”",
                label=titles[label],
                answer=titles[answer],
            ),
            lambda: wrong_first(
                answers.where((answers.labels == label) & (answers.predicted == answer))
            ),
        )
        shade = count / max(1, matrix[label].sum())
        if not count:
            return Cell("·")
        return Cell(
            f"{count:,}", subset, 0.15 + 0.85 * shade, "accent" if label == answer else "bad"
        )

    header = [tr("Label ↓  Answer →"), *(titles[place] for place in shown)]
    rows = [[Cell(titles[label]), *(cell(label, answer) for answer in shown)] for label in shown]
    title = tr("Confusion matrix")
    return Section("confusion", title, reading, [Grid(title, header, rows)])


def classes_section(answers: Answers) -> Section:
    figures, titles = class_figures(answers.confusion), labels_of(answers.question).titles
    order = sorted(
        (n for n, one in enumerate(figures) if one.f1 is not None), key=lambda n: figures[n].f1 or 0
    )

    def row(place: int) -> list[Cell]:
        one, name = figures[place], titles[place]

        def subset(title: str, *columns: Ints) -> Subset:
            return Subset(
                title,
                lambda: wrong_first(answers.where(np.any([c == place for c in columns], axis=0))),
            )

        labelled = subset(tr("Labelled “{label}”", label=name), answers.labels)
        said = subset(tr("Answered “{answer}”", answer=name), answers.predicted)
        either = subset(name, answers.labels, answers.predicted)
        return [
            Cell(name),
            Cell(f"{one.labelled:,}", labelled),
            Cell(share_text(one.precision), said, (one.precision or 0) / 2),
            Cell(share_text(one.recall), labelled, (one.recall or 0) / 2),
            Cell(share_text(one.f1), either, (one.f1 or 0) / 2),
        ]

    means = (
        macro([getattr(one, name) for one in figures]) for name in ("precision", "recall", "f1")
    )
    everything = Subset(tr("Labelled answers"), lambda: wrong_first(answers))
    last = [
        Cell(tr("Average")),
        *(Cell(t, everything) for t in (f"{len(answers):,}", *map(share_text, means))),
    ]
    reading = sentences(
        tr(
            "Precision: when it gives this answer, how often it is right. "
            "Recall: how many of the cases with this label it finds. F1 is low if either is."
        ),
        tr("It is weakest on “{label}”.", label=shorten(titles[order[0]], 30))
        if not answers.is_right.all()
        else "",
    )
    title, header = tr("Each answer"), ["", tr("Labelled"), tr("Precision"), tr("Recall"), "F1"]
    return Section(
        "classes", title, reading, [Grid(title, header, [*map(row, order[:_MOST_CLASSES]), last])]
    )


def score_error_section(answers: Answers) -> Section:
    steps = answers.predicted - answers.labels

    def bar(step: int, count: int) -> Bar:
        label = tr("Exactly right")
        if step:
            label = (
                tr("{count} too high", count=step)
                if step > 0
                else tr("{count} too low", count=-step)
            )
        subset = Subset(label, lambda: answers.rows[steps == step])
        return Bar(
            label, count / len(steps), f"{count:,}", subset, tone="plain" if step else "accent"
        )

    lean = float((answers.values - answers.labels).mean())
    reading = sentences(
        tr(
            "On average the score is {error:.2f} levels from the label; {share} are within one "
            "level.",
            error=answers.mean_error,
            share=share_text(float((abs(steps) <= 1).mean())),
        ),
        tr("It runs {lean:.2f} high.", lean=lean) if lean > 0.1 else "",
        tr("It runs {lean:.2f} low.", lean=-lean) if lean < -0.1 else "",
    )
    title = tr("Mean error")
    furthest = Subset(
        tr("Furthest from the label"),
        lambda: answers.rows[np.argsort(-abs(answers.values - answers.labels))],
    )
    tiles = Tiles([Tile(title, decimal_text(answers.mean_error), tr("in levels"), furthest)])
    found = (one.tolist() for one in np.unique(steps, return_counts=True))
    return Section("error", title, reading, [tiles, Bars(title, [*map(bar, *found)])])
