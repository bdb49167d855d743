import subprocess
import sys
import threading

import pytest

from covel_desktop.cli.arguments import parse_arguments
from covel_desktop.contract.errors import CovelError
from covel_desktop.playground.desk import Desk
from covel_desktop.storage.instance import Instance
from covel_desktop.storage.preferences import Preferences
from tests.support.held import held_open

HOLD = """
import pathlib, sys
from covel_desktop.storage.instance import Instance
held = Instance(pathlib.Path(sys.argv[1]))
print(held.claim(), flush=True)
sys.stdin.read()
"""


def claims(home):
    instance = Instance(home)
    try:
        return instance.claim()
    finally:
        instance.release()


def test_a_crash_leaves_no_stale_lock(folder, tmp_path):
    command, pipe = [sys.executable, "-c", HOLD, folder], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as first:
        assert first.stdout.readline().strip() == b"True"
        assert claims(tmp_path / "another")
        first.kill()
    assert claims(folder)


def test_a_start_waits_for_a_window_that_is_closing(folder):
    closing = Instance(folder)
    assert closing.claim()
    threading.Timer(0.2, closing.release).start()
    assert claims(folder)


def test_a_data_folder_that_cannot_be_written_does_not_lock_the_user_out(folder, tmp_path):
    (tmp_path / "data").write_text("a file is in the way")
    assert claims(folder)


def test_each_keeps_the_others_preferences():
    Preferences(recent_sets=["old", "gone"]).save()
    one, other = Preferences.load(), Preferences.load()
    one.theme, one.recent_sets = "dark", ["a", "old", "gone"]
    one.save()
    other.language, other.recent_sets = "zh_CN", ["b", "old"]
    other.save()
    one.window = "moved"
    one.save()
    assert Preferences.load() == Preferences(
        theme="dark", language="zh_CN", recent_sets=["b", "a", "old"], window="moved"
    )


def test_each_home_keeps_its_draft(tmp_path):
    for name in ("first", "second"):
        Desk(targets=(name,)).save(home=tmp_path / name)
    for name in ("second", "first"):
        assert Desk.load(tmp_path / name).targets == (name,)


def test_only_the_window_follows_the_chosen_home(tmp_path, folder, monkeypatch):
    Preferences(home=str(tmp_path / "chosen")).save()
    assert parse_arguments([]).home == folder
    monkeypatch.delenv("COVEL_HOME")
    assert parse_arguments([]).home == tmp_path / "chosen"
    assert parse_arguments(["--home", str(folder)]).home == folder
    assert parse_arguments(["check"]).home == tmp_path / "user" / ".covel"


def test_preferences_that_are_held_open_are_not_replaced():
    Preferences(theme="dark").save()
    with held_open("preferences.json"):
        meanwhile = Preferences.load()
        meanwhile.was_welcomed = True
        with pytest.raises(CovelError, match="held open"):
            meanwhile.save()
    assert Preferences.load().theme == "dark"
