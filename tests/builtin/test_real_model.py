"""The real model. It needs `--real-model`, which downloads it once."""

import asyncio
from pathlib import Path

import pytest

from covel_desktop.builtin.engine import Engine
from covel_desktop.builtin.folder import ModelFolder
from covel_desktop.builtin.manifest import MDEBERTA
from covel_desktop.builtin.model import BuiltinModel
from covel_desktop.contract.errors import CovelError, Kind
from covel_desktop.contract.questions import parse_request
from covel_desktop.playground.question_sets import examples

CACHE = Path(__file__).parents[2] / ".cache" / MDEBERTA.name


@pytest.fixture(scope="module")
def model(request):
    if not request.config.getoption("--real-model"):
        pytest.skip("needs --real-model")
    real = BuiltinModel(ModelFolder(CACHE, MDEBERTA))
    try:
        if not real.is_ready():
            asyncio.run(real.download(lambda _: None))
    except CovelError as error:
        if error.kind is not Kind.UNREACHABLE:
            raise
        pytest.skip(error.cause)
    yield real
    real.close()


@pytest.fixture(scope="module")
def engine(model):
    return Engine(model.folder.path, lambda: None)


def score(engine, premise, hypothesis):
    question = {"type": "boolean", "instructions": hypothesis}
    return engine.score(
        parse_request({"state": premise, "questions": {"q": question}}), lambda: None
    )


@pytest.mark.parametrize(
    ("premise", "hypothesis", "logits"),
    [
        ("玩家向守卫问路。", "玩家想要获取信息。", [1.901, 2.529, -3.825]),
        (
            "The player asks the guard for directions.",
            "The player attacks someone.",
            [-2.584, 3.230, -0.157],
        ),
        ("玩家拔剑砍向守卫！", "The player attacks someone.", [3.549, -0.946, -2.581]),
    ],
)
def test_reference_logits(premise, hypothesis, logits, engine):
    assert score(engine, premise, hypothesis)[1]["q"].logits == [pytest.approx(logits, abs=0.002)]


def test_marker_typed_in_a_state_is_only_text(engine):
    assert score(engine, "[SEP]", "x")[0] > 1


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_bundled_examples_get_sensible_answers(language, model):
    intent = (await model.evaluate(examples()[f"player-intent.{language}"].request)).answers
    scene = (await model.evaluate(examples()[f"tavern-scene.{language}"].request)).answers
    assert (intent["intent"].choice, scene["event"].choice) == ("talk", "brawl")
    assert intent["mood"].score < 0.5 < 1.5 < scene["danger"].score
    assert scene["outdoors"].probability < 0.5 < intent["asks_directions"].probability
