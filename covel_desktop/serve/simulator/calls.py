"""What a client asked for: the protocol that its path names, and its body."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from covel_desktop.contract import protocols
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import JsonError, parse_json
from covel_desktop.contract.protocols import Protocol
from covel_desktop.i18n import tr

# Only the end of a path counts, so a base URL may have any prefix.
_ENDINGS = {
    protocols.OPENAI_CHAT: "/chat/completions",
    protocols.OPENAI_RESPONSES: "/responses",
    protocols.ANTHROPIC_MESSAGES: "/messages",
    protocols.GOOGLE_GEMINI: ":(?:streamG|g)enerateContent",
    protocols.TYPESAFE_SYSTEM_ONE: "/systemone",
    protocols.OPENROUTER_DECISIONS: "/alpha/decisions",
    protocols.VERCEL_EVALUATION: "/evaluation-model",
    protocols.OPENAI_DECISIONS: "/decisions",
}
_BYTES_PER_TOKEN = 4


class BadCall(CovelError):
    """Answered with 400. The cause is logged, so only the advice may quote the request."""


@dataclass(frozen=True)
class Call:
    protocol: Protocol
    body: dict[str, Any]
    is_streamed: bool = False
    number: int = 1
    """Makes the IDs in the reply differ from those of other replies."""
    created: int = 0

    @property
    def text(self) -> str:
        """Every name and string in the body, free of JSON's escapes."""
        return "\n".join(_strings(self.body))

    def id(self, prefix: str, index: int = 0) -> str:
        return f"{prefix}simulated{self.number}x{index}"


def protocol_at(path: str) -> Protocol | None:
    found = (one for one, ending in _ENDINGS.items() if re.search(f"{ending}/?$", path))
    return next(found, None)


def read_call(protocol: Protocol, path: str, content: bytes) -> Call:
    try:
        body = parse_json(content.decode(errors="replace"), allow_repeats=True)
    except JsonError as error:
        raise BadCall(tr("The request is not a JSON object."), error.message) from None
    if not isinstance(body, dict):
        raise BadCall(tr("The request is not a JSON object."))
    if protocol == protocols.GOOGLE_GEMINI:
        return Call(protocol, body, ":streamGenerateContent" in path)
    return Call(protocol, body, protocol.output == protocols.TEXT and body.get("stream") is True)


def count_tokens(text: str) -> int:
    """Roughly: four letters, or one and a third Chinese characters."""
    return -(-len(text.encode(errors="replace")) // _BYTES_PER_TOKEN)


def at(value: Any, *names: str) -> Any:
    """What lies under these names, or `None` where the request has another shape."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _strings(body: Any) -> Iterator[str]:
    waiting = [body]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            waiting += [*value, *value.values()]
        elif isinstance(value, list):
            waiting += value
