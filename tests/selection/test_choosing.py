"""Gates, the front and the recommendation, on runs whose every answer is known."""

import numpy as np
import pytest

from covel_desktop.contract.errors import CovelError
from covel_desktop.selection.choosing import decide
from covel_desktop.selection.gains import CONFIDENCE
from covel_desktop.selection.report import front_section
from tests.support.decisions import CASES, Played, decided, policy_with, right_except, run_of

TENTH = range(0, CASES, 10)
NO_RISK_GATE = {"highRiskRegressions": None}


def statuses(played, **gates):
    (one,) = decided({"only": played}, None, **gates).assessments
    return [(check.gate, check.status.name) for check in one.unmet]


def unmet_in(run, **gates):
    (one,) = decide(policy_with(**gates), run, {}, None).assessments
    return [check.gate for check in one.unmet]


def test_a_proven_gain_is_recommended():
    decision = decided({"old": right_except(*TENTH), "new": right_except()})
    assert (decision.advice, decision.chosen.name) == ("switch", "new")
    assert decision.chosen.gain.value == pytest.approx(0.1)


@pytest.mark.parametrize("forbidden", [{}, NO_RISK_GATE])
def test_a_better_mean_with_a_worse_high_risk_slice_is_refused(forbidden):
    played = {"old": right_except(*TENTH), "new": right_except(1)}
    decision = decided(played, forbidden=forbidden)
    old, new = decision.assessments
    assert new.marks.quality > old.marks.quality
    assert new.gain.is_proven
    assert (decision.advice, decision.chosen) == ("keep", old)
    assert "igh-risk" in new.why_not


@pytest.mark.parametrize(
    ("old", "gates", "objection"),
    [
        (right_except(0, 2), {}, "notProvenBetter"),
        (right_except(*TENTH), {"leastGain": 0.15}, "gainTooSmall"),
        (right_except(), {"goal": "cost"}, "notProvenBetter"),
    ],
)
def test_a_switch_is_refused_with_its_reason(old, gates, objection):
    decision = decided({"old": old, "new": right_except()}, **gates)
    assert (decision.advice, list(decision.assessments[1].objections)) == ("keep", [objection])


def test_it_has_to_be_compared_with_the_model_in_use():
    decision = decided({"new": right_except()})
    assert (decision.advice, list(decision.assessments[0].objections)) == (
        "none passes",
        ["notCompared"],
    )
    assert decided({"new": right_except()}, current=None).advice == "switch"


@pytest.mark.parametrize("goal", ["cost", "latency"])
def test_as_good_and_cheaper_or_quicker_can_win(goal):
    lean = {"seconds": 0.05, "dollars": 0.0005}
    same = decided({"old": right_except(), "new": right_except(**lean)}, goal=goal)
    assert (same.advice, same.chosen.gain.value) == ("switch", pytest.approx(0.5))
    worse = decided({"old": right_except(), "new": right_except(*TENTH, **lean)}, goal=goal)
    assert list(worse.assessments[1].objections) == ["provenWorse"]


def test_a_model_that_fails_a_gate_gives_way_to_one_that_is_only_as_good():
    played = {"old": right_except(seconds=3), "new": right_except()}
    assert decided(played, service={"deadlineSeconds": 1}).chosen.name == "new"


@pytest.mark.parametrize("models", [2, 6])
@pytest.mark.parametrize("count", [60, 300])
def test_equal_models_rarely_give_a_winner(models, count):
    """With every gate off, so that only the test of the gain stands in the way."""
    loose = {
        "qualityFloors": {"overall": None},
        "forbidden": NO_RISK_GATE,
        "service": {"failureRate": None},
        "leastGain": 0,
    }
    proven = 0
    for seed in range(200):
        chance = np.random.default_rng(seed)
        names = ["old", *(f"rival-{n}" for n in range(1, models))]
        played = {name: Played(np.where(chance.random(count) < 0.85, 0.9, 0.1)) for name in names}
        decision = decided(played, **loose)
        proven += any(one.gain.is_proven for one in decision.assessments[1:])
        assert decision.advice == "keep" or decision.chosen.gain.is_proven
    assert proven <= 200 * (1 - CONFIDENCE)


def test_the_front_is_of_those_that_pass_and_are_not_beaten_on_everything():
    played = {
        "best": right_except(dollars=0.01),
        "cheap": right_except(*TENTH, dollars=0.0001),
        "quick": right_except(*TENTH, seconds=0.01, dollars=None),
        "beaten": right_except(*TENTH, 2, dollars=0.02),
        "failing": right_except(*range(100), seconds=0.001, dollars=1e-6),
    }
    decision = decided(played, None)
    assert [one.name for one in decision.assessments if one.is_on_front] == [
        "best",
        "cheap",
        "quick",
    ]
    assert decided(played, None, goal="cost").chosen.name == "cheap"


def test_the_line_of_the_front_leaves_out_a_worse_model_that_is_as_quick():
    section = front_section(decided({"old": right_except(*TENTH), "new": right_except()}))
    assert [quality for _, quality in section.parts[1].line] == [1]


def test_when_the_strongest_fails_the_task_needs_rework():
    played = {"old": right_except(*range(0, CASES, 2)), "new": right_except(*range(0, CASES, 3))}
    assert decided(played).advice == "rework"


def test_an_outage_is_not_blamed_on_the_task():
    played = {"old": Played(np.where(np.arange(CASES) % 2, np.nan, 0.9))}
    assert decided(played).advice == "none passes"


def test_too_little_evidence_is_not_a_pass():
    few = right_except(count=6)
    assert statuses(few) == [("quality", "UNPROVEN"), ("failureRate", "UNPROVEN")]
    assert decided({"old": few}).advice == "none passes"


@pytest.mark.parametrize(
    ("played", "gates", "unmet"),
    [
        (
            right_except(*range(0, 80, 2)),
            {"qualityFloors": {"slices": [{"by": "Side", "floor": 0.8}]}},
            ("slice", "FAILED"),
        ),
        (
            right_except(),
            {"qualityFloors": {"slices": [{"by": "kind", "value": "高风险", "floor": 0.9}]}},
            ("slice", "UNPROVEN"),
        ),
        (
            right_except(4),
            {"forbidden": {"errors": [{"question": "shut", "label": "yes", "answer": "no"}]}},
            ("neverError", "FAILED"),
        ),
        (
            right_except(4),
            {"forbidden": {"errors": [{"question": "shut", "label": "no"}]}},
            ("neverError", "UNPROVEN"),
        ),
        (
            right_except(21),
            {"forbidden": {"errors": [{"kind": "high-risk"}]}},
            ("neverError", "FAILED"),
        ),
        (Played(np.where(np.arange(CASES) < 35, np.nan, 0.9)), {}, ("failureRate", "FAILED")),
        (right_except(), {"service": {"deadlineSeconds": 0.05}}, ("deadline", "FAILED")),
        (right_except(*TENTH), {"budget": {"costPerSuccess": 0.00105}}, ("cost", "FAILED")),
        (right_except(dollars=None), {"budget": {"costPerSuccess": 1}}, ("cost", "UNPROVEN")),
        (
            right_except(),
            {"requiredCapabilities": ["probabilities", "tools"]},
            ("capability", "FAILED"),
        ),
        (right_except(), {"service": {"pinnedVersion": True}}, ("pinned", "FAILED")),
        (right_except(), {"service": {"callsPerMinute": 60}}, ("rateLimit", "UNPROVEN")),
        (
            right_except(),
            {"service": {"callsPerMinute": 60}, "declared": {"p": {"callsPerMinute": 10}}},
            ("rateLimit", "FAILED"),
        ),
        (right_except(), {"service": {"providers": ["q"]}}, ("allowed", "FAILED")),
        (right_except(), {"service": {"regions": ["CN"]}}, ("allowed", "UNPROVEN")),
        (
            right_except(),
            {"service": {"regions": ["CN"]}, "declared": {"p": {"region": "US"}}},
            ("allowed", "FAILED"),
        ),
        (
            Played(np.where(np.arange(CASES) % 20 == 1, np.nan, 0.9)),
            {"forbidden": {"errors": [{"kind": "high-risk"}]}},
            ("neverError", "UNPROVEN"),
        ),
        (right_except(about={"protocol": ""}), {}, ("usable", "FAILED")),
    ],
)
def test_each_gate_trips_alone(played, gates, unmet):
    assert statuses(played, **gates) == [unmet]


def test_calls_that_timed_out_count_against_the_deadline():
    run = run_of({"old": Played(np.where(np.arange(CASES) < 16, np.nan, 0.9))})
    run.records.seconds[:16] = 30
    assert unmet_in(run, service={"deadlineSeconds": 1, "failureRate": None}) == ["deadline"]


def test_cases_that_wait_for_a_label_make_no_slice():
    run = run_of({"old": right_except()})
    run.facts.labels["shut"][:10], run.facts.columns["side"][:10] = -1, [""] * 10
    assert unmet_in(run, qualityFloors={"slices": [{"by": "side", "floor": 0.7}]}) == []


def test_too_little_evidence_says_how_much_would_do():
    (one,) = decided({"old": right_except(count=20)}, qualityFloors={"overall": 1}).assessments
    assert "No number of cases" in one.why_not
    assert "about 35 cases" in one.why_not


def test_a_much_dearer_model_has_its_loss_inside_the_interval():
    played = {"old": right_except(), "new": right_except(dollars=0.005)}
    gain = decided(played, goal="cost").assessments[1].gain
    assert gain.interval[0] < gain.value == pytest.approx(-4)
    assert gain.interval[1] > gain.value


def test_every_gate_can_be_passed():
    gates = {
        "qualityFloors": {"overall": 0.9, "slices": [{"by": "side", "floor": 0.9}]},
        "forbidden": {"errors": [{"kind": "high-risk"}]},
        "service": {
            "deadlineSeconds": 1,
            "callsPerMinute": 60,
            "providers": ["P"],
            "regions": ["cn"],
        },
        "declared": {"p": {"region": "CN", "callsPerMinute": 60}},
        "budget": {"costPerSuccess": 0.002},
        "requiredCapabilities": ["probabilities"],
    }
    assert statuses(right_except(4), **gates) == []


def test_the_plugins_thresholds_decide_what_counts():
    played = {"old": Played(np.array([0.45, 0.3, 0.1, 0.9]))}
    never = {"errors": [{"question": "shut"}]}
    (one,) = decided(
        played, thresholds={"shut": {"accept": 0.4, "reject": 0.2}}, forbidden=never
    ).assessments
    assert one.marks.is_success.tolist() == [True, False, False, True]
    assert one.checks[1].rows().tolist() == [2]


@pytest.mark.parametrize(
    ("gates", "words"),
    [
        ({"question": "open"}, "question: No question has this name."),
        ({"qualityFloors": {"slices": [{"by": "sid", "floor": 0.5}]}}, "slices[0].by"),
        ({"qualityFloors": {"slices": [{"by": "side", "value": "E", "floor": 0.5}]}}, "N, S"),
        ({"forbidden": {"errors": [{"question": "shut", "label": "maybe"}]}}, "errors[0].label"),
        ({"forbidden": {"errors": [{"class": "format"}]}}, "errors[0].class"),
        (
            {"forbidden": {"errors": [{"question": "shut", "label": "yes", "answer": "true"}]}},
            "no mistake",
        ),
    ],
)
def test_a_gate_that_could_never_trip_is_refused(gates, words):
    with pytest.raises(CovelError) as caught:
        decided({"old": right_except()}, **gates)
    assert words in caught.value.message


def test_a_lone_passing_model_makes_no_front():
    section = front_section(decided({"old": right_except(*range(100)), "new": right_except()}))
    assert len(section.parts) == 1
    assert "no other beats" not in section.reading
