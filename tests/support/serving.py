"""`covel-desktop serve` as a real process."""

import json
import signal
import subprocess
import sys


def start_serving(started, *options):
    """Returns the process and what it says of itself. The caller ends those in `started`."""
    command = [sys.executable, "-m", "covel_desktop", "serve", "--port", "0", "--json"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    started.append(process := subprocess.Popen([*command, *options], encoding="utf-8", **pipes))
    lines = []
    while (line := process.stdout.readline()) not in ("}\n", ""):
        lines.append(line)
    assert line, process.stderr.read()
    return process, json.loads("".join(lines) + "}")


def end(process, ending=signal.SIGINT):
    process.send_signal(ending)
    output, log = process.communicate(timeout=20)
    assert (process.returncode, output) == (0, ""), log
    return log
