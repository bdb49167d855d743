"""`serve` as a relay: the built-in model or a purpose, with capture, shadow and canary."""

import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path
from queue import Empty, SimpleQueue

from covel_desktop.builtin.model import BuiltinModel
from covel_desktop.cli.console import agrees, plain, say
from covel_desktop.cli.install_model import install_model
from covel_desktop.cli.json_output import print_json
from covel_desktop.cli.serve_report import Report
from covel_desktop.contract.errors import CovelError
from covel_desktop.gateway.spending import Caps
from covel_desktop.health.problems import dead_relay
from covel_desktop.home.operations.trial import restore
from covel_desktop.home.purposes import DEFAULT_EVALUATION_PURPOSE
from covel_desktop.home.store import HomeStore
from covel_desktop.i18n import tr
from covel_desktop.selection.policy_files import open_policy
from covel_desktop.serve.relay.conditions import Conditions
from covel_desktop.serve.relay.plan import Mode, Plan
from covel_desktop.serve.relay.token_file import token_file
from covel_desktop.serve.relay.trial import Trial

_ENDINGS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]
_SECONDS_BETWEEN_LOOKS = 0.2


def relay(arguments: Namespace) -> None:
    store = HomeStore(arguments.home)
    _offer_to_restore(store, arguments.yes)
    with ExitStack() as stack:
        builtin = stack.enter_context(closing(BuiltinModel()))
        trial = Trial(store.home, _plan(arguments), builtin)
        report = Report(trial, stderr=arguments.json)
        if trial.has_candidate:
            _ask_consent(trial, arguments.yes)
        if trial.current is None or (trial.has_candidate and trial.candidate is None):
            install_model(builtin, store.home, arguments)
        endings = stack.enter_context(_endings_caught())
        trial.start(arguments.port)
        # These run last to first: the home is put right before anything else can fail.
        stack.callback(report.end)
        stack.callback(trial.stop)
        stack.callback(trial.restore, store)
        token_path = None
        if arguments.route:
            trial.route(store)
        elif arguments.json or not sys.stdout.isatty():
            token_path = stack.enter_context(token_file(trial.url, trial.token))
        if arguments.json:
            print_json(report.opening_json(arguments.route, token_path))
        report.begin(arguments.route, token_path)
        while not _has_arrived(endings):
            report.news()


def _plan(arguments: Namespace) -> Plan:
    path = Path(arguments.policy).absolute() if arguments.policy else None
    policy = open_policy(path) if path else None
    purpose = arguments.purpose
    if purpose is None and policy:
        purpose = policy.purpose
    modes = {Mode.SHADOW: arguments.shadow, Mode.CANARY: arguments.canary}
    mode = next((mode for mode, target in modes.items() if target is not None), Mode.RELAY)
    given = {f.name: n for f in fields(Conditions) if (n := getattr(arguments, f.name)) is not None}
    if given and mode is not Mode.CANARY:
        raise CovelError(tr("Stop conditions need --canary."))
    return Plan(
        purpose=DEFAULT_EVALUATION_PURPOSE if purpose is None else purpose,
        serves_builtin=purpose is None and mode is Mode.RELAY,
        mode=mode,
        candidate=modes.get(mode) or "",
        capture=Path(arguments.capture).absolute() if arguments.capture else None,
        policy=policy,
        policy_path=path,
        conditions=replace(Conditions.of(policy) if policy else Conditions(), **given),
        caps=Caps(arguments.max_calls, arguments.max_cost),
    )


def _offer_to_restore(store: HomeStore, is_agreed: bool) -> None:
    for problem in dead_relay(store.home):
        if not (is_agreed or sys.stdin.isatty()):
            raise CovelError(problem.text, tr("Add --yes to restore them."))
        say(plain(problem.text, "yellow"), stderr=True)
        if not (is_agreed or agrees(tr("Restore them now? [y/N]"))):
            raise CovelError(tr("Cancelled."))
        if change := store.apply(restore()):
            say(plain(change.description, "green"), stderr=True)


def _ask_consent(trial: Trial, is_agreed: bool) -> None:
    if not (is_agreed or sys.stdin.isatty()):
        raise CovelError(trial.consent, tr("Add --yes to agree. Nothing was sent."))
    say(plain(trial.consent), stderr=True)
    if trial.plan.mode is Mode.CANARY:
        say(plain(tr("The canary stops if:")), stderr=True)
        for condition in trial.plan.conditions.in_words().values():
            say(plain(f"- {condition}"), stderr=True)
    if not (is_agreed or agrees(tr("Go on? [y/N]"))):
        raise CovelError(tr("Nothing was sent."))


@contextmanager
def _endings_caught() -> Iterator[SimpleQueue[int]]:
    """As messages, so that not even a second Ctrl+C can interrupt the restoring."""
    endings = SimpleQueue[int]()
    earlier = {one: signal.signal(one, lambda number, _: endings.put(number)) for one in _ENDINGS}
    try:
        yield endings
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _has_arrived(endings: SimpleQueue[int]) -> bool:
    with suppress(Empty):
        return bool(endings.get(timeout=_SECONDS_BETWEEN_LOOKS))
    return False
