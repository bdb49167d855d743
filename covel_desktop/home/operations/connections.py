"""Finding and opening the local connection of a provider, in an edit."""

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Edit
from covel_desktop.home.models import Provider
from covel_desktop.home.operations.inputs import checked_address
from covel_desktop.home.presets import find_preset
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.settings_schema import CONNECTIONS, Json
from covel_desktop.i18n import tr


def existing_provider(edit: Edit, provider_id: str) -> Provider:
    if provider_id not in edit.home.providers:
        raise _gone(provider_id)
    return edit.home.providers[provider_id]


def connections(edit: Edit) -> list[Json]:
    saved: list[Json] = edit.entry(CONNECTIONS, [])
    return saved


def connection_of(edit: Edit, provider_id: str) -> Json:
    for connection in connections(edit):
        if normalise_id(connection["id"]) == provider_id:
            return connection
    raise _gone(provider_id)


def open_connection(edit: Edit, provider: Provider, address: str, protocol: str) -> None:
    if normalise_id(provider.id) != provider.id:
        raise CovelError(tr("A provider ID needs English letters or digits."), place=("provider",))
    connection = {"id": provider.id, "name": provider.id}
    connection |= {"baseUrl": connection_address(provider, address), "protocol": protocol}
    connections(edit).append(connection | {"models": []})


def connection_address(provider: Provider, typed: str) -> str:
    address = checked_address(typed.strip() or provider.default_url)
    base = provider.base_models
    if typed.strip() or not base or base[0].shown_url == base[0].base_url:
        return address
    # It comes from a variable, whose value we never write. Blank inherits it, but would
    # turn into a built-in provider's own address on the day that llm.toml is rejected.
    if find_preset(provider.family):
        raise CovelError(
            tr(
                "The address of {provider} comes from a variable in llm.toml.", provider=provider.id
            ),
            tr("Use “Add provider” with this ID, and write the address out."),
            place=("address",),
        )
    return ""


def _gone(provider_id: str) -> CovelError:
    return CovelError(tr("The provider {provider} no longer exists.", provider=provider_id))
