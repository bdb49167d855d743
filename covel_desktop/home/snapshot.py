"""A Covel home at one moment, as the game would see it."""

import os
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from covel_desktop.contract.address import origin
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.redaction import SHORTEST_SECRET, hide_credentials, hide_keys
from covel_desktop.home import files as names
from covel_desktop.home.config_toml import parse_config
from covel_desktop.home.files import HomeFile, locate_home, read_files
from covel_desktop.home.key_records import KeyRecords, read_records, remember_origins
from covel_desktop.home.keys import Key, KeyPlace, Keys, destinations, takes_environment_key
from covel_desktop.home.keys_file import parse_keys
from covel_desktop.home.llm_toml import parse_llm_toml
from covel_desktop.home.models import Model, Provider, collect_providers
from covel_desktop.home.presets import find_preset
from covel_desktop.home.purposes import Purpose, collect_purposes, unconfigured_purpose
from covel_desktop.home.settings_file import parse_settings
from covel_desktop.home.vault import Vault


class Home:
    """Building one never fails: whatever is wrong is among each file's problems."""

    def __init__(
        self,
        folder: Path,
        files: Mapping[str, HomeFile],
        environment: Mapping[str, str],
        records: KeyRecords,
        vault: Vault,
    ) -> None:
        self.folder = folder
        self.files = files
        self.environment = environment
        self.keys_file = parse_keys(files[names.KEYS_ENV])
        self.keys = Keys(self.keys_file.keys, environment, records, vault)
        self.config = parse_config(files[names.CONFIG_TOML])
        self.settings = parse_settings(files[names.SETTINGS_JSON])
        self.variables = ChainMap(environment, self.keys_file.keys)  # type: ignore[arg-type]
        self.toml = parse_llm_toml(files[names.LLM_TOML], self.variables)
        connections = self.settings.models.connections
        self.providers = collect_providers(self.toml, connections, self.keys.secrets)
        self.models = {m.ref: m for provider in self.providers.values() for m in provider.models}
        self.purposes = collect_purposes(self.toml, self.settings.models, self.models)

    @classmethod
    def read(
        cls,
        folder: str | Path | None = None,
        environment: Mapping[str, str] = os.environ,
        vault: Vault | None = None,
    ) -> "Home":
        path = locate_home(folder)
        home = cls(path, read_files(path), environment, read_records(path), vault or Vault(path))
        # With nowhere to remember them, each reading is a first sight.
        with suppress(CovelError):
            home.approve({})
        return home

    def with_changes(
        self, contents: Mapping[str, bytes | None], keyring: Mapping[str, str]
    ) -> "Home":
        changed = {name: HomeFile(name, content) for name, content in contents.items()}
        records = replace(self.keys.records, keyring=keyring)
        files = {**self.files, **changed}
        return Home(self.folder, files, self.environment, records, self.keys.vault)

    def approve(self, origins: Mapping[str, list[str]]) -> None:
        """Remember these origins by fingerprint, and those of every key that is new to us."""
        parts = ((names.LLM_TOML, self.toml), (names.SETTINGS_JSON, self.settings))
        rejected = "\n".join(self.files[n].legible_text for n, part in parts if part.rejections)
        if new := self.keys.first_sightings(self.providers, rejected) | dict(origins):
            remember_origins(self.folder, new)
            self.keys.records = replace(
                self.keys.records, origins=read_records(self.folder).origins
            )

    @property
    def is_empty(self) -> bool:
        return all(file == HomeFile(file.name) for file in self.files.values())

    def purpose(self, name: str) -> Purpose:
        """The purpose of this name, even if nothing configures it yet."""
        return self.purposes.get(name) or unconfigured_purpose(name)

    def provider_of(self, model: Model) -> Provider:
        provider_id = model.provider_id or model.provider
        return self.providers.get(provider_id) or Provider(provider_id)

    def key_for(self, model: Model) -> Key | None:
        """The key that would go to this model's address."""
        if model.plugin_source or not model.provider_id:
            return None
        key = self.keys.find(model.provider_id)
        if key and key.place is KeyPlace.ENVIRONMENT:
            return key if takes_environment_key(self.provider_of(model), model) else None
        return key

    def lacks_key(self, model: Model) -> bool:
        """A cloud provider's own address always needs a key; any other is tried without one."""
        preset = find_preset(model.provider_id)
        if preset is None or preset.is_local or model.plugin_source:
            return False
        return origin(model.base_url) == origin(preset.base_url) and self.key_for(model) is None

    def unapproved_origins(self, provider_id: str) -> list[str]:
        """Where the provider's key would now go, but has not been allowed to."""
        key, provider = self.keys.find(provider_id), self.providers.get(provider_id)
        if key is None or provider is None:
            return []
        return sorted(o for o in destinations(key, provider) if not self.keys.is_approved(key, o))

    def hide_keys(self, text: str) -> str:
        return hide_keys(text, self.keys.secrets)

    def hide_secrets(self, text: str) -> str:
        """Also hides long `${NAME}` values, for text that may quote an address."""
        return hide_credentials(
            self.hide_keys(self.toml.substitution.conceal(text, SHORTEST_SECRET))
        )
