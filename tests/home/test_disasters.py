"""Kills, a read-only folder and a second writer, with real processes."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

from covel_desktop.home import operations as ops
from covel_desktop.home.editing import Operation
from covel_desktop.home.history.backups import read_backups
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from tests.support.changes import Anything, apply
from tests.support.homes import KEY, SAMPLE_HOME, contents, replace_in

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and modes")

# Saves in a forked child, which is killed just before the given call into the operating system,
# or after the given time. Forking spares each of them the imports.
KILLER = """
import os, signal, sys
from pathlib import Path
import filelock
from covel_desktop.home.store import HomeStore
from tests.home.test_disasters import Anything, change_all_three

SYSTEM_CALLS = {"open", "write", "flush", "fsync", "replace", "unlink"}

def save(folder, how, when):
    store, calls = HomeStore(Path(folder)), iter(range(10**6))
    def watch(frame, event, function):
        name = function.__qualname__.removeprefix("BufferedWriter.") if event == "c_call" else ""
        if name in SYSTEM_CALLS and next(calls) == int(when):
            os.kill(os.getpid(), signal.SIGKILL)
    if how == "call":
        sys.setprofile(watch)
    else:
        signal.setitimer(signal.ITIMER_REAL, float(when))
    store.apply(change_all_three(), agreed=Anything())
    os._exit(min(next(calls), 255))

for line in sys.stdin:
    if (child := os.fork()) == 0:
        save(*line.rstrip().rsplit(" ", 2))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


def change_all_three():
    steps = ops.rename_purpose("plugin", "helper"), ops.set_key("vercel", KEY)
    return Operation("All three", lambda edit: [step.apply(edit) for step in steps])


def state(folder):
    files = {name: content for name, content in contents(folder).items() if name[0] != "."}
    return files | {"settings.json": json.loads(files["settings.json"])["entries"]}


@pytest.fixture
def killed_save():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", KILLER], cwd=SAMPLE_HOME.parents[1], **pipes
    ) as killer:

        def save(folder, how, when):
            shutil.copytree(SAMPLE_HOME, folder)
            print(folder, how, when, file=killer.stdin, flush=True)
            return int(killer.stdout.readline())

        yield save


def test_two_hundred_kills_lose_nothing(killed_save, tmp_path):
    old, calls = state(SAMPLE_HOME), killed_save(tmp_path / "whole", "call", 10**5)
    new, seeded, seen = state(tmp_path / "whole"), random.Random(1), Counter()
    started = time.perf_counter()
    killed_save(tmp_path / "timed", "time", 60)
    seconds = time.perf_counter() - started
    points = [("call", point) for point in range(calls)]
    while seen.total() < 200:
        folder = tmp_path / f"home-{os.urandom(6).hex()}"
        point = points.pop() if points else ("time", seeded.uniform(1e-5, seconds))
        if killed_save(folder, *point) not in (-signal.SIGKILL, -signal.SIGALRM):
            continue
        left = state(folder)
        assert all(left[name] in (old[name], new[name]) for name in old), "a file is torn"
        store = HomeStore(folder)
        assert state(folder) == (old if left == old else new)
        assert (
            left == old or next(read_backups(folder)).before["llm.toml"].encode() == old["llm.toml"]
        )
        store.apply(ops.unbind("story"))
        assert contents(folder).keys() == old.keys(), "a temporary file was left behind"
        seen["old" if left == old else "new" if left == new else "between"] += 1
    assert seen.keys() == {"old", "between", "new"}


def test_interrupted_change_is_not_finished_over_an_outside_edit(killed_save, tmp_path):
    old = state(SAMPLE_HOME)
    for point in reversed(range(killed_save(tmp_path / "whole", "call", 10**5))):
        killed_save(folder := tmp_path / str(point), "call", point)
        if state(folder)["llm.toml"] == old["llm.toml"]:
            break
    assert KEY.encode() in state(folder)["keys.env"]
    replace_in(folder / "llm.toml", "qwen3:8b", "theirs")
    home = HomeStore(folder).home
    assert (home.purposes["fast"].model.model_id, "plugin" in home.purposes) == ("theirs", True)


def test_read_only_folder_changes_nothing(sample):
    before = contents(sample)
    command = [sys.executable, "-m", "covel_desktop", "bind", "fast", "slot-story"]
    # Modes do not hold root back, unless it gives up that power.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if unprivileged and subprocess.call(" ".join([*unprivileged, "true"]), shell=True):
        pytest.skip("root cannot give up its power here")
    sample.chmod(0o555)
    done = subprocess.run(unprivileged + command, capture_output=True, text=True, check=False)
    sample.chmod(0o755)
    assert (done.returncode, "read-only" in done.stderr) == (1, True), done.stderr
    assert (contents(sample), list(read_backups(sample))) == (before, [])


WRITER = """
import sys
from pathlib import Path
from covel_desktop.home import operations as ops
from covel_desktop.home.store import HomeStore
from covel_desktop.home.toml_models import TomlModel

store = HomeStore(Path(sys.argv[1]))
print(flush=True)
input()
for number in range(10):
    name = f"{sys.argv[2]}{number}"
    store.apply(ops.add_models("vercel", [name]))
    store.apply(ops.create_purpose(name, TomlModel("ollama", name)))
    store.apply(ops.set_key(name, name))
"""


def test_two_copies_of_the_app_lose_none_of_each_others_changes(sample):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, sample, who], **pipes) for who in "ab"
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        os.write(writer.stdin.fileno(), b"\n")
    assert [writer.communicate() and writer.returncode for writer in writers] == [0, 0]
    home, names = Home.read(sample), {f"{who}{number}" for who in "ab" for number in range(10)}
    assert names <= {model.model_id for model in home.providers["vercel"].models}
    assert names <= home.purposes.keys() & set(home.keys_file.keys.values())
    assert home.settings.document["revision"] == 61


def test_purpose_added_in_an_editor_survives_our_next_save(sample):
    store = HomeStore(sample)
    with (sample / "llm.toml").open("a", encoding="utf-8") as file:
        file.write('\n[covel.theirs]\nprovider = "vllm"\nmodel = "m"\n')
    store.apply(ops.delete_purpose("fast"), agreed=Anything())
    assert {"theirs", "fast"} & Home.read(sample).purposes.keys() == {"theirs"}


def test_every_symlinked_file_stays_one(sample, tmp_path):
    synced = shutil.copytree(sample, tmp_path / "synced")
    for path in list(sample.iterdir()):
        path.unlink()
        path.symlink_to(synced / path.name)
    apply(sample, change_all_three())
    assert all(path.is_symlink() for path in sample.iterdir())
    assert all(state(synced)[name] != content for name, content in state(SAMPLE_HOME).items())
