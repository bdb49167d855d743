"""Google Gemini."""

from typing import Any

from covel_desktop.adapters.text.base import Finish, TextAdapter, TextEvent, string
from covel_desktop.adapters.wire import Endpoint, WireRequest, member, whole_number
from covel_desktop.contract.protocols import GOOGLE_GEMINI

_REFUSALS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")
_FINISHES = {"": None, "MAX_TOKENS": Finish.CUT_SHORT} | dict.fromkeys(_REFUSALS, Finish.REFUSED)


def google_request(url: str, body: dict[str, Any] | None) -> WireRequest:
    return WireRequest(url, body, {}, "x-goog-api-key", "")


class GoogleGemini(TextAdapter):
    def encode(self, endpoint: Endpoint, prompt: str, max_tokens: int) -> WireRequest:
        body = {
            "contents": [{"role": "user", "parts": [{"text": prompt}]}],
            "generationConfig": {"maxOutputTokens": max_tokens},
        }
        return google_request(GOOGLE_GEMINI.url(endpoint.base_url, endpoint.model), body)

    def decode(self, event: Any) -> TextEvent:
        candidate = member(event, "candidates", 0)
        parts = member(candidate, "content", "parts")
        parts = parts if isinstance(parts, list) else []
        spoken = [part for part in parts if not member(part, "thought")]
        finish = _FINISHES.get(string(member(candidate, "finishReason")), Finish.WHOLE)
        return TextEvent(
            text="".join(string(member(part, "text")) for part in spoken),
            is_reasoning=any(member(p, "thought") and member(p, "text") for p in parts),
            model=string(member(event, "modelVersion")),
            input_tokens=whole_number(member(event, "usageMetadata", "promptTokenCount")),
            output_tokens=whole_number(member(event, "usageMetadata", "candidatesTokenCount")),
            finish=Finish.REFUSED if member(event, "promptFeedback", "blockReason") else finish,
            error=member(event, "error"),
        )
