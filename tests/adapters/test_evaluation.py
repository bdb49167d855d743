"""Replies that the conformance cases leave out."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covel_desktop.adapters.registry import standard_adapters
from covel_desktop.contract.questions import parse_request
from covel_desktop.gateway import CovelError, Endpoint
from tests.support.calls import ask, failure
from tests.support.homes import (
    EVALUATION_PROTOCOLS,
    OPENAI,
    OPENROUTER,
    THREE_QUESTIONS,
    TYPESAFE,
    VERCEL,
    table,
    write_home,
)
from tests.support.servers import Response, simulate
from tests.support.strategies import json_values

CHOICE = {"q": {"type": "choice", "instructions": "?", "criteria": {"a": None, "b": None}}}


@pytest.fixture
def answering(serve, folder):
    def build(body, protocol=TYPESAFE):
        return write_home(folder, {"evaluation": table(serve(Response(200, body)).url, protocol)})

    return build


@pytest.mark.parametrize("protocol", EVALUATION_PROTOCOLS)
async def test_only_the_protocol_picks_the_wire_format(protocol, serve, folder):
    server = serve()
    misleading = table(server.url + "/openrouter.ai", protocol, "openai", "typesafe/jev-1.13")
    await ask(write_home(folder, {"evaluation": misleading}))
    endpoint = {
        TYPESAFE: "/v1/systemone",
        OPENROUTER: "/api/alpha/decisions",
        VERCEL: "/v4/ai/evaluation-model",
        OPENAI: "/v1/decisions",
    }
    assert server.requests[0].path == "/openrouter.ai" + endpoint[protocol]
    assert server.requests[0].headers["user-agent"].startswith("covel-desktop/")


async def test_order_of_questions_and_options_is_kept(serve, folder):
    server = serve()
    options = {"z": None, "2": None, "1": None, "a": None}
    questions = {name: {"type": "choice", "criteria": options} for name in ("9", "b", "3")}
    await ask(write_home(folder, {"evaluation": table(server.url)}), questions)
    sent = server.requests[0].body["questions"]
    assert list(sent) == ["9", "b", "3"]
    assert list(sent["b"]["criteria"]) == list(options)


@pytest.mark.parametrize(
    "answers",
    [
        '{"q":{"type":"choice","choice":"a"},"q":{"type":"choice","choice":"b"}}',
        '{"q":{"type":"choice","choice":"a","probabilities":{"a":0.1,"b":0.5,"a":0.5}}}',
        '{"q":{"type":"choice","choice":"a","probabilities":{"a":NaN,"b":0.5}}}',
        '{"q":{"type":"choice","choice":"a","probabilities":{"a":1e999,"b":0}}}',
        '{"q":{"type":"choice","choice":"a","probabilities":{"a":"0.5","b":0.5}}}',
        '{"q":{"type":"choice","choice":"a","probabilities":0}}',
        '{"q":{"type":"choice","choice":["a"]}}',
        '{"q":null}',
        "[]",
    ],
)
async def test_malformed_answers_fail_whole(answers, answering):
    error = await failure(answering(f'{{"answers":{answers}}}'), CHOICE)
    assert error.code == "SCHEMA_VALIDATION_FAILED"


async def test_confidence_beside_an_empty_distribution_is_a_placeholder(answering):
    answer = {"type": "choice", "choice": "a", "probabilities": {}, "confidence": 0}
    reply = await ask(answering({"answers": {"q": answer}}), CHOICE)
    assert reply.result.answers["q"].probabilities is None
    assert reply.result.confidence("q") is None
    assert "may fail in the game" in reply.notes[0].text


async def test_openai_true_is_not_the_option_true(answering):
    options = {"q": {"type": "choice", "criteria": {"true": None, "false": None}}}
    body = {"answers": [{"type": "choice", "name": "q", "choice": True}]}
    assert (await failure(answering(body, OPENAI), options)).code == "SCHEMA_VALIDATION_FAILED"


async def test_vercel_refuses_a_model_id_that_cannot_be_a_header(serve, folder):
    server = serve()
    write_home(folder, {"evaluation": table(server.url, VERCEL, model="jev\r\nx-evil: 1")})
    assert (await failure(folder)).code == "CONFIG_ERROR"
    assert server.requests == []


async def test_vercel_404_suggests_its_other_routes(serve, folder):
    write_home(folder, {"evaluation": table(serve(Response(404)).url, VERCEL)})
    assert "/typesafe" in (await failure(folder)).message


async def test_a_null_that_we_mend_is_flagged_as_failing_in_the_game(serve, folder):
    write_home(folder, {"evaluation": table(serve().url)})
    levels = {"q": {"type": "score", "instructions": "?", "criteria": [None, "high"]}}
    reply = await ask(folder, levels, state=None)
    assert [note.question for note in reply.notes] == [None, "q"]
    assert (await ask(folder, THREE_QUESTIONS)).notes == []


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[step], (*path, step))


@given(st.sampled_from(EVALUATION_PROTOCOLS), st.data(), json_values)
def test_any_damage_to_a_reply_gives_a_whole_result_or_a_clear_error(protocol, data, junk):
    adapter, endpoint = standard_adapters()[protocol], Endpoint("p", "http://localhost", "m")
    request = parse_request({"state": "s", "questions": THREE_QUESTIONS})
    wire = adapter.encode(endpoint, request)
    body = holder = simulate(wire.url, wire.body)
    *path, last = data.draw(st.sampled_from(list(places(body))[1:]))
    for step in path:
        holder = holder[step]
    holder[last] = junk
    try:
        result = adapter.decode(endpoint, request, body)
    except CovelError as error:
        outcome = error.code
    else:
        list(adapter.notes(endpoint, request, result))
        outcome = list(json.loads(json.dumps(result.to_json()))["answers"])
    assert outcome in ("SCHEMA_VALIDATION_FAILED", list(THREE_QUESTIONS))
