"""The machinery, on a tiny model with random weights. Its answers mean nothing."""

import asyncio
import threading

import pytest

from covel_desktop.builtin import deberta
from covel_desktop.builtin.folder import NotInstalled
from covel_desktop.builtin.hypotheses import answer, as_prose, hypotheses
from covel_desktop.contract.questions import (
    BooleanQuestion,
    ChoiceQuestion,
    RequestError,
    ScoreQuestion,
)
from covel_desktop.gateway import Gateway, Home
from tests.support.homes import ONE_QUESTION, THREE_QUESTIONS


async def ask(model, state, questions):
    return await Gateway(Home.read(), builtin=model).evaluate(state, questions, model="builtin")


def test_hypotheses_follow_the_language_of_the_descriptions():
    assert hypotheses(ChoiceQuestion(criteria={"a": "交谈", "b": None})) == [
        "这段话是关于交谈的。",
        "这段话是关于b的。",
    ]
    assert hypotheses(ChoiceQuestion(criteria={"a": "{x}"})) == ["This text is about: {x}."]
    assert hypotheses(ScoreQuestion(criteria=["calm", "hot"])) == ["calm", "hot"]
    assert hypotheses(BooleanQuestion(instructions="Q?", criteria={"true": "T"})) == ["T"]
    assert hypotheses(BooleanQuestion(instructions="Q?", criteria={"false": "F"})) == ["Q?"]


def test_json_state_becomes_lines():
    assert as_prose({"a": "x", "b": {"c": [1, True]}}) == "a: x\nb.c: 1\nb.c: true"


def test_logits_become_answers():
    assert answer(BooleanQuestion(instructions="?"), [(1, 3, -1)]).probability == 0.5
    score = answer(ScoreQuestion(criteria=["a", "b", "c"]), [(-99, 9, 9), (2, 0, 0), (2, 5, 5)])
    assert score.score == pytest.approx(1.5)


async def test_result_names_the_model_and_what_it_ignored(installed_model):
    questions = THREE_QUESTIONS | {
        "both": {"type": "boolean", "instructions": "Q", "criteria": {"true": "T", "false": "F"}}
    }
    reply = await ask(installed_model, "a guard", questions)
    assert (reply.result.provider, reply.result.model) == ("builtin", "simulated/tiny-random-model")
    assert sum(reply.result.answers["heat"].probabilities.values()) == pytest.approx(1)
    texts = [note.text for note in reply.notes]
    assert "instructions of: intent, heat, both." in texts[0]
    assert "criterion of: both." in texts[1]


async def test_an_answer_does_not_depend_on_the_other_questions(installed_model):
    alone = await ask(installed_model, "a guard", ONE_QUESTION)
    together = await ask(installed_model, "a guard", THREE_QUESTIONS)
    expected = pytest.approx(alone.result.answers["shut"].probability, abs=1e-4)
    assert together.result.answers["shut"].probability == expected


async def test_long_state_is_cut_and_the_user_is_told(installed_model):
    reply = await ask(installed_model, "a " * 900, ONE_QUESTION)
    longer = await ask(installed_model, "a " * 900 + "tail", ONE_QUESTION)
    assert reply.result.answers == longer.result.answers
    assert reply.result.usage.input_tokens == 256
    assert "of the state's 900 tokens" in reply.notes[0].text


@pytest.mark.parametrize("question", [{"instructions": "a " * 900}, {"criteria": {"false": "No"}}])
async def test_question_that_it_cannot_read_is_refused(question, installed_model):
    with pytest.raises(RequestError, match=r"questions\.q"):
        await ask(installed_model, "s", {"q": {"type": "boolean", **question}})


async def test_it_is_never_downloaded_unasked(absent_model):
    with pytest.raises(NotInstalled):
        await ask(absent_model, "s", ONE_QUESTION)


async def test_it_runs_off_the_loop_and_stops_when_cancelled(installed_model, monkeypatch):
    entered, release, threads = threading.Event(), threading.Event(), []
    gelu = deberta._gelu

    def held(inputs):
        threads.append(threading.current_thread())
        entered.set()
        release.wait(10)
        return gelu(inputs)

    monkeypatch.setattr(deberta, "_gelu", held)
    call = asyncio.create_task(ask(installed_model, "s", ONE_QUESTION))
    await asyncio.to_thread(entered.wait, 10)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    release.set()
    await ask(installed_model, "s", ONE_QUESTION)
    # One layer of the abandoned call, then both layers and the pooler of the next.
    assert len(threads) == 1 + 3
    assert threading.current_thread() not in threads
