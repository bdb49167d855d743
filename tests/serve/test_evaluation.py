"""Scripted evaluation answers, as our own gateway reads them."""

import httpx
import pytest

from covel_desktop.adapters.model_lists import MODEL_LISTS
from covel_desktop.contract.protocols import OPENAI_DECISIONS, SIMULATED_MODEL, TYPESAFE_SYSTEM_ONE
from covel_desktop.serve.simulator.calls import BadCall, Call
from covel_desktop.serve.simulator.playback import plan
from covel_desktop.serve.simulator.script import Step
from tests.support.calls import ask, failure
from tests.support.homes import EVALUATION_PROTOCOLS, THREE_QUESTIONS, table, write_home
from tests.support.simulated import script

every_protocol = pytest.mark.parametrize("protocol", EVALUATION_PROTOCOLS)


@pytest.fixture
def home(simulator, folder):
    def write(protocol, step):
        return write_home(folder, {"evaluation": table(simulator(script(step)).url, protocol)})

    return write


@every_protocol
async def test_scripted_answers_lead(home, protocol):
    step = {"reply": {"answers": {"intent": "fight", "heat": 2, "shut": False, "unasked": 1}}}
    answers = (await ask(home(protocol, step), THREE_QUESTIONS)).result.answers
    assert (answers["intent"].choice, answers["shut"].probability) == ("fight", 0.09)
    assert answers["heat"].probabilities == {"0": 0.2, "1": 0.1, "2": 0.7}


@every_protocol
async def test_scripted_probabilities_go_as_given(home, protocol):
    step = {"reply": {"answers": {"heat": {"1": 0.5, "2": 0.5}, "shut": 0.3}}}
    answers = (await ask(home(protocol, step), THREE_QUESTIONS)).result.answers
    assert (answers["heat"].score, answers["shut"].probability) == (1.5, 0.3)
    assert answers["intent"].probabilities == {"talk": 0.8, "fight": 0.2}


@every_protocol
async def test_refusal(home, protocol):
    assert (await failure(home(protocol, {"faults": ["refuse"]}))).code == "REFUSAL"


@pytest.mark.parametrize("answer", [{"intent": "flee"}, {"heat": 3}, {"shut": "yes"}])
async def test_an_answer_that_does_not_fit_is_explained(home, answer):
    folder = home(EVALUATION_PROTOCOLS[0], {"reply": {"answers": answer}})
    message = (await failure(folder, THREE_QUESTIONS)).message
    assert f"answer to “{next(iter(answer))}” does not fit" in message


@pytest.mark.parametrize("protocol", [TYPESAFE_SYSTEM_ONE, OPENAI_DECISIONS])
@pytest.mark.parametrize(
    "questions",
    [
        None,
        [7],
        {"secret": {"type": "choice"}},
        [{"name": "secret", "type": "score", "levels": []}],
    ],
)
def test_malformed_questions_are_not_quoted_in_the_logged_cause(protocol, questions):
    with pytest.raises(BadCall) as caught:
        plan(Call(protocol, {"questions": questions}), Step())
    assert "secret" not in caught.value.cause


def test_every_protocol_lists_the_simulated_model(simulator):
    url = simulator().url
    for listing in MODEL_LISTS.values():
        request = listing.request(url, {})
        body = httpx.get(request.url, headers=request.headers, verify=False).json()
        assert listing.model_ids(body) == {SIMULATED_MODEL}
