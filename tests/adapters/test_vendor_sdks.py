"""The vendors' own SDKs accept the simulator's replies, and read them as we do."""

import openai
import openrouter
import typesafe_sdk

from covel_desktop.contract.protocols import SIMULATED_MODEL
from tests.support.calls import ask
from tests.support.homes import (
    KEY,
    OPENAI,
    OPENROUTER,
    THREE_QUESTIONS,
    TYPESAFE,
    table,
    write_home,
)


async def ours(server, folder, protocol):
    write_home(folder, {"evaluation": table(server.url, protocol)}, keys={"RELAY_API_KEY": KEY})
    return (await ask(folder, THREE_QUESTIONS)).result, server.requests[0].body


def assert_same_request(server):
    our_request, their_request = server.requests
    assert their_request.path == our_request.path
    assert their_request.body == our_request.body
    assert their_request.headers["authorization"] == our_request.headers["authorization"]


def assert_same_keyed_answers(theirs, result):
    assert theirs.model == result.model == SIMULATED_MODEL
    assert theirs.answers["intent"].choice == result.answers["intent"].choice
    assert theirs.answers["intent"].probabilities == result.answers["intent"].probabilities
    assert theirs.answers["heat"].score == result.answers["heat"].score
    assert theirs.answers["shut"].noul == result.answers["shut"].probability


async def test_typesafe(simulator, folder):
    server = simulator()
    result, sent = await ours(server, folder, TYPESAFE)
    no_retries = typesafe_sdk.RetryPolicy(max_retries=0)
    with typesafe_sdk.TypeSafeClient(api_key=KEY, base_url=server.url, retry=no_retries) as client:
        theirs = client.system_one(sent["state"], sent["questions"], model=sent["model"])
    assert_same_keyed_answers(theirs, result)
    assert_same_request(server)


async def test_openrouter(simulator, folder):
    server = simulator()
    result, sent = await ours(server, folder, OPENROUTER)
    with openrouter.OpenRouter(api_key=KEY, server_url=server.url, retry_config=None) as client:
        # This method ignores the client's server_url.
        theirs = client.alpha.decisions.create(**sent, server_url=server.url, retries=None)
    assert_same_keyed_answers(theirs, result)
    assert_same_request(server)


async def test_openai(simulator, folder):
    server = simulator()
    result, sent = await ours(server, folder, OPENAI)
    with openai.OpenAI(
        api_key=KEY, base_url=f"{server.url}/v1", max_retries=0, _strict_response_validation=True
    ) as client:
        intent, heat, shut = client.decisions.create(**sent).answers
    assert intent.choice == result.answers["intent"].choice
    assert {p.value: p.probability for p in intent.probabilities} == result.answers[
        "intent"
    ].probabilities
    assert heat.score == result.answers["heat"].score
    assert shut.probability == result.answers["shut"].probability
    assert_same_request(server)
