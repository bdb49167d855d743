"""The options of `serve`."""

import argparse

from covel_desktop.cli.bench_arguments import number_in
from covel_desktop.contract import numbers
from covel_desktop.i18n import tr

DEFAULT_PORT = 8765

_PORTS = numbers.Range(0, 65_535, is_whole=True)


def describe_serve(serve: argparse.ArgumentParser) -> None:
    serve.add_argument(
        "--simulate",
        metavar="SCRIPT",
        nargs="?",
        const="",
        required=True,
        help=tr("give simulated answers, following a fault script or example:faults"),
    )
    serve.add_argument(
        "--port",
        metavar="N",
        type=number_in(_PORTS),
        default=DEFAULT_PORT,
        help=tr("the port, or 0 for any free one (default: {port})", port=DEFAULT_PORT),
    )
    for option, metavar, allowed, summary in (
        ("--max-calls", "N", numbers.CALL_CAP, tr("stop answering after this many calls")),
        ("--max-cost", "USD", numbers.COST_CAP, tr("stop before spending more than this")),
    ):
        serve.add_argument(option, metavar=metavar, type=number_in(allowed), help=summary)
