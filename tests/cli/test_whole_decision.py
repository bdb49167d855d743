"""One decision from end to end, with the official SDK in the game's part."""

import json
import sys

import pytest
from typesafe_sdk import RetryPolicy, TypeSafeClient

from covel_desktop.home.snapshot import Home
from tests.support.decisions import CASES, Gates, is_risky, is_shut
from tests.support.homes import KEY, everything_in
from tests.support.serving import end

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
QUESTIONS = {"shut": {"type": "noul", "instructions": "Is the gate shut?"}}
ROUTE = ("--purpose", "evaluation", "--route")


def play(folder, numbers):
    """As the game does, it asks whatever the home binds now. Returns who answered each call."""
    home = Home.read(folder)
    model = home.purpose("evaluation").model
    address, retry = model.base_url.removesuffix("/v1"), RetryPolicy(max_retries=0)
    with TypeSafeClient(api_key=home.key_for(model).value, base_url=address, retry=retry) as game:
        return [
            game.system_one(f"gate {n}", QUESTIONS, model=model.model_id).model for n in numbers
        ]


def label(cases):
    lines = [*map(json.loads, cases.read_bytes().splitlines())]
    for line in lines:
        number = int(line["state"].split()[-1])
        line |= {"shut": is_shut(number), "kind": "high-risk" * is_risky(number)}
    cases.write_text("\n".join(map(json.dumps, lines)))
    return len(lines)


def test_capture_label_run_gate_shadow_canary_switch_and_rollback(tmp_path, serve, command, start):
    gates = Gates(tmp_path, serve, command)
    before, home, policy = gates.content(), gates.home, str(gates.policy)
    problems = command("check", "--json")[1]["problems"]

    relay, _ = start(*ROUTE, "--capture", str(tmp_path / "captured"))
    assert set(play(home, range(CASES))) == {"old-1"}
    end(relay)
    (gates.set,) = (tmp_path / "captured").glob("*.json")
    assert label(gates.set.with_suffix(".jsonl")) == CASES

    assert gates.choose()["chosen"] == "new"
    assert command("gate", policy)[0] == 0

    relay, _ = start(*ROUTE, "--shadow", "relay:new-2", "--policy", policy, "--yes")
    assert set(play(home, range(40))) == {"old-1"}
    end(relay)

    sound, gates.wrong_on["new-2"] = gates.wrong_on["new-2"], lambda _: True
    relay, _ = start(*ROUTE, "--canary", "--policy", policy, "--yes", "--step-calls", "5")
    answered = play(home, range(300))
    assert ("new-2" in answered, set(answered[-50:])) == (True, {"old-1"})
    end(relay)
    assert command("gate", policy)[0] == 1
    trials = json.loads(gates.policy.read_bytes())["trials"]
    assert [(one["mode"], one["stoppedBy"]) for one in trials] == [
        ("shadow", None),
        ("canary", "disagreement"),
    ]

    gates.wrong_on["new-2"] = sound
    assert command("gate", policy)[0] == 0
    gates.do("drill", "--owner", "Lin")
    assert "stopped automatically" in command("policy", "apply", policy, "--yes")[2]
    assert play(home, [1]) == ["new-2"]
    gates.do("evidence", tmp_path / "pack")
    gates.do("rollback", "--yes")
    assert play(home, [1]) == ["old-1"]
    assert gates.content() == before
    assert command("check", "--json")[1]["problems"] == problems
    for kept in ("data", "pack", "captured"):
        assert KEY.encode() not in everything_in(tmp_path / kept)
