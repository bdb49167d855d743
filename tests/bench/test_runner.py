"""The runner as the window drives it: pausing, cancelling, and opening every figure."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest

from covel_desktop.bench.metrics.comparison import Comparison
from covel_desktop.bench.metrics.standing import standings
from covel_desktop.bench.metrics.thresholds import halves
from covel_desktop.bench.report import deciding, sections
from covel_desktop.bench.report.comparing import comparison_sections
from covel_desktop.bench.report.details import CallDetails
from covel_desktop.bench.report.parts import Bars, Grid, Plot, Tiles
from covel_desktop.bench.report.verdicts import verdict_of
from covel_desktop.bench.runs import jobs
from covel_desktop.bench.runs.candidates import model_candidate, purpose_candidate
from covel_desktop.bench.runs.runner import Runner
from covel_desktop.bench.runs.snapshot import Pace
from covel_desktop.bench.runs.store import Status
from covel_desktop.cli.run import read_source
from covel_desktop.contract.errors import CovelError, Outcome
from covel_desktop.gateway import Gateway, Home
from covel_desktop.gateway.spending import Caps
from covel_desktop.playground.thresholds import Threshold
from tests.support.bench import Bench, error
from tests.support.homes import EVALUATION_PROTOCOLS, THREE_QUESTIONS
from tests.support.servers import HANG, simulated


@pytest.fixture
def bench(tmp_path, serve):
    return Bench(tmp_path, serve)


def new_job(bench, names=("evaluation",), repeats=1, at_once=3):
    home = Home.read(bench.folder / "home")
    source = read_source(bench.set, home)
    candidates = [
        (model_candidate if name == "builtin" else purpose_candidate)(home, name) for name in names
    ]
    return jobs.new_job(home, source, candidates, repeats, Pace(at_once))


def rest_of(run):
    return jobs.continued_job(run, [jobs.slots_left(run)], Pace())


async def work(bench, runner, builtin=None):
    async with Gateway(Home.read(bench.folder / "home"), builtin=builtin) as gateway:
        return await runner.run(gateway)


def counts(run):
    return {outcome: count for outcome, count in standings(run)[0].outcomes.items() if count}


@pytest.mark.parametrize("status", [Status.PAUSED, Status.CANCELLED])
async def test_pausing_keeps_calls_in_flight_and_cancelling_drops_them(status, bench):
    runner = Runner(new_job(bench), Caps())
    stop = runner.pause if status is Status.PAUSED else runner.cancel
    all_three = threading.Barrier(3, stop, timeout=20)

    def held(request):
        all_three.wait()
        return simulated(request) if status is Status.PAUSED else HANG

    bench.answer_with(simulated, held)
    ending = await work(bench, runner)
    kept = 4 if status is Status.PAUSED else 1
    assert (ending.run.entry.status, ending.error, len(bench.sent)) == (status, None, 4)
    assert counts(ending.run)[Outcome.COMPLETED] == runner.progress.done == kept
    bench.answer_with(simulated)
    resumed = (await work(bench, Runner(rest_of(ending.run), Caps()))).run
    assert (counts(resumed), len(bench.sent)) == ({Outcome.COMPLETED: 8}, 8 - kept)


async def test_pausing_ends_a_wait_for_the_provider(bench):
    runner = Runner(new_job(bench), Caps())
    bench.answer_with(error(429, retry_after="50"))
    working = asyncio.create_task(work(bench, runner))
    while not (runner.pacer.is_slowed or working.done()):
        await asyncio.sleep(0.01)
    runner.pause()
    run = (await working).run
    assert (len(bench.sent), len(jobs.slots_left(run))) == (1, 8)


async def test_a_job_that_another_has_done_meanwhile_is_refused(bench):
    stopped = (await work(bench, Runner(new_job(bench), Caps(calls=2)))).run
    first, second = rest_of(stopped), rest_of(stopped)
    await work(bench, Runner(first, Caps()))
    with pytest.raises(CovelError, match="elsewhere"):
        await work(bench, Runner(second, Caps()))
    assert len(bench.sent) == 8


async def test_it_stops_spending_when_answers_cannot_be_stored(bench):
    stopped = (await work(bench, Runner(new_job(bench), Caps(calls=1)))).run
    with closing(sqlite3.connect(bench.folder / "data" / "covel-desktop.sqlite3")) as connection:
        connection.execute(
            "CREATE TRIGGER full BEFORE INSERT ON bench_calls "
            "BEGIN SELECT RAISE(ABORT, 'disk is full'); END"
        )
    job = jobs.continued_job(stopped, [jobs.slots_left(stopped)], Pace(per_second=0.01))
    ending = await work(bench, Runner(job, Caps()))
    assert (ending.run.entry.status, len(bench.sent)) == (Status.STOPPED, 2)
    assert "disk is full" in ending.error.message


async def test_the_built_in_model_is_free_under_any_cap_on_cost(bench, installed_model):
    runner = Runner(new_job(bench, ["builtin"]), Caps(dollars=0))
    run = (await work(bench, runner, installed_model)).run
    assert (counts(run), standings(run)[0].cost.dollars) == ({Outcome.COMPLETED: 8}, 0)
    assert "answers" in CallDetails.load(run, 0).response.body


def clickable(part):
    if isinstance(part, Grid):
        return [cell for row in part.rows for cell in row]
    return getattr(part, {Tiles: "tiles", Bars: "bars", Plot: "dots"}[type(part)])


@pytest.mark.parametrize("protocol", EVALUATION_PROTOCOLS)
async def test_every_figure_opens_its_calls_and_every_call_its_request(protocol, bench):
    bench.write_home(protocol)
    bench.write_set(THREE_QUESTIONS)
    rows = [[f"gate {n}", "talk", n % 3, n % 2, "high-risk" * (n < 3)] for n in range(6)]
    bench.write_cases([["state", "intent", "heat", "shut", "kind"], *rows])
    bench.answer_with(error(400), simulated)
    job = new_job(bench, ["evaluation", "other"], repeats=2, at_once=1)
    run = (await work(bench, Runner(job, Caps()))).run
    first, second = everyone = standings(run)
    found, parts = [sections.overview(everyone), *sections.call_sections(first)], []
    for name in THREE_QUESTIONS:
        found += sections.question_sections(first, name)
        found += comparison_sections(Comparison(first, second, name))
        answers = first.answers(name).labelled
        parts.append(deciding.coverage_plot(answers))
        parts.append(deciding.halves_grid(*halves(answers, run.fingerprints), Threshold(0.6)))
    parts += [part for section in found for part in section.parts]
    subsets = [one.subset for part in parts for one in clickable(part) if one.subset]
    assert {row for subset in subsets for row in subset.rows().tolist()} == set(range(24))
    for row, request in enumerate(bench.server.requests):
        details = CallDetails.load(run, row)
        assert details.request.body == request.content.decode()
        assert details.request.first_line == f"POST {bench.server.url}{request.path}"
        assert ("Provider" in details.in_words()) == (row == 0)
        assert (verdict_of(run, row, "heat").is_right is None) == (row == 0)
