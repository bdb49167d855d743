"""A comparison in words and charts."""

from collections.abc import Iterator

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.cases.labels import HIGH_RISK
from covel_desktop.bench.metrics.comparison import Comparison, Pairs, Verdict
from covel_desktop.bench.metrics.slices import FEWEST_TO_RANK, usual_divisions
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report.groups import MOST_SLICES
from covel_desktop.bench.report.parts import (
    Bar,
    Bars,
    Part,
    Section,
    Subset,
    Tile,
    Tiles,
    Tone,
    points_text,
    share_text,
)
from covel_desktop.i18n import listing, mark, sentences, tr

_VERDICTS = {
    Verdict.BETTER: mark("Better"),
    Verdict.WORSE: mark("Worse"),
    Verdict.NOT_PROVEN: mark("Not proven better"),
}
_TONES: dict[Verdict, Tone] = {
    Verdict.BETTER: "good",
    Verdict.WORSE: "bad",
    Verdict.NOT_PROVEN: "plain",
}
_MOST_GROUPS = 200


def comparison_sections(comparison: Comparison) -> Iterator[Section]:
    yield _verdict_section(comparison)
    pairs, facts = comparison.answered, comparison.challenger.run.facts
    risky = pairs.where(facts.kinds[pairs.cases] == HIGH_RISK)
    if len(risky):
        title = tr("High-risk cases")
        reading = _counts_text(risky)
        bars = _change_bars(comparison, title, {title: risky})
        yield Section("high-risk", title, reading, [bars], bool(len(risky.regressed)))
    if slices := sliced(comparison):
        title = tr("Slices, worst first")
        reading = tr(
            "The change in each slice, with its interval; then how many cases were fixed and how "
            "many regressed. Among many slices, one may stand out by chance."
        )
        shown = dict(list(slices.items())[:MOST_SLICES])
        yield Section("slices", title, reading, [_change_bars(comparison, title, shown)])


def fairness_text(*, is_tuned: bool) -> str:
    if is_tuned:
        return tr("A tuned comparison: the prompts or budgets differ, as well as the models.")
    return tr("A fixed comparison: the same prompt, schema and budget for every model.")


def sliced(comparison: Comparison) -> dict[str, Pairs]:
    """Worst first. Of a column with very many values, only the largest slices."""
    pairs, found = comparison.answered, {}
    for division in usual_divisions(comparison.challenger.run.facts):
        groups = division.groups[pairs.cases]
        counts = np.bincount(groups)
        for group in np.argsort(-counts, kind="stable")[:_MOST_GROUPS].tolist():
            if counts[group]:
                found[division.name(group)] = pairs.where(groups == group)
    return dict(sorted(found.items(), key=lambda one: (len(one[1]) < FEWEST_TO_RANK, one[1].gain)))


def _counts_text(pairs: Pairs) -> str:
    return tr(
        "Of {count:,} cases that both answered, {fixed:,} were fixed and {regressed:,} regressed.",
        count=len(pairs),
        fixed=len(pairs.fixed),
        regressed=len(pairs.regressed),
    )


def _subset(comparison: Comparison, title: str, *cases: Ints) -> Subset:
    def rows() -> Ints:
        answers = comparison.challenger.answers(comparison.question)
        return np.concatenate([answers.rows[np.isin(answers.cases, some)] for some in cases])

    return Subset(title, rows)


def _changed_first(comparison: Comparison, title: str, pairs: Pairs) -> Subset:
    return _subset(comparison, title, pairs.regressed, pairs.fixed, pairs.cases[pairs.changes == 0])


def _change_bars(comparison: Comparison, name: str, slices: dict[str, Pairs]) -> Bars:
    bars = [
        Bar(
            label,
            pairs.gain,
            f"{points_text(pairs.gain)} · ↑{len(pairs.fixed):,} ↓{len(pairs.regressed):,}",
            _changed_first(comparison, label, pairs),
            pairs.interval,
            _TONES[comparison.verdict if pairs is comparison.answered else pairs.verdict],
        )
        for label, pairs in slices.items()
    ]
    # The interval of a tiny slice would flatten all the others.
    telling = [one for one in slices.values() if len(one) >= FEWEST_TO_RANK] or slices.values()
    reach = max(abs(end) for one in telling for end in (one.gain, *one.interval))
    return Bars(name, bars, -reach, reach)


def _verdict_section(comparison: Comparison) -> Section:
    pairs, verdict, base, new = (
        comparison.answered,
        comparison.verdict,
        comparison.base,
        comparison.challenger,
    )
    low, high = pairs.interval
    if verdict is not pairs.verdict:
        why = tr("Once its calls with no answer count as wrong, the lead is no longer clear.")
    elif verdict is Verdict.NOT_PROVEN:
        why = tr("That includes zero, so the difference may be chance.")
    else:
        why = tr("That is more than chance explains.")
    left_out = int((new.run.labels(comparison.question) >= 0).sum()) - len(pairs)
    asked = [one.run.snapshot.questions.get(comparison.question) for one in (base, new)]
    reading = sentences(
        _counts_text(pairs),
        tr(
            "The true change is likely between {low} and {high}.",
            low=points_text(low),
            high=points_text(high),
        ),
        why,
        tr("Their states differ, so the cases were paired by their “id” column.")
        if comparison.is_paired_by_id
        else "",
        tr("Labelled cases left out, since one or both gave no answer: {count:,}.", count=left_out)
        if left_out
        else "",
        tr("The question's wording differs between them.")
        if str(asked[0]) != str(asked[1]) and not new.scorecard
        else "",
        fairness_text(is_tuned=comparison.is_tuned) if new.scorecard else "",
    )
    everything = _changed_first(comparison, tr("Cases that both answered"), pairs)

    def who(side: Standing) -> str:
        return f"#{side.run.entry.id} {side.candidate.name} · {listing([*side.versions], 2)}"

    tiles = [
        Tile(tr("Before"), share_text(float(pairs.before.mean())), who(base), everything),
        Tile(tr("After"), share_text(float(pairs.after.mean())), who(new), everything),
        Tile(
            tr("Fixed"), f"{len(pairs.fixed):,}", "", _subset(comparison, tr("Fixed"), pairs.fixed)
        ),
        Tile(
            tr("Regressed"),
            f"{len(pairs.regressed):,}",
            "",
            _subset(comparison, tr("Regressed"), pairs.regressed),
        ),
    ]
    is_whole = new.run.snapshot.is_whole_task(comparison.question)
    title = tr("Change in success") if is_whole else tr("Change in accuracy")
    parts: list[Part] = [Tiles(tiles), _change_bars(comparison, title, {title: pairs})]
    return Section("verdict", tr(_VERDICTS[verdict]), reading, parts, verdict is Verdict.WORSE)
