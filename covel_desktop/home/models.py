"""Every model that a home configures, with its effective address and protocol."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from covel_desktop.contract import protocols
from covel_desktop.contract.address import is_loopback
from covel_desktop.contract.protocols import EVALUATION, TEXT, describe_protocol
from covel_desktop.contract.redaction import hide_credentials, hide_keys
from covel_desktop.home.capabilities import MEDIA_OUTPUT_BY_TAG
from covel_desktop.home.files import LLM_TOML, SETTINGS_JSON
from covel_desktop.home.llm_toml import LlmToml
from covel_desktop.home.presets import default_protocol, find_preset
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.settings_schema import Connection
from covel_desktop.i18n import tr

PRESET_PREFIX = "slot-"

_TAG_BY_OUTPUT = {
    EVALUATION: EVALUATION,
    "image": "image",
    "audio": "speech",
    "embedding": "embedding",
}


class Source(StrEnum):
    TOML = LLM_TOML
    SETTINGS = SETTINGS_JSON
    DEFAULT = "default"


@dataclass(frozen=True)
class Model:
    ref: str
    """A local model's `ref`, or the preset ID of a TOML purpose."""
    source: Source
    provider: str
    """As written; `provider_id` is the normalised form."""
    model_id: str
    base_url: str = field(repr=False)
    """Empty when unknown. It may hold a key, so show only `shown_url`."""
    shown_url: str
    protocol: str
    output: tuple[str, ...]
    name: str = ""
    reasoning_effort: str | None = None
    plugin_source: str = ""
    """Set when a plugin supplies the address and credentials."""
    declared: Mapping[str, Any] = field(default_factory=dict, repr=False, hash=False)
    """Its table in llm.toml, for abilities and prices."""
    protocol_override: str = ""
    """A local model's own protocol; empty if it has the provider's."""

    @property
    def provider_id(self) -> str:
        return normalise_id(self.provider)

    @property
    def toml_purpose(self) -> str | None:
        """The purpose whose table defines it; None for a local model."""
        return None if self.source is Source.SETTINGS else self.ref.removeprefix(PRESET_PREFIX)

    @property
    def label(self) -> str:
        return self.name or self.model_id

    @property
    def target(self) -> str:
        return f"{self.provider}:{self.model_id}"

    @property
    def tag(self) -> str:
        return infer_tag(self.output)

    def can(self, output: str) -> bool:
        """Whether it takes text calls, or evaluation calls."""
        # An output that has no kind of call of its own, such as video, takes text calls.
        offered = output in self.output or self.tag == output
        return offered and describe_protocol(self.protocol).output == output


@dataclass
class Provider:
    """The TOML models and the local connection that share one ID, and so one key."""

    id: str
    models: list[Model] = field(default_factory=list)
    connection: Connection | None = None

    @property
    def label(self) -> str:
        preset = find_preset(self.id)
        return preset.label if preset else self.id

    @property
    def base_models(self) -> list[Model]:
        return [model for model in self.models if model.source is not Source.SETTINGS]

    @property
    def is_local(self) -> bool:
        """Whether all its models run on this computer, where no key is needed."""
        return all(is_loopback(model.base_url) for model in self.models) and bool(self.models)

    @property
    def default_url(self) -> str:
        """Where a connection with no address goes, and the one place an environment key may."""
        if base := self.base_models:
            return base[0].base_url
        preset = find_preset(self.family)
        return preset.base_url if preset else ""

    @property
    def address(self) -> str:
        """Where its local models go."""
        return (self.connection and self.connection.base_url.strip()) or self.default_url

    @property
    def family(self) -> str:
        """The ID that built-in defaults are looked up by."""
        return (self.connection and self.connection.family) or self.id

    @property
    def protocol(self) -> str:
        """What a local model with no protocol of its own gets."""
        if self.connection:
            return self.connection.protocol or default_protocol(self.family)
        return self.models[0].protocol if self.models else default_protocol(self.id)


def source_label(source: Source) -> str:
    labels = {
        Source.TOML: tr("From llm.toml"),
        Source.SETTINGS: tr("Local"),
        Source.DEFAULT: tr("Game default"),
    }
    return labels[source]


def infer_tag(output: Iterable[str]) -> str:
    return next((tag for kind, tag in _TAG_BY_OUTPUT.items() if kind in output), TEXT)


def collect_providers(
    toml: LlmToml, connections: list[Connection], secrets: Collection[str]
) -> dict[str, Provider]:
    def show(address: str) -> str:
        return hide_credentials(hide_keys(address, secrets))

    providers: dict[str, Provider] = {}
    for model in _toml_models(toml, show):
        provider_id = model.provider_id or model.provider
        providers.setdefault(provider_id, Provider(provider_id)).models.append(model)
    for connection in connections:
        # The game drops a connection whose ID normalises to nothing.
        if provider_id := normalise_id(connection.id):
            provider = providers.setdefault(provider_id, Provider(provider_id))
            provider.connection = connection
            base_url = provider.address
            inherited = provider.base_models if not connection.base_url.strip() else []
            shown_url = inherited[0].shown_url if inherited else show(base_url)
            provider.models += list(_local_models(provider, connection, base_url, shown_url))
    return dict(sorted(providers.items()))


def _toml_models(toml: LlmToml, show: Callable[[str], str]) -> Iterator[Model]:
    for name, table in toml.purposes.items():
        preset = None if table.source else find_preset(table.provider)
        protocol = table.protocol or (
            protocols.OPENAI_RESPONSES.id if table.source else default_protocol(table.provider)
        )
        built_in_url = preset.base_url if preset else ""
        yield Model(
            ref=PRESET_PREFIX + name,
            source=Source.DEFAULT if toml.is_default else Source.TOML,
            provider=table.provider,
            model_id=table.model,
            base_url=table.base_url or built_in_url,
            shown_url=show(toml.substitution.as_written(table.base_url)) or built_in_url,
            protocol=protocol,
            output=table.output or (_usual_output(protocol, table.tag),),
            reasoning_effort=table.reasoning_effort,
            plugin_source=table.source,
            declared=table.written,
        )


def _usual_output(protocol: str, tag: str | None) -> str:
    """The game would look a media model up in its database; its tag is the best that we have."""
    output = describe_protocol(protocol).output
    return MEDIA_OUTPUT_BY_TAG.get(tag or "", TEXT) if output == TEXT else output


def _local_models(
    provider: Provider, connection: Connection, base_url: str, shown_url: str
) -> Iterator[Model]:
    inherited = provider.protocol
    for local in connection.models:
        protocol = local.get("protocol") or inherited
        yield Model(
            ref=local["ref"],
            source=Source.SETTINGS,
            provider=provider.id,
            model_id=local["modelId"],
            base_url=base_url,
            shown_url=shown_url,
            protocol=protocol,
            output=(describe_protocol(protocol).output,),
            name=local.get("name", ""),
            reasoning_effort=local.get("reasoningEffort"),
            plugin_source=connection.source,
            protocol_override=local.get("protocol", ""),
        )
