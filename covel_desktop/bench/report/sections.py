"""The sections of a run's report, in the order in which an author needs them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.slices import usual_divisions
from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report import accuracy, calls, chat, groups, mistakes, probabilities, task
from covel_desktop.bench.report.comparing import fairness_text
from covel_desktop.bench.report.parts import (
    Cell,
    Grid,
    Section,
    Subset,
    cost_cell,
    share_text,
    time_cell,
)
from covel_desktop.bench.runs.store import Run
from covel_desktop.i18n import listing, shorten, tr
from covel_desktop.playground.readings import judge_text, simulated_text

_MOST_VERSIONS_NAMED = 4


def question_sections(standing: Standing, question: str) -> Iterator[Section]:
    run, every = standing.run, standing.answers(question)
    answers = every.labelled
    card = standing.scorecard if run.snapshot.is_whole_task(question) else None
    if card:
        yield task.success_section(standing, card)
        yield from task.task_sections(card)
    else:
        yield accuracy.accuracy_section(standing, question)
    yield accuracy.high_risk_section(standing, question)
    if len(answers):
        if answers.question.type == "score":
            yield mistakes.score_error_section(answers)
        yield groups.slices_section(answers, usual_divisions(run.facts))
    if len(answers) and not card:
        yield mistakes.confusion_section(answers)
        yield mistakes.classes_section(answers)
    if len(answers) and not standing.scorecard:
        for section in _probability_sections(run, answers):
            yield replace(section, title=marked(section.title, standing))
    if every.flip_rate is not None:
        yield groups.flips_section(every)


def _probability_sections(run: Run, answers: Answers) -> Iterator[Section]:
    if len(answers.with_probabilities):
        yield probabilities.confident_section(run.entry.id, answers)
    yield probabilities.calibration_section(answers)
    if answers.yes_curve:
        yield probabilities.ranking_section(answers, answers.yes_curve)


def marked(title: str, standing: Standing) -> str:
    """For a figure that rests on probabilities."""
    is_marked = standing.candidate.is_self_reporting
    return tr("{title} (self-reported)", title=title) if is_marked else title


def call_sections(standing: Standing) -> Iterator[Section]:
    yield calls.outcomes_section(standing)
    if len(standing.replied):
        yield calls.speed_section(standing)
    if standing.candidate.chat:
        yield chat.streaming_section(standing)
        yield chat.setup_section(standing)


def overview(standings: list[Standing]) -> Section:
    """Every question by every candidate."""
    snapshot = standings[0].run.snapshot

    def cell(standing: Standing, question: str) -> Cell:
        answers = standing.answers(question).labelled
        title = f"{standing.candidate.name} · {snapshot.title_of(question)}"
        subset = Subset(title, lambda: accuracy.wrong_first(answers), question)
        return Cell(share_text(answers.accuracy), subset, (answers.accuracy or 0) / 2)

    def unanswered(standing: Standing) -> Cell:
        count = len(standing.rows) - len(standing.completed)
        subset = Subset(tr("No answer"), lambda: np.setdiff1d(standing.rows, standing.completed))
        return Cell(f"{count:,}", subset if count else None, 0.3 * bool(count), "bad")

    title = tr("At a glance")
    rows = [
        [Cell(snapshot.title_of(name)), *(cell(one, name) for one in standings)]
        for name in snapshot.subjects
    ]
    rows.append([Cell(tr("No answer")), *map(unanswered, standings)])
    if snapshot.task:
        rows += [
            [Cell(tr("First token (p50)")), *(time_cell(one.first_token(50)) for one in standings)],
            [Cell(tr("Usual time (p50)")), *(time_cell(one.latency(50)) for one in standings)],
            [Cell(tr("Cost per success")), *(cost_cell(one.cost_per_success) for one in standings)],
        ]
    header = [tr("Accuracy"), *(one.candidate.name for one in standings)]
    reading = tr("A small lead may be chance. A comparison tells whether it is.")
    return Section(
        "overview", title, reading if len(standings) > 1 else "", [Grid(title, header, rows)]
    )


def warnings(standings: list[Standing]) -> Iterator[str]:
    """What a reader must know before believing any figure."""
    if simulated := [one.candidate.name for one in standings if one.is_simulated]:
        yield tr("{place}: {text}", place=listing(simulated), text=simulated_text())
    for standing in standings:
        if overspent := chat.overspending(standing):
            yield overspent
        if len(standing.versions) > 1:
            versions = [
                f"{shorten(name, 60)} ({len(rows):,})" for name, rows in standing.versions.items()
            ]
            yield tr(
                "The version behind {name} changed during this run, "
                "so its figures mix models: {versions}.",
                name=standing.candidate.name,
                versions=listing(versions, _MOST_VERSIONS_NAMED),
            )


def remarks(run: Run) -> Iterator[str]:
    if run.corrected_labels:
        yield tr("Labels corrected since the run: {count:,}.", count=run.corrected_labels)
    if run.snapshot.task:
        yield fairness_text(is_tuned=run.snapshot.is_tuned)
    for candidate in run.snapshot.candidates:
        if judging := candidate.judging:
            yield tr("{place}: {text}", place=candidate.name, text=judge_text(judging))
    if any(candidate.is_builtin for candidate in run.snapshot.candidates):
        yield tr(
            "The built-in model's figures and thresholds say nothing about another model, "
            "and the game cannot use it."
        )
