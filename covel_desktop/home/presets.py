"""The providers that Covel has built in."""

import json
from dataclasses import dataclass
from functools import cache

from covel_desktop.bundled import RESOURCES
from covel_desktop.contract.address import is_loopback
from covel_desktop.contract.protocols import OPENAI_CHAT, TYPESAFE_SYSTEM_ONE
from covel_desktop.i18n import ENGLISH, current_language


@dataclass(frozen=True)
class Preset:
    id: str
    labels: dict[str, str]
    base_url: str
    protocol: str = OPENAI_CHAT.id
    evaluation_protocol: str | None = None
    evaluation_model: str | None = None
    """An example to show; never chosen for the user."""
    input_price: float | None = None
    """Dollars for a million tokens, where the provider has only one price."""

    @property
    def label(self) -> str:
        return self.labels.get(current_language(), self.labels[ENGLISH])

    @property
    def is_local(self) -> bool:
        return is_loopback(self.base_url)


@cache
def presets() -> dict[str, Preset]:
    rows = json.loads((RESOURCES / "providers.json").read_bytes())
    return {row["id"]: Preset(**row) for row in rows}


def find_preset(provider: str) -> Preset | None:
    return presets().get(provider.strip().lower())


def evaluation_protocol(provider: str) -> str:
    """The one to preselect. It goes by the provider's ID, never by its address."""
    preset = find_preset(provider)
    return (preset and preset.evaluation_protocol) or TYPESAFE_SYSTEM_ONE.id


def default_protocol(provider: str) -> str:
    preset = find_preset(provider)
    return preset.protocol if preset else OPENAI_CHAT.id
