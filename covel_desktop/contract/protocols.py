"""The protocols that Covel knows, and what each one outputs."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from covel_desktop.contract.address import evaluation_url, parse_url, text_url

TEXT = "text"
EVALUATION = "evaluation"
BUILTIN_TARGET = "builtin"
"""Names the built-in model, which has no protocol, wherever a target or a provider is named."""
SIMULATED_MODEL = "covel-simulated"
"""The version that the simulator reports, which marks its answers wherever they are shown."""
SIMULATED_HEADER = "x-covel-simulated"
"""On every reply of the simulator, errors included."""


@dataclass(frozen=True)
class Protocol:
    id: str
    label: str
    output: str
    endpoint: str = ""
    """Empty for a plugin's protocol, which only the game speaks."""
    base_endings: tuple[str, ...] = ()
    """What an evaluation endpoint replaces at the end of the base URL."""

    def url(self, base_url: str, model: str) -> str:
        """Where a request goes. Adapters and the preview both ask here, so they cannot differ."""
        if self.output == EVALUATION:
            return evaluation_url(base_url, self.endpoint, self.base_endings)
        name = quote(model.removeprefix("models/"), safe="")
        path, _, query = self.endpoint.format(model=name).partition("?")
        return text_url(base_url, path, query)

    def sibling_url(self, base_url: str, path: str, query: str = "") -> str:
        """Another route of the same service, such as its model list."""
        if self.output == EVALUATION:
            return evaluation_url(base_url, path, (self.endpoint, *self.base_endings), query)
        return text_url(base_url, path, query)


OPENAI_CHAT = Protocol("openai-chat-v1", "OpenAI Chat", TEXT, "/chat/completions")
OPENAI_RESPONSES = Protocol("openai-responses-v1", "OpenAI Responses", TEXT, "/responses")
ANTHROPIC_MESSAGES = Protocol("anthropic-messages-v1", "Anthropic Messages", TEXT, "/messages")
GOOGLE_GEMINI = Protocol(
    "google-generative-ai-v1",
    "Google Gemini",
    TEXT,
    "/models/{model}:streamGenerateContent?alt=sse",
)
TYPESAFE_SYSTEM_ONE = Protocol(
    "typesafe-systemone-v1", "TypeSafe System One", EVALUATION, "/v1/systemone", ("/v1",)
)
OPENROUTER_DECISIONS = Protocol(
    "openrouter-decisions-v1",
    "OpenRouter Decisions",
    EVALUATION,
    "/api/alpha/decisions",
    ("/api/alpha", "/api/v1", "/api"),
)
VERCEL_EVALUATION = Protocol(
    "vercel-evaluation-v4",
    "Vercel AI Gateway",
    EVALUATION,
    "/v4/ai/evaluation-model",
    ("/v4/ai", "/v1"),
)
OPENAI_DECISIONS = Protocol(
    "openai-decisions-v1", "OpenAI Decisions", EVALUATION, "/v1/decisions", ("/v1",)
)

PROTOCOLS = {
    protocol.id: protocol
    for protocol in (
        OPENAI_CHAT,
        OPENAI_RESPONSES,
        ANTHROPIC_MESSAGES,
        GOOGLE_GEMINI,
        TYPESAFE_SYSTEM_ONE,
        OPENROUTER_DECISIONS,
        VERCEL_EVALUATION,
        OPENAI_DECISIONS,
    )
}

_PLUGIN_ID = re.compile(r"[a-z0-9][a-z0-9._-]*/[a-z0-9][a-z0-9._-]*", re.IGNORECASE | re.ASCII)
_TEXT_ENDPOINT = re.compile(
    r"(?<=[^/])/(?:chat/completions|responses|messages|embeddings|models/[^/?#]+:\w+)/*(?=$|[?#])"
)


def without_text_endpoint(address: str) -> str:
    """People paste a request's whole URL, to which the game would add the endpoint again."""
    return _TEXT_ENDPOINT.sub("", address, count=1) if parse_url(address) else address


def embeddings_url(base_url: str) -> str:
    return text_url(base_url, "/embeddings")


def is_plugin_id(name: str) -> bool:
    """Whether this has the form `<pluginId>/<wireId>`."""
    return _PLUGIN_ID.fullmatch(name) is not None


def is_valid_protocol(protocol_id: str) -> bool:
    return protocol_id in PROTOCOLS or is_plugin_id(protocol_id)


def describe_protocol(protocol_id: str) -> Protocol:
    """A plugin's protocol counts as text, as it does in the game."""
    return PROTOCOLS.get(protocol_id) or Protocol(protocol_id, protocol_id, TEXT)
