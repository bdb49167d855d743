"""What makes the game reject a file or a binding. No change of ours may add to this list."""

import base64
from collections.abc import Iterator
from functools import partial

from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.problems import Flaw, Problem
from covel_desktop.contract.protocols import is_valid_protocol
from covel_desktop.home.files import SETTINGS_JSON
from covel_desktop.home.keys import KeyPlace, takes_environment_key
from covel_desktop.home.models import Model, Source
from covel_desktop.home.purposes import Purpose
from covel_desktop.home.settings_file import settings_line
from covel_desktop.home.settings_schema import BINDINGS, CAPABILITIES, PARAMETERS
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import sentences, tr

_MAX_PAYLOAD_BYTES = 64 * 1024


def faults(home: Home) -> list[Problem]:
    found = [*home.toml.rejections, *home.settings.rejections]
    for purpose in home.purposes.values():
        if purpose.binding:
            found += _binding_faults(home, purpose)
    if _payload_size(home) > _MAX_PAYLOAD_BYTES:
        text = tr("The bindings and overrides are over the game's limit of 64 KiB. Remove some.")
        found.append(home.files[SETTINGS_JSON].error(sentences(text, _fatal())))
    return found


def _fatal() -> str:
    return tr("Until this is mended, every AI request in the game fails.")


def _binding_faults(home: Home, purpose: Purpose) -> Iterator[Problem]:
    file, name, model = home.files[SETTINGS_JSON], purpose.name, purpose.model

    def error(*parts: str, flaw: Flaw | None = None) -> Problem:
        line = settings_line(file, BINDINGS, name)
        return file.error(sentences(*parts), line, purpose=name, flaw=flaw)

    lost = partial(error, flaw=Flaw.LOST_BINDING)
    advice = tr("Choose its model again under Purposes.")
    if not name.strip():
        yield lost(tr("A purpose has no name."), _fatal())
    elif model is None:
        if purpose.binding and purpose.binding.model_ref:
            yield lost(purpose.binding_fault or "", _fatal(), advice)
        elif not home.toml.rejections:
            # With llm.toml rejected, its presets are all gone for that one reason.
            yield lost(purpose.binding_fault or "", advice)
    elif not is_valid_protocol(model.protocol):
        text = tr("The model of “{purpose}” has a protocol that Covel does not know.", purpose=name)
        yield error(text, _fatal())
    elif purpose.binding_fault:
        yield error(purpose.binding_fault, advice)
    elif _is_denied_its_key(home, model):
        text = tr(
            "“{purpose}” would get no key: Covel sends one from the system keyring only to the "
            "usual address of {provider}. Keep that key in keys.env.",
            purpose=name,
            provider=model.provider,
        )
        yield error(text)


def _is_denied_its_key(home: Home, model: Model) -> bool:
    """A key in the keyring reaches the game through its environment."""
    key = home.key_for(model)
    is_in_keyring = key is not None and key.place is KeyPlace.KEYRING
    return is_in_keyring and not takes_environment_key(home.provider_of(model), model)


def _payload_size(home: Home) -> int:
    """Roughly what the game's window attaches to each request."""
    bound = {
        p.model for p in home.purposes.values() if p.model and p.model.source is Source.SETTINGS
    }
    models = [
        {"id": m.ref, "name": m.label, "provider": m.provider, "model": m.model_id}
        | {"baseUrl": m.base_url, "protocol": m.protocol}
        for m in bound
    ]
    sent = (BINDINGS, PARAMETERS, CAPABILITIES)
    payload = compact_json([models, *map(home.settings.entries.get, sent)])
    return len(base64.b64encode(payload.encode(errors="replace")))
