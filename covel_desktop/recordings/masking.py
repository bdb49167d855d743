"""Masking keys and the user's words in every line of a recording."""

import re
from collections.abc import Collection
from dataclasses import replace

from covel_desktop.adapters.registry import standard_adapters
from covel_desktop.adapters.text.base import TextAdapter
from covel_desktop.contract.masking import mask_text, pattern_of
from covel_desktop.contract.protocols import describe_protocol
from covel_desktop.recordings.pieces import mask_body, mask_stream, mask_value, parsed
from covel_desktop.recordings.recording import Event, Recording, Response
from covel_desktop.recordings.structure import IDENTIFIER, Masker, Zone


def masked(recording: Recording, keys: Collection[str], words: Collection[str]) -> Recording:
    """Its expected output and model version are still to be read from a replay."""
    tools = [tool["name"] for tool in recording.asked.get("task", {}).get("tools", [])]
    if keys:
        # A key goes wherever it stands, structure or not.
        recording = _with_mask(recording, Masker(pattern_of(keys), Zone.FREE))
    if words:
        recording = _with_mask(recording, Masker(pattern_of(words), Zone.PROTOCOL, tools))
    return replace(recording, masked_words=len(words))


def _with_mask(recording: Recording, masker: Masker) -> Recording:
    request, response = recording.request, recording.response
    return replace(
        recording,
        provider=mask_text(recording.provider, masker.pattern),
        model=mask_text(recording.model, masker.pattern),
        asked=mask_value(recording.asked, masker),
        request=replace(
            request,
            path=_path(request.path, recording.protocol, masker.pattern),
            body=mask_value(request.body, masker),
        ),
        response=response and _response(response, recording.protocol, masker),
    )


def _path(path: str, protocol: str, pattern: re.Pattern[str]) -> str:
    endpoint = describe_protocol(protocol).endpoint.partition("?")[0].rpartition("}")[2]
    base = path.removesuffix(endpoint)
    return mask_text(base, pattern) + path[len(base) :]


def _response(response: Response, protocol: str, masker: Masker) -> Response:
    adapter = standard_adapters()[protocol]
    if not (response.events and isinstance(adapter, TextAdapter)):
        return replace(response, body=mask_body(response.body, masker))
    # A numbered event that comes again is no part of the text, so it only follows its original.
    identities = [
        event.data if _is_numbered(event, adapter) else place
        for place, event in enumerate(response.events)
    ]
    distinct = {
        identity: event.data
        for identity, event in zip(identities, response.events, strict=True)
        if event.data.strip() != adapter.last_words
    }
    data = dict(zip(distinct, mask_stream([*distinct.values()], masker), strict=True))
    events = (
        Event(event.seconds, _name(event.name, masker), data.get(identity, event.data))
        for identity, event in zip(identities, response.events, strict=True)
    )
    return replace(response, events=tuple(events))


def _is_numbered(event: Event, adapter: TextAdapter) -> bool:
    value = parsed(event.data)
    return isinstance(value, dict) and adapter.number(value) is not None


def _name(name: str, masker: Masker) -> str:
    is_keyword = masker.zone is Zone.PROTOCOL and IDENTIFIER.fullmatch(name)
    return name if is_keyword else mask_text(name, masker.pattern)
