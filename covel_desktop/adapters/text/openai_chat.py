"""OpenAI Chat Completions, which most compatible servers speak."""

from typing import Any

from covel_desktop.adapters.text.base import Finish, TextAdapter, TextEvent, string
from covel_desktop.adapters.wire import Endpoint, WireRequest, member, whole_number
from covel_desktop.contract.protocols import OPENAI_CHAT

# DeepSeek and most compatible servers use the first; OpenRouter and Ollama the second.
_REASONING = ("reasoning_content", "reasoning")
_FINISHES = {"": None, "length": Finish.CUT_SHORT, "content_filter": Finish.REFUSED}


class OpenAIChat(TextAdapter):
    def encode(self, endpoint: Endpoint, prompt: str, max_tokens: int) -> WireRequest:
        body = {
            "model": endpoint.model,
            "messages": [{"role": "user", "content": prompt}],
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_completion_tokens": max_tokens,
        }
        return WireRequest(OPENAI_CHAT.url(endpoint.base_url, endpoint.model), body)

    def decode(self, event: Any) -> TextEvent:
        choice = member(event, "choices", 0)
        finish = _FINISHES.get(string(member(choice, "finish_reason")), Finish.WHOLE)
        return TextEvent(
            text=string(member(choice, "delta", "content")),
            is_reasoning=any(string(member(choice, "delta", name)) for name in _REASONING),
            model=string(member(event, "model")),
            input_tokens=whole_number(member(event, "usage", "prompt_tokens")),
            output_tokens=whole_number(member(event, "usage", "completion_tokens")),
            finish=Finish.REFUSED if member(choice, "delta", "refusal") else finish,
            error=member(event, "error"),
        )
