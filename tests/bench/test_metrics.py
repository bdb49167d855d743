"""Every figure against scikit-learn, SciPy or exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from covel_desktop.bench.metrics import statistics
from covel_desktop.bench.metrics.comparison import Pairs, Verdict
from covel_desktop.bench.metrics.thresholds import Part
from tests.support.bench import answers_of, booleans

LEVELS = [0, 1, 2, 3]
CHOICE = {"type": "choice", "instructions": "?", "criteria": dict.fromkeys("abcd")}
SCORE = {"type": "score", "instructions": "?", "criteria": list("abcd")}

few = settings(max_examples=40)
hundredths = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 100)), min_size=1, max_size=40)
probabilities = st.integers(0, 100).map(lambda n: n / 100) | st.floats(0, 1)
yes_or_no = st.lists(st.tuples(st.integers(0, 1), probabilities), min_size=1, max_size=40)
shares = st.lists(st.integers(1, 20), min_size=4, max_size=4).map(lambda w: np.divide(w, sum(w)))
level = st.sampled_from(LEVELS)


@few
@given(yes_or_no)
def test_boolean_figures(pairs):
    answers, (labels, said) = booleans(pairs), map(np.array, zip(*pairs, strict=True))
    assert answers.accuracy == pytest.approx(metrics.accuracy_score(labels, said >= 0.5))
    assert answers.brier == pytest.approx(metrics.brier_score_loss(labels, said, pos_label=1))
    assert answers.baseline == pytest.approx(max(labels.mean(), 1 - labels.mean()))
    curve = answers.yes_curve
    if len(set(labels)) == 1:
        assert (curve.auroc, curve.average_precision) == (None, None)
    else:
        assert curve.auroc == pytest.approx(metrics.roc_auc_score(labels, said))
        assert curve.average_precision == pytest.approx(
            metrics.average_precision_score(labels, said)
        )


@few
@given(st.lists(st.tuples(level, level, shares), min_size=1, max_size=30))
def test_choice_figures_follow_the_choice_and_not_the_likeliest(cases):
    labels, said, given_shares = map(np.array, zip(*cases, strict=True))
    answers = answers_of(CHOICE, labels, np.column_stack([said, given_shares]))
    assert answers.accuracy == pytest.approx(metrics.accuracy_score(labels, said))
    assert answers.brier == pytest.approx(
        metrics.brier_score_loss(labels, given_shares, labels=LEVELS, scale_by_half=False)
    )
    assert answers.confidence.tolist() == [row[choice] for _, choice, row in cases]
    pairs = [*labels, *LEVELS], [*said, *LEVELS]
    # One right answer for each class is added and taken off, or a lone class draws a warning.
    assert (answers.confusion == metrics.confusion_matrix(*pairs) - np.eye(4)).all()
    theirs = metrics.precision_recall_fscore_support(
        labels, said, labels=LEVELS, zero_division=np.nan
    )
    figures = statistics.class_figures(answers.confusion)
    ours = [(one.precision, one.recall, one.f1, one.labelled) for one in figures]
    np.testing.assert_allclose(np.array(ours, float).T, theirs)
    assert statistics.macro([one.f1 for one in figures]) == pytest.approx(np.nanmean(theirs[2]))


@few
@given(st.lists(st.tuples(level, st.integers(0, 30)), min_size=1, max_size=30))
def test_scores_round_half_up_and_need_no_probabilities(cases):
    labels, tenths = map(np.array, zip(*cases, strict=True))
    answers = answers_of(SCORE, labels, [[n / 10, *[math.nan] * 4] for n in tenths])
    assert answers.predicted.tolist() == ((tenths + 5) // 10).tolist()
    assert answers.mean_error == pytest.approx(metrics.mean_absolute_error(labels, tenths / 10))
    assert (answers.brier, answers.ece, answers.confidence_curve.auroc) == (None, None, None)


@given(hundredths)
def test_ece_matches_exact_arithmetic(pairs):
    gaps = [Fraction()] * 10
    for label, p in pairs:
        sure = max(p, 100 - p)
        gaps[(sure - 1) // 10] += ((p >= 50) == label) - Fraction(sure, 100)
    answers = booleans([(label, p / 100) for label, p in pairs])
    assert answers.ece == pytest.approx(float(sum(map(abs, gaps)) / len(pairs)))


def test_every_two_decimal_probability_lands_in_its_bin():
    whole = np.arange(101)
    for confidence in (whole / 100, 1 - (100 - whole) / 100):
        assert (statistics.confidence_bins(confidence) == np.maximum(whole - 1, 0) // 10).all()


@few
@given(st.integers(1, 5000), st.floats(0, 1))
def test_wilson_interval(count, share):
    right = round(share * count)
    theirs = stats.binomtest(right, count).proportion_ci(method="wilson")
    assert statistics.wilson(right / count, count) == pytest.approx(tuple(theirs), abs=1e-9)


def test_a_perfect_share_is_inside_its_own_interval():
    for count in range(1, 300):
        assert (statistics.wilson(0, count)[0], statistics.wilson(1, count)[1]) == (0, 1)


@given(st.lists(st.sampled_from([-1, -0.5, 0, 0, 1 / 3, 1]), min_size=1, max_size=80))
def test_paired_interval_is_students_with_one_case_added_each_way(changes):
    theirs = stats.ttest_1samp([*changes, -1, 1], 0).confidence_interval()
    ours = statistics.paired_interval(np.array(changes))
    assert ours == pytest.approx(np.clip(theirs, -1, 1), abs=1e-3)


@few
@given(yes_or_no, st.integers(2, 5))
def test_repeats_never_narrow_an_interval(pairs, repeats):
    once, often = booleans(pairs), booleans(pairs, repeats)
    assert len(often) == repeats * len(once)
    assert often.interval == pytest.approx(once.interval)
    assert Part(often).interval(0.5, len(often)) == pytest.approx(
        Part(once).interval(0.5, len(once))
    )
    assert Part(often).is_too_small == Part(once).is_too_small


@pytest.mark.parametrize("cases", [5, 12, 30, 60])
def test_equal_models_are_seldom_called_better(cases):
    """Each disagreement is a coin toss. Independent equals disagree on half the cases at most."""
    false_wins = np.zeros(cases + 1)
    for differing in range(cases + 1):
        for fixed in range(differing + 1):
            after = np.array([1] * fixed + [-1] * (differing - fixed) + [0] * (cases - differing))
            if Pairs(np.arange(cases), np.zeros(cases), after).verdict is Verdict.BETTER:
                false_wins[differing] += math.comb(differing, fixed) / 2**differing
    for disagreement in (0.02, 0.05, 0.1, 0.2, 0.3, 0.5):
        rate = stats.binom.pmf(np.arange(cases + 1), cases, disagreement) @ false_wins
        assert rate <= 0.025, (disagreement, rate)


def test_with_no_labels_every_figure_is_null():
    answers = booleans([(-1, 0.9)]).labelled
    figures = answers.accuracy, answers.interval, answers.baseline, answers.brier, answers.ece
    assert set(figures) == {None}
