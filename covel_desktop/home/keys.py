"""Which key a provider has, and where it may be sent."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from covel_desktop.contract.address import origin
from covel_desktop.home.key_records import KeyRecords, fingerprint
from covel_desktop.home.models import Model, Provider, Source
from covel_desktop.home.provider_ids import key_variable, normalise_id
from covel_desktop.home.vault import Vault
from covel_desktop.i18n import tr

_ADDRESS = re.compile(r"""https?://[^\s"'\\]+""")


class KeyPlace(StrEnum):
    """In the order in which they are looked at."""

    FILE = "keys.env"
    KEYRING = "keyring"
    ENVIRONMENT = "environment"

    @property
    def label(self) -> str:
        names = {"keyring": tr("System keyring"), "environment": tr("Environment variable")}
        return names.get(self, self.value)


@dataclass(frozen=True)
class Key:
    variable: str
    place: KeyPlace
    fingerprint: str
    value: str = field(default="", repr=False)
    """Empty for one in the keyring, which `Keys.value` gives once it has been read."""


class Keys:
    def __init__(
        self,
        saved: Mapping[str, str],
        environment: Mapping[str, str],
        records: KeyRecords,
        vault: Vault,
    ) -> None:
        self.records = records
        self.vault = vault
        inherited = {n: v.strip() for n, v in environment.items() if n.endswith("_API_KEY")}
        self._values = {*saved.values(), *inherited.values()}
        in_keyring = [Key(name, KeyPlace.KEYRING, mark) for name, mark in records.keyring.items()]
        keys = [*_keys(inherited, KeyPlace.ENVIRONMENT), *in_keyring, *_keys(saved, KeyPlace.FILE)]
        self._in_use = {key.variable: key for key in keys}

    @property
    def secrets(self) -> set[str]:
        return {*self._values, *self.vault.seen.values()}

    def find(self, provider_id: str) -> Key | None:
        return self._in_use.get(key_variable(provider_id))

    def value(self, key: Key) -> str:
        """Raises for a key in the keyring that `load` could not read."""
        if value := key.value or self.vault.seen.get(key.fingerprint):
            return value
        raise self.vault.why_unread(key.variable)

    async def load(self, *keys: Key | None) -> None:
        await self.vault.load({k.variable: k.fingerprint for k in keys if k and not k.value})

    def in_use(self, providers: Mapping[str, Provider]) -> Iterator[tuple[Key, Provider]]:
        """Each saved key with its provider, and the environment's keys that have one."""
        for variable, key in self._in_use.items():
            provider_id = normalise_id(variable)
            if key_variable(provider_id) == variable and (
                provider_id in providers or key.place is not KeyPlace.ENVIRONMENT
            ):
                yield key, providers.get(provider_id) or Provider(provider_id)

    def first_sightings(
        self, providers: Mapping[str, Provider], rejected_text: str
    ) -> dict[str, list[str]]:
        """The origins that keys not seen before are trusted with: those that they have now."""
        # A rejected file hides its providers, so every address in it counts as the home's.
        hidden = {origin(address) for address in _ADDRESS.findall(rejected_text)}
        sightings = {}
        for key, provider in self.in_use(providers):
            if key.fingerprint not in self.records.origins:
                found = destinations(key, provider)
                usual = origin(Provider(provider.id).default_url)
                if rejected_text and not (found or hidden or usual):
                    continue
                more = hidden | {usual} if rejected_text or not found else set()
                sightings[key.fingerprint] = sorted({*found, *filter(None, more)})
        return sightings

    def is_approved(self, key: Key, address: str) -> bool:
        approved = self.records.origins.get(key.fingerprint)
        return approved is None or origin(address) in approved


def takes_environment_key(provider: Provider, model: Model) -> bool:
    """The game sends such a key to any address in llm.toml, but to only one from its settings."""
    trusted = origin(provider.default_url)
    return model.source is not Source.SETTINGS or (
        trusted is not None and trusted == origin(model.base_url)
    )


def destinations(key: Key, provider: Provider) -> set[str]:
    """The origins that the key can reach through this provider."""
    is_inherited = key.place is KeyPlace.ENVIRONMENT
    addresses = {
        model.base_url
        for model in provider.models
        if not model.plugin_source and (not is_inherited or takes_environment_key(provider, model))
    }
    if provider.connection and not provider.connection.source and not is_inherited:
        addresses.add(provider.address)
    return set(filter(None, map(origin, addresses)))


def _keys(values: Mapping[str, str], place: KeyPlace) -> list[Key]:
    return [Key(name, place, fingerprint(name, key), key) for name, key in values.items() if key]
