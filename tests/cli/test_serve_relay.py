import io
import json
import signal
import sys
from pathlib import Path

import pytest
from typesafe_sdk import RetryPolicy, TypeSafeClient

from covel_desktop.__main__ import main
from covel_desktop.home.snapshot import Home
from covel_desktop.selection.policy_files import open_policy, save_policy
from tests.support.homes import KEY, everything_in
from tests.support.servers import Response, simulated
from tests.support.serving import end
from tests.support.simulated import script
from tests.support.trials import (
    AIM,
    CANDIDATE_KEY,
    HEAT,
    SHUT,
    content_of,
    policy_for,
    post,
    route_in,
    trial_home,
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
ROUTE = ("--purpose", "evaluation", "--route")


def play(folder, states):
    """The official SDK, set up from the home as the game would be."""
    url, token = route_in(folder)
    retry = RetryPolicy(max_retries=0)
    with TypeSafeClient(api_key=token, base_url=url.removesuffix("/v1"), retry=retry) as game:
        return [game.system_one(state, SHUT | AIM | HEAT, model="jev") for state in states]


def test_the_official_sdk_plays_through_capture_shadow_and_a_canary_that_stops(
    start, simulator, folder, tmp_path, capsys
):
    current = simulator()
    candidate = simulator(script({"reply": {"answers": {"aim": "fight"}}}))
    before = content_of(trial_home(folder, current.url, candidate.url))
    path = tmp_path / "gate.policy.json"
    save_policy(policy_for(), path, Home.read(folder))

    process, _ = start(*ROUTE, "--capture", str(tmp_path / "cases"))
    play(folder, ["你好", {"line": "Halt!"}, "你好"])
    assert "New cases captured: 2." in end(process)
    (captured,) = (tmp_path / "cases").glob("*.json")
    assert main(["run", str(captured), "--yes", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["candidates"][0]["outcomes"]["completed"] == 2

    process, _ = start(*ROUTE, "--shadow", "new:luna", "--yes", "--policy", str(path))
    assert {one.answers["aim"].choice for one in play(folder, "abcde")} == {"talk"}
    assert "They agree on 0% of 5 calls." in end(process, signal.SIGTERM)

    process, _ = start("--route", "--canary", "--policy", str(path), "--yes")
    choices = [one.answers["aim"].choice for one in play(folder, ["go"] * 80)]
    assert (choices[0], set(choices[50:]), len(candidate.requests)) == ("fight", {"talk"}, 5 + 5)
    assert "The canary stopped. It disagrees" in end(process, signal.SIGHUP)

    shadow, canary = open_policy(path).trials
    assert (shadow["mode"], shadow["calls"], shadow["stoppedBy"]) == ("shadow", 5, None)
    assert (canary["stoppedBy"], canary["simulated"], canary["isLocal"]) == (
        "disagreement",
        True,
        True,
    )
    assert content_of(folder) == before


@pytest.fixture
def killed(start, serve, folder):
    """The home's content before a relay was routed and then killed."""
    before = content_of(trial_home(folder, serve().url, serve().url))
    process, _ = start(*ROUTE)
    assert main(["check"]) == 0
    process.send_signal(signal.SIGKILL)
    process.wait(20)
    return before


def test_a_killed_relay_is_reported_and_repaired_by_check(killed, folder, capsys):
    capsys.readouterr()
    assert main(["check", "--json"]) == 1
    (problem,) = json.loads(capsys.readouterr().out)["problems"]
    assert (problem["severity"], problem["purpose"]) == ("error", "evaluation")
    assert "no longer runs" in problem["message"]
    assert main(["check", "--repair"]) == 0
    assert content_of(folder) == killed


def test_the_next_serve_offers_to_restore(killed, start, folder):
    _, refusal = start(*ROUTE)
    assert "Add --yes to restore" in refusal["error"]["message"]
    assert content_of(folder) != killed
    process, _ = start(*ROUTE, "--yes")
    assert post(*route_in(folder)).status_code == 200
    end(process)
    assert content_of(folder) == killed


def test_a_second_relay_leaves_a_living_one_alone(start, serve, folder):
    trial_home(folder, serve().url, serve().url)
    start(*ROUTE)
    assert "under way" in start(*ROUTE, "--yes")[1]["error"]["message"]
    assert post(*route_in(folder)).status_code == 200


def test_an_unrouted_relay_hands_its_token_over_in_a_private_file(start, serve, folder):
    before = content_of(trial_home(folder, serve().url, serve().url))
    process, about = start("--purpose", "evaluation")
    path = Path(about["tokenFile"])
    token = path.read_text()
    assert (path.stat().st_mode & 0o777, content_of(folder)) == (0o600, before)
    assert post(about["url"], token).status_code == 200
    assert token not in end(process) + json.dumps(about)
    assert not path.exists()


def test_no_key_reaches_the_game_the_log_or_a_file(start, serve, folder, tmp_path):
    def echo(request):
        return Response(401, {"detail": f"Bad key: {request.headers['authorization']}"})

    current = serve(echo, simulated)
    trial_home(folder, current.url, serve(echo).url)
    path = tmp_path / "out" / "gate.policy.json"
    save_policy(policy_for(), path, Home.read(folder))
    options = (
        "--shadow",
        "new:luna",
        "--yes",
        "--capture",
        str(path.parent),
        "--policy",
        str(path),
    )
    process, about = start(*ROUTE, *options)
    url, token = route_in(folder)
    replies = [post(url, token, state) for state in ("plain", KEY, {"a": [token]}, CANDIDATE_KEY)]
    replies.append(post(url, token, questions={KEY: {"type": "noul"}}))
    replies.append(post(url, token, None, {"q": {"type": "score", "criteria": [None, KEY]}}))
    replies.append(post(url, token, "x", {KEY: {"type": "score", "criteria": [None, "b"]}}))
    assert [reply.status_code for reply in replies] == [401, 200, 200, 200, 422, 422, 422]
    seen = "".join([end(process), json.dumps(about), *(reply.text for reply in replies)]).encode()
    seen += everything_in(path.parent) + everything_in(tmp_path / "data")
    assert b"plain" in seen
    assert [key for key in (KEY, CANDIDATE_KEY, token) if key.encode() in seen] == []
    assert {one.headers["authorization"] for one in current.requests} == {f"Bearer {KEY}"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--shadow", "new:luna"], "Add --yes to agree"),
        (["--canary", "new:luna", "--yes"], "needs a decision"),
        (["--purpose", "evaluatoin"], "No model is set up"),
        (["--purpose", "story"], "not an evaluation model"),
        (["--purpose", "evaluation", "--stop-unsure", "0"], "need --canary"),
        (["--simulate", "--route"], "does not go with"),
        ([], "needs one download"),
    ],
)
def test_what_is_refused_changes_and_sends_nothing(
    options, words, serve, folder, capsys, monkeypatch
):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    server = serve()
    before = content_of(trial_home(folder, server.url, server.url))
    assert main(["serve", "--port", "0", "--route", *options]) == 1
    assert words in capsys.readouterr().err
    assert (content_of(folder), server.requests) == (before, [])
