"""Anthropic Messages, in the long-standing form that compatible servers know."""

from typing import Any

from covel_desktop.adapters.text.base import Finish, TextAdapter, TextEvent, string
from covel_desktop.adapters.wire import Endpoint, WireRequest, member, whole_number
from covel_desktop.contract.protocols import ANTHROPIC_MESSAGES

_STOPS = {
    "max_tokens": Finish.CUT_SHORT,
    "model_context_window_exceeded": Finish.CUT_SHORT,
    "refusal": Finish.REFUSED,
}


def anthropic_request(url: str, body: dict[str, Any] | None) -> WireRequest:
    return WireRequest(url, body, {"anthropic-version": "2023-06-01"}, "x-api-key", "")


class AnthropicMessages(TextAdapter):
    def encode(self, endpoint: Endpoint, prompt: str, max_tokens: int) -> WireRequest:
        body = {
            "model": endpoint.model,
            "max_tokens": max_tokens,
            "messages": [{"role": "user", "content": prompt}],
            "stream": True,
        }
        return anthropic_request(ANTHROPIC_MESSAGES.url(endpoint.base_url, endpoint.model), body)

    def decode(self, event: Any) -> TextEvent:
        match member(event, "type"):
            case "message_start":
                return TextEvent(
                    model=string(member(event, "message", "model")),
                    input_tokens=whole_number(member(event, "message", "usage", "input_tokens")),
                )
            case "content_block_delta":
                return TextEvent(
                    text=string(member(event, "delta", "text")),
                    is_reasoning=bool(member(event, "delta", "thinking")),
                )
            case "message_delta":
                return TextEvent(
                    output_tokens=whole_number(member(event, "usage", "output_tokens")),
                    finish=_STOPS.get(string(member(event, "delta", "stop_reason"))),
                )
            case "message_stop":
                return TextEvent(finish=Finish.WHOLE)
            case "error":
                return TextEvent(error=event.get("error") or event)
        return TextEvent()
