"""Applying a policy to the home as one change, and taking that back."""

import time

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import compact_json
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.history.difference import DiffLine, describe_change
from covel_desktop.home.models import Model
from covel_desktop.home.operations import bind, set_fallback
from covel_desktop.home.routing import fallbacks, require_toml
from covel_desktop.home.settings_schema import BINDINGS, PARAMETERS
from covel_desktop.home.snapshot import Home
from covel_desktop.home.store import HomeStore
from covel_desktop.home.trial_route import is_routed, model_before_trial
from covel_desktop.i18n import tr
from covel_desktop.playground.desk import digest
from covel_desktop.selection.applied import Switch, called, read_switches, save_switches
from covel_desktop.selection.policy import Json, Policy, Release
from covel_desktop.selection.releases import retest_due


def model_in_use(home: Home, purpose: str) -> Model | None:
    """During a trial, the one behind the relay."""
    if is_routed(home, purpose):
        return model_before_trial(home, purpose)
    return home.purpose(purpose).model


def find_in(home: Home, wanted: Release, purpose: str) -> Model:
    """Of several named alike, the one in use, or else the one that was measured."""
    likeliest = model_in_use(home, purpose), home.models.get(wanted.ref), home.purpose(purpose).base
    for model in (*likeliest, *home.models.values()):
        if model and wanted.is_model(model):
            return model
    raise not_set_up(wanted.target)


def not_set_up(target: str) -> CovelError:
    return CovelError(
        tr("{model} is not set up in this home.", model=target),
        tr("Add it under Providers & Models."),
    )


def require_primary(policy: Policy) -> Release:
    if policy.primary is None:
        raise CovelError(
            tr("This policy has no chosen model yet."), tr("Compare the models first.")
        )
    return policy.primary


def primary_of(policy: Policy) -> Release:
    """Raises unless it was chosen under the present gates."""
    if policy.is_stale:
        raise CovelError(
            tr("The gates have changed since the choice."), tr("Compare the models again.")
        )
    return require_primary(policy)


def setting_of(home: Home, purpose: str) -> Json:
    """All that a switch may change."""
    entries, now = home.settings.entries, home.purpose(purpose)
    return {
        "binding": entries.get(BINDINGS, {}).get(purpose) if now.binding else None,
        "reasoningEffort": now.parameters.get("reasoningEffort"),
        "fallback": now.fallback if now.fallback in home.purposes else "",
        "model": called(now.model) if now.model else None,
        "isInToml": now.is_in_toml,
        "absentEntries": [name for name in (BINDINGS, PARAMETERS) if name not in entries],
    }


def rehearsal_digest(policy: Policy, home: Home) -> str:
    """A drill counts only for the switch that it rehearsed."""
    setting = setting_of(home, policy.purpose)
    parts = [
        policy.model_dump(mode="json", include={"purpose", "primary", "compatible"}),
        policy.gates_set and policy.gates_set[1],
        [setting[name] for name in ("binding", "reasoningEffort", "fallback")],
    ]
    return digest(compact_json(parts).encode(errors="replace"))[:16]


def is_rehearsed(policy: Policy, home: Home) -> bool:
    return policy.drill is not None and policy.drill.rehearsed == rehearsal_digest(policy, home)


def switch_in_force(home: Home, policy: Policy) -> Switch | None:
    last = read_switches(home.folder).get(policy.purpose, [])[-1:]
    return next((one for one in last if one["policy"] == policy.id), None)


def is_up_to_date(switch: Switch, policy: Policy) -> bool:
    """Whether it was made from the choice that the policy holds now."""
    return all(switch[name] == value for name, value in _choice_in(policy).items())


def _choice_in(policy: Policy) -> Json:
    primary = primary_of(policy)
    return {
        "policy": policy.id,
        "primary": primary.called,
        "compatible": [one.called for one in policy.compatible],
        "version": primary.version,
        "retestAt": retest_due(policy),
    }


def switch_operation(policy: Policy) -> Operation:
    def apply(edit: Edit) -> None:
        home, name = edit.home, policy.purpose
        require_unrouted(home, name)
        require_toml(home)
        model = find_in(home, primary_of(policy), name)
        if model != home.purpose(name).model:
            bind(name, model.ref).apply(edit)
        if home.purpose(name).is_in_toml:
            set_fallback(name, _fallback_for(policy, home)).apply(edit)

    return Operation(tr("Applied the policy “{policy}”", policy=policy.id), apply)


def difference(store: HomeStore, operation: Operation) -> list[DiffLine]:
    plan = store.rehearse(operation)
    return describe_change(store.home, plan.after, store.masks) if plan else []


def untried_rollback() -> CovelError:
    return CovelError(
        tr("The rollback has not been tried."), tr("Run the drill before you switch.")
    )


def require_ready(store: HomeStore, policy: Policy) -> bool:
    """Returns whether any file would change. If none would, it needs no drill."""
    changes_files = store.rehearse(switch_operation(policy)) is not None
    if changes_files and not is_rehearsed(policy, store.home):
        raise untried_rollback()
    return changes_files


def switch(store: HomeStore, policy: Policy) -> None:
    store.refresh()
    home, primary, changes_files = store.home, primary_of(policy), require_ready(store, policy)
    earlier = read_switches(home.folder).get(policy.purpose, [])
    last, now = switch_in_force(home, policy), setting_of(home, policy.purpose)
    # One that changes nothing, or that follows an Undo, is the same switch again.
    is_renewal = last is not None and (not changes_files or _is_undone(last, now))
    record = _choice_in(policy) | {
        "at": time.time(),
        "seenVersion": primary.version,
        "before": last["before"] if last and not changes_files else now,
    }
    # First, so that no crash can leave a switch with no way back.
    save_switches(home.folder, policy.purpose, [*earlier[: len(earlier) - is_renewal], record])
    try:
        store.apply(switch_operation(policy))
    except CovelError:
        save_switches(home.folder, policy.purpose, earlier)
        raise


def _is_undone(last: Switch, now: Json) -> bool:
    is_back = all(last["before"].get(name) == now[name] for name in ("model", "fallback"))
    return is_back and now["model"] != last["primary"]


def require_unrouted(home: Home, purpose: str) -> None:
    if is_routed(home, purpose):
        raise CovelError(
            tr("“{purpose}” is in a trial.", purpose=purpose), tr("End the trial first.")
        )


def _fallback_for(policy: Policy, home: Home) -> str:
    """The present one if all its chain passed the gates; else another that did; else none."""

    def passed(name: str) -> bool:
        chain = [home.purpose(name), *fallbacks(home, name)]
        is_loop = any(one.name == policy.purpose for one in chain)
        return not is_loop and all(one.model and not policy.forbids(one.model) for one in chain)

    own = home.purpose(policy.purpose)
    spares = [
        one.name
        for one in home.purposes.values()
        if one.is_in_toml and one.tag == own.tag and one.model
        if any(other.is_model(one.model) for other in policy.compatible)
    ]
    return next(filter(passed, filter(None, [own.fallback, *spares])), "")
