"""Finding what looks personal, or like a key, in a recording."""

import re

from covel_desktop.contract.jsontext import compact_json
from covel_desktop.contract.redaction import looks_secret, mask_secrets
from covel_desktop.recordings.pieces import joined_texts
from covel_desktop.recordings.recording import Recording

_ESCAPE = re.compile(r"\\{1,4}(?:u([0-9a-fA-F]{4})|[nrt]|([\"/]))")
_EMAIL = (
    r"(?<![\w.+-])[\w.+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){0,5}\.[A-Za-z]{2,24}"
)
_NUMBERS = (
    r"[1-9]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dXx]",  # A Chinese resident's ID.
    r"(?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}",  # A Chinese mobile phone.
    r"0\d{2,3}-\d{7,8}",  # A Chinese landline.
    r"\+\d(?:[ ()-]{0,2}\d){7,14}",  # With a country code.
    r"(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}",  # North American.
)
_PERSONAL = re.compile(rf"{_EMAIL}|(?<!\w)(?<!\d\.)(?:{'|'.join(_NUMBERS)})(?!\w)", re.ASCII)


def readable_text(recording: Recording) -> str:
    """All its words, with split ones joined and escapes undone."""
    texts = [recording.provider, recording.model, recording.request.path]
    texts += [compact_json(recording.asked), compact_json(recording.request.body)]
    if response := recording.response:
        texts += [response.body, *joined_texts([event.data for event in response.events])]
    return unescaped("\n".join([*texts, recording.expected.output]))


def unescaped(text: str) -> str:
    """As it was before JSON, at any depth, spelled it. A tab or a return becomes a new line."""
    return _ESCAPE.sub(_sign_of, text)


def personal_details(text: str) -> list[str]:
    return list(dict.fromkeys(_PERSONAL.findall(text)))


def stray_keys(text: str) -> set[str]:
    """Keys that the home does not know, such as one pasted into a state."""
    found: set[str] = set()

    def note(secret: str) -> str:
        found.update(secret.split()[: 1 + secret.startswith("Bearer ")])
        return secret

    mask_secrets(text, [], note)
    return {key for key in found if key.isascii() and looks_secret(key)}


def _sign_of(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else escape[2] or "\n"
