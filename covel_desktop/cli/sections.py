"""A report's sections in a terminal. Plots are left to the window and the HTML page."""

from collections.abc import Iterator

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from covel_desktop.bench.metrics.standing import Standing, standings
from covel_desktop.bench.report import sections
from covel_desktop.bench.report.failures import failure_list
from covel_desktop.bench.report.parts import Bars, Grid, Section, Tiles
from covel_desktop.bench.runs.snapshot import WHOLE_TASK
from covel_desktop.bench.runs.store import STATUS_LABELS, Entry, Run
from covel_desktop.cli.bars import bar_text
from covel_desktop.cli.console import plain, say, say_note
from covel_desktop.contract.notes import Note
from covel_desktop.i18n import listing, tr
from covel_desktop.playground.runs import local_time

_BRIEF = (
    *("accuracy", "error", "slices", "flips", "outcomes", "speed"),
    *("success", "faults", "checks", "fields", "refusals", "streaming"),
)
_MOST_FAILURES = 50
_STYLES = {"accent": "cyan", "plain": "dim", "good": "green", "bad": "red"}


def entry_line(entry: Entry) -> Text:
    about = f"{local_time(entry.started_at)} · {tr(STATUS_LABELS[entry.status])}"
    number = tr("Run {run}", run=entry.id)
    return Text.assemble(plain(f"{number} · {entry.name}  ", "bold"), plain(about, "dim"))


def show_run(run: Run, *, is_brief: bool) -> None:
    everyone = standings(run)
    say(entry_line(run.entry))
    for warning in sections.warnings(everyone):
        say_note(Note(warning))
    for remark in sections.remarks(run):
        say_note(Note(remark, is_warning=False))
    subjects = [WHOLE_TASK] if run.snapshot.task and is_brief else run.snapshot.subjects
    for standing in everyone:
        name = standing.candidate.name
        chapters = {
            **{
                f"{name} · {run.snapshot.title_of(q)}": _subject_sections(standing, q)
                for q in subjects
            },
            f"{name} ({listing([*standing.versions], 3)})".removesuffix(
                " ()"
            ): sections.call_sections(standing),
        }
        for heading, found in chapters.items():
            say()
            say(plain(f"== {heading} ==", "bold cyan"))
            for section in found:
                is_main = section.key in (*_BRIEF, "high-risk") and bool(
                    section.parts or section.is_warning
                )
                if is_main or not is_brief:
                    show_section(section)
                elif section.key == "calibration":
                    show_section(Section(section.key, section.title, "", section.parts))
    if len(everyone) > 1:
        say()
        show_section(sections.overview(everyone))


def _subject_sections(standing: Standing, subject: str) -> Iterator[Section]:
    yield from sections.question_sections(standing, subject)
    if standing.run.snapshot.is_whole_task(subject):
        yield from failure_list(standing, subject, _MOST_FAILURES)


def show_section(section: Section) -> None:
    say(plain(section.title, "bold yellow" if section.is_warning else "bold"))
    if section.reading:
        say(plain(section.reading))
    for part in section.parts:
        if isinstance(part, Tiles):
            for tile in part.tiles:
                say(plain(f"  {tile.label} {tile.value}", "cyan"), plain(f"  {tile.note}", "dim"))
        elif isinstance(part, Bars):
            _show_bars(part)
        elif isinstance(part, Grid):
            table = Table(
                *(Column(plain(name)) for name in part.header), box=None, header_style="dim"
            )
            for row in part.rows:
                table.add_row(*(plain(cell.text) for cell in row))
            Console().print(table)


def _show_bars(part: Bars) -> None:
    table = Table.grid(padding=(0, 1))
    table.add_column(max_width=36, overflow="fold")
    for bar in part.bars:
        length = bar_text(abs(bar.value) / part.high, _STYLES[bar.tone])
        table.add_row(plain(f"  {bar.label}"), length, plain(bar.text))
    Console().print(table)
