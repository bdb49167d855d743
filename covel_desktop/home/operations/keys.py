"""Saving a provider's key, and moving it between keys.env and the system keyring."""

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.editing import Edit, Operation
from covel_desktop.home.key_records import fingerprint
from covel_desktop.home.keys import KeyPlace
from covel_desktop.home.keys_file import clean_key
from covel_desktop.home.provider_ids import key_variable, normalise_id
from covel_desktop.home.routing import require_toml
from covel_desktop.i18n import listing, sentences, tr


def set_key(provider_id: str, key: str, place: KeyPlace | None = None) -> Operation:
    """A blank key removes the saved one. With no place, it goes where the saved one is."""

    def apply(edit: Edit) -> None:
        put_key(edit, provider_id, clean_key(key), place)

    if key.strip():
        return Operation(tr("Saved the key of {provider}", provider=provider_id), apply)
    return Operation(tr("Removed the key of {provider}", provider=provider_id), apply)


def move_key(provider_id: str, place: KeyPlace) -> Operation:
    def apply(edit: Edit) -> None:
        key = edit.home.keys.find(provider_id)
        if key is None or key.place is KeyPlace.ENVIRONMENT:
            raise CovelError(tr("There is no API key for {provider}.", provider=provider_id))
        if key.place is not place:
            put_key(edit, provider_id, edit.key_value(key), place)

    description = tr(
        "Moved the key of {provider} to {place}", provider=provider_id, place=place.label
    )
    return Operation(description, apply)


def add_key(edit: Edit, provider_id: str, typed: str) -> None:
    """A key that comes with new models must not quietly replace the one that the others use."""
    if not (key := clean_key(typed)):
        return
    saved = edit.home.keys.find(provider_id)
    is_saved = saved is not None and saved.place is not KeyPlace.ENVIRONMENT
    if saved and is_saved and saved.fingerprint != fingerprint(saved.variable, key):
        edit.ask(
            tr("{provider} already has another key saved.", provider=provider_id),
            tr("All its models share one key. To keep both, use another provider ID."),
            tr("Replace the key"),
        )
    put_key(edit, provider_id, key, None)


def put_key(edit: Edit, provider_id: str, key: str, place: KeyPlace | None) -> None:
    if normalise_id(provider_id) != provider_id:
        raise CovelError(tr("A provider ID needs English letters or digits."), place=("key",))
    variable, saved = key_variable(provider_id), edit.home.keys.find(provider_id)
    was_in_keyring = saved is not None and saved.place is KeyPlace.KEYRING
    in_keyring = was_in_keyring if place is None else place is KeyPlace.KEYRING
    edit.keys[variable] = None if in_keyring else key or None
    if in_keyring or was_in_keyring or not key:
        edit.keyring[variable] = (in_keyring and key) or None
    if key and in_keyring and not was_in_keyring:
        _check_move_to_keyring(edit, provider_id)


def _check_move_to_keyring(edit: Edit, provider_id: str) -> None:
    home, variable = edit.home, key_variable(provider_id)
    require_toml(home)
    edit.require_settings()
    if variable in home.toml.substitution.used:
        raise CovelError(
            tr(
                "llm.toml uses {variable}, so Covel would drop that file without it.",
                variable=variable,
            ),
            tr("Keep the key in keys.env instead."),
            place=("key",),
        )
    users = [
        p.name for p in home.purposes.values() if p.model and p.model.provider_id == provider_id
    ]
    mark = fingerprint(variable, edit.keyring[variable] or "")
    is_taken = home.keys.records.keyring.get(variable, mark) != mark
    edit.ask_last(
        sentences(
            tr("Covel cannot read the system keyring."),
            tr("These purposes need this key: {purposes}.", purposes=listing(users))
            if users
            else tr("No purpose uses this key yet."),
            tr("It replaces another key that is already there.") if is_taken else "",
        ),
        tr("The game gets it only when you start it with “Start Covel with these keys”."),
        tr("Keep it in the keyring"),
    )
