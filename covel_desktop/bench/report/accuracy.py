"""How often a model is right, and what it gets wrong."""

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.cases.labels import HIGH_RISK, labels_of
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.metrics.statistics import class_figures, macro
from covel_desktop.bench.report.parts import (
    Bar,
    Bars,
    Cell,
    Grid,
    Section,
    Subset,
    Tile,
    Tiles,
    Tone,
    decimal_text,
    interval_text,
    share_text,
)
from covel_desktop.bench.runs.records import COMPLETED
from covel_desktop.i18n import sentences, shorten, tr, tr_count

_MOST_IN_MATRIX = 16
_MOST_CLASSES = 40


def wrong_first(answers: Answers) -> Ints:
    """The surest mistakes lead."""
    return answers.rows[np.lexsort((-np.nan_to_num(answers.confidence), answers.is_right))]


def unanswered_note(standing: Standing, question: str) -> str:
    missing = len(standing.labelled_rows(question)) - len(standing.answers(question).labelled)
    if not missing:
        return ""
    return tr_count(
        "{count:,} labelled call gave no answer and is left out.",
        "{count:,} labelled calls gave no answer and are left out.",
        missing,
    )


def accuracy_section(standing: Standing, question: str) -> Section:
    every, title = standing.answers(question), tr("Accuracy")
    answers, titles = every.labelled, labels_of(every.question).titles
    if answers.interval is None or answers.accuracy is None or answers.baseline is None:
        return _without_labels(standing, question)
    commonest = shorten(titles[answers.commonest], 30)
    figures = {"share": share_text(answers.baseline), "label": commonest}
    if answers.interval[0] > answers.baseline:
        against = tr("That clearly beats always guessing “{label}”, which gets {share}.", **figures)
    elif answers.accuracy > answers.baseline:
        against = tr("That is not clearly above always guessing “{label}” ({share}).", **figures)
    else:
        against = tr("Always guessing “{label}” would do as well or better: {share}.", **figures)
    reading = sentences(
        tr(
            "It got {right:,} of {count:,} answers right. "
            "On more cases like these, expect {interval}.",
            right=int(answers.is_right.sum()),
            count=len(answers),
            interval=interval_text(answers.interval),
        ),
        against,
        tr("The interval counts each of the {count:,} cases once.", count=answers.case_count)
        if answers.case_count < len(answers)
        else "",
        unanswered_note(standing, question),
    )
    everything = Subset(tr("Labelled answers"), lambda: wrong_first(answers))
    wrong = Subset(tr("Wrong answers"), lambda: wrong_first(answers.where(~answers.is_right)))
    guessed = Subset(
        tr("Labelled “{label}”", label=commonest),
        lambda: answers.rows[answers.labels == answers.commonest],
    )
    unsuccessful = Subset(
        tr("Wrong, or with no answer"),
        lambda: np.setdiff1d(standing.labelled_rows(question), answers.rows[answers.is_right]),
    )
    tiles = [
        Tile(title, share_text(answers.accuracy), interval_text(answers.interval), everything),
        Tile(
            tr("Wrong answers"),
            f"{(~answers.is_right).sum():,}",
            tr("of {count:,}", count=len(answers)),
            wrong,
        ),
        Tile(
            tr("Task success"),
            share_text(standing.task_success(question)),
            tr("no answer counts as wrong"),
            unsuccessful,
        ),
    ]
    bars = [
        Bar(
            standing.candidate.name, answers.accuracy, tiles[0].value, everything, answers.interval
        ),
        Bar(
            tr("Always “{label}”", label=commonest),
            answers.baseline,
            figures["share"],
            guessed,
            tone="plain",
        ),
    ]
    is_weak = answers.interval[0] <= answers.baseline
    return Section("accuracy", title, reading, [Tiles(tiles), Bars(title, bars)], is_weak)


def _without_labels(standing: Standing, question: str) -> Section:
    answers = standing.answers(question)
    if not len(answers):
        reading = tr("No call gave an answer, so there is nothing to measure.")
        return Section("accuracy", tr("Accuracy"), reading, is_warning=True)
    titles, counts = labels_of(answers.question).titles, np.bincount(answers.predicted)

    def bar(place: int) -> Bar:
        title = tr("Answered “{answer}”", answer=titles[place])
        subset = Subset(title, lambda: answers.rows[answers.predicted == place])
        return Bar(titles[place], counts[place] / len(answers), f"{counts[place]:,}", subset)

    order = np.argsort(-counts, kind="stable")[:_MOST_CLASSES].tolist()
    reading = tr(
        "No answered case has a label for this question, so there is no accuracy. "
        "This is what the model said. Labels can be added afterwards, with no new calls."
    )
    bars = Bars(tr("Answers"), [bar(place) for place in order if counts[place]])
    return Section("accuracy", tr("Accuracy"), reading, [bars])


def high_risk_section(standing: Standing, question: str) -> Section:
    run, title = standing.run, tr("High-risk cases")
    is_risky = run.facts.kinds == HIGH_RISK
    if not is_risky.any():
        reading = tr("No case is marked high-risk. Mark those where a mistake would do real harm.")
        return Section("high-risk", title, reading)
    every, rows = standing.answers(question).labelled, standing.rows[is_risky[standing.cases]]
    risky, others = (every.where(is_risky[every.cases] == side) for side in (True, False))
    missing, wrong = rows[run.records.outcomes[rows] != COMPLETED], int((~risky.is_right).sum())
    reading = tr(
        "Of {count:,} labelled answers on high-risk cases, {wrong:,} were wrong. "
        "Calls on them that gave no answer: {missing:,}.",
        count=len(risky),
        wrong=wrong,
        missing=len(missing),
    )

    def bar(label: str, answers: Answers, more: Ints) -> Bar:
        subset = Subset(label, lambda: np.concatenate([more, wrong_first(answers)]))
        text = f"{share_text(answers.accuracy)} · {len(answers):,}"
        tone: Tone = "plain" if answers is others else "bad" if wrong or len(missing) else "good"
        return Bar(label, answers.accuracy or 0, text, subset, answers.interval, tone)

    bars = [bar(title, risky, missing), bar(tr("All others"), others, missing[:0])]
    return Section("high-risk", title, reading, [Bars(title, bars)], bool(wrong or len(missing)))


def mistakes_section(answers: Answers) -> Section:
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
