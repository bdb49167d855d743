"""`run`: ask every case of every candidate, and measure."""

import asyncio
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console, Group
from rich.text import Text

from covel_desktop.bench.report.exports import check_export_path, export
from covel_desktop.bench.report.summary import run_json
from covel_desktop.bench.runs import jobs, store
from covel_desktop.bench.runs.candidates import (
    Candidate,
    judge_candidate,
    model_candidate,
    purpose_candidate,
)
from covel_desktop.bench.runs.estimate import estimate
from covel_desktop.bench.runs.jobs import Job, Source
from covel_desktop.bench.runs.rescoring import with_facts_of
from covel_desktop.bench.runs.runner import Ending, Runner
from covel_desktop.bench.runs.snapshot import Pace
from covel_desktop.bench.runs.sources import read_source
from covel_desktop.builtin.model import BuiltinModel
from covel_desktop.cli.chat_arguments import judging_of
from covel_desktop.cli.console import agrees, plain, say, say_note
from covel_desktop.cli.install_model import install_model
from covel_desktop.cli.json_output import print_json
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.notes import Note
from covel_desktop.gateway import Gateway, Home
from covel_desktop.gateway.spending import Caps
from covel_desktop.i18n import sentences, tr
from covel_desktop.playground.question_sets import set_path
from covel_desktop.playground.targets import TASK_PURPOSE

_STOPPED_EARLY = 1
_LOG_EVERY_SECONDS = 10


def run(arguments: Namespace) -> int:
    home, builtin = Home.read(arguments.home), BuiltinModel()
    source = source_named(arguments, home)
    exports = [Path(name) for name in arguments.export]
    for path in exports:
        check_export_path(path, Path(source.cases_path))
    job, caps = _job(arguments, home, source), Caps(arguments.max_calls, arguments.max_cost)
    if len(job.slots):
        if any(candidate.is_builtin for candidate in job.snapshot.candidates):
            install_model(builtin, home, arguments)
        _ask_first(job, home, caps, arguments.yes)
    elif arguments.resume:
        say_note(Note(tr("Run {run} has nothing left to ask.", run=job.run_id)), stderr=True)
    else:
        say_note(Note(tr("Run {run} has no failed calls.", run=job.run_id)), stderr=True)
    runner = Runner(job, caps)
    try:
        ending = asyncio.run(work(runner, Gateway(home, builtin=builtin)))
    except KeyboardInterrupt:
        if runner.run_id:
            say(plain(_resume_advice()), stderr=True)
        raise
    _show(ending, arguments.json)
    for path in exports:
        try:
            export(ending.run, path)
        except CovelError as error:
            # Standard output already has its one document.
            say(plain(tr("Error: {message}", message=error.message), "red"), stderr=True)
            return _STOPPED_EARLY
    return _STOPPED_EARLY if ending.error else 0


def source_named(arguments: Namespace, home: Home) -> Source:
    encoding, sheet = arguments.encoding or "", arguments.sheet or ""
    return read_source(set_path(arguments.set), home, arguments.cases, encoding, sheet)


def _candidates(arguments: Namespace, home: Home, is_task: bool) -> list[Candidate]:
    usual = TASK_PURPOSE if is_task and TASK_PURPOSE in home.purposes else None
    named: list[tuple[str, Any]] = arguments.candidates or [("purpose", usual)]
    has_judge = any(option == "judge" for option, _ in named)
    if is_task and has_judge:
        raise CovelError(tr("A task has no judge."), tr("Name its models with --model."))
    judging = judging_of(arguments, has_judge=has_judge, is_task=is_task)
    format = judging.format if is_task else None
    makers: dict[str, Callable[[Any], Candidate]] = {
        "purpose": partial(purpose_candidate, home, format=format),
        "model": partial(model_candidate, home, format=format),
        "judge": partial(judge_candidate, home, judging=judging),
    }
    return [makers[option](name) for option, name in named]


def _job(arguments: Namespace, home: Home, source: Source) -> Job:
    candidates = _candidates(arguments, home, source.task is not None)
    pace = Pace(arguments.concurrency or Pace.at_once, arguments.rate)
    job = jobs.new_job(
        home, source, candidates, arguments.repeats or 1, pace, is_tuned=arguments.tuned
    )
    if not (arguments.resume or arguments.retry_failed):
        return job
    entry = jobs.run_to_resume(
        job.snapshot, any_repeats=not arguments.repeats, finished_too=arguments.retry_failed
    )
    if entry is None and not arguments.resume:
        raise CovelError(
            tr("No run has these questions, cases and models."), tr("Nothing was sent.")
        )
    if entry is None:
        say_note(Note(tr("There is no run to resume, so this is a new one.")), stderr=True)
        return job
    stored = store.load(entry.id)
    if facts := with_facts_of(stored, job.cases, source.request):
        store.correct(entry.id, facts)
        stored = replace(stored, facts=facts)
    slots = [jobs.slots_left(stored)] * arguments.resume + [
        jobs.slots_failed(stored)
    ] * arguments.retry_failed
    was = stored.snapshot.pace
    pace = Pace(arguments.concurrency or was.at_once, arguments.rate or was.per_second)
    return jobs.continued_job(stored, slots, pace)


def _ask_first(job: Job, home: Home, caps: Caps, agreed: bool) -> None:
    expected = estimate(job, home)
    if not (agreed or expected.is_free or sys.stdin.isatty()):
        raise CovelError(expected.in_words(), tr("Add --yes to agree. Nothing was sent."))
    say(plain(expected.in_words()), stderr=True)
    for caution in expected.cautions(caps):
        say_note(Note(caution), stderr=True)
    if not (agreed or expected.is_free or agrees(tr("Make them? [y/N]"))):
        raise CovelError(tr("Nothing was sent."))


async def work(runner: Runner, gateway: Gateway) -> Ending:
    async with gateway:
        telling = asyncio.create_task(_tell_progress(runner))
        try:
            return await runner.run(gateway)
        finally:
            telling.cancel()
            await asyncio.wait([telling])


async def _tell_progress(runner: Runner) -> None:
    def lines() -> list[Text]:
        progress = runner.progress
        return [plain(progress.in_words()), *(plain(t.in_words(), "dim") for t in progress.tallies)]

    if not sys.stderr.isatty():
        while True:
            lines()
            await asyncio.sleep(_LOG_EVERY_SECONDS)
            say(Text(" | ").join(lines()), stderr=True)
    from rich.live import Live
    from rich.progress_bar import ProgressBar

    console = Console(stderr=True)
    with Live(console=console, transient=True, auto_refresh=False, redirect_stdout=False) as live:
        while True:
            bar = ProgressBar(runner.progress.total, runner.progress.done, width=40)
            live.update(Group(bar, Text(), *lines()), refresh=True)
            await asyncio.sleep(0.25)


def _resume_advice() -> str:
    return tr("What was answered is kept. Add --resume to go on.")


def _show(ending: Ending, as_json: bool) -> None:
    if error := ending.error:
        error.advice = sentences(error.advice, _resume_advice())
    if as_json:
        print_json(run_json(ending.run) | ({"error": error.to_json()} if error else {}))
    else:
        from covel_desktop.cli.sections import show_run

        show_run(ending.run, is_brief=True)
        say()
        more = tr("For every figure: covel-desktop runs show {run}", run=ending.run.entry.id)
        say(plain(more, "dim"))
    if error:
        say(plain(tr("Stopped early: {message}", message=error.message), "red"), stderr=True)
    elif failed := len(jobs.slots_failed(ending.run)):
        text = tr(
            "Failed calls: {count:,}. Add --retry-failed to ask only those again.", count=failed
        )
        say_note(Note(text), stderr=True)
