"""OpenAI Chat Completions, which most compatible servers speak."""

from collections.abc import Iterator
from dataclasses import asdict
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
from covel_desktop.adapters.wire import Endpoint, WireRequest, member, whole_number
from covel_desktop.contract.chat import EFFORTS, ChatRequest, Schema, is_closed
from covel_desktop.contract.jsontext import as_text
from covel_desktop.contract.protocols import OPENAI_CHAT

# Compatible servers add words of their own. Any that is not here is taken for a normal end.
_FINISHES = {
    **dict.fromkeys(("length", "model_length", "max_tokens"), Finish.CUT_SHORT),
    **dict.fromkeys(("content_filter", "sensitive"), Finish.REFUSED),
}
_GIVING_UP = ("error", "abort", "network_error", "insufficient_system_resource")


def named_schema(schema: Schema) -> dict[str, Any]:
    return {"name": "reply", "schema": schema, "strict": is_closed(schema)}


class OpenAIChat(TextAdapter):
    last_words = "[DONE]"

    def encode(self, endpoint: Endpoint, request: ChatRequest) -> WireRequest:
        if request.reasoning not in (None, *EFFORTS):
            raise no_such_reasoning(OPENAI_CHAT, EFFORTS)
        system = [{"role": "system", "content": request.system}] if request.system else []
        output: dict[str, Any] = {"type": "json_object"} if request.json_mode else {}
        if request.schema is not None:
            output = {"type": "json_schema", "json_schema": named_schema(request.schema)}
        body = {
            "model": endpoint.model,
            "messages": [*system, {"role": "user", "content": request.prompt}],
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_completion_tokens": request.max_tokens,
        }
        optional = {
            "response_format": output,
            "tools": [
                {
                    "type": "function",
                    "function": asdict(tool) | {"strict": is_closed(tool.parameters)},
                }
                for tool in request.tools
            ],
            "reasoning_effort": request.reasoning,
            "temperature": request.temperature,
        }
        return WireRequest(
            OPENAI_CHAT.url(endpoint.base_url, endpoint.model), body | given(optional)
        )

    def decode(self, event: dict[str, Any]) -> Iterator[Event]:
        if error := event.get("error"):
            yield events.Error(error)
            return
        if "choices" not in event and "usage" not in event:
            yield events.Unknown()
            return
        yield events.Version(string(event.get("model")))
        choice = member(event, "choices", 0)
        if isinstance(delta := member(choice, "delta"), dict):
            yield from _output(delta)
        if isinstance(usage := event.get("usage"), dict):
            yield counted(
                count(usage.get("prompt_tokens")),
                count(usage.get("completion_tokens")),
                count(member(usage, "prompt_tokens_details", "cached_tokens")),
                count(member(usage, "prompt_tokens_details", "cache_write_tokens")),
            )
        if (reason := string(member(choice, "finish_reason"))) in _GIVING_UP:
            yield events.Error({"message": reason})
        elif reason:
            yield events.Stop(_FINISHES.get(reason, Finish.WHOLE))


def _output(delta: dict[str, Any]) -> Iterator[Event]:
    # DeepSeek and most compatible servers use the first; OpenRouter and Ollama the second.
    if thought := string(delta.get("reasoning_content") or delta.get("reasoning")):
        yield events.Reasoning(thought)
    if text := string(delta.get("content")):
        yield events.Text(text)
    # Mistral's reasoning models send a list of parts.
    for part in members(delta.get("content")):
        for inner in members(member(part, "thinking")):
            yield events.Reasoning(string(member(inner, "text")))
        if member(part, "type") == "text":
            yield events.Text(string(part.get("text")))
    if refusal := string(delta.get("refusal")):
        yield events.Refusal(refusal)
    for call in members(delta.get("tool_calls")):
        arguments = member(call, "function", "arguments")
        yield events.ToolPiece(
            whole_number(member(call, "index")),
            string(member(call, "function", "name")),
            "" if arguments is None else as_text(arguments),
            string(member(call, "id")),
        )
