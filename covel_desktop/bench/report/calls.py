"""How the calls themselves went: their outcomes, their speed and their cost."""

import json

import numpy as np

from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report.parts import NOTHING, Bar, Bars, Section, Subset, Tile, Tiles, Tone
from covel_desktop.bench.runs import store
from covel_desktop.contract.errors import Outcome
from covel_desktop.gateway.costs import Cost
from covel_desktop.i18n import sentences, tr
from covel_desktop.playground.inspection import OUTCOME_LABELS
from covel_desktop.playground.readings import cost_text, duration

_LATENCY_EDGES = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30)
_TROUBLES = (Outcome.FAILED, Outcome.INCOMPLETE, Outcome.REFUSED)


def outcomes_section(standing: Standing) -> Section:
    records, counts, total = standing.run.records, standing.outcomes, len(standing.rows)

    def bar(outcome: Outcome) -> Bar:
        label, count = tr(OUTCOME_LABELS[outcome]), counts[outcome]
        subset = Subset(label, lambda: standing.with_outcome(outcome)) if count else None
        tone: Tone = (
            "good" if outcome is Outcome.COMPLETED else "bad" if outcome in _TROUBLES else "plain"
        )
        return Bar(label, count / max(1, total), f"{count:,}", subset, tone=tone)

    troubled = np.concatenate([standing.with_outcome(outcome) for outcome in _TROUBLES])
    example = ""
    for record in store.full_records(records.ids[troubled[:1]].tolist()):
        example = tr(
            "One that gave no answer: {message}",
            message=json.loads(record.failures or "")[-1]["message"],
        )
    retries, again = int(records.retries[standing.attempts].sum()), len(standing.attempts) - total
    reading = sentences(
        tr(
            "{done:,} of {total:,} calls gave an answer.",
            done=counts[Outcome.COMPLETED],
            total=total,
        ),
        tr("Not yet asked: {count:,}.", count=standing.not_asked) if standing.not_asked else "",
        tr("Retries along the way: {count:,}.", count=retries) if retries else "",
        tr("Earlier attempts, since made again: {count:,}.", count=again) if again else "",
        tr("An unknown call was sent, but its answer was never stored. It may have been billed.")
        if counts[Outcome.UNKNOWN]
        else "",
        example,
    )
    title = tr("Outcomes")
    return Section(
        "outcomes", title, reading, [Bars(title, [*map(bar, Outcome)])], bool(len(troubled))
    )


def speed_section(standing: Standing) -> Section:
    rows, title = standing.replied, tr("Speed and cost")
    seconds = standing.run.records.seconds[rows]
    median, slow = standing.latency(50) or 0, standing.latency(95) or 0
    places = np.searchsorted(_LATENCY_EDGES, seconds)

    def slower_than(least: float) -> Subset:
        title = tr("{time} or slower", time=duration(least))
        return Subset(title, lambda: rows[np.argsort(-seconds)[: (seconds >= least).sum()]])

    def bar(place: int, count: int) -> Bar:
        label = tr("Over {time}", time=duration(_LATENCY_EDGES[-1]))
        if place < len(_LATENCY_EDGES):
            label = tr("Up to {time}", time=duration(_LATENCY_EDGES[place]))
        return Bar(
            label, count / len(rows), f"{count:,}", Subset(label, lambda: rows[places == place])
        )

    def cost_tile(label: str, cost: Cost | None, note: str, subset: Subset) -> Tile:
        if cost is None:
            return Tile(
                label, NOTHING, tr("cost unknown") if standing.cost is None else note, subset
            )
        figure = cost_text(Cost(cost.dollars, is_estimate=False))
        return Tile(label, figure, tr("an estimate") if cost.is_estimate else note, subset)

    successes = tr("{count:,} fully right", count=len(standing.successes))
    tiles = [
        Tile(tr("Usual time (p50)"), duration(median), "", slower_than(median)),
        Tile(tr("Slow time (p95)"), duration(slow), "", slower_than(slow)),
        cost_tile(
            tr("Cost"), standing.cost, "", Subset(tr("Every attempt"), lambda: standing.attempts)
        ),
        cost_tile(
            tr("Cost per success"),
            standing.cost_per_success,
            successes,
            Subset(successes, lambda: standing.successes),
        ),
    ]
    reading = tr(
        "Half of the answers came within {median}, and 95% within {slow}.",
        median=duration(median),
        slow=duration(slow),
    )
    if not standing.scorecard:
        reading = sentences(
            reading, tr("A success is a call that got every labelled question right.")
        )
    found = (one.tolist() for one in np.unique(places, return_counts=True))
    return Section(
        "speed", title, reading, [Tiles(tiles), Bars(tr("Time to answer"), [*map(bar, *found)])]
    )
