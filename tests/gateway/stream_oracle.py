"""What the whole frames of a simulated stream must come to. It shares no code with the product."""

import json
from dataclasses import dataclass, field

from tests.gateway.streaming import ANTHROPIC, CHAT, GEMINI, RESPONSES


@dataclass
class Expected:
    outcome: str = "incomplete"
    text: str = ""
    calls: dict = field(default_factory=dict)
    is_over: bool = False
    is_refused: bool = False

    def end(self, outcome):
        self.outcome, self.is_over = outcome, True


def expect(protocol, frames):
    expected = Expected()
    # Only Responses has numbers, and with them no two events are equal unless one is a repeat.
    for frame in dict.fromkeys(frames) if protocol == RESPONSES else frames:
        data = frame.partition(b"data: ")[2].strip()
        if expected.is_over or data == b"[DONE]":
            break
        if "error" in (event := json.loads(data)):
            expected.end("failed")
        else:
            _READERS[protocol](event, expected)
    if expected.is_refused:
        expected.outcome = "refused"
    return expected


def _chat(event, expected):
    for choice in event["choices"]:
        expected.text += choice["delta"].get("content") or ""
        expected.is_refused |= bool(choice["delta"].get("refusal"))
        for call in choice["delta"].get("tool_calls", []):
            known = expected.calls.setdefault(call["index"], [call["function"].get("name"), ""])
            known[1] += call["function"]["arguments"]
        if reason := choice["finish_reason"]:
            expected.end("incomplete" if reason == "length" else "completed")


def _responses(event, expected):
    match event["type"].removeprefix("response."):
        case "output_text.delta":
            expected.text += event["delta"]
        case "refusal.delta":
            expected.is_refused = True
        case "output_item.added" if "name" in event["item"]:
            expected.calls[event["output_index"]] = [event["item"]["name"], ""]
        case "function_call_arguments.delta":
            expected.calls[event["output_index"]][1] += event["delta"]
        case "completed" | "incomplete" as outcome:
            expected.end(outcome)


def _anthropic(event, expected):
    match event:
        case {"delta": {"text": text}}:
            expected.text += text
        case {"content_block": {"name": name}}:
            expected.calls[event["index"]] = [name, ""]
        case {"delta": {"partial_json": piece}}:
            expected.calls[event["index"]][1] += piece
        case {"delta": {"stop_reason": "max_tokens" | "refusal" as reason}}:
            expected.end("refused" if reason == "refusal" else "incomplete")
        case {"type": "message_stop"}:
            expected.end("completed")


def _gemini(event, expected):
    for candidate in event.get("candidates", []):
        for part in candidate.get("content", {}).get("parts", []):
            if call := part.get("functionCall"):
                arguments = json.dumps(call["args"], ensure_ascii=False, separators=(",", ":"))
                expected.calls[len(expected.calls)] = [call["name"], arguments]
            elif not part.get("thought"):
                expected.text += part["text"]
        if reason := candidate.get("finishReason"):
            outcomes = {"STOP": "completed", "MAX_TOKENS": "incomplete", "SAFETY": "refused"}
            expected.end(outcomes[reason])


_READERS = {CHAT: _chat, RESPONSES: _responses, ANTHROPIC: _anthropic, GEMINI: _gemini}
