"""How a model did on a structured task."""

from collections.abc import Iterator

import numpy as np

from covel_desktop.bench.cases.facts import Ints
from covel_desktop.bench.metrics.scorecard import Count, Scorecard
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report.accuracy import wrong_first
from covel_desktop.bench.report.parts import (
    Bar,
    Bars,
    Part,
    Section,
    Subset,
    Tile,
    Tiles,
    interval_text,
    share_text,
)
from covel_desktop.bench.runs.snapshot import WHOLE_TASK
from covel_desktop.i18n import sentences, tr
from covel_desktop.structured.validators import FAULT_LABELS, Fault


def success_section(standing: Standing, card: Scorecard) -> Section:
    answers, success, title = standing.answers(WHOLE_TASK), card.success, tr("End-to-end success")
    fields = card.accuracy(*card.field_checks.values())
    tiles = [
        Tile(
            title,
            share_text(success.share),
            interval_text(answers.interval),
            Subset(tr("Every call"), lambda: wrong_first(answers)),
        ),
        Tile(
            tr("Failures"),
            f"{len(success.failing):,}",
            tr("of {count:,}", count=success.of),
            Subset(tr("Failures"), lambda: success.failing),
        ),
        Tile(
            tr("Field accuracy"),
            share_text(fields.share),
            tr("{passed:,} of {count:,}", passed=fields.passed, count=fields.of),
            Subset(tr("A field is wrong"), lambda: fields.failing),
        ),
    ]
    reading = sentences(
        tr("{passed:,} of {count:,} calls succeeded.", passed=success.passed, count=success.of),
        tr("A success passes every check and matches every label, or rightly refuses."),
    )
    return Section("success", title, reading, [Tiles(tiles)], not success.passed)


def task_sections(card: Scorecard) -> Iterator[Section]:
    if len(card.success.failing):
        yield _faults_section(card)
    yield _checks_section(card)
    if any(check.applies.any() for check in card.field_checks.values()):
        yield _fields_section(card)
    if len(card.right_refusals) + len(card.wrong_refusals) + len(card.missed_refusals):
        yield _refusals_section(card)


def _faults_section(card: Scorecard) -> Section:
    rows, title = {fault: card.with_fault(fault) for fault in Fault}, tr("Why it failed")
    total = len(card.success.failing)

    def bar(fault: Fault) -> Bar:
        label, count = tr(FAULT_LABELS[fault]), len(rows[fault])
        return Bar(
            label, count / total, f"{count:,}", Subset(label, lambda: rows[fault]), tone="bad"
        )

    commonest = sorted((one for one in Fault if len(rows[one])), key=lambda one: -len(rows[one]))
    unclassed = total - sum(map(len, rows.values()))
    reading = sentences(
        tr("Each failure is classed by the first check that it failed. You can correct a class."),
        tr("Cancelled or unknown, and so with no class: {count:,}.", count=unclassed)
        if unclassed
        else "",
    )
    parts: list[Part] = [Bars(title, [*map(bar, commonest)])] if commonest else []
    return Section("faults", title, reading, parts)


def _count_bar(label: str, count: Count) -> Bar:
    subset = Subset(tr("Failed: {what}", what=label), lambda: count.failing)
    text = f"{share_text(count.share)} · {count.passed:,}/{count.of:,}"
    is_clean = not len(count.failing)
    return Bar(
        label,
        count.share or 0,
        text,
        None if is_clean else subset,
        tone="good" if is_clean else "accent",
    )


def _checks_section(card: Scorecard) -> Section:
    counts = {
        tr("Is JSON"): card.parsing,
        tr("Fits the schema"): card.schema,
        tr("Cited IDs that exist"): card.citations,
        tr("Valid tool arguments"): card.tool_arguments,
        tr("The expected tool"): card.accuracy(*filter(None, [card.tool_check])),
    }
    title, bars = tr("Checks"), [_count_bar(name, one) for name, one in counts.items() if one.of]
    if not bars:
        return Section("checks", title, tr("No reply arrived whole, so none could be checked."))
    reading = tr(
        "The first two are shares of the replies that arrived whole. "
        "A tool call is only a proposal: it is checked, and never run."
    )
    return Section("checks", title, reading, [Bars(title, bars)])


def _fields_section(card: Scorecard) -> Section:
    counts = {name: card.accuracy(check) for name, check in card.field_checks.items()}
    worst_first = sorted((n for n in counts if counts[n].of), key=lambda n: counts[n].share or 0)
    title = tr("Each field")
    reading = tr("Among the replies that passed every check, in the cases that have a label.")
    bars = [_count_bar(name, counts[name]) for name in worst_first]
    return Section("fields", title, reading, [Bars(title, bars)])


def _refusals_section(card: Scorecard) -> Section:
    def tile(label: str, note: str, rows: Ints) -> Tile:
        return Tile(label, f"{len(rows):,}", note, Subset(label, lambda: np.sort(rows)))

    tiles = [
        tile(tr("Right refusals"), tr("as the label asks"), card.right_refusals),
        tile(tr("Wrong refusals"), tr("it should have answered"), card.wrong_refusals),
        tile(tr("Missed refusals"), tr("it should have refused"), card.missed_refusals),
    ]
    is_bad = bool(len(card.wrong_refusals) + len(card.missed_refusals))
    return Section("refusals", tr("Refusals"), "", [Tiles(tiles)], is_bad)
