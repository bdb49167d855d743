"""Keys in a real gnome-keyring, on a session bus and in a folder of the test's own."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.homes import KEY, contents, everything_in, table, write_home

pytestmark = pytest.mark.skipif(
    not (shutil.which("dbus-run-session") and shutil.which("gnome-keyring-daemon")),
    reason="needs dbus and gnome-keyring",
)

SESSION = """
printf test | gnome-keyring-daemon --unlock --components=secrets >/dev/null
echo "$DBUS_SESSION_BUS_ADDRESS"
read _
"""
MOVE = """
import asyncio, sys
from covel_desktop.home import operations
from covel_desktop.home.files import locate_home
from covel_desktop.home.keys import KeyPlace
from covel_desktop.home.store import HomeStore

class Anything:
    __contains__ = lambda *_: True

move = operations.move_key("relay", KeyPlace(sys.argv[1]))
asyncio.run(HomeStore(locate_home()).apply_with_keyring(move, agreed=Anything()))
"""
SERVICE = (
    "import secretstorage; kept = secretstorage.get_default_collection(secretstorage.dbus_init())"
)


@pytest.fixture
def python(tmp_path, monkeypatch):
    """Runs Python beside a Secret Service."""
    for name in list(os.environ):
        if name.startswith(("XDG_", "DBUS_", "GNOME_", "PYTHON_KEYRING")) or "DISPLAY" in name:
            monkeypatch.delenv(name)
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path / "user"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        ["dbus-run-session", "--", "sh", "-c", SESSION], text=True, **pipes
    ) as bus:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
        yield lambda *arguments: subprocess.run(
            [sys.executable, *arguments], capture_output=True, text=True, timeout=60, check=False
        )


def test_key_moves_in_is_used_is_handed_over_and_moves_out(python, serve, folder, tmp_path):
    def secrets():
        return python(
            "-c", f"{SERVICE}; print([i.get_secret() for i in kept.get_all_items()])"
        ).stdout

    server = serve()
    write_home(folder, {"evaluation": table(server.url)}, keys={"RELAY_API_KEY": KEY})
    assert python("-c", MOVE, "keyring").stderr == ""
    assert KEY in secrets()
    assert KEY.encode() not in everything_in(tmp_path)

    asked = python("-m", "covel_desktop", "evaluate", "example:player-intent.en", "--json")
    assert "answers" in json.loads(asked.stdout)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    game = "import os; print(os.environ['RELAY_API_KEY']); exit(7)"
    launched = python("-m", "covel_desktop", "launch", "--", sys.executable, "-c", game)
    assert (launched.stdout, launched.returncode) == (f"{KEY}\n", 7)

    assert python("-c", MOVE, "keys.env").stderr == ""
    assert (contents(folder)["keys.env"], secrets()) == (f"RELAY_API_KEY={KEY}\n".encode(), "[]\n")
    assert KEY.encode() not in everything_in(tmp_path / "data")


def test_locked_keyring_is_an_error_and_never_a_file(python, serve, folder, tmp_path):
    server = serve()
    write_home(folder, {"evaluation": table(server.url)}, keys={"RELAY_API_KEY": KEY})
    python("-c", MOVE, "keyring")
    python("-c", f"{SERVICE}; kept.lock()")
    for command in (["evaluate", "example:player-intent.en"], ["launch", "--", "true"]):
        done = python("-m", "covel_desktop", *command)
        assert (done.returncode, "Unlock it" in done.stderr) == (1, True), done.stderr
    assert server.requests == []
    assert KEY.encode() not in everything_in(tmp_path)
