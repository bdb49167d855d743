"""Choosing the model of a purpose."""

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import (
    BUILTIN_TARGET,
    TEXT,
    describe_protocol,
)
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.models import Model, Source
from covel_desktop.home.operations.overrides import change_overrides
from covel_desktop.home.plugin_choices import plugin_choices
from covel_desktop.home.purposes import WELL_KNOWN
from covel_desktop.home.routing import find_model, require_toml
from covel_desktop.home.settings_schema import BINDINGS, PARAMETERS, Json
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, tr

_FIRST_TEXT_PURPOSES = ("story", "plugin")


def bind(name: str, target: str, *, change_kind: bool = False) -> Operation:
    """`change_kind` lets a purpose that exists only as a binding take a model of another kind."""

    def apply(edit: Edit) -> None:
        if target == BUILTIN_TARGET:
            raise CovelError(tr("The built-in model runs only in this app, so it cannot be bound."))
        if not name or name != name.strip():
            raise CovelError(tr("A purpose's name cannot be empty, or start or end with a space."))
        # Without llm.toml we cannot tell what a purpose needs, or what a preset ID means.
        require_toml(edit.home)
        _catch_typing_slip(edit, name)
        purpose, model = edit.home.purpose(name), find_model(edit.home, target)
        if model == purpose.base:
            set_binding(edit, name, None)
        elif purpose.fits(model) or (change_kind and purpose.takes_kind_from_model):
            set_binding(edit, name, _binding_to(model))
        else:
            raise CovelError(purpose.misfit(model), tr("Choose a model that fits."))

    return Operation(tr("Changed the model of “{purpose}”", purpose=name), apply)


def unbind(name: str) -> Operation:
    return Operation(tr("Reset “{purpose}”", purpose=name), lambda e: set_binding(e, name, None))


def assign_automatically() -> Operation:
    def apply(edit: Edit) -> None:
        require_toml(edit.home)
        assignments = automatic_assignments(edit.home)
        for name, model in assignments.items():
            set_binding(edit, name, _binding_to(model))
        edit.remarks.append(listing(list(assignments)))

    return Operation(tr("Assigned automatically"), apply)


def automatic_assignments(home: Home) -> dict[str, Model]:
    """For each unassigned purpose that a plugin asks for, a model of the provider of that name."""
    return {
        name: model
        for name in plugin_choices(home)
        if home.purpose(name).source is None and name in home.providers
        for model in [*filter(home.purpose(name).fits, home.providers[name].models)][:1]
    }


def bind_first_text_model(edit: Edit, ref: str, protocol: str) -> None:
    """As in the game, the very first local model takes the text purposes that nothing defines."""
    home = edit.home
    had_models = any(model.source is Source.SETTINGS for model in home.models.values())
    if had_models or home.toml.rejections or describe_protocol(protocol).output != TEXT:
        return
    free = [n for n in _FIRST_TEXT_PURPOSES if home.purpose(n).source in (None, Source.DEFAULT)]
    for name in free:
        set_binding(edit, name, {"modelRef": ref})
    if free:
        edit.remarks.append(tr("It now serves: {purposes}.", purposes=listing(free)))


def bind_if_unset(edit: Edit, name: str, ref: str, protocol: str) -> None:
    """A model that was added for an empty purpose takes it, if it is of that kind."""
    purpose = edit.home.purpose(name)
    fits = describe_protocol(protocol).output == purpose.tag
    if fits and purpose.model is None and not edit.home.toml.rejections:
        set_binding(edit, name, {"modelRef": ref})
        edit.remarks.append(tr("It now serves: {purposes}.", purposes=name))


def unbind_models(edit: Edit, refs: set[str]) -> list[str]:
    """Returns the purposes that were bound to them."""
    bindings = edit.entry(BINDINGS, {})
    names = [name for name in bindings if bindings[name].get("modelRef", "").strip() in refs]
    for name in names:
        set_binding(edit, name, None)
    return names


def _catch_typing_slip(edit: Edit, name: str) -> None:
    from difflib import get_close_matches

    names = (*WELL_KNOWN, *edit.home.purposes, *plugin_choices(edit.home))
    if name in names:
        return
    known = {one.casefold(): one for one in names}
    for meant in get_close_matches(name.casefold(), known, n=1, cutoff=0.8):
        edit.ask(
            tr("There is no purpose “{purpose}”.", purpose=name),
            tr("Did you mean “{meant}”?", meant=known[meant]),
        )
    edit.remarks.append(tr("“{purpose}” is a new purpose.", purpose=name))


def set_binding(edit: Edit, name: str, binding: Json | None) -> None:
    bindings = edit.entry(BINDINGS, {})
    if bindings.get(name) == binding:
        return
    if binding is None:
        del bindings[name]
    else:
        bindings[name] = binding
    # A reasoning level belongs to the model that it was chosen for; the game clears it too.
    change_overrides(edit, PARAMETERS, name, {"reasoningEffort": None})


def _binding_to(model: Model) -> Json:
    return {"modelRef" if model.source is Source.SETTINGS else "presetId": model.ref}
