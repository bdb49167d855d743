"""The failed calls as a list, for a page or a terminal, where nothing can be clicked."""

from collections.abc import Iterator

from covel_desktop.bench.metrics.standing import Standing
from covel_desktop.bench.report.accuracy import wrong_first
from covel_desktop.bench.report.parts import Cell, Grid, Section
from covel_desktop.bench.report.verdicts import case_of, verdict_of, why_it_failed
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.candidates import Candidate
from covel_desktop.i18n import tr


def failure_list(standing: Standing, subject: str, most: int) -> Iterator[Section]:
    run, answers = standing.run, standing.answers(subject).labelled
    if not (wrong := wrong_first(answers.where(~answers.is_right)).tolist()):
        return
    cases = {row: case_of(run, row) for row in wrong[:most]}
    verdicts = {row: verdict_of(run, row, subject) for row in cases}
    if run.snapshot.is_whole_task(subject):
        title, header = tr("Failures"), [tr("Row"), tr("Class"), tr("Why")]
        reading = tr("The first {shown:,} of {count:,}.", shown=len(cases), count=len(wrong))
        records = store.full_records(run.records.ids[[*cases]].tolist())
        rows = [
            [str(run.facts.rows[case]), verdicts[row].answer, why_it_failed(run, row, record)]
            for (row, case), record in zip(cases.items(), records, strict=True)
        ]
    else:
        title = tr("Wrong answers")
        header = [
            tr("State"),
            tr("Row"),
            tr("Label"),
            tr("Answer"),
            probability_heading(standing.candidate),
        ]
        reading = tr("The surest {shown:,} of {count:,}.", shown=len(cases), count=len(wrong))
        states = store.state_beginnings(run.entry.id, [*cases.values()])
        rows = [
            [states[case], str(run.facts.rows[case]), said.label, said.answer, said.confidence]
            for case, said in zip(cases.values(), verdicts.values(), strict=True)
        ]
    yield Section("wrong", title, reading, [Grid(title, header, [[*map(Cell, r)] for r in rows])])


def probability_heading(candidate: Candidate) -> str:
    return tr("Self-reported") if candidate.is_self_reporting else tr("Probability")
