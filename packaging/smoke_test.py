"""Use a built app as a user would, with no Python on its PATH and a home and data of its own."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

KEY = "sk-smoke-test-0123456789"
PURPOSE = """
[covel.{name}]
provider = "smoke"
model = "covel-simulated"
baseUrl = "{url}"
protocol = "{protocol}"
"""
CASES = """state,intent,violent,language
我向守卫打听码头怎么走。,talk,false,zh
我拔出长剑，向门口的强盗砍去。,fight,true,zh
"""
_SECONDS_FOR_A_COMMAND = 900
_SECONDS_FOR_A_WINDOW = 60
_LAUNCHES = 5


class SmokeError(Exception):
    pass


def expect(condition: object, complaint: object) -> None:
    if not condition:
        raise SmokeError(complaint)


@dataclass(frozen=True)
class App:
    program: Path
    folder: Path
    model_folder: Path | None

    @property
    def home(self) -> Path:
        return self.folder / "home"

    def environment(self, probe: str) -> dict[str, str]:
        foreign = ("PYTHON", "COVEL_", "_PYI_", "LD_LIBRARY_PATH", "QT_PLUGIN_PATH")
        return {name: v for name, v in os.environ.items() if not name.startswith(foreign)} | {
            "PATH": str(self.folder),
            "COVEL_HOME": str(self.home),
            "COVEL_DESKTOP_DATA": str(self.folder / "data"),
            "COVEL_DESKTOP_LANGUAGE": "zh",
            "COVEL_DESKTOP_PROBE": probe,
        }

    def run(self, *arguments: str | Path, probe: str = "") -> str:
        done = subprocess.run(
            [self.program, *arguments],
            env=self.environment(probe),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_SECONDS_FOR_A_COMMAND,
        )
        expect(not done.returncode and "Traceback" not in done.stderr, done.stdout + done.stderr)
        return done.stdout

    def ask(self, *arguments: str | Path) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def handed_over(self) -> dict[str, str]:
        """The environment of a program that the app starts."""
        show = [os.environ["COMSPEC"], "/c", "set"] if os.name == "nt" else ["/usr/bin/env"]
        lines = self.run("launch", "--", *show).splitlines()
        return dict(line.split("=", 1) for line in lines if "=" in line)


@contextmanager
def simulated_provider(app: App) -> Iterator[None]:
    command = [str(app.program), "serve", "--simulate", "--port", "0", "--json"]
    with subprocess.Popen(
        command, env=app.environment(""), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            assert server.stdout
            opening = b""
            while not opening.rstrip().endswith(b"}"):
                expect(line := server.stdout.readline(), "The simulator did not start.")
                opening += line
            _write_home(app.home, json.loads(opening)["url"])
            yield
        finally:
            server.terminate()


def _write_home(home: Path, url: str) -> None:
    chat = "openai-chat-v1"
    protocols = {"story": chat, "plugin": chat, "evaluation": "typesafe-systemone-v1"}
    tables = [PURPOSE.format(name=n, url=url, protocol=p) for n, p in protocols.items()]
    home.mkdir()
    (home / "llm.toml").write_text("".join(tables), encoding="utf-8")
    (home / "keys.env").write_text(f"SMOKE_API_KEY={KEY}\n", encoding="utf-8")


def modules(app: App) -> str:
    return app.run(probe="modules").strip()


def window(app: App) -> str:
    program = app.program.with_name("Covel Desktop.exe") if os.name == "nt" else app.program
    seconds = []
    for _ in range(_LAUNCHES):
        started = time.perf_counter()
        with subprocess.Popen(
            [program], env=app.environment("window"), stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as process:
            (deadline := threading.Timer(_SECONDS_FOR_A_WINDOW, process.kill)).start()
            assert process.stdout
            system = process.stdout.readline().decode().strip()
            seconds.append(time.perf_counter() - started)
            errors = process.communicate()[1]
            deadline.cancel()
        is_sound = system and not process.returncode and b"Traceback" not in errors
        expect(is_sound, f"Exit status {process.returncode}. {errors.decode(errors='replace')}")
    return f"painted on {system} after {statistics.median(seconds):.2f} s (median of {_LAUNCHES})"


def builtin(app: App) -> str:
    source: list[str | Path] = ["--model-folder", app.model_folder] if app.model_folder else []
    reply = app.ask("evaluate", "example:player-intent.zh", "--model", "builtin", "--yes", *source)
    expect(reply["answers"], reply)
    cases = app.folder / "用例.csv"
    cases.write_text(CASES, encoding="gbk")
    ran = _finish(app, "example:labelled-actions.zh", "--model", "builtin", "--cases", cases)
    return f"{len(reply['answers'])} answers; a bench of {ran} in GBK"


def bench(app: App) -> str:
    report = app.folder / "报告.html"
    ran = _finish(app, "example:labelled-actions.zh", "--export", report)
    expect(b"</html>" in report.read_bytes(), "The report is not whole.")
    return f"{ran}, and a report"


def task(app: App) -> str:
    run = app.ask("run", "example:refund-review.zh", "--yes")
    # Invented replies fit the schema, and go on to break the task's rules.
    expect(run["candidates"][0]["task"]["schemaPassed"]["rate"] == 1, run)
    return f"{run['cases']} replies fit the schema"


def _finish(app: App, *arguments: str | Path) -> str:
    run = app.ask("run", *arguments, "--yes")
    expect(run["candidates"][0]["outcomes"]["completed"] == run["cases"] > 0, run)
    return f"{run['cases']} cases"


def children(app: App) -> str:
    inherited = app.handed_over()
    added = inherited.items() - app.environment("").items()
    leaked = [name for name, value in added if str(app.program.parent) in value]
    expect(not leaked, f"A child can see the app's folder in {leaked}.")
    expect("COVEL_HOME" in inherited, "A child was not told the home.")
    return "no variable names the app's folder"


def keyring(app: App) -> str:
    keys = app.home / "keys.env"
    backend = app.run("smoke", "keyring", probe="move-key").strip()
    try:
        expect(KEY.encode() not in keys.read_bytes(), "The key stayed in keys.env.")
        expect(app.handed_over().get("SMOKE_API_KEY") == KEY, "The key was not handed over.")
        expect(app.ask("evaluate", "example:player-intent.en")["answers"], "No answers came.")
    finally:
        app.run("smoke", "keys.env", probe="move-key")
    expect(KEY.encode() in keys.read_bytes(), "The key did not come back.")
    return backend


STEPS: dict[str, Callable[[App], str]] = {
    step.__name__: step for step in (modules, window, builtin, bench, task, children, keyring)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built covel-desktop command")
    parser.add_argument("--model-folder", type=Path, help="in place of downloading the model")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=list(STEPS))
    parser.add_argument("--keep", type=Path, help="a new folder to leave the home and data in")
    arguments = parser.parse_args()
    failures = 0
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder = (arguments.keep or scratch / "冒烟 测试").absolute()
        folder.mkdir()
        app = App(arguments.program.resolve(), folder, arguments.model_folder)
        stack.enter_context(simulated_provider(app))
        for name in arguments.steps:
            try:
                print(f"ok      {name}: {STEPS[name](app)}", flush=True)
            except (SmokeError, subprocess.TimeoutExpired) as error:
                failures += 1
                complaint = str(error).encode("ascii", "backslashreplace").decode()
                print(f"FAILED  {name}: {complaint}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
