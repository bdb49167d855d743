"""Checking what the user typed. Each error names its field."""

import re
import unicodedata

from covel_desktop.contract.address import check_address
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import is_valid_protocol, without_text_endpoint
from covel_desktop.home.capabilities import EFFORTS
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.i18n import tr

LONGEST = {"provider": 100, "name": 100, "models": 200, "address": 500}
"""The game cuts longer values when it imports them."""


def split_model_ids(typed: str) -> list[str]:
    ids = (part.strip() for part in re.split("[\r\n,，、]", typed))
    return list(dict.fromkeys(filter(None, ids)))


def checked_text(typed: str, place: str) -> str:
    value = typed.strip()
    if len(value) > LONGEST[place]:
        cause = tr("This is longer than {limit} characters.", limit=LONGEST[place])
        raise CovelError(cause, place=(place,))
    if not value.replace("\u3000" if place == "name" else " ", " ").isprintable():
        raise CovelError(tr("This holds an invisible character. Type it again."), place=(place,))
    return value


def checked_provider_id(typed: str) -> str:
    if not (provider_id := normalise_id(typed)):
        raise CovelError(
            tr("A provider ID needs English letters or digits."),
            tr("It names the key's variable. For example: my-relay."),
            place=("provider",),
        )
    return checked_text(provider_id, "provider")


def checked_address(typed: str) -> str:
    """The base URL that the game needs, even if a request's whole URL was typed."""
    address = without_text_endpoint(checked_text(typed, "address"))
    if not address:
        raise CovelError(tr("Enter this provider's API address."), place=("address",))
    try:
        check_address(address)
    except CovelError as error:
        error.place = ("address",)
        raise
    return address


def check_protocol(protocol: str) -> None:
    if protocol and not is_valid_protocol(protocol):
        raise CovelError(tr("Covel does not know this protocol."), place=("protocol",))


def check_effort(effort: str) -> None:
    if effort and effort not in EFFORTS:
        raise CovelError(tr("This value is not allowed."), place=("effort",))


def parse_number(typed: str, place: str) -> float | None:
    """None if blank. Full-width digits and thousands separators are understood."""
    text = unicodedata.normalize("NFKC", typed).replace("。", ".").strip()
    if not text:
        return None
    if not re.fullmatch(r"[-+]?(?:[1-9]\d{0,2}(?:,\d{3}){1,4}|\d{1,15}|(?=\.\d))(?:\.\d*)?", text):
        raise CovelError(
            tr("This must be a number."), tr("Write it out in digits."), place=(place,)
        )
    return plain_number(float(text.replace(",", "")))


def plain_number(value: float) -> float:
    """JavaScript writes 2, not 2.0."""
    return int(value) if value % 1 == 0 else value
