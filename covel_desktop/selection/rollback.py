"""Putting back what a switch replaced, in a home that may have changed since."""

from collections.abc import Iterator

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.models import Model
from covel_desktop.home.operations import bind
from covel_desktop.home.operations.bindings import set_binding
from covel_desktop.home.operations.overrides import change_overrides
from covel_desktop.home.operations.purposes import table_of
from covel_desktop.home.routing import require_toml
from covel_desktop.home.settings_schema import PARAMETERS
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from covel_desktop.i18n import tr
from covel_desktop.selection.applied import Switch, called, read_switches, save_switches
from covel_desktop.selection.policy import Json, Policy
from covel_desktop.selection.switching import not_set_up, require_unrouted, switch_in_force


def rollback_operation(name: str, before: Json, primary: list[str]) -> Operation:
    def apply(edit: Edit) -> None:
        home, purpose = edit.home, edit.home.purpose(name)
        require_unrouted(home, name)
        # A rejected file hides its purposes, which would then seem to be gone.
        require_toml(home)
        edit.require_settings()
        if _is_purpose_gone(home, name, before):
            return
        if _is_model_gone(home, before):
            if purpose.model and called(purpose.model) == primary:
                raise not_set_up(":".join(before["model"][:2]))
            return
        _restore_binding(edit, name, before)
        change_overrides(edit, PARAMETERS, name, {"reasoningEffort": before["reasoningEffort"]})
        for entry in before["absentEntries"]:
            edit.entries[entry] = edit.entry(entry, {}) or None
        if purpose.is_in_toml:
            _restore_fallback(edit, name, before["fallback"])

    return Operation(tr("Rolled “{purpose}” back", purpose=name), apply, goes_back=True)


def pending_rollback(home: Home, policy: Policy) -> Operation:
    last = _last_switch(home, policy)
    return rollback_operation(policy.purpose, last["before"], last["primary"])


def shortfalls(home: Home, policy: Policy) -> Iterator[str]:
    """What the rollback cannot put back."""
    name, before = policy.purpose, _last_switch(home, policy)["before"]
    if home.toml.rejections or home.settings.rejections:
        return
    ends = tr("This only takes the policy out of force.")
    if _is_purpose_gone(home, name, before):
        yield tr("“{purpose}” was renamed or deleted since the switch.", purpose=name)
        yield ends
    elif _is_model_gone(home, before):
        yield not_set_up(":".join(before["model"][:2])).cause
        yield ends
    elif before["fallback"] and before["fallback"] not in home.purposes:
        yield tr(
            "The old fallback “{purpose}” cannot be put back: it was renamed or deleted.",
            purpose=before["fallback"],
        )


def roll_back(store: HomeStore, policy: Policy) -> None:
    store.refresh()
    store.apply(pending_rollback(store.home, policy))
    switches = read_switches(store.home.folder).get(policy.purpose, [])
    save_switches(store.home.folder, policy.purpose, switches[:-1])


def _last_switch(home: Home, policy: Policy) -> Switch:
    if (last := switch_in_force(home, policy)) is None:
        raise CovelError(
            tr("The policy “{policy}” is not in force in this home.", policy=policy.id)
        )
    return last


def _is_purpose_gone(home: Home, name: str, before: Json) -> bool:
    return bool(before.get("isInToml")) and not home.purpose(name).is_in_toml


def _is_model_gone(home: Home, before: Json) -> bool:
    return bool(before.get("model")) and not _old_models(home, before)


def _old_models(home: Home, before: Json) -> list[Model]:
    return [model for model in home.models.values() if called(model) == before.get("model")]


def _restore_binding(edit: Edit, name: str, before: Json) -> None:
    """The old binding, unless that has come to mean another model, or none."""
    binding, old = before["binding"], _old_models(edit.home, before)
    meant = (
        edit.home.models.get(binding.get("modelRef", "").strip() or binding.get("presetId", ""))
        if binding
        else edit.home.purpose(name).base
    )
    if old and meant not in old:
        bind(name, old[0].ref).apply(edit)
    else:
        set_binding(edit, name, binding)


def _restore_fallback(edit: Edit, name: str, fallback: str) -> None:
    """As it was, even if it could not be set anew."""
    place, now = (*table_of(edit, name), "fallback"), edit.home.purpose(name).fallback
    if fallback in edit.home.purposes:
        if fallback != now:
            edit.toml.set(place, table_of(edit, fallback)[1])
    elif now:
        edit.toml.remove(place)
