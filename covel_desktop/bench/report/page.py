"""A run as one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterator
from contextlib import suppress

from jinja2 import Environment, StrictUndefined

from covel_desktop.bench.metrics.comparison import Comparison
from covel_desktop.bench.metrics.standing import Standing, standings
from covel_desktop.bench.report import sections
from covel_desktop.bench.report.accuracy import wrong_first
from covel_desktop.bench.report.comparing import comparison_sections
from covel_desktop.bench.report.details import case_of, verdict_of
from covel_desktop.bench.report.parts import Cell, Grid, Section
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.store import STATUS_LABELS, Run
from covel_desktop.bundled import RESOURCES
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import pretty_json
from covel_desktop.i18n import current_language, listing, tr
from covel_desktop.playground.runs import local_time

_MOST_WRONG = 100


def render(run: Run) -> Iterator[str]:
    entry, snapshot, everyone = run.entry, run.snapshot, standings(run)
    facts = {
        tr("Started"): local_time(entry.started_at),
        tr("Status"): " · ".join(filter(None, [tr(STATUS_LABELS[entry.status]), entry.reason])),
        tr("Cases"): f"{snapshot.case_count:,}",
        tr("Repeats"): snapshot.repeats,
        **{
            one.candidate.name: listing([*one.versions], 5) or one.candidate.model
            for one in everyone
        },
        "Covel Desktop": snapshot.app_version,
    }
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["kind"] = lambda part: type(part).__name__
    template = environment.from_string((RESOURCES / "report.html").read_text(encoding="utf-8"))
    return template.generate(
        language=current_language().replace("_", "-"),
        title=entry.name,
        facts=facts,
        warnings=[*sections.warnings(everyone), *sections.remarks(run)],
        overview=sections.overview(everyone),
        chapters=list(_chapters(everyone)),
        questions_title=tr("Questions"),
        questions=pretty_json(snapshot.questions),
    )


def _chapters(everyone: list[Standing]) -> Iterator[tuple[str, list[Section]]]:
    first = everyone[0]
    for question in first.run.snapshot.questions:
        for one in everyone:
            found = [*sections.question_sections(one, question), *_wrong_answers(one, question)]
            yield f"{question} · {one.candidate.name}", found
        for one in everyone[1:]:
            with suppress(CovelError):
                found = list(comparison_sections(Comparison(first, one, question)))
                yield f"{question} · {first.candidate.name} → {one.candidate.name}", found
    for one in everyone:
        yield tr("Calls") + f" · {one.candidate.name}", list(sections.call_sections(one))


def _wrong_answers(standing: Standing, question: str) -> Iterator[Section]:
    run, answers = standing.run, standing.answers(question).labelled
    wrong = wrong_first(answers.where(~answers.is_right)).tolist()
    cases = {row: case_of(run, row) for row in wrong[:_MOST_WRONG]}
    states = store.state_beginnings(run.entry.id, [*cases.values()])
    rows = []
    for row, case in cases.items():
        said = verdict_of(run, row, question)
        texts = states[case], str(run.facts.rows[case]), said.label, said.answer, said.confidence
        rows.append([*map(Cell, texts)])
    if rows:
        title, header = (
            tr("Wrong answers"),
            [tr("State"), tr("Row"), tr("Label"), tr("Answer"), tr("Probability")],
        )
        reading = tr("The surest {shown:,} of {count:,}.", shown=len(rows), count=len(wrong))
        yield Section("wrong", title, reading, [Grid(title, header, rows)])
