"""Real processes that are killed, interrupted or started twice."""

import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest

from covel_desktop.bench.runs import store
from tests.support.bench import PRICED, Bench, by_state, number_of, numbered, only, outcomes
from tests.support.homes import FIXTURES
from tests.support.servers import HANG


@pytest.fixture
def bench(tmp_path, serve, command):
    return Bench(tmp_path, serve, command)


@pytest.fixture
def start(bench):
    started = []

    def start_run(*options):
        line = [sys.executable, "-m", "covel_desktop", "run", bench.set, "--yes", *options]
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        started.append(subprocess.Popen(line, cwd=FIXTURES.parent, **quiet))
        return started[-1]

    yield start_run
    for process in started:
        process.kill()
        process.wait()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def stuck_on_three(bench, start):
    """Five are answered, and three are in flight and on record."""
    bench.answer_with(lambda request: by_state(request) if number_of(request) < 5 else HANG)
    process = start("--concurrency", "3")
    until(lambda: len(bench.sent) == 8 and store.attempt_count(1) == 8)
    return process


def test_killed_at_random_points_it_ends_as_an_unbroken_run_does(bench, start):
    bench.write_cases(numbered(400))
    bench.answer_with(by_state)
    unbroken = only(bench.run())
    bench.server.requests.clear()
    stored, chance = set(), random.Random(5)
    for options in ([], ["--resume"], ["--resume"]):
        point, reached = chance.randrange(20, 110), threading.Event()

        def answer(request, point=point, reached=reached):
            if len(bench.server.requests) >= point:
                reached.set()
            # However late the kill comes, the run cannot finish first.
            return HANG if len(bench.server.requests) > point + 20 else by_state(request)

        bench.answer_with(answer)
        process = start(*options)
        assert reached.wait(60)
        process.kill()
        process.wait()
        assert not stored & set(bench.sent)
        stored = {a["state"] for a in bench.attempts(2) if a["outcome"] == "completed"}
    bench.answer_with(by_state)
    resumed = only(bench.run("--resume"))
    assert set(bench.sent) == {f"gate {n}" for n in range(400)} - stored
    assert resumed["outcomes"] == unbroken["outcomes"]
    assert resumed["questions"] == unbroken["questions"]


def test_calls_killed_in_flight_are_unknown_and_keep_their_cost(bench, start):
    bench.write_home(**PRICED)
    process = stuck_on_three(bench, start)
    process.kill()
    process.wait()
    killed = bench.runs("show", 1)
    assert (killed["status"], outcomes(killed)) == ("interrupted", {"completed": 5, "unknown": 3})
    bench.answer_with(by_state)
    resumed, attempts = bench.run("--resume"), bench.attempts()
    assert (outcomes(resumed), len(bench.sent)) == ({"completed": 8}, 3)
    assert Counter(one["outcome"] for one in attempts) == {"completed": 8, "unknown": 3}
    costs = [one["cost"]["dollars"] for one in attempts]
    assert min(costs) > 0
    assert only(resumed)["cost"]["dollars"] == pytest.approx(sum(costs))


def test_a_second_process_cannot_join_a_run(bench, start):
    stuck_on_three(bench, start)
    assert bench.runs("show", 1)["status"] == "running"
    assert "under way" in bench.run("--resume", status=1)["error"]["message"]
    assert len(bench.sent) == 8


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_cancels_the_calls_in_flight(bench, start):
    process = stuck_on_three(bench, start)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    ended = bench.runs("show", 1)
    assert (ended["status"], outcomes(ended)) == ("cancelled", {"completed": 5, "cancelled": 3})
    bench.answer_with(by_state)
    assert (outcomes(bench.run("--resume")), len(bench.sent)) == ({"completed": 8}, 3)
