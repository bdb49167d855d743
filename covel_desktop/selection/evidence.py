"""The evidence pack: a folder with a page to read and the data behind it."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

from covel_desktop.bench.metrics.slices import usual_divisions
from covel_desktop.bench.report.details import CallDetails, answers_json
from covel_desktop.bench.report.exports import export
from covel_desktop.bench.report.page import render_page
from covel_desktop.bench.report.parts import Bar, Bars, Cell, Grid, Section, share_text
from covel_desktop.bench.report.verdicts import case_of, verdict_of
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import as_text, compact_json, pretty_json
from covel_desktop.i18n import sentences, shorten, tr
from covel_desktop.playground.inspection import message_text
from covel_desktop.playground.runs import local_time
from covel_desktop.playground.traces import trace_text
from covel_desktop.selection import report
from covel_desktop.selection.checks import BASIS_LABELS, basis_of
from covel_desktop.selection.choosing import Assessment, Decision
from covel_desktop.selection.play_claims import play_claims
from covel_desktop.selection.policy import Json
from covel_desktop.selection.releases import plugin_code, why_rejected
from covel_desktop.storage.failures import cannot_write

_MOST_SHOWN, _LONGEST_SHOWN, _MOST_SLICES = 100, 20_000, 15


def write_pack(decision: Decision, folder: Path) -> None:
    """It blocks. The folder must be new or empty, and appears whole or not at all."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise CovelError(tr("Name a folder that is new or empty: {path}", path=folder))
        with tempfile.TemporaryDirectory(dir=folder.absolute().parent) as scratch:
            (draft := Path(scratch, "pack")).mkdir()
            _fill(draft, decision)
            if folder.exists():
                folder.rmdir()
            shutil.move(draft, folder)
    except OSError as error:
        raise cannot_write(folder.absolute().parent, error) from None


def free_folder(parent: Path) -> Path:
    names = (parent / f"evidence-{number}" for number in count(1))
    return next(one for one in names if not one.exists())


def _fill(folder: Path, decision: Decision) -> None:
    def write(name: str, pieces: Iterator[str] | list[str]) -> None:
        with (folder / name).open("w", encoding="utf-8", errors="backslashreplace") as file:
            file.writelines(pieces)

    record = report.decision_json(decision) | {
        "scoringRules": _scoring_rules(),
        "inPlay": [check.to_json() for check in play_claims(decision.policy)],
    }
    write("policy.json", [pretty_json(decision.policy.model_dump(mode="json"))])
    write("decision.json", [pretty_json(record)])
    failures = (_failure_json(*pair) for one in decision.assessments for pair in _failures(one))
    write("failures.jsonl", (compact_json(one) + "\n" for one in failures))
    for name in ("cases.csv", "calls.jsonl", "run.html"):
        export(decision.run, folder / name)
    write("index.html", _page(decision))


def _failures(one: Assessment) -> Iterator[tuple[Assessment, CallDetails]]:
    marks = one.marks
    for details in CallDetails.load_all(
        marks.run, marks.rows[marks.is_counted & ~marks.is_success]
    ):
        yield one, details


def _failure_json(one: Assessment, details: CallDetails) -> Json:
    run, row, last = details.run, details.row, details.attempts[-1]
    failures = json.loads(last.failures or "[]")
    return {
        "candidate": one.name,
        "row": int(run.facts.rows[case_of(run, row)]),
        "input": details.state,
        "version": last.model or None,
        "request": details.request.body,
        "events": [step._asdict() for step in details.steps],
        "response": last.response,
        "answers": answers_json(run, row),
        "outcome": last.outcome,
        "layer": failures[-1]["layer"] if failures and last.answers is None else None,
        "why": _why(one, details),
        "basis": basis_of(one.standing).value,
    }


def _why(one: Assessment, details: CallDetails) -> str:
    run, row, last = details.run, details.row, details.attempts[-1]
    if run.snapshot.task:
        return details.why_it_failed
    if last.answers is None:
        return str(json.loads(last.failures)[-1]["message"]) if last.failures else last.outcome
    verdicts = {name: verdict_of(run, row, name) for name in run.snapshot.questions}
    wrong = (
        tr(
            "{name} is “{said}”, and should be “{expected}”.",
            name=n,
            said=v.answer,
            expected=v.label,
        )
        for n, v in verdicts.items()
        if v.is_right is False
    )
    return sentences(*wrong) or tr("With your thresholds, the plugin would not act on it rightly.")


def _page(decision: Decision) -> Iterator[str]:
    policy, run = decision.policy, decision.run
    facts = {
        tr("Purpose"): policy.purpose,
        tr("Task"): policy.task_class or run.snapshot.set_name,
        tr("Run {run}", run=run.entry.id): local_time(run.entry.started_at),
        tr("Cases"): f"{run.snapshot.case_count:,}",
        **(report.drill_facts(policy.drill) if policy.drill else {}),
    }
    rejected = [
        [Cell(o.name), Cell(why_rejected(o))]
        for o in decision.assessments
        if o is not decision.chosen
    ]
    record = [
        report.front_section(decision),
        Section(
            "rejected",
            tr("Rejected alternatives"),
            "",
            [Grid("", [tr("Model"), tr("Why")], rejected)],
        ),
        report.checks_section(tr("In play"), list(play_claims(policy))),
        Section("rules", tr("Scoring rules"), sentences(*_scoring_rules())),
    ]
    chapters = [(tr("Decision record"), record)]
    appendices = []
    for one in decision.assessments:
        title = report.heading_of(decision, one)
        chapters.append((title, [report.checks_section(tr("Gates"), one.checks), _slices(one)]))
        appendices += [_failure_entry(*pair) for pair in islice(_failures(one), _MOST_SHOWN)]
    if policy.primary:
        appendices.append((tr("Code for the plugin"), plugin_code(policy.primary, policy.purpose)))
    appendices.append((tr("Policy"), pretty_json(policy.model_dump(mode="json"))))
    return render_page(
        title=policy.id,
        facts=facts,
        warnings=list(report.cautions(decision)),
        overview=report.advice_section(decision),
        chapters=chapters,
        appendix_title=tr("Failures, code and policy"),
        appendices=appendices,
        links=[
            "policy.json",
            "decision.json",
            "failures.jsonl",
            "cases.csv",
            "calls.jsonl",
            "run.html",
        ],
    )


def _failure_entry(one: Assessment, details: CallDetails) -> tuple[str, str]:
    row = details.run.facts.rows[case_of(details.run, details.row)]
    parts = {
        tr("State"): as_text(details.state),
        tr("Case"): details.in_words(),
        tr("Request"): message_text(details.request, is_indented=True),
        tr("Response"): message_text(details.response, is_indented=True),
        tr("Events"): trace_text(details.steps),
    }
    text = "\n\n".join(
        f"— {name} —\n{shorten(part, _LONGEST_SHOWN)}" for name, part in parts.items()
    )
    why = tr("Row {number}: {text}", number=row, text=shorten(_why(one, details), 160))
    return f"{one.name} · {why}", text


def _slices(one: Assessment) -> Section:
    marks, bars = one.marks, []
    for division in usual_divisions(marks.run.facts):
        for group in range(min(len(division.values), 200)):
            chosen = division.groups[marks.cases] == group
            if measured := marks.quality_among(chosen):
                text = (
                    f"{share_text(measured[0])} · {marks.case_count(chosen & marks.is_counted):,}"
                )
                bars.append(Bar(division.name(group), measured[0], text, None, measured[1]))
    title, worst = tr("Slices, worst first"), sorted(bars, key=lambda bar: bar.value)
    reading = tr(BASIS_LABELS[basis_of(one.standing)])
    return Section("slices", title, reading, [Bars(title, worst[:_MOST_SLICES])])


def _scoring_rules() -> list[str]:
    return [
        tr("Quality is the share of labelled calls that the plugin would act on rightly."),
        tr("The set's thresholds apply. An unsure answer, and a call with none, is no success."),
        tr("A floor or a failure rate passes only if its whole 95% interval does."),
        tr("A gain is paired by case, and its interval widens with the number of rivals."),
        tr("Only code and the labels judge. No model grades an answer."),
    ]
