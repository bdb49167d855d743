"""Which adapter speaks which protocol. Nothing but the configured protocol picks one."""

from collections.abc import Mapping

from covel_desktop.adapters.evaluation.base import EvaluationAdapter
from covel_desktop.adapters.evaluation.openai import OpenAIDecisions
from covel_desktop.adapters.evaluation.openrouter import OpenRouterDecisions
from covel_desktop.adapters.evaluation.typesafe import TypeSafeSystemOne
from covel_desktop.adapters.evaluation.vercel import VercelEvaluation
from covel_desktop.adapters.text.anthropic import AnthropicMessages
from covel_desktop.adapters.text.base import TextAdapter
from covel_desktop.adapters.text.google import GoogleGemini
from covel_desktop.adapters.text.openai_chat import OpenAIChat
from covel_desktop.adapters.text.openai_responses import OpenAIResponses
from covel_desktop.contract import protocols
from covel_desktop.contract.errors import CovelError
from covel_desktop.i18n import tr

Adapter = EvaluationAdapter | TextAdapter

ADAPTER_VERSION = 1
"""Goes up when an adapter would send something else, or read a reply otherwise."""


def standard_adapters() -> dict[str, Adapter]:
    return {
        protocols.TYPESAFE_SYSTEM_ONE.id: TypeSafeSystemOne(),
        protocols.OPENROUTER_DECISIONS.id: OpenRouterDecisions(),
        protocols.VERCEL_EVALUATION.id: VercelEvaluation(),
        protocols.OPENAI_DECISIONS.id: OpenAIDecisions(),
        protocols.OPENAI_CHAT.id: OpenAIChat(),
        protocols.OPENAI_RESPONSES.id: OpenAIResponses(),
        protocols.ANTHROPIC_MESSAGES.id: AnthropicMessages(),
        protocols.GOOGLE_GEMINI.id: GoogleGemini(),
    }


def evaluation_adapter(protocol: str) -> EvaluationAdapter:
    """For a protocol that is known to be an evaluation one."""
    adapter = standard_adapters()[protocol]
    assert isinstance(adapter, EvaluationAdapter)
    return adapter


def text_adapter(protocol: str, adapters: Mapping[str, Adapter] | None = None) -> TextAdapter:
    if not isinstance(adapter := (adapters or standard_adapters()).get(protocol), TextAdapter):
        raise no_adapter(protocol)
    return adapter


def no_adapter(protocol: str) -> CovelError:
    return CovelError(
        tr("This app does not speak the protocol {protocol}.", protocol=protocol),
        tr("It can be called only from inside the game."),
    )
