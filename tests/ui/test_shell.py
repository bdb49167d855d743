import asyncio
import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPushButton, QScrollArea

from covel_desktop.storage.preferences import Preferences
from covel_desktop.ui.shell.uncaught import catching_errors
from covel_desktop.ui.theme import DARK
from tests.support.homes import contents
from tests.support.servers import Response


@pytest.mark.parametrize("name", ["llm.toml", "settings.json", "keys.env", "config.toml"])
def test_window_opens_on_a_broken_file_and_sees_it_mended(name, use_app, sample):
    good = contents(sample).get(name, b"")
    (sample / name).write_text("{broken", encoding="utf-16" if name == "keys.env" else "utf-8")
    before = contents(sample)

    async def scenario(me):
        for page in ("Purposes", "Playground", "Providers & Models"):
            await me.click(page)
        assert me.find("Add provider").isEnabled() is (name != "settings.json")
        status = me.window.findChild(QPushButton, "problems")
        await me.click(status.accessibleName())
        await me.sees(name)
        await me.click("Close")
        assert contents(sample) == before
        (sample / name).write_bytes(good)
        await me.until(lambda: me.can_see("No problems found"))

    use_app(scenario)


def test_theme_and_language_change_at_once_and_are_remembered(use_app, sample):
    async def scenario(me):
        await me.click("Playground")
        await me.type("State", "kept")
        await me.choose_from_menu("System theme", "Dark")
        assert me.window.grab().toImage().pixelColor(1020, 4).name() == DARK.window
        await me.choose_from_menu("English", "简体中文")
        await me.sees("试验台")
        assert me.find("状态").text() == "kept"
        for page in ("服务商与模型", "用途分配", "试验台"):
            await me.click(page)
            assert me.window.size().toTuple() == (1024, 640)
            for area in me.visible(QScrollArea):
                assert area.widget().width() <= area.viewport().width()

    use_app(scenario)
    assert (Preferences.load().theme, Preferences.load().language) == ("dark", "zh_CN")


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("source", ["slot", "task", "thread"])
def test_uncaught_error_is_shown_without_keys(source, use_app, sample, capsys):
    def fail():
        raise RuntimeError("boom with fake-typesafe-key-0004")

    async def fail_later():
        await asyncio.sleep(0)
        fail()

    async def scenario(me):
        with catching_errors(me.window, me.workspace):
            if source == "slot":
                QTimer.singleShot(0, fail)
            elif source == "task":
                me.workspace.tasks.start(fail_later())
            else:
                threading.Thread(target=fail).start()
            await me.sees("Something went wrong")
            assert "RuntimeError: boom with [hidden]" in me.find("Details").text()
            await me.click("Close")

    use_app(scenario)
    assert "fake-typesafe" not in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_command_with_no_arguments_opens_the_window_and_quits_cleanly(sample, serve):
    game = serve(Response(404))
    (sample / "data").mkdir()
    (sample / "data" / "server.port").write_text(str(game.port))
    command = [sys.executable, "-m", "covel_desktop"]
    with subprocess.Popen(command, env=os.environ, stderr=subprocess.PIPE) as app:
        # An open window looks for the game.
        deadline = time.monotonic() + 30
        while not game.requests and time.monotonic() < deadline:
            time.sleep(0.05)
        app.send_signal(signal.SIGTERM)
        errors = app.communicate(timeout=30)[1]
    assert (app.returncode, b"Traceback" in errors) == (0, False), errors


def test_garbage_is_collected_but_never_on_a_worker_thread(use_app):
    freed_on = []

    class Cycle:
        def __init__(self):
            self.itself = self

        def __del__(self):
            freed_on.append(threading.current_thread())

    async def scenario(me):
        await asyncio.to_thread(lambda: [bool(Cycle()) for _ in range(20_000)])
        await me.until(lambda: freed_on)

    use_app(scenario)
    assert set(freed_on) == {threading.main_thread()}
