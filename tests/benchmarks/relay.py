"""What the relay adds to a call: `python -m tests.benchmarks.relay`.

The client, the relay and the provider each have a process, as in play. Direct and relayed calls
take turns, so that both meet the same load.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from covel_desktop.home.snapshot import Home
from covel_desktop.selection.policy_files import save_policy
from tests.benchmarks.instant_provider import instant_provider
from tests.support.trials import AIM, HEAT, SHUT, policy_for, route_in, trial_home

CALLS = 1000
GOAL_MILLISECONDS = 3
SECONDS_BETWEEN_CALLS = 0.003


@contextmanager
def routed(*options):
    command = [sys.executable, "-m", "covel_desktop", "serve", "--port", "0", "--json", "--yes"]
    command += ["--purpose", "evaluation", "--route", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            process.stdout.readline()
            yield
        finally:
            process.terminate()


def milliseconds(connection, token, body):
    time.sleep(SECONDS_BETWEEN_CALLS)
    started = time.perf_counter()
    connection.request("POST", "/v1/systemone", body, {"authorization": f"Bearer {token}"})
    assert b'"answers"' in connection.getresponse().read()
    return 1000 * (time.perf_counter() - started)


def measure(provider, relay, token):
    direct, relayed = [], []
    with (
        closing(HTTPConnection(urlsplit(provider).netloc)) as straight,
        closing(HTTPConnection(urlsplit(relay).netloc)) as through,
    ):
        for number in range(CALLS):
            state = {"turn": number, "narrative": "守卫看了你一眼。The gate stays shut. " * 100}
            body = json.dumps({"model": "jev", "state": state, "questions": SHUT | AIM | HEAT})
            direct.append(milliseconds(straight, token, body.encode()))
            relayed.append(milliseconds(through, token, body.encode()))
    return direct, relayed


def main(folder):
    os.environ.update(COVEL_HOME=str(folder / "home"), COVEL_DESKTOP_DATA=str(folder / "data"))
    never = [f"--stop-{name}=1" for name in ("disagreement", "unsure")]
    modes = {
        "relay": [],
        "shadow and capture": ["--shadow", "new:luna", "--capture", str(folder / "cases")],
        "canary": ["--canary", "--policy", str(folder / "policy.json"), *never],
    }
    added = []
    with instant_provider() as provider:
        home = trial_home(folder / "home", provider, provider)
        save_policy(policy_for(), folder / "policy.json", Home.read(home))
        for name, options in modes.items():
            with routed(*options):
                direct, relayed = measure(provider, *route_in(home))
            plain, through = statistics.median(direct), statistics.median(relayed)
            added.append(through - plain)
            slow = statistics.quantiles(relayed, n=20)[-1]
            print(
                f"{name}: direct {plain:.2f} ms, relayed {through:.2f} ms, "
                f"added {added[-1]:.2f} ms; relayed p95 {slow:.2f} ms"
            )
    return int(max(added) >= GOAL_MILLISECONDS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        status = main(Path(temporary))
    sys.exit(status)
