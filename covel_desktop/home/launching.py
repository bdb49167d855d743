"""Starting the game with the keys that it cannot read for itself."""

import shutil
import subprocess
import threading
from pathlib import Path
from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.keys import KeyPlace
from covel_desktop.home.readiness import refuse_new_origins
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import tr
from covel_desktop.storage.failures import reason


async def game_environment(home: Home) -> dict[str, str]:
    """Keys go in the environment, which other users cannot see, and never in the arguments."""
    kept = [(k, p) for k, p in home.keys.in_use(home.providers) if k.place is KeyPlace.KEYRING]
    for _, provider in kept:
        refuse_new_origins(home, provider.id, home.unapproved_origins(provider.id))
    await home.keys.load(*(key for key, _ in kept))
    keys = {key.variable: home.keys.value(key) for key, _ in kept}
    return {**home.environment, **keys, "COVEL_HOME": str(home.folder)}


def start(
    command: list[str], environment: dict[str, str], **options: Any
) -> subprocess.Popen[bytes]:
    # `which` finds pnpm.cmd on Windows, where starting a process looks only for .exe files.
    program = shutil.which(_executable(command[0])) or command[0]
    try:
        return subprocess.Popen([program, *command[1:]], env=environment, **options)
    except OSError as error:
        raise CovelError(
            tr("Could not start {program}.", program=command[0]), reason(error)
        ) from None


def start_detached(program: str, environment: dict[str, str]) -> None:
    """The game outlives this app."""
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    game = start([program], environment, start_new_session=True, **quiet)
    threading.Thread(target=game.wait, daemon=True).start()


def _executable(program: str) -> str:
    """A macOS app is a folder."""
    path = Path(program)
    return str(path / "Contents" / "MacOS" / path.stem) if path.suffix == ".app" else program
