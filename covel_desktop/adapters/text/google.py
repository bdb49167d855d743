"""Google Gemini."""

from typing import Any
from urllib.parse import quote

from covel_desktop.adapters.text.base import Finish, TextAdapter, TextEvent, string
from covel_desktop.adapters.wire import Endpoint, WireRequest, member, whole_number
from covel_desktop.contract.address import text_url

_REFUSALS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")
_FINISHES = {"": None, "MAX_TOKENS": Finish.CUT_SHORT} | dict.fromkeys(_REFUSALS, Finish.REFUSED)


class GoogleGemini(TextAdapter):
    def encode(self, endpoint: Endpoint, prompt: str, max_tokens: int) -> WireRequest:
        body = {
            "contents": [{"role": "user", "parts": [{"text": prompt}]}],
            "generationConfig": {"maxOutputTokens": max_tokens},
        }
        model = quote(endpoint.model.removeprefix("models/"), safe="")
        url = text_url(endpoint.base_url, f"/models/{model}:streamGenerateContent", "alt=sse")
        return WireRequest(url, body, {}, "x-goog-api-key", "")

    def decode(self, event: Any) -> TextEvent:
        candidate = member(event, "candidates", 0)
        parts = member(candidate, "content", "parts")
        spoken = [p for p in parts if not member(p, "thought")] if isinstance(parts, list) else []
        finish = _FINISHES.get(string(member(candidate, "finishReason")), Finish.WHOLE)
        return TextEvent(
            text="".join(string(member(part, "text")) for part in spoken),
            model=string(member(event, "modelVersion")),
            input_tokens=whole_number(member(event, "usageMetadata", "promptTokenCount")),
            output_tokens=whole_number(member(event, "usageMetadata", "candidatesTokenCount")),
            finish=Finish.REFUSED if member(event, "promptFeedback", "blockReason") else finish,
            error=member(event, "error"),
        )
