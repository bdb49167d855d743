"""Covel's rules for settings.json."""

from dataclasses import dataclass, field
from typing import Any

from covel_desktop.contract.shapes import (
    ANYTHING,
    FILLED,
    TEXT,
    fields,
    list_of,
    map_of,
    number,
    one_of,
    then,
    validator,
    whole,
)
from covel_desktop.home.capabilities import EFFORTS
from covel_desktop.i18n import tr

SCHEMA_VERSION = 2
CONNECTIONS = "llm.providers"
BINDINGS = "llm.slotConfig"
PARAMETERS = "llm.paramOverrides"
CAPABILITIES = "llm.capabilityOverrides"
MULTIPLIERS = "llm.providerPriceMultipliers"
MODEL_ENTRIES = (CONNECTIONS, BINDINGS, PARAMETERS, CAPABILITIES, MULTIPLIERS)

Json = dict[str, Any]


@dataclass(frozen=True)
class Connection:
    id: str
    base_url: str = field(repr=False)
    protocol: str
    family: str
    source: str
    models: list[Json]


@dataclass(frozen=True)
class Binding:
    model_ref: str
    preset_id: str


@dataclass(frozen=True)
class ModelSettings:
    """The entries that are about models."""

    connections: list[Connection]
    bindings: dict[str, Binding]
    parameters: dict[str, Json]
    capabilities: dict[str, Json]
    multipliers: dict[str, float]


def _trimmed(value: str) -> str:
    if not value.strip():
        raise ValueError(tr("This cannot be empty."))
    return value.strip()


def _connection(saved: Json) -> Connection:
    optional = (saved.get(name, "") for name in ("protocol", "provider", "source"))
    protocol, family, source = optional
    return Connection(saved["id"], saved["baseUrl"], protocol, family, source, saved["models"])


def _binding(saved: Json) -> Binding:
    if len(saved) != 1:
        raise ValueError(tr("Give exactly one of modelRef and presetId."))
    return Binding(saved.get("modelRef", ""), saved.get("presetId", ""))


def _model_settings(entries: Json) -> ModelSettings:
    maps = (entries.get(name, {}) for name in MODEL_ENTRIES[1:])
    return ModelSettings(entries.get(CONNECTIONS, []), *maps)


def _numbers(*names: str) -> Json:
    return dict.fromkeys(names, number())


_EFFORT = {"reasoningEffort": one_of(*EFFORTS)}
_MODEL = fields(
    {"ref": then(TEXT, _trimmed), "modelId": FILLED}, {"name": TEXT, "protocol": TEXT, **_EFFORT}
)
_CONNECTION = fields(
    {"id": FILLED, "name": TEXT, "baseUrl": TEXT, "models": list_of(_MODEL)},
    {"protocol": TEXT, "provider": TEXT, "source": FILLED, "account": FILLED},
)
_BINDING = fields({}, {"modelRef": FILLED, "presetId": FILLED}, others="forbid")
_PARAMETERS = _numbers(
    "temperature", "topP", "maxOutputTokens", "frequencyPenalty", "presencePenalty"
)
_CAPABILITIES = {
    **dict.fromkeys(("input", "output", "features"), list_of(TEXT)),
    **_numbers("contextWindow", "maxOutputTokens"),
    "pricing": fields({}, _numbers("inputPerMToken", "outputPerMToken", "perImage")),
}
_ENTRIES = {
    CONNECTIONS: list_of(then(_CONNECTION, _connection)),
    BINDINGS: map_of(then(_BINDING, _binding)),
    PARAMETERS: map_of(fields({}, _PARAMETERS | _EFFORT)),
    CAPABILITIES: map_of(fields({}, _CAPABILITIES)),
    MULTIPLIERS: map_of(number(gt=0)),
}
_ENVELOPE = {
    "schemaVersion": whole(ge=SCHEMA_VERSION),
    "revision": whole(ge=0),
    "savedAt": TEXT,
    "entries": map_of(ANYTHING),
}

validate_envelope = validator(fields(_ENVELOPE, {}))
validate_entries = validator(then(fields({}, _ENTRIES), _model_settings))
