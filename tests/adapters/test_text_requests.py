"""The vendors' SDKs, asked for the same thing, send the same body as our adapters."""

from dataclasses import replace

import pytest
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from google.genai import types
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from pydantic import TypeAdapter
from pydantic.alias_generators import to_camel

from covel_desktop.adapters.registry import text_adapter
from covel_desktop.adapters.wire import Endpoint
from covel_desktop.contract.chat import EFFORTS, ChatRequest, Tool, is_closed
from covel_desktop.contract.errors import CovelError
from tests.gateway.streaming import ANTHROPIC, CHAT, GEMINI, RESPONSES
from tests.serve import sdks
from tests.support.simulated import RunningSimulator

OPEN = {"type": "object", "properties": {"n": {"type": "integer"}}}
CLOSED = OPEN | {"required": ["n"], "additionalProperties": False}
ROLL = {"name": "roll", "description": "掷骰子"}
PLAIN = ChatRequest("门关了吗？", 2000)
USER, SYSTEM = {"role": "user", "content": PLAIN.prompt}, {"role": "system", "content": "Be brief."}
WISHES = {
    "plain": {},
    "system": {"system": "Be brief."},
    "schema": {"schema": CLOSED},
    "open schema": {"schema": OPEN},
    "json": {"json_mode": True},
    "tools": {"tools": (Tool(**ROLL, parameters=CLOSED),)},
    "effort": {"reasoning": "high"},
    "no effort": {"reasoning": "none"},
    "budget": {"reasoning": 1024},
    "temperature": {"temperature": 0},
}


def named(schema, strict):
    return {"name": "reply", "schema": schema, "strict": strict}


FUNCTION = ROLL | {"parameters": CLOSED, "strict": True}
CHAT_OPTIONS = {
    "plain": {},
    "system": {"messages": [SYSTEM, USER]},
    "schema": {"response_format": {"type": "json_schema", "json_schema": named(CLOSED, True)}},
    "open schema": {"response_format": {"type": "json_schema", "json_schema": named(OPEN, False)}},
    "json": {"response_format": {"type": "json_object"}},
    "tools": {"tools": [{"type": "function", "function": FUNCTION}]},
    "effort": {"reasoning_effort": "high"},
    "no effort": {"reasoning_effort": "none"},
    "temperature": {"temperature": 0},
}
RESPONSES_OPTIONS = {
    "plain": {},
    "system": {"input": [SYSTEM, USER]},
    "schema": {"text": {"format": {"type": "json_schema", **named(CLOSED, True)}}},
    "json": {"text": {"format": {"type": "json_object"}}},
    "tools": {"tools": [{"type": "function", **FUNCTION}]},
    "effort": {"reasoning": {"effort": "high"}},
    "temperature": {"temperature": 0},
}
ANTHROPIC_OPTIONS = {
    "plain": {},
    "system": {"system": "Be brief."},
    "schema": {"output_config": {"format": {"type": "json_schema", "schema": CLOSED}}},
    "tools": {"tools": [ROLL | {"input_schema": CLOSED}]},
    "effort": {"thinking": {"type": "adaptive"}, "output_config": {"effort": "high"}},
    "no effort": {"thinking": {"type": "disabled"}},
    "budget": {"thinking": {"type": "enabled", "budget_tokens": 1024}},
}
GEMINI_OPTIONS = {
    "plain": {},
    "system": {"system_instruction": {"parts": [{"text": "Be brief."}]}},
    "schema": {"response_mime_type": "application/json", "response_json_schema": CLOSED},
    "json": {"response_mime_type": "application/json"},
    "tools": {"tools": [{"function_declarations": [ROLL | {"parameters_json_schema": CLOSED}]}]},
    "effort": {"thinking_config": {"thinking_level": types.ThinkingLevel.HIGH}},
    "no effort": {"thinking_config": {"thinking_budget": 0}},
    "budget": {"thinking_config": {"thinking_budget": 1024}},
    "temperature": {"temperature": 0},
}


@pytest.fixture(scope="module")
def server():
    with RunningSimulator() as running:
        yield running


def assert_same(server, protocol, wish, respelt=lambda body: body):
    request = replace(PLAIN, **WISHES[wish])
    ours = text_adapter(protocol.id).encode(Endpoint("relay", server.url, "m"), request)
    theirs = server.requests[-1]
    assert (ours.url, ours.body) == (server.url + theirs.path, respelt(theirs.body))


def typed(kind, body):
    """These two SDKs send whatever they are given, so the body is held to their types first."""

    def read(value):
        if isinstance(value, dict):
            return {name: read(inner) for name, inner in value.items()}
        return [*map(read, value)] if hasattr(value, "__iter__") and value != str(value) else value

    assert read(kind.validate_python(body)) == body
    return body


def test_chat(server):
    kind = TypeAdapter(CompletionCreateParamsStreaming)
    usual = {"model": "m", "messages": [USER], "max_completion_tokens": 2000, "stream": True}
    with sdks.openai_client(server.url) as client:
        for wish, options in CHAT_OPTIONS.items():
            body = usual | {"stream_options": {"include_usage": True}} | options
            list(client.chat.completions.create(**typed(kind, body)))
            assert_same(server, CHAT, wish)


def test_responses(server):
    kind = TypeAdapter(ResponseCreateParamsStreaming)
    usual = {"model": "m", "input": PLAIN.prompt, "max_output_tokens": 2000, "stream": True}
    with sdks.openai_client(server.url) as client:
        for wish, options in RESPONSES_OPTIONS.items():
            list(client.responses.create(**typed(kind, usual | {"store": False} | options)))
            assert_same(server, RESPONSES, wish)


def test_anthropic(server):
    kind = TypeAdapter(MessageCreateParamsStreaming)
    usual = {"model": "m", "messages": [USER], "max_tokens": 2000, "stream": True}
    with sdks.anthropic_client(server.url) as client:
        for wish, options in ANTHROPIC_OPTIONS.items():
            list(client.messages.create(**typed(kind, usual | options)))
            assert_same(server, ANTHROPIC, wish)


def camel_cased(value):
    """Google's JSON takes either spelling of a name, and its SDK mixes them."""
    if isinstance(value, dict) and value != CLOSED:
        return {to_camel(name): camel_cased(inner) for name, inner in value.items()}
    return [*map(camel_cased, value)] if isinstance(value, list) else value


def test_gemini(server):
    usual = {"max_output_tokens": 2000, "automatic_function_calling": {"disable": True}}
    with sdks.google_client(server.url) as client:
        for wish, options in GEMINI_OPTIONS.items():
            ask = client.models.generate_content_stream
            list(ask(model="m", contents=PLAIN.prompt, config=usual | options))
            assert_same(server, GEMINI, wish, camel_cased)


@pytest.mark.parametrize(
    ("protocol", "carried"),
    [
        (CHAT, EFFORTS),
        (RESPONSES, EFFORTS),
        (ANTHROPIC, ["none", "low", "medium", "high", "xhigh", "max", 1024]),
        (GEMINI, ["none", "minimal", "low", "medium", "high", "xhigh", 1023, 1024, 2000]),
    ],
)
def test_reasoning_is_carried_or_refused(protocol, carried):
    encode, endpoint = text_adapter(protocol.id).encode, Endpoint("relay", "http://localhost", "m")
    for reasoning in [*EFFORTS, "deep", 1023, 1024, 2000]:
        request = replace(PLAIN, reasoning=reasoning)
        if reasoning in carried:
            assert encode(endpoint, request).body != encode(endpoint, PLAIN).body
        else:
            with pytest.raises(CovelError, match="cannot carry"):
                encode(endpoint, request)


def test_anthropic_has_no_json_mode():
    endpoint = Endpoint("relay", "http://localhost", "m")
    with pytest.raises(CovelError, match="no JSON mode"):
        text_adapter(ANTHROPIC.id).encode(endpoint, replace(PLAIN, json_mode=True))


@pytest.mark.parametrize("inner", [OPEN, CLOSED, {"type": ["object", "null"]}])
def test_strict_only_if_every_object_is_closed(inner):
    for around in (
        {"properties": {"n": {"type": "array", "items": inner}}},
        {"properties": {"n": {"oneOf": [inner, True]}}},
        {"$defs": {"a": inner}},
        {"definitions": {"a": inner}},
    ):
        assert is_closed(CLOSED | around) == (inner is CLOSED)
