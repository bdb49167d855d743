"""Routing a purpose through a relay, and putting back exactly what was there."""

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import TYPESAFE_SYSTEM_ONE
from covel_desktop.home.editing import Edit, Operation, why_settings_are_locked
from covel_desktop.home.files import KEYS_ENV, SETTINGS_JSON
from covel_desktop.home.keys_file import edit_keys
from covel_desktop.home.models import Model
from covel_desktop.home.operations.connections import connections
from covel_desktop.home.provider_ids import normalise_id
from covel_desktop.home.settings_schema import BINDINGS, CONNECTIONS
from covel_desktop.home.snapshot import Home
from covel_desktop.home.trial_route import (
    RELAY_ID,
    TOKEN_VARIABLE,
    Route,
    binding_before_trial,
    has_route,
    read_route,
    routed_purposes,
    save_route,
)
from covel_desktop.i18n import tr

_LAST_LINE_END = "the last line end of keys.env"


def route(name: str, expected: Model | None, model_id: str, url: str, token: str) -> Operation:
    """`expected` is the model that the purpose had when the relay fixed its upstream."""

    def apply(edit: Edit) -> None:
        home, bindings = edit.home, edit.entry(BINDINGS, {})
        if has_route(home) or home.purpose(name).model != expected:
            raise CovelError(
                tr("Another program changed this meanwhile. Close this and look again.")
            )
        save_route(home.folder, Route(name, bindings.get(name, {}), _absent(home)))
        connections(edit).append(
            {
                "id": RELAY_ID,
                "name": RELAY_ID,
                "baseUrl": f"{url}/v1",
                "protocol": TYPESAFE_SYSTEM_ONE.id,
                "models": [{"ref": RELAY_ID, "modelId": model_id}],
            }
        )
        # Not `set_binding`, which clears the reasoning level: the model behind stays the same.
        bindings[name] = {"modelRef": RELAY_ID}
        edit.keys[TOKEN_VARIABLE] = token

    return Operation(tr("Routed “{purpose}” through the relay", purpose=name), apply)


def restore() -> Operation:
    def apply(edit: Edit) -> None:
        # A rejected file hides the route, which must not then pass for restored.
        edit.require_settings()
        record = read_route(edit.home.folder)
        absent = record.absent if record else []
        if RELAY_ID in edit.home.providers:
            _restore_settings(edit, absent)
        if TOKEN_VARIABLE in edit.home.keys_file.keys:
            _remove_token(edit, absent)

    return Operation(tr("Ended the trial and restored the settings"), apply, goes_back=True)


def _absent(home: Home) -> list[str]:
    keys = home.files[KEYS_ENV].content
    is_absent = {
        **{name: home.files[name].content is None for name in (SETTINGS_JSON, KEYS_ENV)},
        **{name: name not in home.settings.entries for name in (CONNECTIONS, BINDINGS)},
        _LAST_LINE_END: bool(keys and not keys.endswith(b"\n")),
    }
    return [name for name, holds in is_absent.items() if holds]


def _restore_settings(edit: Edit, absent: list[str]) -> None:
    home, bindings = edit.home, edit.entry(BINDINGS, {})
    for name in filter(bindings.__contains__, routed_purposes(home)):
        earlier = binding_before_trial(home, name)
        if earlier and _is_usable(home, name, earlier):
            bindings[name] = earlier
        else:
            del bindings[name]
            if earlier:
                edit.remarks.append(tr("Reset “{purpose}”", purpose=name))
    connections(edit)[:] = [c for c in connections(edit) if normalise_id(c["id"]) != RELAY_ID]
    for name in (CONNECTIONS, BINDINGS):
        if name in absent and not edit.entries[name]:
            edit.entries[name] = None
    is_empty = all(value is None for value in (home.settings.entries | edit.entries).values())
    if SETTINGS_JSON in absent and is_empty and not why_settings_are_locked(home):
        edit.entries.clear()
        edit.contents[SETTINGS_JSON] = None


def _is_usable(home: Home, name: str, binding: dict[str, str]) -> bool:
    """A binding to a model that was deleted meanwhile would break every request of the game."""
    if "presetId" in binding and home.toml.rejections:
        return True
    models = (home.models.get(ref.strip()) for ref in binding.values())
    return all(model and home.purpose(name).fits(model) for model in models)


def _remove_token(edit: Edit, absent: list[str]) -> None:
    content = edit.home.files[KEYS_ENV].content or b""
    rest = edit_keys(content, {TOKEN_VARIABLE: None})
    if _LAST_LINE_END in absent and content.startswith(rest):
        rest = rest.removesuffix(b"\n").removesuffix(b"\r")
    edit.contents[KEYS_ENV] = None if KEYS_ENV in absent and not rest else rest
