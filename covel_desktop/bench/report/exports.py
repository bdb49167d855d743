"""A run as a file: a table for a spreadsheet, every attempt for a program, or a page to read."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from covel_desktop.bench.cases.delimited import Dialect
from covel_desktop.bench.cases.labels import KINDS, labels_of, vocabularies
from covel_desktop.bench.cases.table import folded
from covel_desktop.bench.metrics.answers import Answers
from covel_desktop.bench.metrics.scorecard import Scorecard
from covel_desktop.bench.report.details import answers_json
from covel_desktop.bench.runs import store
from covel_desktop.bench.runs.candidates import Candidate
from covel_desktop.bench.runs.chats import unpack_steps
from covel_desktop.bench.runs.records import COMPLETED, OUTCOMES
from covel_desktop.bench.runs.store import Run
from covel_desktop.contract.answers import DISCRETE, SELF_REPORTED
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import as_text, compact_json
from covel_desktop.i18n import listing, tr
from covel_desktop.storage.atomic import replacing
from covel_desktop.storage.failures import cannot_write

_ROWS_AT_A_TIME = 2000


def check_export_path(path: Path, *inputs: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise CovelError(
            tr("End the file's name in one of: {choices}.", choices=listing([*_WRITERS]))
        )
    if path.is_dir() or not path.parent.is_dir():
        raise CovelError(tr("Name a file in a folder that exists: {path}", path=path))
    if path.exists() and any(one.is_file() and one.samefile(path) for one in inputs):
        raise CovelError(tr("That file holds the cases. Choose another name."))


def export(run: Run, path: Path) -> None:
    check_export_path(path, Path(run.snapshot.cases_path))
    encoding, write = _WRITERS[path.suffix.lower()]
    try:
        with (
            replacing(path) as temporary,
            temporary.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
        ):
            write(run, file)
    except OSError as error:
        raise cannot_write(path.parent, error) from None


def _write_table(run: Run, file: TextIO) -> None:
    """It has the cases' own columns, so the same set can read it back."""
    snapshot, facts = run.snapshot, run.facts
    own = [*snapshot.state_columns, *snapshot.label_columns.values(), snapshot.role_columns["kind"]]
    own += facts.columns
    added = ["row", "candidate", "repeat", "outcome", "version", "seconds", "retries", "cost"]
    for name in snapshot.questions:
        added += [f"{name}: {part}" for part in ("answer", "probability", "value", "right")]
    added += ["probabilities", "first token"] * bool(run.chats)
    if snapshot.task:
        added += ["success", "class"]
        for name in snapshot.task.exact_fields:
            added += [f"{name}: answer", f"{name}: right"]
    taken = set(map(folded, own))
    names = list(dict.fromkeys(own))
    for name in added:
        while folded(name) in taken:
            name = f"run {name}"
        names.append(name)
    Dialect(is_guarded=True).write(file, names, _table_rows(run, own))


def _table_rows(run: Run, own_names: list[str]) -> Iterator[list[str]]:
    snapshot, facts, records = run.snapshot, run.facts, run.records
    states, words = store.all_states(run.entry.id), vocabularies(snapshot.request.questions)
    for start in range(0, len(records.last), _ROWS_AT_A_TIME):
        rows = records.last[start : start + _ROWS_AT_A_TIME]
        answered = _answer_cells(run, rows[records.outcomes[rows] == COMPLETED])
        scored, exact = _task_marks(run, rows), _exact_cells(run, rows)
        for row in rows.tolist():
            place, case, repeat = snapshot.parts_of(int(records.slots[row]))
            state = states[case].values() if snapshot.is_object else [states[case]]
            own = [
                *("" if part is None else as_text(part) for part in state),
                *(words[name].cell(facts.labels[name][case]) for name in words),
                list(KINDS)[facts.kinds[case]],
                *(cells[case] for cells in facts.columns.values()),
            ]
            yield [
                *dict(zip(own_names, own, strict=True)).values(),
                str(facts.rows[case]),
                snapshot.candidates[place].name,
                str(repeat + 1),
                OUTCOMES[records.outcomes[row]].value,
                records.model_names[records.models[row]],
                _number(records.seconds[row]),
                str(records.retries[row]),
                _number(records.costs[row]),
                *answered.get(row, [""] * 4 * len(words)),
                *_chat_cells(run, snapshot.candidates[place], row),
                *("" if mark is None else as_text(mark) for mark in scored[row].values()),
                *exact[row],
            ]


def _chat_cells(run: Run, candidate: Candidate, row: int) -> list[str]:
    if run.chats is None:
        return []
    return [_probabilities(candidate) or "", _number(run.chats.first_tokens[row])]


def _probabilities(candidate: Candidate) -> str | None:
    return SELF_REPORTED if candidate.is_self_reporting else DISCRETE if candidate.chat else None


def _task_marks(run: Run, rows: Any) -> dict[int, dict[str, Any]]:
    if not run.snapshot.task:
        return defaultdict(dict)
    card = Scorecard(run, rows)
    each = zip(rows.tolist(), card.is_success.tolist(), card.faults, strict=True)
    return {row: {"success": is_success, "class": fault} for row, is_success, fault in each}


def _exact_cells(run: Run, rows: Any) -> dict[int, list[str]]:
    cells: dict[int, list[str]] = defaultdict(list)
    if task := run.snapshot.task:
        card = Scorecard(run, rows)
        for name in task.exact_fields:
            check = card.field_checks[name]
            for place, row in enumerate(rows.tolist()):
                said = card.findings[place].values.get(name)
                right = as_text(not check.is_wrong[place]) if check.applies[place] else ""
                cells[row] += ["" if said is None else as_text(said), right]
    return cells


def _answer_cells(run: Run, rows: Any) -> dict[int, list[str]]:
    cells: dict[int, list[str]] = {row: [] for row in rows.tolist()}
    for name in run.snapshot.questions:
        one = Answers.of(run, name, rows)
        keys, is_choice = labels_of(one.question).keys, one.question.type == "choice"
        columns = (one.rows, one.predicted, one.confidence, one.values, one.labels)
        for row in np.setdiff1d(rows, one.rows).tolist():
            cells[row] += [""] * 4
        for row, said, sure, value, label in zip(*(c.tolist() for c in columns), strict=True):
            right = "" if label < 0 else str(said == label).lower()
            cells[row] += [keys[said], _number(sure), "" if is_choice else _number(value), right]
    return cells


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.12g}"


def _write_lines(run: Run, file: TextIO) -> None:
    snapshot, facts, records = run.snapshot, run.facts, run.records
    states, words = store.all_states(run.entry.id), vocabularies(snapshot.request.questions)
    is_last = np.zeros(len(records.ids), bool)
    is_last[records.last] = True
    scored = _task_marks(run, np.arange(len(records.ids)))
    for row, record in enumerate(store.full_records(records.ids.tolist())):
        place, case, repeat = snapshot.parts_of(record.slot)
        labels = {name: facts.labels[name][case] for name in words}
        line = {
            "row": int(facts.rows[case]),
            "state": states[case],
            "labels": {
                name: words[name].keys[label] for name, label in labels.items() if label >= 0
            },
            "kind": list(KINDS)[facts.kinds[case]],
            "columns": {name: cells[case] for name, cells in facts.columns.items()},
            "candidate": snapshot.candidates[place].name,
            "repeat": repeat + 1,
            "isLastAttempt": bool(is_last[row]),
            "outcome": record.outcome,
            "model": record.model or None,
            "answers": answers_json(run, row),
            "sentAt": record.sent_at,
            "seconds": record.seconds,
            "retries": record.retries,
            "usage": {"inputTokens": record.input_tokens, "outputTokens": record.output_tokens},
            "cost": None
            if record.cost is None
            else {"dollars": record.cost, "isEstimate": bool(record.is_estimate)},
            "requestId": record.request_id or None,
            "failures": json.loads(record.failures or "[]"),
            "response": record.response,
        }
        if snapshot.candidates[place].chat:
            line |= {
                "probabilities": _probabilities(snapshot.candidates[place]),
                "firstTokenSeconds": record.first_token,
                "trace": [step._asdict() for step in unpack_steps(record.trace)],
            }
        file.write(compact_json(line | scored[row]) + "\n")


def _write_page(run: Run, file: TextIO) -> None:
    from covel_desktop.bench.report.page import render

    file.writelines(render(run))


_WRITERS: dict[str, tuple[str, Callable[[Run, TextIO], None]]] = {
    ".csv": ("utf-8-sig", _write_table),
    ".jsonl": ("utf-8", _write_lines),
    ".html": ("utf-8", _write_page),
}
