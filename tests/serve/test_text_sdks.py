"""The vendors' own SDKs read the simulator, so it does not merely agree with our adapters."""

import json
from functools import partial

import anthropic
import jsonschema
import openai
import pytest
from google.genai import errors as google_errors

from covel_desktop.contract.protocols import SIMULATED_MODEL
from covel_desktop.serve.simulator.replies import DEFAULT_TEXT
from tests.serve import sdks
from tests.support.simulated import script

STOPS = {
    sdks.chat: {"end": "stop", "tools": "tool_calls", "length": "length", "refusal": "stop"},
    sdks.responses: dict.fromkeys(("end", "tools", "refusal"), "completed")
    | {"length": "max_output_tokens"},
    sdks.messages: {
        "end": "end_turn",
        "tools": "tool_use",
        "length": "max_tokens",
        "refusal": "refusal",
    },
    sdks.gemini: {"end": "STOP", "tools": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"},
}
SDK_ERRORS = (openai.APIError, anthropic.APIError, google_errors.APIError)
SCHEMA = {
    "type": "object",
    "properties": {"mood": {"enum": ["平静", "angry"]}, "gold": {"type": "integer", "minimum": 5}},
    "required": ["mood", "gold"],
    "additionalProperties": False,
}
CALLS = [{"name": "roll", "arguments": {"sides": 20, "why": "开门"}}, {"name": "rest"}]

every_sdk = pytest.mark.parametrize("ask", STOPS)
both_ways = pytest.mark.parametrize("is_streamed", [True, False], ids=["streamed", "whole"])


@every_sdk
@both_ways
def test_text(simulator, ask, is_streamed):
    heard = ask(simulator().url, is_streamed)
    assert (heard.model, heard.text, heard.stop) == (
        SIMULATED_MODEL,
        DEFAULT_TEXT,
        STOPS[ask]["end"],
    )
    assert 5 < heard.tokens[0] < 50
    assert heard.tokens[1] == 14


@every_sdk
@both_ways
def test_structured_output(simulator, ask, is_streamed):
    value = json.loads(ask(simulator().url, is_streamed, SCHEMA).text)
    jsonschema.validate(value, SCHEMA)
    assert value == {"mood": "平静", "gold": 5}


@every_sdk
def test_schema_on_the_last_line_of_the_system_prompt(simulator, ask):
    heard = ask(simulator().url, True, system=f"Answer in this form:\n{json.dumps(SCHEMA)}\n")
    assert json.loads(heard.text) == {"mood": "平静", "gold": 5}


@every_sdk
@both_ways
def test_reasoning_text_and_tool_calls(simulator, ask, is_streamed):
    reply = {"reasoning": "A roll decides it.", "text": "掷骰子。", "tool_calls": CALLS}
    heard = ask(simulator(script({"reply": reply})).url, is_streamed)
    assert (heard.reasoning, heard.text) == ("A roll decides it.", "掷骰子。")
    assert heard.calls == [("roll", {"sides": 20, "why": "开门"}), ("rest", {})]
    assert heard.stop == STOPS[ask]["tools"]


@every_sdk
@both_ways
def test_refusal(simulator, ask, is_streamed):
    heard = ask(simulator(script({"faults": ["refuse"]})).url, is_streamed)
    assert (heard.text, heard.stop) == ("", STOPS[ask]["refusal"])
    # Google's SDK does not pass the explanation on.
    assert ask is sdks.gemini or "simulated" in heard.refusal


@every_sdk
@both_ways
def test_length_stop(simulator, ask, is_streamed):
    server = simulator(script({"reply": {"text": "abcdefgh"}, "faults": ["length"]}))
    heard = ask(server.url, is_streamed)
    assert (heard.text, heard.stop) == ("abcd", STOPS[ask]["length"])


@every_sdk
@both_ways
def test_length_stop_inside_a_tool_call(simulator, ask, is_streamed):
    server = simulator(script({"reply": {"tool_calls": CALLS[::-1]}, "faults": ["length"]}))
    heard = ask(server.url, is_streamed)
    assert (heard.calls[0], heard.stop) == (("rest", {}), STOPS[ask]["length"])
    assert ("roll", CALLS[0]["arguments"]) not in heard.calls


@every_sdk
@both_ways
@pytest.mark.parametrize("fault", ["rate_limit", "error_event"])
def test_errors_are_raised_and_say_that_they_are_simulated(simulator, ask, is_streamed, fault):
    with pytest.raises(SDK_ERRORS, match="Simulated error"):
        ask(simulator(script({"faults": [fault]})).url, is_streamed)


@every_sdk
def test_unknown_event_is_skipped(simulator, ask, monkeypatch):
    # Strict validation rightly has no type for it.
    for name in ("openai_client", "anthropic_client"):
        monkeypatch.setattr(sdks, name, partial(getattr(sdks, name), is_strict=False))
    assert ask(simulator(script({"faults": ["unknown_event"]})).url, True).text == DEFAULT_TEXT


def test_model_lists(simulator):
    url = simulator().url
    with sdks.openai_client(url) as client:
        assert [model.id for model in client.models.list()] == [SIMULATED_MODEL]
    with sdks.anthropic_client(url) as client:
        assert [model.id for model in client.models.list()] == [SIMULATED_MODEL]
    with sdks.google_client(url) as client:
        assert [model.name for model in client.models.list()] == [f"models/{SIMULATED_MODEL}"]
