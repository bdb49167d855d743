"""The system's keyring. It can wait for ever on an unlock prompt, so every use has a deadline."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from covel_desktop.contract.errors import Code, CovelError, Kind
from covel_desktop.i18n import tr

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

Result = TypeVar("Result")

DEADLINE_SECONDS = 30.0


def system_keyring() -> "KeyringBackend | None":
    """None unless it is a real one: the library also offers stand-ins that write plain files."""
    import keyring
    from keyring.core import recommended

    chosen = keyring.get_keyring()
    return next(filter(recommended, getattr(chosen, "backends", [chosen])), None)


class Vault:
    """One home's keys in the keyring. What it has seen is kept until the app closes, for undo."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.seen: dict[str, str] = {}
        """By fingerprint."""
        self._failures: dict[str, CovelError] = {}

    async def load(self, fingerprints: Mapping[str, str]) -> None:
        """Read the keys of these variables. `why_unread` tells of any that could not be."""
        wanted = {v: mark for v, mark in fingerprints.items() if mark not in self.seen}
        if not wanted:
            return
        try:
            found = await _call(
                lambda store: {v: store.get_password(self._service(v), v) for v in wanted}
            )
        except CovelError as error:
            self._failures |= dict.fromkeys(wanted, error)
            return
        for variable, key in found.items():
            self._failures.pop(variable, None)
            if key:
                self.seen[wanted[variable]] = key

    async def require(self) -> None:
        """Raises if there is no keyring. It does not unlock one."""
        await _call(lambda store: None)

    def why_unread(self, variable: str) -> CovelError:
        failure = self._failures.get(variable) or CovelError(
            tr("The system keyring no longer holds {variable}.", variable=variable),
            tr("Enter the key again under Providers & Models."),
        )
        return CovelError(
            failure.cause, failure.advice, code=Code.MISSING_API_KEY, kind=Kind.MISSING_KEY
        )

    async def write(self, keys: Mapping[str, str]) -> None:
        """Returns only once each key has been read back."""

        def write_each(store: "KeyringBackend") -> bool:
            for variable, key in keys.items():
                store.set_password(self._service(variable), variable, key)
            return all(store.get_password(self._service(v), v) == key for v, key in keys.items())

        if keys and not await _call(write_each):
            raise CovelError(tr("The system keyring did not keep the key."), _use_the_file())

    async def delete(self, variables: list[str]) -> None:
        def delete_each(store: "KeyringBackend") -> None:
            for variable in variables:
                if store.get_password(self._service(variable), variable) is not None:
                    store.delete_password(self._service(variable), variable)

        if variables:
            await _call(delete_each)

    def _service(self, variable: str) -> str:
        # Windows keeps one credential for each service, and two homes may use one provider ID.
        return f"Covel Desktop: {variable} ({self._folder.resolve()})"


async def _call(work: Callable[["KeyringBackend"], Result]) -> Result:
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            if store := system_keyring():
                outcome.set_result(work(store))
            else:
                missing = tr("This computer has no system keyring that the app can use.")
                outcome.set_exception(CovelError(missing, _use_the_file()))
        except Exception as error:
            # Each system has errors of its own, and their text may quote the key.
            cause = tr("The system keyring is locked or refused ({why}).", why=type(error).__name__)
            outcome.set_exception(CovelError(cause, tr("Unlock it, and try again.")))

    # A daemon thread, since a stuck call would otherwise keep the process from ending.
    threading.Thread(target=run, daemon=True).start()
    try:
        return await asyncio.wait_for(asyncio.wrap_future(outcome), DEADLINE_SECONDS)
    except TimeoutError:
        raise CovelError(
            tr("The system keyring did not answer."), tr("Unlock it, and try again.")
        ) from None


def _use_the_file() -> str:
    return tr("Keep the key in keys.env instead.")
