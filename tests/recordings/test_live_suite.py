"""The opt-in live tests, run against the simulator on this computer."""

import subprocess
import sys
from pathlib import Path

import pytest

from covel_desktop.recordings.folders import replay_paths
from tests.recordings.recorded import CHAT, TEXT_PROTOCOLS
from tests.support.homes import KEY, contents, everything_in, table, write_home
from tests.support.simulated import script

SLOW_COUNT = {"match": "Count from", "faults": [{"type": "delay", "seconds": 60, "event": -1}]}
# The simulator accepts any key, so it knows the wrong key's call by its prompt.
UNAUTHORISED = {"match": "Say hello.", "faults": [{"type": "status", "status": 401}]}


def live_tests(*options):
    command = [sys.executable, "-m", "pytest", "tests/live", "-q", "-p", "no:cacheprovider"]
    return subprocess.run(
        [*command, *map(str, options)],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    ).stdout


@pytest.fixture
def simulated_home(simulator, folder):
    def start(protocols, *steps):
        running = simulator(script(*steps))
        purposes = {one: table(running.url, one, model=one) for one in protocols}
        write_home(
            folder, purposes | {"evaluation": table(running.url)}, keys={"RELAY_API_KEY": KEY}
        )
        return running

    return start


def test_they_are_skipped_by_default(simulated_home):
    running = simulated_home([CHAT])
    assert "4 skipped" in live_tests()
    assert running.requests == []


def test_they_pass_and_record(simulated_home, folder, tmp_path):
    running = simulated_home(TEXT_PROTOCOLS, SLOW_COUNT, UNAUTHORISED, {})
    before, recorded = contents(folder), tmp_path / "recorded"
    assert "16 passed" in live_tests(f"--live={folder}", f"--live-record={recorded}")
    assert [KEY in str(one.headers) for one in running.requests].count(False) == 4
    assert [one.passes for one in replay_paths([recorded])] == [True] * 16
    assert KEY.encode() not in everything_in(recorded)
    assert contents(folder) == before


def test_they_fail_for_a_provider_that_misbehaves(simulated_home, folder):
    failing = {"match": "Count from", "faults": [{"type": "status", "status": 500}]}
    simulated_home([CHAT], failing, {"faults": ["truncate"]})
    printed = live_tests(f"--live={folder}", "--showlocals")
    assert "4 failed" in printed
    assert KEY not in printed
