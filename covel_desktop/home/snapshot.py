"""A Covel home at one moment, as the game would see it."""

import os
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from covel_desktop.contract.address import origin
from covel_desktop.contract.redaction import SHORTEST_SECRET, hide_credentials, hide_keys
from covel_desktop.home import files as names
from covel_desktop.home.config_toml import parse_config
from covel_desktop.home.files import HomeFile, locate_home, read_files
from covel_desktop.home.keys_file import parse_keys
from covel_desktop.home.llm_toml import parse_llm_toml
from covel_desktop.home.models import Model, Source, collect_providers
from covel_desktop.home.presets import find_preset
from covel_desktop.home.provider_ids import key_variable
from covel_desktop.home.purposes import Purpose, collect_purposes, unconfigured_purpose
from covel_desktop.home.settings_file import parse_settings


@dataclass(frozen=True)
class Key:
    value: str = field(repr=False)
    from_environment: bool


class Home:
    """Building one never fails: whatever is wrong is among each file's problems."""

    def __init__(
        self, folder: Path, files: Mapping[str, HomeFile], environment: Mapping[str, str]
    ) -> None:
        self.folder = folder
        self.files = files
        self.environment = environment
        self.keys_file = parse_keys(files[names.KEYS_ENV])
        self.config = parse_config(files[names.CONFIG_TOML])
        self.settings = parse_settings(files[names.SETTINGS_JSON])
        variables = ChainMap(environment, self.keys_file.keys)  # type: ignore[arg-type]
        self.toml = parse_llm_toml(files[names.LLM_TOML], variables)
        self._secrets = {*self.keys_file.keys.values()} | {
            value for name, value in environment.items() if name.endswith("_API_KEY")
        }
        connections = self.settings.models.connections
        self.providers = collect_providers(self.toml, connections, self.hide_keys)
        self.models = {m.ref: m for provider in self.providers.values() for m in provider.models}
        self.purposes = collect_purposes(self.toml, self.settings.models, self.models)

    @classmethod
    def read(
        cls, folder: str | Path | None = None, environment: Mapping[str, str] = os.environ
    ) -> "Home":
        path = locate_home(folder)
        return cls(path, read_files(path), environment)

    @property
    def is_empty(self) -> bool:
        return all(file == HomeFile(file.name) for file in self.files.values())

    def purpose(self, name: str) -> Purpose:
        """The purpose of this name, even if nothing configures it yet."""
        return self.purposes.get(name) or unconfigured_purpose(name)

    def provider_key(self, provider_id: str) -> Key | None:
        variable = key_variable(provider_id)
        if saved := self.keys_file.keys.get(variable):
            return Key(saved, from_environment=False)
        inherited = self.environment.get(variable, "").strip()
        return Key(inherited, from_environment=True) if inherited else None

    def key_for(self, model: Model) -> Key | None:
        """The key that the game would send to this model's address."""
        if model.plugin_source or not model.provider_id:
            return None
        key = self.provider_key(model.provider_id)
        if key and key.from_environment and model.source is Source.SETTINGS:
            trusted = origin(self.providers[model.provider_id].default_url)
            return key if trusted and trusted == origin(model.base_url) else None
        return key

    def lacks_key(self, model: Model) -> bool:
        """A cloud provider's own address always needs a key; any other is tried without one."""
        preset = find_preset(model.provider_id)
        if preset is None or preset.is_local or model.plugin_source:
            return False
        return origin(model.base_url) == origin(preset.base_url) and self.key_for(model) is None

    def hide_keys(self, text: str) -> str:
        return hide_keys(text, self._secrets)

    def hide_secrets(self, text: str) -> str:
        """Also hides long `${NAME}` values, for text that may quote an address."""
        return hide_credentials(
            self.hide_keys(self.toml.substitution.conceal(text, SHORTEST_SECRET))
        )
