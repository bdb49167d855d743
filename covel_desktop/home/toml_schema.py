"""Covel's rules for one purpose in llm.toml."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

from covel_desktop.contract.address import parse_url
from covel_desktop.contract.protocols import PROTOCOLS, is_plugin_id, is_valid_protocol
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
from covel_desktop.home.capabilities import EFFORTS, FEATURES, INPUTS, OUTPUTS
from covel_desktop.home.presets import find_preset
from covel_desktop.i18n import listing, tr


@dataclass(frozen=True)
class TomlPurpose:
    provider: str
    model: str
    base_url: str = field(default="", repr=False)
    protocol: str = ""
    fallback: str = ""
    tag: str | None = None
    output: tuple[str, ...] = ()
    reasoning_effort: str | None = None
    source: str = ""
    written: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The whole table, with its variables replaced."""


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


def _retired(_: Any) -> NoReturn:
    raise ValueError(tr("This field is retired. Remove it, and use reasoningEffort."))


def _complete(table: dict[str, Any]) -> TomlPurpose:
    if "source" not in table:
        if "provider" not in table:
            raise ValueError(tr("Add a provider."))
        if "account" in table:
            raise ValueError(tr("“account” is allowed only together with “source”."))
        if "baseUrl" not in table and find_preset(table["provider"]) is None:
            raise ValueError(tr("Add a baseUrl: Covel has no built-in address for this provider."))
    return TomlPurpose(
        provider=table.get("provider") or table["source"],
        model=table["model"],
        base_url=table.get("baseUrl", ""),
        protocol=table.get("protocol", ""),
        fallback=table.get("fallback", ""),
        tag=table.get("tag"),
        output=tuple(table.get("output", ())),
        reasoning_effort=table.get("reasoningEffort"),
        source=table.get("source", ""),
    )


_PRICES = {
    "inputPerMToken": number(),
    "outputPerMToken": number(),
    "imageInputPerMToken": number(),
    "audioInputPerMToken": number(),
    "audioOutputPerMToken": number(),
    "perImage": number(),
    "cacheReadPerMToken": number(ge=0),
    "cacheWritePerMToken": number(ge=0),
}
_REQUIRED = {"model": FILLED}
_OPTIONAL = {
    "provider": FILLED,
    "baseUrl": then(TEXT, _absolute_url),
    "protocol": then(TEXT, _protocol),
    "fallback": TEXT,
    "tag": TEXT,
    "input": list_of(one_of(*INPUTS)),
    "output": list_of(one_of(*OUTPUTS)),
    "features": list_of(one_of(*FEATURES)),
    "contextWindow": whole(gt=0),
    "maxOutputTokens": whole(ge=0),
    "pricing": fields({}, _PRICES),
    "reasoningEffort": one_of(*EFFORTS),
    "embeddingFormat": one_of("openai", "nemotron-multimodal"),
    "providerRequestMetadata": map_of(ANYTHING),
    "providerOptions": map_of(map_of(ANYTHING)),
    "source": then(TEXT, _plugin_source),
    "account": FILLED,
}
_RETIRED = dict.fromkeys(("thinking", "reasoning_effort"), then(ANYTHING, _retired))

FIELD_NAMES = (*_REQUIRED, *_OPTIONAL)
validate_purpose = validator(then(fields(_REQUIRED, _OPTIONAL | _RETIRED), _complete))
