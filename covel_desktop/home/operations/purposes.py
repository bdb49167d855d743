"""Creating, renaming and deleting purposes, and their models and fallbacks in llm.toml."""

from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.protocols import describe_protocol
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.lapses import CHAINED_TAGS, fallback_complaint
from covel_desktop.home.models import PRESET_PREFIX
from covel_desktop.home.operations.bindings import set_binding
from covel_desktop.home.operations.inputs import checked_text
from covel_desktop.home.operations.toml_fields import check_kind, new_fields, table_fields
from covel_desktop.home.plugin_choices import plugin_choices
from covel_desktop.home.purposes import WELL_KNOWN, Purpose
from covel_desktop.home.routing import require_toml
from covel_desktop.home.settings_schema import BINDINGS, CAPABILITIES, PARAMETERS
from covel_desktop.home.toml_models import TomlModel, describe_toml_model
from covel_desktop.i18n import listing, sentences, tr

_BY_PURPOSE = (BINDINGS, PARAMETERS, CAPABILITIES)


def create_purpose(typed_name: str, model: TomlModel, *, may_be_bound: bool = False) -> Operation:
    def apply(edit: Edit) -> None:
        name = _checked_name(typed_name) if may_be_bound else _new_name(edit, typed_name)
        edit.toml.add_table(("covel", name), new_fields(edit, name, model))

    return Operation(tr("Created “{purpose}”", purpose=typed_name.strip()), apply)


def edit_toml_model(name: str, shown: TomlModel, wanted: TomlModel) -> Operation:
    """Only what differs from `shown` is written."""

    def apply(edit: Edit) -> None:
        purpose = _existing(edit, name)
        if purpose.base is None:
            raise _gone(name)
        current = vars(describe_toml_model(edit.home, purpose.base, purpose.tag))
        changed = {part for part, value in vars(wanted).items() if value != vars(shown)[part]}
        if any(current[part] != vars(shown)[part] for part in changed):
            raise CovelError(
                tr("Another program changed this meanwhile. Close this and look again.")
            )
        merged = TomlModel(**current | {part: vars(wanted)[part] for part in changed})
        if "provider" in changed:
            # Left out, these would follow the new provider's defaults and not what the form shows.
            changed |= {"address", "protocol"}
        if describe_protocol(merged.protocol).output != describe_protocol(shown.protocol).output:
            changed.add("tag")
        for field, value in table_fields(edit, name, merged, changed).items():
            if value is None:
                edit.toml.remove((*table_of(edit, name), field))
            elif value != purpose.base.declared.get(field):
                edit.toml.set((*table_of(edit, name), field), value)

    return Operation(tr("Changed the model of “{purpose}” in llm.toml", purpose=name), apply)


def set_fallback(name: str, fallback: str) -> Operation:
    """A blank one removes the link."""

    def apply(edit: Edit) -> None:
        purpose = _existing(edit, name)
        if fallback == (purpose.fallback or ""):
            return
        if not fallback:
            edit.toml.remove((*table_of(edit, name), "fallback"))
            return
        spare = _existing(edit, fallback)
        if purpose.tag not in CHAINED_TAGS or purpose.model is None or spare.model is None:
            raise CovelError(tr("Only text and evaluation purposes that have a model fall back."))
        if complaint := fallback_complaint(edit.home, purpose, spare):
            raise CovelError(complaint)
        if purpose.base is None:
            model = describe_toml_model(edit.home, purpose.model, purpose.tag)
            edit.toml.add_table(("covel", _checked_name(name)), new_fields(edit, name, model))
            edit.remarks.append(tr("Only llm.toml can hold a fallback, so it was added there."))
        edit.toml.set((*table_of(edit, name), "fallback"), table_of(edit, fallback)[1])

    return Operation(tr("Changed the fallback of “{purpose}”", purpose=name), apply)


def rename_purpose(old: str, typed_name: str) -> Operation:
    def apply(edit: Edit) -> None:
        purpose = _existing(edit, old)
        if typed_name.strip() == old:
            return
        new = _new_name(edit, typed_name)
        if new in edit.home.purposes:
            raise _taken(new)
        check_kind(new, purpose.tag)
        if users := _users(edit, purpose):
            effect = tr("Whatever asks for the old name gets another model, or none.")
            edit.ask_last(users, effect, tr("Rename"))
        for other in _falling_back_to(edit, old):
            edit.toml.set((*table_of(edit, other), "fallback"), new)
        if purpose.base:
            edit.toml.rename(table_of(edit, old), new)
        for entry in _BY_PURPOSE:
            saved = edit.entry(entry, {})
            edit.entries[entry] = {new if name == old else name: saved[name] for name in saved}
        for binding in edit.entry(BINDINGS, {}).values():
            if binding.get("presetId") == PRESET_PREFIX + old:
                binding["presetId"] = PRESET_PREFIX + new

    return Operation(tr("Renamed “{old}” to “{new}”", old=old, new=typed_name.strip()), apply)


def delete_purpose(name: str) -> Operation:
    def apply(edit: Edit) -> None:
        home, purpose = edit.home, _existing(edit, name)
        if purpose.base and len(home.toml.purposes) == 1:
            raise CovelError(
                tr("Covel needs at least one purpose in llm.toml, and this is the last.")
            )
        followers = [other for other in _falling_back_to(edit, name) if other != name]
        borrowers = [
            other.name
            for other in home.purposes.values()
            if other.binding
            and other.binding.preset_id == PRESET_PREFIX + name
            and other != purpose
        ]
        effects = [
            _users(edit, purpose),
            tr("These lose their fallback: {purposes}.", purposes=listing(followers))
            if followers
            else "",
            tr("These purposes will stop using it: {purposes}.", purposes=listing(borrowers))
            if borrowers
            else "",
        ]
        edit.ask_last(
            tr("“{purpose}” will be deleted, with its overrides.", purpose=name),
            sentences(*effects, tr("Its provider's key stays saved.")),
            tr("Delete"),
        )
        for other in followers:
            edit.toml.remove((*table_of(edit, other), "fallback"))
        for other in borrowers:
            set_binding(edit, other, None)
        if purpose.base:
            edit.toml.remove(table_of(edit, name))
        for entry in _BY_PURPOSE:
            edit.entry(entry, {}).pop(name, None)

    return Operation(tr("Deleted {name}", name=name), apply)


def table_of(edit: Edit, name: str) -> tuple[str, str]:
    toml = edit.home.toml
    return "covel", toml.substitution.as_written(name) if name in toml.purposes else name


def _existing(edit: Edit, name: str) -> Purpose:
    require_toml(edit.home)
    if name not in edit.home.purposes:
        raise _gone(name)
    return edit.home.purposes[name]


def _gone(name: str) -> CovelError:
    return CovelError(tr("There is no purpose “{purpose}”.", purpose=name))


def _taken(name: str) -> CovelError:
    return CovelError(tr("There already is a purpose “{purpose}”.", purpose=name), place=("name",))


def _falling_back_to(edit: Edit, name: str) -> list[str]:
    return [other.name for other in edit.home.purposes.values() if other.fallback == name]


def _new_name(edit: Edit, typed: str) -> str:
    name = _checked_name(typed)
    if edit.home.purpose(name).source or name in edit.home.models:
        raise _taken(name)
    return name


def _checked_name(typed: str) -> str:
    name = checked_text(typed, "name")
    if not name:
        raise CovelError(tr("This cannot be empty."), place=("name",))
    if (name.isascii() and name.isdigit()) or "${" in name or name == "__proto__":
        # JavaScript would put digits first, which makes that purpose the game's default.
        raise CovelError(tr("Covel would misread this name. Choose another."), place=("name",))
    return name


def _users(edit: Edit, purpose: Purpose) -> str:
    """Who asks for it by name. Plugins' own settings are not ours to change."""
    plugins = plugin_choices(edit.home).get(purpose.name)
    return sentences(
        tr("The game asks for “{purpose}” by name.", purpose=purpose.name)
        if purpose.name in WELL_KNOWN
        else "",
        tr(
            "These plugins are set to “{purpose}”: {plugins}.",
            purpose=purpose.name,
            plugins=listing(plugins),
        )
        if plugins
        else "",
    )
