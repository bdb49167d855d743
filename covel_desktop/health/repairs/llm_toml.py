"""Repairs to an llm.toml that the game accepts, but does not read as its author meant."""

from collections.abc import Callable

from covel_desktop.contract.address import origin
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.problems import Flaw, Problem
from covel_desktop.contract.protocols import without_text_endpoint
from covel_desktop.contract.redaction import HIDDEN
from covel_desktop.health.repairs.rejected_toml import mend_rejected
from covel_desktop.health.repairs.repair import Repair, intended_text, save_as_utf8
from covel_desktop.home.editing import Edit, add_default_story
from covel_desktop.home.files import LLM_TOML
from covel_desktop.home.history.masks import MASK
from covel_desktop.home.key_records import fingerprint
from covel_desktop.home.keys import KeyPlace
from covel_desktop.home.keys_file import clean_key
from covel_desktop.home.llm_toml import meant_field
from covel_desktop.home.models import Model
from covel_desktop.home.operations.keys import put_key
from covel_desktop.home.operations.purposes import table_of
from covel_desktop.home.provider_ids import key_variable
from covel_desktop.home.purposes import Purpose
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import listing, tr

Remedy = tuple[str, Callable[[Edit], object]]


def find_repair(home: Home, problem: Problem) -> Repair | None:
    purpose = home.purpose(problem.purpose or "")
    remedy: Remedy | None = None
    if problem.flaw is Flaw.REJECTED:
        remedy = _replace(*mended) if (mended := mend_rejected(home)) else None
    elif problem.flaw is Flaw.GARBLED:
        text = intended_text(home.files[LLM_TOML])
        remedy = _replace(text.encode(), save_as_utf8()) if text and "\ufffd" not in text else None
    elif problem.flaw is Flaw.NO_STORY_MODEL and "story" not in home.toml.purposes:
        remedy = tr("Add the game's default “story”."), lambda e: add_default_story(e.toml, e.home)
    elif problem.flaw is Flaw.ENDPOINT_IN_ADDRESS and purpose.model:
        remedy = _trim_address(purpose.model)
    elif purpose.base:
        remedy = _mend_field(home, problem, purpose, purpose.base)
    return remedy and Repair(remedy[0], home.files[LLM_TOML], remedy[1])


def _replace(content: bytes, words: str) -> Remedy:
    return words, lambda edit: edit.contents.update({LLM_TOML: content})


def _set(name: str, field: str, value: str) -> Remedy:
    words = tr("Write “{value}”.", value=value)
    return words, lambda edit: edit.toml.set((*table_of(edit, name), field), value)


def _trim_address(model: Model) -> Remedy | None:
    trimmed = without_text_endpoint(model.shown_url)
    if trimmed == model.shown_url or HIDDEN in trimmed or model.toml_purpose is None:
        return None
    return tr("Take the endpoint off the address."), _set(model.toml_purpose, "baseUrl", trimmed)[1]


def _mend_field(home: Home, problem: Problem, purpose: Purpose, base: Model) -> Remedy | None:
    name, field = purpose.name, problem.field
    if problem.flaw is Flaw.STRAY_KEY:
        return _move_key(home, name, field, base)
    if problem.flaw is Flaw.MISSPELT_FIELD:
        meant = meant_field(field, base.declared)
        if meant and meant not in base.declared:
            words = tr("Write “{value}”.", value=meant)
            return words, lambda edit: edit.toml.rename((*table_of(edit, name), field), meant)
    elif problem.flaw is Flaw.PROVIDER_SPELLING:
        is_literal = home.toml.substitution.as_written(base.provider) == base.provider
        return _set(name, "provider", base.provider_id) if base.provider_id and is_literal else None
    elif problem.flaw is Flaw.UNKNOWN_FALLBACK:
        written = (purpose.fallback or "").strip().casefold()
        alike = [other for other in home.purposes if other.casefold() == written]
        return _set(name, "fallback", alike[0]) if len(alike) == 1 else None
    elif problem.flaw is Flaw.BAD_FALLBACK and purpose.fallback == name:
        return tr("Remove the fallback."), lambda e: e.toml.remove((*table_of(e, name), "fallback"))
    return None


def _move_key(home: Home, name: str, field: str, base: Model) -> Remedy | None:
    value, provider_id = base.declared[field], base.provider_id
    if not isinstance(value, str) or not provider_id:
        return None

    def remove(edit: Edit) -> None:
        edit.toml.remove((*table_of(edit, name), field))

    try:
        key = clean_key(value)
    except CovelError:
        return None
    saved, variable = home.keys.find(provider_id), key_variable(provider_id)
    is_saved = saved is not None and saved.place is not KeyPlace.ENVIRONMENT
    is_variable = home.toml.substitution.as_written(value) != value
    is_same = saved is not None and saved.fingerprint == fingerprint(variable, key)
    if not key or MASK.fullmatch(key) or (is_same and (is_saved or is_variable)):
        return tr("Remove the line."), remove
    if is_variable:
        return None

    def move(edit: Edit) -> None:
        models = home.providers[provider_id].models
        if others := sorted({origin(m.base_url) or "" for m in models} - {origin(base.base_url)}):
            edit.ask(
                tr(
                    "All models of {provider} share one key, so this one would also go to "
                    "{address}.",
                    provider=provider_id,
                    address=home.hide_secrets(listing(others)),
                ),
                tr("To keep it apart, first give this purpose a provider ID of its own."),
                tr("I trust this address"),
            )
        if saved and not is_same:
            edit.ask(
                tr("{provider} already has another key saved.", provider=provider_id),
                tr(
                    "The game uses the saved one. "
                    "To keep that, delete the line with “Edit llm.toml”."
                ),
                tr("Replace the key"),
            )
        put_key(edit, provider_id, key, None)
        remove(edit)

    return tr("Move the key to where {provider} keeps it.", provider=provider_id), move
