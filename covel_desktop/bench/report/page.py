"""A run as one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterator
from contextlib import suppress

from jinja2 import Environment, StrictUndefined

from covel_desktop.bench.metrics.comparison import Comparison
from covel_desktop.bench.metrics.standing import Standing, standings
from covel_desktop.bench.report import sections
from covel_desktop.bench.report.comparing import comparison_sections
from covel_desktop.bench.report.failures import failure_list
from covel_desktop.bench.report.parts import Section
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
    asked = pretty_json(snapshot.written_task or snapshot.questions)
    return render_page(
        title=entry.name,
        facts=facts,
        warnings=[*sections.warnings(everyone), *sections.remarks(run)],
        overview=sections.overview(everyone),
        chapters=list(_chapters(everyone)),
        appendix_title=tr("Task") if snapshot.task else tr("Questions"),
        appendices=[("JSON", asked)],
        links=[],
    )


def render_page(**parts: object) -> Iterator[str]:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["kind"] = lambda part: type(part).__name__
    template = environment.from_string((RESOURCES / "report.html").read_text(encoding="utf-8"))
    return template.generate(language=current_language().replace("_", "-"), **parts)


def _chapters(everyone: list[Standing]) -> Iterator[tuple[str, list[Section]]]:
    first = everyone[0]
    for question in first.run.snapshot.subjects:
        title = first.run.snapshot.title_of(question)
        for one in everyone:
            found = [
                *sections.question_sections(one, question),
                *failure_list(one, question, _MOST_WRONG),
            ]
            yield f"{title} · {one.candidate.name}", found
        for one in everyone[1:]:
            with suppress(CovelError):
                found = list(comparison_sections(Comparison(first, one, question)))
                yield f"{title} · {first.candidate.name} → {one.candidate.name}", found
    for one in everyone:
        yield tr("Calls") + f" · {one.candidate.name}", list(sections.call_sections(one))
