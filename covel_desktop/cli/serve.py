"""`serve`: the loopback server."""

import asyncio
import time
from argparse import Namespace
from contextlib import suppress

from covel_desktop.cli.console import plain, say
from covel_desktop.cli.json_output import print_json
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import PROTOCOLS, SIMULATED_MODEL
from covel_desktop.i18n import tr
from covel_desktop.serve.listener import listening
from covel_desktop.serve.simulator.log import Entry
from covel_desktop.serve.simulator.script_files import open_script
from covel_desktop.serve.simulator.service import Simulator

_FOR_THE_RELAY = ("route", "capture", "shadow", "canary", "policy")


def run(arguments: Namespace) -> int:
    if arguments.simulate is None:
        from covel_desktop.cli.serve_relay import relay

        relay(arguments)
    else:
        _simulate(arguments)
    return 0


def _simulate(arguments: Namespace) -> None:
    for option in _FOR_THE_RELAY:
        if getattr(arguments, option) not in (None, False):
            raise CovelError(tr("--{option} does not go with --simulate.", option=option))

    def report(entry: Entry) -> None:
        say(plain(f"{time.strftime('%H:%M:%S')}  {entry.line()}"), stderr=arguments.json)

    script = open_script(arguments.simulate) if arguments.simulate else ()
    # Ctrl+C is how a server is meant to end, so it is no failure.
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(Simulator(script, report, arguments.max_calls), arguments))


async def _serve(simulator: Simulator, arguments: Namespace) -> None:
    async with listening(simulator, arguments.port) as url:
        if arguments.json:
            about = {"simulated": True, "model": SIMULATED_MODEL, "protocols": list(PROTOCOLS)}
            print_json({"url": url, **about})
        for line in (
            tr("Simulating every protocol at {url}", url=url),
            tr("Any key and model ID will do, and nothing is spent. Ctrl+C stops it."),
        ):
            say(plain(line), stderr=arguments.json)
        await asyncio.Event().wait()
