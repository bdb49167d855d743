"""What makes the game reject a file or a binding. No change of ours may add to this list."""

import base64
from collections.abc import Iterator

from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.problems import Problem
from covel_desktop.contract.protocols import is_valid_protocol
from covel_desktop.home.files import SETTINGS_JSON
from covel_desktop.home.models import Source
from covel_desktop.home.settings_schema import BINDINGS, CAPABILITIES, PARAMETERS
from covel_desktop.home.snapshot import Home
from covel_desktop.i18n import sentences, tr

_MAX_PAYLOAD_BYTES = 64 * 1024


def faults(home: Home) -> list[Problem]:
    return [*home.toml.rejections, *home.settings.rejections, *_binding_faults(home)]


def _binding_faults(home: Home) -> Iterator[Problem]:
    error = home.files[SETTINGS_JSON].error
    fatal = tr("Until this is mended, every AI request in the game fails.")
    for name, purpose in home.purposes.items():
        if purpose.binding is None:
            continue
        if not name.strip():
            yield error(sentences(tr("A purpose has no name."), fatal), purpose=name)
        elif purpose.model and not is_valid_protocol(purpose.model.protocol):
            text = tr(
                "The model of “{purpose}” has a protocol that Covel does not know.", purpose=name
            )
            yield error(sentences(text, fatal), purpose=name)
        elif fault := purpose.binding_fault:
            dangling = purpose.model is None and purpose.binding.model_ref
            advice = tr("Choose its model again under Purposes.")
            # With llm.toml rejected, its presets are all gone for that one reason.
            if purpose.model or dangling or not home.toml.rejections:
                yield error(sentences(fault, fatal if dangling else "", advice), purpose=name)
    if _payload_size(home) > _MAX_PAYLOAD_BYTES:
        text = tr("The bindings and overrides are over the game's limit of 64 KiB. Remove some.")
        yield error(sentences(text, fatal))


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
