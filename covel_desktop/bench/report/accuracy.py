"""How often a model is right, over all cases and over the high-risk ones."""

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.cases.labels import HIGH_RISK, labels_of
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report.parts import (
    Bar,
    Bars,
    Section,
    Subset,
    Tile,
    Tiles,
    Tone,
    interval_text,
    share_text,
)
from covel_desktop.bench.runs.records import COMPLETED
from covel_desktop.i18n import sentences, shorten, tr, tr_count

_MOST_CLASSES = 40
_RANKS_WELL = 0.75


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
    is_weak = answers.interval[0] <= answers.baseline
    if not is_weak:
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
        tr("It does rank the cases well, so a threshold other than 0.5 may do much better.")
        if is_weak and answers.yes_curve and (answers.yes_curve.auroc or 0) >= _RANKS_WELL
        else "",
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
            tr("unanswered calls count as wrong"),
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
    if run.snapshot.is_whole_task(question):
        missing = missing[:0]
        reading = tr("Of {count:,} calls on them, {wrong:,} failed.", count=len(risky), wrong=wrong)

    def bar(label: str, answers: Answers, more: Ints) -> Bar:
        subset = Subset(label, lambda: np.concatenate([more, wrong_first(answers)]))
        text = f"{share_text(answers.accuracy)} · {len(answers):,}"
        tone: Tone = "plain" if answers is others else "bad" if wrong or len(missing) else "good"
        return Bar(label, answers.accuracy or 0, text, subset, answers.interval, tone)

    bars = [bar(title, risky, missing), bar(tr("All others"), others, missing[:0])]
    return Section("high-risk", title, reading, [Bars(title, bars)], bool(wrong or len(missing)))
