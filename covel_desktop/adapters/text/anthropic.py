"""Anthropic Messages, in the long-standing form that compatible servers know."""

from collections.abc import Iterator
from typing import Any

from covel_desktop.adapters.text import events
from covel_desktop.adapters.text.base import (
    TextAdapter,
    count,
    counted,
    given,
    no_such_reasoning,
    string,
)
from covel_desktop.adapters.text.events import Event, Finish
from covel_desktop.adapters.wire import Endpoint, WireRequest, member, whole_number
from covel_desktop.contract.chat import EFFORTS, ChatRequest
from covel_desktop.contract.errors import CovelError
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.protocols import ANTHROPIC_MESSAGES
from covel_desktop.i18n import tr

_EARLY_STOPS = {
    "max_tokens": Finish.CUT_SHORT,
    "model_context_window_exceeded": Finish.CUT_SHORT,
    "pause_turn": Finish.CUT_SHORT,
    "refusal": Finish.REFUSED,
}
_EFFORTS = tuple(effort for effort in EFFORTS if effort != "minimal")
_LEAST_BUDGET = 1024


def anthropic_request(url: str, body: dict[str, Any] | None) -> WireRequest:
    return WireRequest(url, body, {"anthropic-version": "2023-06-01"}, "x-api-key", "")


class AnthropicMessages(TextAdapter):
    def encode(self, endpoint: Endpoint, request: ChatRequest) -> WireRequest:
        if request.json_mode:
            raise CovelError(
                tr("{protocol} has no JSON mode.", protocol=ANTHROPIC_MESSAGES.label),
                tr("Have the server enforce the schema, or put it in the prompt only."),
            )
        thinking, schema = _thinking(request), request.schema
        output = {
            "format": None if schema is None else {"type": "json_schema", "schema": schema},
            "effort": request.reasoning if thinking.get("type") == "adaptive" else None,
        }
        body = {
            "model": endpoint.model,
            "max_tokens": request.max_tokens,
            "messages": [{"role": "user", "content": request.prompt}],
            "stream": True,
        }
        optional = {
            "system": request.system,
            "output_config": given(output),
            "tools": [
                {"name": one.name, "description": one.description, "input_schema": one.parameters}
                for one in request.tools
            ],
            "thinking": thinking,
            "temperature": request.temperature,
        }
        url = ANTHROPIC_MESSAGES.url(endpoint.base_url, endpoint.model)
        return anthropic_request(url, body | given(optional))

    def decode(self, event: dict[str, Any]) -> Iterator[Event]:
        delta, place = event.get("delta"), whole_number(event.get("index")) or 0
        match event.get("type"):
            case "content_block_delta":
                if text := string(member(delta, "text")):
                    yield events.Text(text)
                elif thought := string(member(delta, "thinking")):
                    yield events.Reasoning(thought)
                else:
                    yield events.ToolPiece(place, arguments=string(member(delta, "partial_json")))
            case "content_block_start" if member(event, "content_block", "type") == "tool_use":
                name, whole = (member(event, "content_block", n) for n in ("name", "input"))
                yield events.ToolPiece(place, string(name), summary=as_text(whole or ""))
            case "content_block_start":
                yield events.Text(string(member(event, "content_block", "text")))
            case "message_start":
                yield events.Version(string(member(event, "message", "model")))
                yield _counted(member(event, "message", "usage"))
            case "message_delta":
                yield _counted(event.get("usage"))
                if (reason := string(member(delta, "stop_reason"))) in _EARLY_STOPS:
                    yield events.Stop(_EARLY_STOPS[reason])
                elif reason == "schema_enforcement_failed":
                    yield events.Error({"message": reason})
            case "message_stop":
                yield events.Stop(Finish.WHOLE)
                yield events.End()
            case "error":
                yield events.Error(event.get("error") or event)
            case kind if kind not in ("ping", "content_block_stop"):
                yield events.Unknown()


def _thinking(request: ChatRequest) -> dict[str, Any]:
    reasoning = request.reasoning
    if reasoning is None:
        return {}
    if isinstance(reasoning, int) and _LEAST_BUDGET <= reasoning < request.max_tokens:
        return {"type": "enabled", "budget_tokens": reasoning}
    if reasoning not in _EFFORTS:
        budgets = tr("a budget from {least:,} tokens, below the output limit", least=_LEAST_BUDGET)
        raise no_such_reasoning(ANTHROPIC_MESSAGES, _EFFORTS, budgets)
    return {"type": "disabled" if reasoning == "none" else "adaptive"}


def _counted(usage: Any) -> Event:
    kinds = ("input", "output", "cache_read_input", "cache_creation_input")
    return counted(*(count(member(usage, f"{kind}_tokens")) for kind in kinds), is_cache_apart=True)
