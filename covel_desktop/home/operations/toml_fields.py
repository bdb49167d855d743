"""From the form of a model to the checked fields of its table in llm.toml."""

from typing import Any

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import EVALUATION, TEXT, describe_protocol
from covel_desktop.contract.redaction import HIDDEN
from covel_desktop.home.capabilities import MEDIA_OUTPUT_BY_TAG
from covel_desktop.home.editing import Edit
from covel_desktop.home.lapses import CHAINED_TAGS
from covel_desktop.home.operations.inputs import (
    check_effort,
    check_protocol,
    checked_address,
    checked_provider_id,
    checked_text,
)
from covel_desktop.home.presets import default_protocol, find_preset
from covel_desktop.home.purposes import WELL_KNOWN, tag_label
from covel_desktop.home.toml_models import TomlModel
from covel_desktop.home.variables import substitute
from covel_desktop.i18n import tr


def check_kind(name: str, tag: str | None) -> None:
    if tag and name in WELL_KNOWN and WELL_KNOWN[name][0] != tag:
        needed = tag_label(WELL_KNOWN[name][0])
        raise CovelError(
            tr(
                "The game needs a model of the kind “{kind}” for “{purpose}”.",
                kind=needed,
                purpose=name,
            ),
            place=("name",),
        )


def new_fields(edit: Edit, name: str, model: TomlModel) -> dict[str, Any]:
    fields = table_fields(edit, name, model, set(vars(model)))
    return {field: value for field, value in fields.items() if value is not None}


def table_fields(edit: Edit, name: str, model: TomlModel, parts: set[str]) -> dict[str, Any]:
    """The TOML fields for these parts of the form. Older games need the address and protocol."""
    fields: dict[str, Any] = {}
    provider = checked_provider_id(model.provider) if "provider" in parts else model.provider
    protocol = model.protocol or default_protocol(provider)
    if "provider" in parts:
        fields["provider"] = provider
    if "model" in parts:
        fields["model"] = checked_text(model.model, "models")
        if not fields["model"]:
            raise CovelError(tr("This cannot be empty."), place=("models",))
    if "address" in parts:
        fields["baseUrl"] = _address(edit, provider, model.address.strip())
    if "protocol" in parts:
        check_protocol(protocol)
        fields["protocol"] = protocol
    if "tag" in parts:
        tag = EVALUATION if describe_protocol(protocol).output == EVALUATION else model.tag
        if tag == EVALUATION != describe_protocol(protocol).output:
            tag = TEXT
        check_kind(name, tag)
        # The game infers the kind of a media model only if its database knows the model.
        fields["tag"] = None if tag in CHAINED_TAGS else tag
        fields["output"] = [MEDIA_OUTPUT_BY_TAG[tag]] if tag in MEDIA_OUTPUT_BY_TAG else None
    if "effort" in parts:
        check_effort(model.effort)
        fields["reasoningEffort"] = model.effort or None
    return fields


def _address(edit: Edit, provider: str, typed: str) -> str:
    if HIDDEN in typed:
        raise CovelError(tr("Part of this address is hidden. Type it in full."), place=("address",))
    preset = find_preset(provider)
    if "${" not in typed:
        return checked_address(typed or (preset.base_url if preset else ""))
    expanded = substitute(f'"{typed}"', edit.home.variables)
    for variable, _ in expanded.undefined:
        raise CovelError(tr("The variable {name} is not set.", name=variable), place=("address",))
    checked_address(expanded.text[1:-1])
    return typed
