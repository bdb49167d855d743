"""Adding, changing and deleting local providers."""

from collections.abc import Mapping

from covel_desktop.contract.address import origin
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import without_text_endpoint
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.models import Provider
from covel_desktop.home.operations.bindings import (
    bind_first_text_model,
    bind_if_unset,
    unbind_models,
)
from covel_desktop.home.operations.connections import (
    connection_address,
    connection_of,
    connections,
    existing_provider,
    open_connection,
)
from covel_desktop.home.operations.inputs import check_protocol, checked_provider_id, parse_number
from covel_desktop.home.operations.keys import add_key, put_key
from covel_desktop.home.operations.models import append_models
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.settings_schema import MULTIPLIERS
from covel_desktop.i18n import tr


def add_provider(
    typed_id: str,
    model_ids: list[str],
    *,
    address: str = "",
    protocol: str = "",
    key: str = "",
    efforts: Mapping[str, str] | None = None,
    purpose: str = "",
) -> Operation:
    """A blank address or protocol means the provider's default; a blank key keeps a saved one."""

    def apply(edit: Edit) -> None:
        provider_id = checked_provider_id(typed_id)
        check_protocol(protocol)
        provider = edit.home.providers.get(provider_id) or Provider(provider_id)
        chosen = protocol or provider.protocol
        if _has_another_address(provider, without_text_endpoint(address.strip())):
            raise CovelError(
                tr("“{provider}” already exists, with another address.", provider=provider_id),
                tr("Choose another ID, or add the models to the existing provider."),
                place=("provider",),
            )
        if provider.connection is None:
            open_connection(edit, provider, address, chosen)
        override = protocol if provider.connection else ""
        refs = append_models(edit, provider, model_ids, override, efforts or {})
        add_key(edit, provider_id, key)
        bind_first_text_model(edit, refs[0], chosen)
        if purpose:
            bind_if_unset(edit, purpose, refs[0], chosen)

    return Operation(tr("Added {name}", name=normalise_id(typed_id)), apply)


def set_address(provider_id: str, address: str) -> Operation:
    def apply(edit: Edit) -> None:
        checked = connection_address(existing_provider(edit, provider_id), address)
        connection_of(edit, provider_id)["baseUrl"] = checked

    return Operation(tr("Changed the address of {provider}", provider=provider_id), apply)


def set_protocol(provider_id: str, protocol: str) -> Operation:
    """For the local models that have no protocol of their own."""

    def apply(edit: Edit) -> None:
        check_protocol(protocol)
        if protocol not in ("", existing_provider(edit, provider_id).protocol):
            connection_of(edit, provider_id)["protocol"] = protocol

    return Operation(tr("Changed the protocol of {provider}", provider=provider_id), apply)


def set_multiplier(provider_id: str, typed: str) -> Operation:
    """Blank is the same as 1."""

    def apply(edit: Edit) -> None:
        multiplier, saved = parse_number(typed, "multiplier"), edit.entry(MULTIPLIERS, {})
        if multiplier is None or multiplier == 1:
            saved.pop(provider_id, None)
        elif multiplier > 0:
            saved[provider_id] = multiplier
        else:
            raise CovelError(tr("This must be more than {gt}.", gt=0), place=("multiplier",))

    return Operation(tr("Changed the price multiplier of {provider}", provider=provider_id), apply)


def remove_provider(provider_id: str) -> Operation:
    def apply(edit: Edit) -> None:
        provider = existing_provider(edit, provider_id)
        if provider.base_models or edit.home.toml.rejections:
            # A rejected llm.toml may still name this provider, and will need its key when mended.
            raise CovelError(
                tr(
                    "llm.toml may still use {provider}, so it cannot be deleted.",
                    provider=provider_id,
                )
            )
        connections(edit).remove(connection_of(edit, provider_id))
        unbind_models(edit, {model.ref for model in provider.models})
        put_key(edit, provider_id, "", None)

    return Operation(tr("Deleted {name}", name=provider_id), apply)


def _has_another_address(provider: Provider, address: str) -> bool:
    """One ID has one key, so two services under one ID would get each other's."""
    if address and provider.connection:
        return address.rstrip("/") != provider.address.rstrip("/")
    known = {origin(model.base_url) for model in provider.models}
    return bool(known) and origin(address) not in (None, *known)
