"""The options of `serve`."""

import argparse

from covel_desktop.cli.bench_arguments import number_in
from covel_desktop.contract import numbers
from covel_desktop.i18n import tr

DEFAULT_PORT = 8765

_PORTS = numbers.Range(0, 65_535, is_whole=True)
_SHARE = numbers.Range(0, 1)
_STEP = numbers.Range(1, 1_000_000, is_whole=True)


def describe_serve(serve: argparse.ArgumentParser) -> None:
    source = serve.add_mutually_exclusive_group()
    source.add_argument(
        "--purpose", metavar="NAME", help=tr("relay this purpose (default: the built-in model)")
    )
    source.add_argument(
        "--simulate",
        metavar="SCRIPT",
        nargs="?",
        const="",
        help=tr("give simulated answers, following a fault script or example:faults"),
    )
    serve.add_argument(
        "--route", action="store_true", help=tr("point the game at the relay until it stops")
    )
    serve.add_argument("--capture", metavar="DIR", help=tr("keep the game's states as cases"))
    trying = serve.add_mutually_exclusive_group()
    trying.add_argument("--shadow", metavar="TARGET", help=tr("ask this model on the side"))
    trying.add_argument(
        "--canary",
        metavar="TARGET",
        nargs="?",
        const="",
        help=tr("let this model answer a rising share (default: the policy's primary)"),
    )
    serve.add_argument("--policy", metavar="FILE", help=tr("the policy that the trial obeys"))
    serve.add_argument(
        "--yes", action="store_true", help=tr("agree to send play data, download and restore")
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
    _describe_conditions(serve)


def _describe_conditions(serve: argparse.ArgumentParser) -> None:
    """Each is stored under its name in `Conditions`."""
    group = serve.add_argument_group(tr("Stop conditions"))
    for name in ("disagreement", "refusals", "unsure", "failures"):
        summary = tr("the largest share of calls, from 0 to 1")
        group.add_argument(
            f"--stop-{name}", dest=name, metavar="SHARE", type=number_in(_SHARE), help=summary
        )
    for option, name, metavar, allowed, summary in (
        (
            "--stop-latency",
            "seconds",
            "SECONDS",
            numbers.DEADLINE,
            tr("the longest wait for an answer"),
        ),
        ("--stop-cost", "dollars_per_call", "USD", numbers.COST_CAP, tr("the most for one call")),
        ("--step-calls", "step_calls", "N", _STEP, tr("its calls before its share rises")),
    ):
        group.add_argument(
            option, dest=name, metavar=metavar, type=number_in(allowed), help=summary
        )
