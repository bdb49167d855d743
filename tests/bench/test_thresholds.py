"""The searches against brute force, and a chosen threshold on its way into plugin code."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from covel_desktop.bench.metrics.thresholds import Costs, Part, Split, halves
from covel_desktop.bench.report import deciding
from covel_desktop.contract.questions import RequestError, parse_request
from covel_desktop.playground.code.plugin import plugin_call
from covel_desktop.playground.thresholds import Threshold, chosen_for, with_threshold
from tests.support.bench import answers_of, booleans
from tests.support.homes import THREE_QUESTIONS

QUESTIONS = parse_request({"state": "x", "questions": THREE_QUESTIONS}).questions

probabilities = st.sampled_from([0, 1, 0.5]) | st.integers(0, 100).map(lambda n: n / 100)
cases = st.lists(
    st.tuples(st.integers(0, 1), probabilities | st.floats(0, 1)), min_size=1, max_size=12
)
targets = st.sampled_from([0.5, 0.6, 0.75, 0.8, 0.9, 1])
prices = st.builds(Costs, *[st.integers(0, 9)] * 3)


def split_by_hand(pairs, threshold):
    """As the plugin's code decides."""
    reject = 1 if threshold.reject is None else threshold.reject
    yes = [label for label, p in pairs if p >= threshold.accept]
    no = [label for label, p in pairs if p < threshold.accept and p <= reject]
    unsure, true = len(pairs) - len(yes) - len(no), sum(label for label, _ in pairs)
    return Split(yes.count(1), yes.count(0), no.count(0), no.count(1), unsure, true)


def every_split(pairs, has_band):
    """Of each threshold that a set could hold."""
    marks = {0, 1, *(p for _, p in pairs)}
    thresholds = [Threshold(accept) for accept in marks]
    if has_band:
        thresholds += [Threshold(high, low) for high in marks for low in marks if low < high]
    return [split_by_hand(pairs, threshold) for threshold in thresholds]


def checked_split(pairs, threshold):
    kept = with_threshold({}, "shut", QUESTIONS["shut"], threshold, "jev")
    assert (
        chosen_for(json.loads(json.dumps(kept)), "shut", QUESTIONS["shut"]).threshold == threshold
    )
    split = Part(booleans(pairs)).split(threshold)
    assert split == split_by_hand(pairs, threshold)
    return split


@given(cases, targets, st.booleans())
@example([(1, 0), (0, 0.5), (1, 1)], 1, True)
def test_target_precision(pairs, target, has_band):
    def is_precise(split):
        said_no = split.right_no + split.wrong_no
        is_no_precise = not (has_band and said_no) or split.right_no / said_no >= target
        return (split.precision or 0) >= target and is_no_precise

    def merit(split):
        return split.decided if has_band else split.right_yes + split.wrong_yes

    found = Part(booleans(pairs)).for_precision(target, has_band=has_band)
    possible = [*filter(is_precise, every_split(pairs, has_band))]
    assert (found is not None) == bool(possible)
    if found:
        split = checked_split(pairs, found)
        assert is_precise(split)
        assert merit(split) == max(map(merit, possible))


@given(cases, prices, st.booleans())
@example([(1, 0), (0, 0.5), (1, 1)], Costs(9, 9, 1), True)
def test_costs(pairs, costs, has_band):
    def cost(split):
        mistakes = costs.wrong_yes * split.wrong_yes + costs.wrong_no * split.wrong_no
        return mistakes + costs.unsure * split.unsure

    found = Part(booleans(pairs)).for_costs(costs, has_band=has_band)
    assert cost(checked_split(pairs, found)) == min(map(cost, every_split(pairs, has_band)))


@given(cases, prices, targets, st.booleans())
def test_a_choice_is_acted_on_or_left_unsure(pairs, costs, target, has_band):
    numbers = [[1, 1 - p, p] for _, p in pairs]
    part = Part(answers_of(THREE_QUESTIONS["intent"], [label for label, _ in pairs], numbers))
    splits = every_split(pairs, has_band=False)

    def cost(split):
        left = len(pairs) - split.right_yes - split.wrong_yes
        return costs.wrong_yes * split.wrong_yes + costs.unsure * left

    assert cost(part.split(part.for_costs(costs, has_band=has_band))) == min(map(cost, splits))
    found = part.for_precision(target, has_band=has_band)
    most = max(s.right_yes + s.wrong_yes if (s.precision or 0) >= target else 0 for s in splits)
    assert (part.split(found).decided if found else 0) == most


def test_the_threshold_is_a_round_number():
    part = Part(booleans([(0, 0.12), (1, 0.33), (0, 0.64), (1, 0.77)]))
    assert part.for_precision(1, has_band=True) == Threshold(0.7, 0.2)


def test_a_case_and_its_repeats_are_in_one_half():
    answers = booleans([(n % 2, n / 10) for n in range(10)] + [(-1, 0.5)], repeats=3)
    sides = [set(answers.cases[part.rows]) for part in halves(answers, np.arange(11))]
    assert sides == [{0, 2, 4, 6, 8}, {1, 3, 5, 7, 9}]


@pytest.mark.parametrize("has_band", [False, True])
def test_an_empty_half_is_too_few_and_no_crash(has_band):
    choosing, held_out = halves(booleans([(1, 0.9)]), np.array([1]))
    assert choosing.for_precision(0.9, has_band=has_band) is None
    threshold = choosing.for_costs(Costs(1, 1, 1), has_band=has_band)
    assert "too few" in deciding.too_few_text(choosing, held_out)
    assert "decide nothing" in deciding.held_out_text(choosing, threshold)
    assert deciding.halves_grid(choosing, held_out, threshold).rows


@pytest.mark.parametrize(
    "written", [{"accept": 2}, {"accept": "0.5"}, {"accept": True}, {"accept": 0.4, "reject": 0.4}]
)
def test_a_bad_threshold_in_a_set_is_refused(written):
    with pytest.raises(RequestError):
        chosen_for({"thresholds": {"shut": written}}, "shut", QUESTIONS["shut"])


def test_rewording_makes_a_threshold_stale():
    outer = with_threshold({}, "shut", QUESTIONS["shut"], Threshold(0.7), "jev")
    reworded = QUESTIONS["shut"].model_copy(update={"instructions": "Closed?"})
    assert not chosen_for(outer, "shut", QUESTIONS["shut"]).is_stale
    assert chosen_for(outer, "shut", reworded).is_stale
    assert chosen_for(outer, "shut", QUESTIONS["intent"]) is None


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_plugin_code_decides_as_the_bench_does():
    outer, model = {}, "jev\nthrow 1"
    for name, question in QUESTIONS.items():
        threshold = Threshold(0.7, 0.2 if name == "shut" else None)
        outer = with_threshold(outer, name, question, threshold, model)
    code = plugin_call(parse_request({"state": "x", "questions": THREE_QUESTIONS}), "judge", outer)
    script = """
    async function decide(p) {
      const given = {
        shut: { probability: p },
        intent: { choice: "talk", probabilities: { talk: p } },
        heat: { score: 0.5, probabilities: { 1: p } },
      };
      const ctx = { gateway: { evaluate: async () => ({ answers: given }) } };
      CODE
      return [shutHolds, shutIsUnsure, intentIsSure, heatIsSure].map(Number);
    }
    Promise.all([0.2, 0.21, 0.69, 0.7].map(decide)).then((all) => console.log(JSON.stringify(all)));
    """.replace("CODE", code)
    done = subprocess.run(["node"], input=script.encode(), capture_output=True, timeout=60)
    assert json.loads(done.stdout) == [[0, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0], [1, 0, 1, 1]]
