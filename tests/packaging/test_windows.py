"""What differs on Windows, as far as another system can imitate it."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from covel_desktop.selection.steps import free_path
from covel_desktop.storage.atomic import write_atomically
from covel_desktop.storage.transaction import replace_together
from tests.support.homes import table, write_home


@pytest.fixture
def hold_open(monkeypatch):
    """Refuses so many renames, as Windows does."""
    replace, refusals = Path.replace, []

    def refuse(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    error = PermissionError(errno.EACCES, "The file is being used by another process")
    error.winerror = 32
    monkeypatch.setattr(Path, "replace", refuse)
    return lambda times: refusals.extend([error] * times)


def test_file_held_open_for_a_moment_is_still_saved(tmp_path, hold_open):
    path = tmp_path / "llm.toml"
    hold_open(3)
    write_atomically(path, b"first")
    hold_open(3)
    assert replace_together({path: b"second"}, tmp_path / "journal", lambda: True)
    assert path.read_bytes() == b"second"


def test_file_that_stays_open_is_unchanged_with_nothing_beside_it(tmp_path, hold_open):
    path = tmp_path / "held" / "llm.toml"
    write_atomically(path, b"old")
    hold_open(100)
    with pytest.raises(PermissionError):
        write_atomically(path, b"new")
    assert [one.read_bytes() for one in path.parent.iterdir()] == [b"old"]


@pytest.mark.parametrize("name", ["con", "NUL", "Aux.", "com1", "LPT²"])
def test_policy_is_not_named_after_a_device(name):
    assert free_path(name).name == f"{name.rstrip('.')}-policy.json"


@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
def test_commands_survive_a_legacy_console_and_a_chinese_path(serve, tmp_path, encoding):
    home = write_home(tmp_path / "我的 游戏 🎲", {"evaluation": table(serve().url)})
    environment = os.environ | {"PYTHONIOENCODING": encoding, "COVEL_DESKTOP_LANGUAGE": "zh"}

    def printed(*arguments):
        command = [sys.executable, "-m", "covel_desktop", "--home", home, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode(encoding)

    assert printed("check")
    assert printed("run", "example:labelled-actions.zh", "--yes", "--export", home / "报告.csv")
    assert "answers" in json.loads(printed("evaluate", "example:player-intent.zh", "--json"))
