"""OpenAI Responses."""

from typing import Any

from covel_desktop.adapters.text.base import Finish, TextAdapter, TextEvent, string
from covel_desktop.adapters.wire import Endpoint, WireRequest, member, whole_number
from covel_desktop.contract.protocols import OPENAI_RESPONSES


class OpenAIResponses(TextAdapter):
    def encode(self, endpoint: Endpoint, prompt: str, max_tokens: int) -> WireRequest:
        body = {
            "model": endpoint.model,
            "input": prompt,
            "stream": True,
            "store": False,
            "max_output_tokens": max_tokens,
        }
        return WireRequest(OPENAI_RESPONSES.url(endpoint.base_url, endpoint.model), body)

    def decode(self, event: Any) -> TextEvent:
        response = member(event, "response")
        match member(event, "type"):
            case "response.output_text.delta":
                return TextEvent(text=string(event.get("delta")))
            case "response.reasoning_text.delta" | "response.reasoning_summary_text.delta":
                return TextEvent(is_reasoning=bool(event.get("delta")))
            case "response.refusal.delta":
                return TextEvent(finish=Finish.REFUSED)
            case "error" | "response.failed":
                return TextEvent(error=member(response, "error") or event.get("error") or event)
            case "response.completed":
                finish = Finish.WHOLE
            case "response.incomplete":
                filtered = member(response, "incomplete_details", "reason") == "content_filter"
                finish = Finish.REFUSED if filtered else Finish.CUT_SHORT
            case _:
                return TextEvent()
        return TextEvent(
            model=string(member(response, "model")),
            input_tokens=whole_number(member(response, "usage", "input_tokens")),
            output_tokens=whole_number(member(response, "usage", "output_tokens")),
            finish=finish,
        )
