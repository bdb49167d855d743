"""Four small calls to each text model. docs/recordings.md says how to run them."""

import asyncio
import json

import pytest

from covel_desktop.adapters.text.base import TextAdapter
from covel_desktop.adapters.text.events import Reasoning, Text
from covel_desktop.contract.chat import ChatRequest, Format
from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.gateway import Gateway
from covel_desktop.gateway.preparing import prepare_text
from covel_desktop.home.abilities import Abilities
from covel_desktop.home.files import KEYS_ENV
from covel_desktop.home.provider_ids import key_variable
from covel_desktop.recordings.asked import asked_task, preparing
from covel_desktop.recordings.capture import Recorder
from covel_desktop.recordings.replay import replay
from covel_desktop.structured.tasks import Task
from tests.recordings.recorded import asked_prompt, closed

SECONDS = 120
# Room for a model that thinks before it writes.
TOKENS = 2048
WRONG_KEY = "sk-not-a-real-key-0000000000000000"
COUNTING = "Count from 1 to 200 in words, one on each line."
GATE = {
    "system": "Say whether the gate is shut.",
    "schema": closed(shut={"type": "boolean"}),
    "maxOutputTokens": TOKENS,
}


def call(home, model, asked, keep, prepare=None):
    """What it gave or raised, and its recording, which is kept even if the test then fails."""
    recorder = Recorder(lambda _: asked)

    async def once():
        async with Gateway(home, hooks=[recorder]) as gateway:
            sending = gateway.call_once(model, prepare or preparing(asked), SECONDS)
            return (await asyncio.gather(sending, return_exceptions=True))[0]

    ending = asyncio.run(once())
    if isinstance(ending, CovelError) and ending.kind in (Kind.CONFIG, Kind.MISSING_KEY):
        pytest.fail(ending.message, pytrace=False)
    return ending, keep(recorder.recording())


def with_wrong_key(home, model):
    """In memory. Apart from the test, whose variables a failure may print."""
    keys = f"{home.files[KEYS_ENV].text}\n{key_variable(model.provider_id)}={WRONG_KEY}\n"
    return home.with_changes({KEYS_ENV: keys.encode()}, {})


def test_key_events_and_usage(home, model, keep):
    reply, recording = call(home, model, asked_prompt("Say hello in one line.", TOKENS), keep)
    assert recording.expected.label == "completed", reply
    assert reply.result.text.strip()
    assert reply.result.first_token_seconds is not None
    assert recording.response.events
    assert reply.result.usage.input_tokens > 0
    assert reply.result.usage.output_tokens > 0


def test_wrong_key(home, model, keep):
    if home.key_for(model) is None:
        pytest.skip("it is called without a key")
    error, _ = call(with_wrong_key(home, model), model, asked_prompt("Say hello.", TOKENS), keep)
    assert isinstance(error, CovelError), "it accepted a wrong key"
    assert error.kind is Kind.AUTH, error.message


def test_cancellation(home, model, keep):
    def prepare(adapters, model, connect):
        adapter = adapters[model.protocol]
        watched = {model.protocol: CancelAtFirstOutput(adapter)}
        return prepare_text(ChatRequest(COUNTING, TOKENS))(watched, model, connect)

    ending, recording = call(home, model, asked_prompt(COUNTING, TOKENS), keep, prepare)
    assert isinstance(ending, asyncio.CancelledError), "it ended before it could be cancelled"
    assert (recording.ending, replay(recording).actual.label) == ("cancelled", "cancelled")
    assert recording.response.events


def test_structured_output(home, model, keep):
    if Abilities.of(home, model, None).json_schema is False:
        pytest.skip("it is set up without structured output")
    asked = asked_task(Task.of(GATE), Format.SCHEMA, "The gate is shut and barred.")
    reply, recording = call(home, model, asked, keep)
    assert recording.expected.label == "completed", reply
    assert list(json.loads(recording.expected.output)) == ["shut"]


class CancelAtFirstOutput(TextAdapter):
    """Any adapter, except that the call is cancelled when the model begins to write or think."""

    def __init__(self, adapter):
        self._adapter, self.last_words = adapter, adapter.last_words
        self._has_cancelled = False

    def encode(self, endpoint, request):
        return self._adapter.encode(endpoint, request)

    def number(self, event):
        return self._adapter.number(event)

    def decode(self, event):
        for one in self._adapter.decode(event):
            if isinstance(one, Text | Reasoning) and one.piece and not self._has_cancelled:
                self._has_cancelled = asyncio.current_task().cancel()
            yield one
