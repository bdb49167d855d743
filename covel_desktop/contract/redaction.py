"""Keeping keys out of any text that is shown or stored."""

import re
from collections.abc import Callable, Iterable

HIDDEN = "[hidden]"
SHORTEST_SECRET = 8
_TELLING_LENGTH = 12
_LONGEST_WORD = 19
_URL_CREDENTIALS = re.compile(
    r"(?<=://)[^/?#\s]*(?=@)|([?&][\w-]*(?:key|token|secret|password)=)(?!\$\{)[^&#\s]+",
    re.IGNORECASE,
)
_NOT_SECRETS = ("${", "Bearer ${", HIDDEN[:-1])
_STRAY_SECRETS = (
    (
        ("key", "secret", "password", "token", "authorization"),
        r"""(?:api[_-]?keys?|secret|password|authorization|(?:api|auth|access)[_-]?token"""
        r"""|"keys\.[^"\n]*+)["']?[ \t]*[=:＝：][ \t]*"""
        r"""(?:(?:\[\s*)?(?:"{3}\r?\n|'{3}\r?\n|["'“‘]++)|(?=[\w-]{16}))"""
        r"""(?P<secret>(?:[^"'”’\\\r\n]|\\.)++)""",
    ),
    (
        ("key", "token"),
        r"""(?<![\w-])(?:key|token)["']?[ \t]*[=:][ \t]*["']"""
        r"""(?P<secret>(?=[\w.-]*\d)[\w.-]{16,}+)(?=["'])""",
    ),
    (("@",), r"""://(?P<secret>[^/?#\s"'@]++)(?=@)"""),
    (("?",), r"""[?&][\w-]*(?:key|token|secret|password)=(?P<secret>[^&#\s"'\\]++)"""),
    (("sk-", "aiza"), r"(?<![\w-])(?P<secret>(?:sk-|AIza)[A-Za-z0-9_-]{16,})"),
)
_PARTLY_MASKED = re.compile(r"(?<![\w-])([\w-]*)(?:\*{2,}|\.{3,}|…)([\w-]*)", re.ASCII)


def looks_secret(key: str) -> bool:
    """Local servers take placeholders ("ollama", "lm-studio"); hiding those garbles the text."""
    return len(key) > _LONGEST_WORD or (len(key) >= SHORTEST_SECRET and any(map(str.isdigit, key)))


def hide_credentials(text: str) -> str:
    """Hide a password or a key that is written into an address."""
    return _URL_CREDENTIALS.sub(lambda found: (found[1] or "") + HIDDEN, text)


def hide_keys(text: str, keys: Iterable[str]) -> str:
    for key in sorted(filter(looks_secret, (k for k in keys if k in text)), key=len, reverse=True):
        text = text.replace(key, HIDDEN)
    return text


def with_key_unescaped(content: bytes, key: str) -> bytes:
    """Some JSON writers escape “/”, “+” or “=”, and a key with those would not be recognised."""
    if b"\\u00" not in content and b"\\/" not in content:
        return content
    spellings = (rf"(?:\\?{re.escape(sign)}|\\u(?i:{ord(sign):04x}))" for sign in key)
    return re.sub("".join(spellings).encode(), lambda _: key.encode(), content)


def hide_quoted_key(text: str, key: str | None) -> str:
    """Hide a key that a provider quotes back: whole, cut short, or as `sk-ab****wxyz`."""
    if not key:
        return text
    if not looks_secret(key):
        text = re.sub(rf"(?<![\w-]){re.escape(key)}(?![\w-])", HIDDEN, text)
    text = hide_keys(text, [key])

    def hide_masked(match: re.Match[str]) -> str:
        head, tail = match.groups()
        quotes_key = len(head + tail) >= 3 and key.startswith(head) and key.endswith(tail)
        return HIDDEN if quotes_key else match[0]

    def hide_piece(match: re.Match[str]) -> str:
        return HIDDEN if match[0] in key else match[0]

    text = _PARTLY_MASKED.sub(hide_masked, text)
    return re.sub(rf"[A-Za-z0-9_-]{{{_TELLING_LENGTH},}}", hide_piece, text)


def mask_secrets(text: str, keys: Iterable[str], mask: Callable[[str], str]) -> str:
    """Replace known keys, and whatever else looks like one, in the text of a JSON or TOML file."""

    def replace(found: re.Match[str]) -> str:
        lead, secret = found.string[found.start() : found.start("secret")], found["secret"]
        return found[0] if secret.startswith(_NOT_SECRETS) else lead + mask(secret)

    lowered = text.lower()
    for hints, pattern in _STRAY_SECRETS:
        # Looking for the hints first is many times quicker than the pattern on a large file.
        if any(hint in lowered for hint in hints):
            text = re.sub(pattern, replace, text, flags=re.IGNORECASE)
    for key in sorted(filter(looks_secret, (k for k in keys if k in text)), key=len, reverse=True):
        text = text.replace(key, mask(key))
    return text
