"""Google Gemini."""

from collections.abc import Iterator
from typing import Any

from covel_desktop.adapters.text import events
from covel_desktop.adapters.text.base import (
    TextAdapter,
    count,
    counted,
    given,
    members,
    no_such_reasoning,
    string,
)
from covel_desktop.adapters.text.events import Event, Finish
from covel_desktop.adapters.wire import Endpoint, WireRequest, member
from covel_desktop.contract.chat import EFFORTS, ChatRequest
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.protocols import GOOGLE_GEMINI
from covel_desktop.i18n import tr

_REFUSALS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR")
_FINISHES = {"STOP": Finish.WHOLE, "MAX_TOKENS": Finish.CUT_SHORT} | dict.fromkeys(
    _REFUSALS, Finish.REFUSED
)
_EFFORTS = tuple(effort for effort in EFFORTS if effort != "max")
_MEMBERS = {"candidates", "promptFeedback", "usageMetadata"}


def google_request(url: str, body: dict[str, Any] | None) -> WireRequest:
    return WireRequest(url, body, {}, "x-goog-api-key", "")


class GoogleGemini(TextAdapter):
    def encode(self, endpoint: Endpoint, request: ChatRequest) -> WireRequest:
        wants_json = request.json_mode or request.schema is not None
        settings = {
            "maxOutputTokens": request.max_tokens,
            "responseMimeType": "application/json" if wants_json else None,
            "responseJsonSchema": request.schema,
            "thinkingConfig": _thinking(request.reasoning),
            "temperature": request.temperature,
        }
        functions = [
            {"name": t.name, "description": t.description, "parametersJsonSchema": t.parameters}
            for t in request.tools
        ]
        body: dict[str, Any] = {
            "contents": [{"role": "user", "parts": [{"text": request.prompt}]}],
            "systemInstruction": request.system and {"parts": [{"text": request.system}]},
            "tools": functions and [{"functionDeclarations": functions}],
            "generationConfig": given(settings),
        }
        return google_request(GOOGLE_GEMINI.url(endpoint.base_url, endpoint.model), given(body))

    def decode(self, event: dict[str, Any]) -> Iterator[Event]:
        if error := event.get("error"):
            yield events.Error(error)
            return
        if _MEMBERS.isdisjoint(event):
            yield events.Unknown()
            return
        yield events.Version(string(event.get("modelVersion")))
        candidate = member(event, "candidates", 0)
        for part in members(member(candidate, "content", "parts")):
            if call := member(part, "functionCall"):
                arguments = as_text(member(call, "args") or {})
                yield events.ToolPiece(None, string(member(call, "name")), arguments)
            else:
                kind = events.Reasoning if member(part, "thought") else events.Text
                yield kind(string(member(part, "text")))
        if isinstance(usage := event.get("usageMetadata"), dict):
            yield counted(
                count(usage.get("promptTokenCount")),
                # Thinking is billed as output, but counted apart.
                count(usage.get("candidatesTokenCount"), usage.get("thoughtsTokenCount")),
                count(usage.get("cachedContentTokenCount")),
            )
        reason = string(member(candidate, "finishReason"))
        if member(event, "promptFeedback", "blockReason"):
            yield events.Stop(Finish.REFUSED)
        elif reason in _FINISHES:
            yield events.Stop(_FINISHES[reason])
        elif reason not in ("", "FINISH_REASON_UNSPECIFIED"):
            yield events.Error({"message": reason})


def _thinking(reasoning: str | int | None) -> dict[str, Any]:
    if reasoning is None:
        return {}
    if isinstance(reasoning, int) or reasoning == "none":
        return {"thinkingBudget": 0 if reasoning == "none" else reasoning}
    if reasoning not in _EFFORTS:
        raise no_such_reasoning(GOOGLE_GEMINI, _EFFORTS, tr("a budget in tokens"))
    return {"thinkingLevel": reasoning.upper()}
