"""Where a model is weakest, and whether it answers the same way twice."""

import numpy as np

from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.slices import FEWEST_TO_RANK, Division, Slice, worst_first
from covel_desktop.bench.report.accuracy import wrong_first
from covel_desktop.bench.report.parts import Bar, Bars, Section, Subset, Tone, share_text
from covel_desktop.i18n import sentences, shorten, tr

MOST_SLICES = 15


def slices_section(answers: Answers, divisions: list[Division]) -> Section:
    slices, title = worst_first(answers, divisions, MOST_SLICES), tr("Slices, worst first")
    if not slices:
        reading = tr(
            "The cases are all of one kind, language and length. Add a column to slice by."
        )
        return Section("slices", title, reading)
    overall, worst = answers.accuracy or 0, slices[0]

    def is_clear(one: Slice) -> bool:
        return one.cases >= FEWEST_TO_RANK and one.interval[1] < overall

    def bar(one: Slice) -> Bar:
        name = one.division.name(one.group)
        subset = Subset(
            name,
            lambda: wrong_first(answers.where(one.division.groups[answers.cases] == one.group)),
        )
        tone: Tone = (
            "bad" if is_clear(one) else "accent" if one.cases >= FEWEST_TO_RANK else "plain"
        )
        text = f"{share_text(one.accuracy)} · {one.answers:,}"
        return Bar(name, one.accuracy, text, subset, one.interval, tone)

    reading = sentences(
        tr(
            "The weakest is “{name}”, with {share} against {overall} overall.",
            name=shorten(worst.division.name(worst.group), 60),
            share=share_text(worst.accuracy),
            overall=share_text(overall),
        ),
        tr("Red ones are below the whole by more than chance explains.")
        if any(map(is_clear, slices))
        else tr("With this many cases, that may be chance."),
        tr("Slices of under {count} cases are grey, and come last.", count=FEWEST_TO_RANK)
        if slices[-1].cases < FEWEST_TO_RANK
        else "",
    )
    return Section("slices", title, reading, [Bars(title, [*map(bar, slices)])])


def flips_section(answers: Answers) -> Section:
    (repeated, flipped), title = answers.flips, tr("Flips across repeats")
    reading = tr(
        "Of {count:,} cases that were answered more than once, {flipped:,} got differing answers.",
        count=int(repeated.sum()),
        flipped=int(flipped.sum()),
    )

    def bar(label: str, has_flipped: bool) -> Bar:
        chosen = repeated & (flipped == has_flipped)
        some = answers.where(chosen[answers.cases])
        subset = Subset(label, lambda: some.rows[np.argsort(some.cases, kind="stable")])
        share = chosen.sum() / max(1, repeated.sum())
        return Bar(
            label, share, f"{chosen.sum():,}", subset, tone="bad" if has_flipped else "plain"
        )

    return Section(
        "flips", title, reading, [Bars(title, [bar(tr("Flipped"), True), bar(tr("Steady"), False)])]
    )
