import threading

import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.gateway.spending import Caps
from covel_desktop.selection.policy import Service
from covel_desktop.serve.relay.canary import Canary
from covel_desktop.serve.relay.conditions import Condition, Conditions
from covel_desktop.serve.relay.dispatch import MOST_OPEN_SHADOWS
from covel_desktop.serve.relay.plan import Mode
from tests.support.servers import DROP, HANG, Response
from tests.support.trials import policy_for, post, says, trial_home, wait_for

REFUSAL = Response(200, {"answers": {"shut": {"type": "refusal"}}})


@pytest.fixture
def trying(relay, serve, folder):
    """The current model says 0.9. Gives the trial and the candidate's server."""

    def start(mode, *script, current=None, **plan):
        candidate = serve(*script)
        trial_home(folder, serve(current or says(0.9, "jev")).url, candidate.url)
        return relay(
            mode=mode, **{"candidate": "new:luna", "policy": policy_for()} | plan
        ), candidate

    return start


def models_heard(trial, count):
    return [post(trial.url, trial.token).json()["model"] for _ in range(count)]


def test_shadow_counts_what_the_candidate_does_and_never_serves_it(trying):
    script = says(0.8, cost=0.01), says(0.1, cost=0.02), Response(500), REFUSAL, DROP
    trial, candidate = trying(Mode.SHADOW, *script)
    assert models_heard(trial, 5) == ["jev"] * 5
    trial.stop()
    wanted = {
        "calls": 5,
        "agreement": 0.5,
        "failures": 2,
        "refusals": 1,
        "dollars": pytest.approx(0.03),
        "served": 0,
    }
    assert {name: trial.summary()[name] for name in wanted} == wanted
    assert len(candidate.requests) == 5


@pytest.mark.parametrize(
    ("failure", "dollars"),
    [
        (Response(200, says(0.9).body, stop_after=10), 0.02),
        (Response(200, {"error": {"message": "It went wrong."}}), 0.02),
        (Response(500), 0.01),
        (DROP, 0.01),
    ],
)
def test_a_failure_counts_as_billed_unless_it_was_turned_down(failure, dollars, trying):
    trial, _ = trying(Mode.SHADOW, says(0.9, cost=0.01), failure, caps=Caps(dollars=1))
    for calls in (1, 2):
        models_heard(trial, 1)
        wait_for(lambda calls=calls: trial.figures.candidate.calls == calls)
    assert trial.summary()["dollars"] == pytest.approx(dollars)


def test_a_shadow_that_never_answers_holds_nothing_up(trying):
    trial, _ = trying(Mode.SHADOW, HANG)
    assert set(models_heard(trial, MOST_OPEN_SHADOWS + 3)) == {"jev"}
    assert (trial.figures.candidate.calls, trial.figures.skipped) == (0, 3)


def test_the_games_retries_are_not_shadowed(trying):
    trial, candidate = trying(Mode.SHADOW, says(0.9), current=Response(503))
    assert post(trial.url, trial.token).status_code == 503
    trial.stop()
    assert candidate.requests == []


@pytest.mark.parametrize("mode", [Mode.SHADOW, Mode.CANARY])
@pytest.mark.parametrize(
    ("caps", "answer", "calls", "cap"),
    [
        (Caps(calls=0), says(0.9), 0, "calls"),
        (Caps(calls=2), says(0.9), 2, "calls"),
        (Caps(dollars=0.025), says(0.9, cost=0.01), 2, "cost"),
        (Caps(dollars=1), says(0.9), 1, "cost"),
    ],
)
def test_a_cap_stops_the_candidate_and_not_the_game(mode, caps, answer, calls, cap, trying):
    trial, candidate = trying(mode, answer, caps=caps)
    for _ in range(25):
        (heard,) = models_heard(trial, 1)
        wait_for(lambda: trial.figures.candidate.calls >= min(1, calls))
    trial.stop()
    assert (heard, len(candidate.requests), trial.summary()["stoppedBy"]) == ("jev", calls, cap)


@pytest.mark.parametrize(
    ("condition", "answer", "conditions", "calls", "is_served"),
    [
        ("disagreement", says(0.1), Conditions(), 5, True),
        ("refusals", REFUSAL, Conditions(), 2, False),
        ("unsure", says(0.55), Conditions(), 7, True),
        ("failures", Response(500), Conditions(), 3, False),
        ("failures", says(7), Conditions(failures=0), 1, False),
        ("latency", HANG, Conditions(seconds=0.2), 2, False),
        ("cost", says(0.9, cost=0.1), Conditions(dollars_per_call=0.01), 3, True),
    ],
)
def test_each_condition_returns_the_game_to_its_model(
    condition, answer, conditions, calls, is_served, trying
):
    trial, _ = trying(Mode.CANARY, answer, conditions=conditions)
    heard = models_heard(trial, 10 * calls)
    wait_for(lambda: trial.figures.stopped_by)
    assert set(heard) == {"jev", "luna" if is_served else "jev"}
    assert set(models_heard(trial, 11)) == {"jev"}
    summary = trial.summary()
    assert (summary["stoppedBy"], summary["calls"], trial.figures.share) == (condition, calls, 0)


@pytest.mark.parametrize(
    ("probability", "threshold", "unsure"),
    [
        (0.7, {"accept": 0.8, "reject": 0.2}, 1),
        (0.8, {"accept": 0.8, "reject": 0.2}, 0),
        (0.55, {"accept": 0.5}, 0),
    ],
)
def test_unsure_follows_the_sets_thresholds(probability, threshold, unsure, trying):
    trial, _ = trying(Mode.CANARY, says(probability), policy=policy_for({"shut": threshold}))
    models_heard(trial, 1)
    trial.stop()
    assert trial.summary()["unsure"] == unsure


def test_a_good_candidate_takes_over(trying):
    trial, _ = trying(Mode.CANARY, says(0.9), conditions=Conditions(step_calls=1))
    models_heard(trial, 20)
    assert (models_heard(trial, 5), trial.figures.share) == (["luna"] * 5, 1)


def test_the_candidates_answer_does_not_wait_for_the_current_model(trying):
    released = threading.Event()
    trial, _ = trying(Mode.CANARY, says(0.9), current=lambda _: released.wait(20) and says(0.9))
    assert (models_heard(trial, 1), trial.figures.current.calls) == (["luna"], 0)
    released.set()


def test_the_share_is_exact_and_rises_only_while_all_is_well():
    canary = Canary(Conditions())
    assert sum(canary.takes_next_call() for _ in range(1000)) == 100
    for slips in [{Condition.DISAGREEMENT}] * 3 + [set()] * 11:
        assert (canary.judge(slips, 0), canary.share) == (None, 0.1)
    canary.judge(set(), 0)
    assert canary.share == 0.25


def test_a_long_good_start_does_not_hide_a_bad_turn():
    canary = Canary(Conditions())
    verdicts = [canary.judge(s, 0) for s in [set()] * 5000 + [{Condition.FAILURES}] * 11]
    assert verdicts.index(Condition.FAILURES) == 5010


@pytest.mark.parametrize(
    ("mode", "plan", "words"),
    [
        (Mode.CANARY, {"policy": None}, "needs a decision"),
        (Mode.CANARY, {"policy": policy_for(primary=None)}, "has not passed"),
        (Mode.CANARY, {"policy": policy_for(primary=None), "candidate": ""}, "No model has passed"),
        (Mode.CANARY, {"candidate": "builtin"}, "cannot be bound"),
        (Mode.CANARY, {"policy": policy_for(purpose="other")}, "is for “other”"),
        (Mode.CANARY, {"policy": policy_for(service=Service(regions=["eu"]))}, "allowed region"),
        (Mode.SHADOW, {"policy": policy_for(service=Service(providers=["old"]))}, "not among"),
        (Mode.SHADOW, {"candidate": "old:jev"}, "is the current model"),
        (Mode.SHADOW, {"candidate": "teller:jev"}, "not an evaluation model"),
    ],
)
def test_who_may_not_be_tried(mode, plan, words, trying):
    with pytest.raises(CovelError, match=words):
        trying(mode, says(0.9), **plan)
