"""Adding, changing and deleting local providers, their models and their keys."""

import re

from covel_desktop.contract.address import check_address, origin
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import (
    TEXT,
    describe_protocol,
    is_valid_protocol,
)
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.keys_file import clean_key
from covel_desktop.home.models import Provider
from covel_desktop.home.operations.bindings import bind_first_text_model, unbind_models
from covel_desktop.home.presets import find_preset
from covel_desktop.home.provider_ids import key_variable, normalise_id
from covel_desktop.home.settings_schema import CONNECTIONS, Json
from covel_desktop.i18n import listing, tr

# The game cuts longer values when it imports them.
_LONGEST = {"provider": 100, "models": 200, "address": 500}
_JEV = re.compile(r"(^|/)jev(-latest|-[0-9.]+)?$")


def split_model_ids(typed: str) -> list[str]:
    ids = (part.strip() for part in re.split("[\r\n,，、]", typed))
    return list(dict.fromkeys(filter(None, ids)))


def add_provider(
    typed_id: str, model_ids: list[str], *, address: str = "", protocol: str = "", key: str = ""
) -> Operation:
    """A blank address or protocol means the provider's default; a blank key keeps a saved one."""
    provider_id = normalise_id(typed_id)

    def apply(edit: Edit) -> None:
        if not provider_id:
            raise CovelError(
                tr("A provider ID needs English letters or digits."),
                tr("It names the key's variable. For example: my-relay."),
                place=("provider",),
            )
        _check_text(provider_id, "provider")
        provider = edit.home.providers.get(provider_id) or Provider(provider_id)
        chosen = protocol or provider.protocol
        if _has_another_address(provider, address.strip()):
            raise CovelError(
                tr("“{provider}” already exists, with another address.", provider=provider_id),
                tr("Choose another ID, or add the models to the existing provider."),
                place=("provider",),
            )
        if provider.connection is None:
            _open_connection(edit, provider, address, chosen)
        refs = _add_models(edit, provider, model_ids, protocol)
        if new_key := clean_key(key):
            _add_key(edit, provider_id, new_key)
        bind_first_text_model(edit, refs[0], chosen)

    return Operation(tr("Added {name}", name=provider_id), apply)


def add_models(provider_id: str, model_ids: list[str], *, protocol: str = "") -> Operation:
    """A blank protocol means the provider's."""

    def apply(edit: Edit) -> None:
        provider = _provider(edit, provider_id)
        if provider.connection is None:
            _open_connection(edit, provider, "", provider.protocol)
        _add_models(edit, provider, model_ids, protocol)

    return Operation(tr("Added {name}", name=listing(model_ids[:3])), apply)


def set_address(provider_id: str, address: str) -> Operation:
    def apply(edit: Edit) -> None:
        checked = _checked_address(_provider(edit, provider_id), address)
        _connection(edit, provider_id)["baseUrl"] = checked

    return Operation(tr("Changed the address of {provider}", provider=provider_id), apply)


def set_key(provider_id: str, key: str) -> Operation:
    """A blank key removes the saved one."""

    def apply(edit: Edit) -> None:
        if normalise_id(provider_id) != provider_id:
            raise CovelError(tr("A provider ID needs English letters or digits."), place=("key",))
        edit.keys[key_variable(provider_id)] = clean_key(key) or None

    if key.strip():
        return Operation(tr("Saved the key of {provider}", provider=provider_id), apply)
    return Operation(tr("Removed the key of {provider}", provider=provider_id), apply)


def remove_model(ref: str, label: str) -> Operation:
    def apply(edit: Edit) -> None:
        for connection in edit.entry(CONNECTIONS, []):
            connection["models"] = [m for m in connection["models"] if m["ref"].strip() != ref]
        unbind_models(edit, {ref})

    return Operation(tr("Deleted {name}", name=label), apply)


def remove_provider(provider_id: str) -> Operation:
    def apply(edit: Edit) -> None:
        provider = _provider(edit, provider_id)
        if provider.base_models or edit.home.toml.rejections:
            # A rejected llm.toml may still name this provider, and will need its key when mended.
            raise CovelError(
                tr(
                    "llm.toml may still use {provider}, so it cannot be deleted.",
                    provider=provider_id,
                )
            )
        edit.entry(CONNECTIONS, []).remove(_connection(edit, provider_id))
        unbind_models(edit, {model.ref for model in provider.models})
        edit.keys[key_variable(provider_id)] = None

    return Operation(tr("Deleted {name}", name=provider_id), apply)


def _provider(edit: Edit, provider_id: str) -> Provider:
    if provider_id not in edit.home.providers:
        raise _gone(provider_id)
    return edit.home.providers[provider_id]


def _connection(edit: Edit, provider_id: str) -> Json:
    connections: list[Json] = edit.entry(CONNECTIONS, [])
    for connection in connections:
        if normalise_id(connection["id"]) == provider_id:
            return connection
    raise _gone(provider_id)


def _gone(provider_id: str) -> CovelError:
    return CovelError(tr("The provider {provider} no longer exists.", provider=provider_id))


def _has_another_address(provider: Provider, address: str) -> bool:
    """One ID has one key, so two services under one ID would get each other's."""
    if address and provider.connection:
        return address.rstrip("/") != (provider.connection.base_url or provider.default_url).rstrip(
            "/"
        )
    known = {origin(model.base_url) for model in provider.models}
    return bool(known) and origin(address) not in (None, *known)


def _add_key(edit: Edit, provider_id: str, key: str) -> None:
    variable = key_variable(provider_id)
    if edit.home.keys_file.keys.get(variable, key) != key:
        edit.ask(
            tr("{provider} already has another key saved.", provider=provider_id),
            tr("All its models share one key. To keep both, use another provider ID."),
            tr("Replace the key"),
        )
    edit.keys[variable] = key


def _open_connection(edit: Edit, provider: Provider, address: str, protocol: str) -> None:
    if normalise_id(provider.id) != provider.id:
        raise CovelError(tr("A provider ID needs English letters or digits."), place=("provider",))
    connection = {"id": provider.id, "name": provider.id}
    connection |= {"baseUrl": _checked_address(provider, address), "protocol": protocol}
    edit.entry(CONNECTIONS, []).append(connection | {"models": []})


def _checked_address(provider: Provider, typed: str) -> str:
    address = typed.strip() or provider.default_url
    if not address:
        raise CovelError(tr("Enter this provider's API address."), place=("address",))
    _check_text(address, "address")
    try:
        check_address(address)
    except CovelError as error:
        error.place = ("address",)
        raise
    base = provider.base_models
    if not typed.strip() and base and base[0].shown_url != address:
        # It comes from a variable, whose value we never write. Blank inherits it, but would
        # turn into a built-in provider's own address on the day that llm.toml is rejected.
        if find_preset(provider.family):
            raise CovelError(
                tr(
                    "The address of {provider} comes from a variable in llm.toml.",
                    provider=provider.id,
                ),
                tr("Use “Add provider” with this ID, and write the address out."),
                place=("address",),
            )
        return ""
    return address


def _check_text(value: str, place: str) -> None:
    if len(value) > _LONGEST[place]:
        cause = tr("This is longer than {limit} characters.", limit=_LONGEST[place])
        raise CovelError(cause, place=(place,))
    if not value.isprintable():
        raise CovelError(tr("This holds an invisible character. Type it again."), place=(place,))


def _add_models(edit: Edit, provider: Provider, model_ids: list[str], protocol: str) -> list[str]:
    if not model_ids:
        raise CovelError(tr("Enter at least one model ID."), place=("models",))
    if protocol and not is_valid_protocol(protocol):
        raise CovelError(tr("Covel does not know this protocol."), place=("protocol",))
    connection = _connection(edit, provider.id)
    inherited = connection.get("protocol") or provider.protocol
    _catch_evaluation_model_as_text(edit, model_ids, protocol or inherited)
    override = {"protocol": protocol} if protocol not in ("", inherited) else {}
    plain = {
        model["modelId"]: model
        for model in connection["models"]
        if (model.get("protocol") or inherited) == (protocol or inherited)
        and not {"name", "reasoningEffort"} & model.keys()
    }
    for model_id in model_ids:
        _check_text(model_id, "models")
        if model_id not in plain:
            plain[model_id] = {"ref": _new_ref(), "modelId": model_id} | override
            connection["models"].append(plain[model_id])
    return [plain[model_id]["ref"] for model_id in model_ids]


def _catch_evaluation_model_as_text(edit: Edit, model_ids: list[str], protocol: str) -> None:
    """Only a question for the user: a model's name never decides its protocol."""
    if describe_protocol(protocol).output != TEXT:
        return
    for model_id in filter(_JEV.search, model_ids):
        edit.ask(
            tr("{model} looks like an evaluation model, but has a text protocol.", model=model_id),
            tr("If it is one, cancel and set the protocol to Evaluation."),
            tr("Add it as a text model"),
        )


def _new_ref() -> str:
    import uuid

    return f"custom_{uuid.uuid4()}"
