"""Keeping a relay from asking itself or another relay."""

from pathlib import Path

from covel_desktop.contract.address import is_loopback, parse_url
from covel_desktop.contract.errors import CovelError
from covel_desktop.home.models import Model
from covel_desktop.home.trial_route import RELAY_ID
from covel_desktop.i18n import tr
from covel_desktop.storage.folders import data_folder
from covel_desktop.storage.locks import is_locked

RELAYED_HEADER = "x-covel-relayed"
"""On a relay's requests to this computer, for the relays whose locks we cannot see."""


def port_lock(url: str) -> Path:
    """Held by the relay that listens there."""
    parsed = parse_url(url)
    return data_folder() / "locks" / f"relay-{(parsed and parsed.port) or 80}"


def refuse_relay(model: Model) -> None:
    address = model.base_url
    if model.provider_id == RELAY_ID or (is_loopback(address) and is_locked(port_lock(address))):
        raise CovelError(tr("{place}: {text}", place=model.target, text=loop_text()))


def loop_text() -> str:
    return tr("A relay cannot ask itself or another relay.")
