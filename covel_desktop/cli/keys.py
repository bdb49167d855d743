"""`trust` and `launch`: where a key may go, and handing keys to the game."""

import asyncio
import signal
from argparse import Namespace

from covel_desktop.cli.console import plain, say
from covel_desktop.cli.json_output import print_json
from covel_desktop.contract.errors import CovelError
from covel_desktop.home.launching import game_environment, start
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.store import HomeStore
from covel_desktop.i18n import listing, tr

_KILLED = 128


def trust(arguments: Namespace) -> int:
    store, provider_id = HomeStore(arguments.home), normalise_id(arguments.provider)
    if provider_id not in store.home.providers:
        raise CovelError(
            tr("There is no provider “{provider}”.", provider=arguments.provider),
            tr("Name one of these: {choices}.", choices=listing(list(store.home.providers))),
        )
    origins = store.home.unapproved_origins(provider_id)
    store.approve_origins(provider_id, origins)
    shown = [store.home.hide_secrets(origin) for origin in origins]
    if arguments.json:
        print_json({"provider": provider_id, "approved": shown})
    elif shown:
        say(
            plain(
                tr(
                    "The key of {provider} may now go to {address}.",
                    provider=provider_id,
                    address=listing(shown),
                )
            )
        )
    else:
        say(plain(tr("No address of {provider} is waiting for approval.", provider=provider_id)))
    return 0


def launch(arguments: Namespace) -> int:
    environment = asyncio.run(game_environment(HomeStore(arguments.home).home))
    game = start(arguments.program, environment)
    # Ctrl+C reaches the game too, and it decides when to end.
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        status = game.wait()
    finally:
        signal.signal(signal.SIGINT, previous)
    return status if status >= 0 else _KILLED - status
