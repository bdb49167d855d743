"""Covel's rules for the values in llm.toml and settings.json.

An optional field has a default that is not None where the game would refuse JSON's null.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from covel_desktop.contract.address import parse_url
from covel_desktop.contract.protocols import PROTOCOLS, is_plugin_id, is_valid_protocol
from covel_desktop.home.presets import find_preset
from covel_desktop.i18n import listing, tr


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _absolute_url(value: str) -> str:
    if parse_url(value) is None:
        raise ValueError(tr("This must be a full address, such as https://api.example.com/v1."))
    return value


def _protocol(value: str) -> str:
    if not is_valid_protocol(value):
        raise ValueError(tr("This must be one of: {expected}.", expected=listing([*PROTOCOLS])))
    return value


def _plugin_source(value: str) -> str:
    if not is_plugin_id(value):
        raise ValueError(tr("This must have the form plugin/source."))
    return value


def _not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError(tr("This cannot be empty."))
    return value


def _retired(value: Any) -> Any:
    raise ValueError(tr("This field is retired. Remove it, and use reasoningEffort."))


Filled = Annotated[str, Field(min_length=1)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Whole = Annotated[int, BeforeValidator(_whole)]
Retired = Annotated[Any, AfterValidator(_retired)]
Effort = Literal[
    "provider-default", "disabled", "automatic", "none", "minimal",
    "low", "medium", "high", "xhigh", "max",
]  # fmt: skip
Input = Literal["text", "image", "audio", "video", "file"]
Output = Literal["text", "image", "audio", "video", "embedding", "evaluation"]
Feature = Literal[
    "function_calling", "structured_output", "streaming", "reasoning",
    "vision", "prompt_caching", "web_search", "computer_use",
]  # fmt: skip


def _absent() -> Any:
    """A default of None that, unlike a typed `| None`, does not let null through."""
    return Field(default=None)


class _Rules(BaseModel):
    model_config = ConfigDict(strict=True, alias_generator=to_camel, defer_build=True)


class Pricing(_Rules):
    input_per_m_token: Number = _absent()
    output_per_m_token: Number = _absent()
    per_image: Number = _absent()


class TomlPricing(Pricing):
    image_input_per_m_token: Number = _absent()
    audio_input_per_m_token: Number = _absent()
    audio_output_per_m_token: Number = _absent()
    cache_read_per_m_token: Annotated[Number, Field(ge=0)] = _absent()
    cache_write_per_m_token: Annotated[Number, Field(ge=0)] = _absent()


class TomlPurpose(_Rules):
    provider: Filled = ""
    model: Filled
    base_url: Annotated[str, AfterValidator(_absolute_url)] = Field(default="", repr=False)
    protocol: Annotated[str, AfterValidator(_protocol)] = ""
    fallback: str = ""
    tag: str | None = None
    input: list[Input] | None = None
    output: list[Output] | None = None
    features: list[Feature] | None = None
    context_window: Annotated[Whole, Field(gt=0)] | None = None
    max_output_tokens: Annotated[Whole, Field(ge=0)] | None = None
    pricing: TomlPricing | None = None
    reasoning_effort: Effort | None = None
    embedding_format: Literal["openai", "nemotron-multimodal"] | None = None
    provider_request_metadata: dict[str, Any] | None = Field(default=None, repr=False)
    provider_options: dict[str, dict[str, Any]] | None = Field(default=None, repr=False)
    source: Annotated[str, AfterValidator(_plugin_source)] = ""
    account: Filled = ""
    thinking: Retired = None
    retired_effort: Retired = Field(default=None, validation_alias="reasoning_effort")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.source:
            return self
        if not self.provider:
            raise ValueError(tr("Add a provider."))
        if self.account:
            raise ValueError(tr("“account” is allowed only together with “source”."))
        if not self.base_url and find_preset(self.provider) is None:
            raise ValueError(tr("Add a baseUrl: Covel has no built-in address for this provider."))
        return self


class Envelope(_Rules):
    schema_version: Annotated[Whole, Field(ge=2)]
    revision: Annotated[Whole, Field(ge=0)]
    saved_at: str
    entries: dict[str, Any]


class LocalModel(_Rules):
    ref: Annotated[str, AfterValidator(_not_blank)]
    model_id: Filled
    name: str = ""
    protocol: str = _absent()
    reasoning_effort: Effort = _absent()


class Connection(_Rules):
    id: Filled
    name: str
    base_url: str = Field(repr=False)
    protocol: str = _absent()
    provider: str = ""
    source: Filled = ""
    account: Filled = ""
    models: list[LocalModel]


class Binding(_Rules):
    model_config = ConfigDict(extra="forbid")

    model_ref: Filled = ""
    preset_id: Filled = ""

    @model_validator(mode="after")
    def _names_one_model(self) -> Self:
        if bool(self.model_ref) == bool(self.preset_id):
            raise ValueError(tr("Give exactly one of modelRef and presetId."))
        return self


class ParameterOverride(_Rules):
    temperature: Number = _absent()
    top_p: Number = _absent()
    max_output_tokens: Number = _absent()
    frequency_penalty: Number = _absent()
    presence_penalty: Number = _absent()
    reasoning_effort: Effort = _absent()


class CapabilityOverride(_Rules):
    input: list[str] = []
    output: list[str] = []
    features: list[str] = []
    context_window: Number = _absent()
    max_output_tokens: Number = _absent()
    pricing: Pricing = _absent()


CONNECTIONS = "llm.providers"
BINDINGS = "llm.slotConfig"
PARAMETERS = "llm.paramOverrides"
CAPABILITIES = "llm.capabilityOverrides"
MULTIPLIERS = "llm.providerPriceMultipliers"


class ModelSettings(_Rules):
    """The entries of settings.json that are about models."""

    connections: list[Connection] = Field(default=[], validation_alias=CONNECTIONS)
    bindings: dict[str, Binding] = Field(default={}, validation_alias=BINDINGS)
    parameters: dict[str, ParameterOverride] = Field(default={}, validation_alias=PARAMETERS)
    capabilities: dict[str, CapabilityOverride] = Field(default={}, validation_alias=CAPABILITIES)
    multipliers: dict[str, Annotated[Number, Field(gt=0)]] = Field(
        default={}, validation_alias=MULTIPLIERS
    )
