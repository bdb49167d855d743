"""Choosing the model of a purpose."""

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import (
    BUILTIN_TARGET,
    TEXT,
    describe_protocol,
)
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.models import Source
from covel_desktop.home.purposes import WELL_KNOWN
from covel_desktop.home.routing import find_model, require_toml
from covel_desktop.home.settings_schema import BINDINGS, PARAMETERS, Json
from covel_desktop.i18n import listing, tr

_FIRST_TEXT_PURPOSES = ("story", "plugin")


def bind(name: str, target: str) -> Operation:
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
            _set_binding(edit, name, None)
        elif not purpose.fits(model):
            raise CovelError(purpose.misfit(model), tr("Choose a model that fits."))
        else:
            field = "modelRef" if model.source is Source.SETTINGS else "presetId"
            _set_binding(edit, name, {field: model.ref})

    return Operation(tr("Changed the model of “{purpose}”", purpose=name), apply)


def unbind(name: str) -> Operation:
    return Operation(tr("Reset “{purpose}”", purpose=name), lambda e: _set_binding(e, name, None))


def bind_first_text_model(edit: Edit, ref: str, protocol: str) -> None:
    """As in the game, the very first local model takes the text purposes that nothing defines."""
    home = edit.home
    had_models = any(model.source is Source.SETTINGS for model in home.models.values())
    if had_models or home.toml.rejections or describe_protocol(protocol).output != TEXT:
        return
    free = [n for n in _FIRST_TEXT_PURPOSES if home.purpose(n).source in (None, Source.DEFAULT)]
    for name in free:
        _set_binding(edit, name, {"modelRef": ref})
    if free:
        edit.remarks.append(tr("It now serves: {purposes}.", purposes=listing(free)))


def unbind_models(edit: Edit, refs: set[str]) -> None:
    for name, binding in list(edit.entry(BINDINGS, {}).items()):
        if binding.get("modelRef", "").strip() in refs:
            _set_binding(edit, name, None)


def _catch_typing_slip(edit: Edit, name: str) -> None:
    from difflib import get_close_matches

    known = {one.casefold(): one for one in (*WELL_KNOWN, *edit.home.purposes)}
    if name in WELL_KNOWN or name in edit.home.purposes:
        return
    for meant in get_close_matches(name.casefold(), known, n=1, cutoff=0.8):
        edit.ask(
            tr("There is no purpose “{purpose}”.", purpose=name),
            tr("Did you mean “{meant}”?", meant=known[meant]),
        )
    edit.remarks.append(tr("“{purpose}” is a new purpose.", purpose=name))


def _set_binding(edit: Edit, name: str, binding: Json | None) -> None:
    bindings = edit.entry(BINDINGS, {})
    if bindings.get(name) == binding:
        return
    if binding is None:
        del bindings[name]
    else:
        bindings[name] = binding
    # A reasoning level belongs to the model that it was chosen for; the game clears it too.
    overrides = edit.entry(PARAMETERS, {})
    if overrides.get(name, {}).pop("reasoningEffort", None) and not overrides[name]:
        del overrides[name]
