"""What is particular to a chat model's calls: their streams, and how it was asked."""

import numpy as np

from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report.parts import NOTHING, Cell, Grid, Section, Subset, Tile, Tiles
from covel_desktop.contract.chat import FORMAT_LABELS
from covel_desktop.i18n import listing, tr
from covel_desktop.playground.readings import duration

# Servers count a stop token or two beyond the limit.
_BUDGET_SLACK = 1.1


def streaming_section(standing: Standing) -> Section:
    rows, seconds = standing.first_tokens
    retries = standing.run.records.retries[standing.attempts]

    def time_tile(label: str, percentile: int) -> Tile:
        if (limit := standing.first_token(percentile)) is None:
            return Tile(label, NOTHING)
        title = tr("{time} or slower", time=duration(limit))
        slowest = Subset(title, lambda: rows[np.argsort(-seconds)[: (seconds >= limit).sum()]])
        return Tile(label, duration(limit), "", slowest)

    tiles = [
        time_tile(tr("First token (p50)"), 50),
        time_tile(tr("First token (p95)"), 95),
        Tile(
            tr("Timeouts"),
            f"{len(standing.timeouts):,}",
            "",
            Subset(tr("Timeouts"), lambda: standing.timeouts),
        ),
        Tile(
            tr("Retries"),
            f"{retries.sum():,}",
            "",
            Subset(tr("Retries"), lambda: standing.attempts[retries > 0]),
        ),
    ]
    reading = tr("The first token is the first text or tool call. Thinking does not count.")
    return Section("streaming", tr("Streaming"), reading, [Tiles(tiles)])


def setup_section(standing: Standing) -> Section:
    snapshot, chat = standing.run.snapshot, standing.candidate.chat
    assignment = snapshot.assignment(standing.candidate)
    assert chat
    assert assignment
    asked, able = assignment.request(""), chat.abilities
    words = {True: tr("Yes"), False: tr("No"), None: tr("Not stated")}
    facts = {
        tr("Prompt"): tr("Its own") if chat.tuning else tr("The same for all"),
        tr("Prompt version"): str(chat.prompt_version),
        tr("Most output tokens"): f"{asked.max_tokens:,}",
        tr("Reasoning"): str(asked.reasoning or tr("Provider's default")),
        tr("Structured output"): words[able.json_schema],
        tr("Tool calls"): words[able.tools],
        tr("Streaming"): words[able.streaming],
        tr("Input → output"): f"{listing([*able.inputs])} → {listing([*able.outputs])}",
    }
    title = tr("How it was asked")
    reading = tr(
        "Output format: {format}. Its capabilities are those in your settings when the run began.",
        format=tr(FORMAT_LABELS[chat.format]),
    )
    rows = [[Cell(name), Cell(text)] for name, text in facts.items()]
    return Section("setup", title, reading, [Grid(title, ["", standing.candidate.name], rows)])


def overspending(standing: Standing) -> str:
    """Older compatible servers ignore the limit that we send."""
    if not (assignment := standing.run.snapshot.assignment(standing.candidate)):
        return ""
    budget = assignment.request("").max_tokens
    written = standing.run.records.output_tokens[standing.attempts]
    if not (count := int((written > _BUDGET_SLACK * budget).sum())):
        return ""
    return tr(
        "The server of {name} did not keep to the limit of {budget:,} output tokens. "
        "Calls over it: {count:,}.",
        name=standing.candidate.name,
        budget=budget,
        count=count,
    )
