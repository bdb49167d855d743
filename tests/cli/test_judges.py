"""A chat model standing in for an evaluation model."""

import csv
import json

import pytest

from covel_desktop.bench.runs import store
from tests.support.homes import ONE_QUESTION, contents
from tests.support.tasks import chat_home

JUDGE = ("--judge", "relay:small")


@pytest.fixture
def gate(tmp_path):
    (tmp_path / "gate.csv").write_text("state,shut\nbarred,yes\najar,no\nopen,no\nmisty,\n")
    document = {"state": "barred", "questions": ONE_QUESTION, "cases": {"file": "gate.csv"}}
    (tmp_path / "gate.json").write_text(json.dumps(document))
    return tmp_path / "gate.json"


def answering(**by_state):
    return [{"match": state, "reply": {"json": {"q1": one}}} for state, one in by_state.items()]


def test_it_is_never_chosen_by_accident(command, gate, folder, simulator):
    server = chat_home(folder, simulator)
    before = contents(folder)
    for arguments in (
        ["evaluate", gate, "--model", "relay:small"],
        ["evaluate", gate, "--purpose", "plugin"],
        ["evaluate", gate],
        ["evaluate", gate, "--probabilities"],
        ["run", gate, "--model", "relay:small", "--yes"],
        ["bind", "evaluation", "relay:small"],
        ["bind", "evaluation", "judge:relay:small"],
    ):
        assert command(*arguments)[0] == 1
    assert (server.requests, contents(folder)) == ([], before)


def test_evaluate_marks_what_a_judge_says(command, gate, folder, simulator):
    chat_home(
        folder, simulator, {"reply": {"json": {"q1": True}}}, {"reply": {"json": {"q1": 0.7}}}
    )
    plain = command("evaluate", gate, *JUDGE)[1]
    assert ("shut: Yes" in plain, "%" in plain, "gives no probabilities" in plain) == (
        True,
        False,
        True,
    )
    _, printed, errors = command("evaluate", gate, *JUDGE, "--probabilities", "--json")
    assert printed["answers"]["shut"]["probability"] == 0.7
    assert printed["providerMetadata"]["standInJudge"]["answers"] == "self-reported"
    assert "self-reported" in errors


def test_discrete_answers_have_accuracy_and_no_calibration(command, gate, folder, simulator):
    chat_home(folder, simulator, *answering(barred=True, ajar=True, open=False, misty=True))
    (candidate,) = command("run", gate, *JUDGE, "--yes", "--json")[1]["candidates"]
    figures = [
        candidate["questions"]["shut"][n] for n in ("n", "accuracy", "brier", "ece", "auroc")
    ]
    assert figures == [3, 2 / 3, None, None, None]
    assert (candidate["name"], candidate["chat"]["judge"]) == ("judge:relay:small", "discrete")
    assert store.load(1).facts.labels["shut"].tolist() == [1, 0, 0, -1]


def test_self_reported_probabilities_are_marked_in_every_report(
    command, gate, folder, simulator, tmp_path
):
    chat_home(folder, simulator, *answering(barred=0.9, ajar=0.6, open=7, misty=0.5))
    exports = [tmp_path / f"run.{suffix}" for suffix in ("html", "csv", "jsonl")]
    options = [word for path in exports for word in ("--export", path)]
    printed = command("run", gate, *JUDGE, "--probabilities", "--yes", "--json", *options)[1]
    (candidate,) = printed["candidates"]
    assert candidate["questions"]["shut"]["brier"] == pytest.approx((0.01 + 0.36) / 2)
    assert candidate["outcomes"]["failed"] == 1
    marked = "Can the probabilities be believed? (self-reported)"
    assert marked in command("runs", "show", 1)[1]
    assert marked in exports[0].read_text("utf-8")
    with exports[1].open(encoding="utf-8-sig") as file:
        assert {row["probabilities"] for row in csv.DictReader(file)} == {"self-reported"}
    lines = map(json.loads, exports[2].read_text("utf-8").splitlines())
    assert {line["probabilities"] for line in lines} == {"self-reported"}
