"""The protocols that Covel knows, and what each one outputs."""

import re
from dataclasses import dataclass

TEXT = "text"
EVALUATION = "evaluation"
BUILTIN_TARGET = "builtin"
"""Names the built-in model, which has no protocol, wherever a target or a provider is named."""


@dataclass(frozen=True)
class Protocol:
    id: str
    label: str
    output: str


OPENAI_CHAT = Protocol("openai-chat-v1", "OpenAI Chat", TEXT)
OPENAI_RESPONSES = Protocol("openai-responses-v1", "OpenAI Responses", TEXT)
ANTHROPIC_MESSAGES = Protocol("anthropic-messages-v1", "Anthropic Messages", TEXT)
GOOGLE_GEMINI = Protocol("google-generative-ai-v1", "Google Gemini", TEXT)
TYPESAFE_SYSTEM_ONE = Protocol("typesafe-systemone-v1", "TypeSafe System One", EVALUATION)
OPENROUTER_DECISIONS = Protocol("openrouter-decisions-v1", "OpenRouter Decisions", EVALUATION)
VERCEL_EVALUATION = Protocol("vercel-evaluation-v4", "Vercel AI Gateway", EVALUATION)
OPENAI_DECISIONS = Protocol("openai-decisions-v1", "OpenAI Decisions", EVALUATION)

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


def is_plugin_id(name: str) -> bool:
    """Whether this has the form `<pluginId>/<wireId>`."""
    return _PLUGIN_ID.fullmatch(name) is not None


def is_valid_protocol(protocol_id: str) -> bool:
    return protocol_id in PROTOCOLS or is_plugin_id(protocol_id)


def describe_protocol(protocol_id: str) -> Protocol:
    """A plugin's protocol counts as text, as it does in the game."""
    return PROTOCOLS.get(protocol_id) or Protocol(protocol_id, protocol_id, TEXT)
