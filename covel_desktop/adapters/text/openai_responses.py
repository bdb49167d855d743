"""OpenAI Responses."""

from collections.abc import Iterator
from dataclasses import asdict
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
from covel_desktop.adapters.text.openai_chat import named_schema
from covel_desktop.adapters.wire import Endpoint, WireRequest, member, whole_number
from covel_desktop.contract.chat import EFFORTS, ChatRequest, is_closed
from covel_desktop.contract.protocols import OPENAI_RESPONSES

# These open a part, or close one and say again what its deltas said.
_FRAMING = (".added", ".done", ".in_progress", ".queued")


class OpenAIResponses(TextAdapter):
    def encode(self, endpoint: Endpoint, request: ChatRequest) -> WireRequest:
        if request.reasoning not in (None, *EFFORTS):
            raise no_such_reasoning(OPENAI_RESPONSES, EFFORTS)
        output: dict[str, Any] = {"type": "json_object"} if request.json_mode else {}
        if request.schema is not None:
            output = {"type": "json_schema", **named_schema(request.schema)}
        # JSON mode looks for the word “JSON” in the input, and not in `instructions`.
        messages = [
            {"role": "system", "content": request.system},
            {"role": "user", "content": request.prompt},
        ]
        body = {
            "model": endpoint.model,
            "input": messages if request.system else request.prompt,
            "stream": True,
            "store": False,
            "max_output_tokens": request.max_tokens,
        }
        optional = {
            "text": given({"format": output}),
            "tools": [
                {"type": "function", **asdict(tool), "strict": is_closed(tool.parameters)}
                for tool in request.tools
            ],
            "reasoning": given({"effort": request.reasoning}),
            "temperature": request.temperature,
        }
        url = OPENAI_RESPONSES.url(endpoint.base_url, endpoint.model)
        return WireRequest(url, body | given(optional))

    def number(self, event: dict[str, Any]) -> int | None:
        return whole_number(event.get("sequence_number"))

    def decode(self, event: dict[str, Any]) -> Iterator[Event]:
        response, delta = event.get("response"), string(event.get("delta"))
        place = whole_number(event.get("output_index")) or 0
        match kind := string(event.get("type")):
            case "response.output_text.delta":
                yield events.Text(delta)
            case "response.reasoning_text.delta" | "response.reasoning_summary_text.delta":
                yield events.Reasoning(delta)
            case "response.refusal.delta":
                yield events.Refusal(delta)
            case "response.output_item.added" if member(event, "item", "type") == "function_call":
                name, arguments = (string(member(event, "item", n)) for n in ("name", "arguments"))
                yield events.ToolPiece(place, name, arguments)
            case "response.function_call_arguments.delta":
                yield events.ToolPiece(place, arguments=delta)
            case "response.function_call_arguments.done":
                yield events.ToolPiece(place, summary=string(event.get("arguments")))
            case "response.created":
                yield events.Version(string(member(response, "model")))
            case "error" | "response.failed":
                yield events.Error(member(response, "error") or event.get("error") or event)
            case "response.completed":
                yield from _ending(response, Finish.WHOLE)
            case "response.incomplete":
                filtered = member(response, "incomplete_details", "reason") == "content_filter"
                yield from _ending(response, Finish.REFUSED if filtered else Finish.CUT_SHORT)
            case _ if not kind.endswith(_FRAMING):
                yield events.Unknown()


def _ending(response: Any, finish: Finish) -> Iterator[Event]:
    usage = member(response, "usage")
    yield events.Version(string(member(response, "model")))
    yield counted(
        count(member(usage, "input_tokens")),
        count(member(usage, "output_tokens")),
        count(member(usage, "input_tokens_details", "cached_tokens")),
        count(member(usage, "input_tokens_details", "cache_write_tokens")),
    )
    yield events.Stop(finish)
    yield events.End()
