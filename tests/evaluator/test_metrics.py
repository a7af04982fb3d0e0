from itertools import combinations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from evaluator.statistics import wording
from evaluator.statistics.intervals import score_with_interval
from evaluator.statistics.pass_at_k import estimate, largest_k, per_problem
from evaluator.statistics.ranks import Ranking


def paired_test(first, second):
    return Ranking([first, second]).test(0, 1)


def test_pass_at_k_is_the_share_of_draws_that_hold_a_pass():
    for samples in range(1, 8):
        for passed in range(samples + 1):
            for k in range(1, samples + 1):
                draws = [min(draw) < passed for draw in combinations(range(samples), k)]
                assert estimate(samples, passed, k) == pytest.approx(sum(draws) / len(draws))


def test_pass_at_k_copes_with_large_counts():
    assert estimate(3000, 10, 1000) == pytest.approx(stats.hypergeom.sf(0, 3000, 10, 1000))


def test_pass_at_k_is_undefined_where_a_problem_has_too_few_samples():
    tallies = [{"passed": 1, "timeout": 1}, {"wrong_answer": 1}]
    assert (largest_k(tallies), per_problem(tallies, 1)) == (1, [0.5, 0])
    with pytest.raises(ValueError, match="pass@2 is undefined"):
        per_problem(tallies, 2)


@given(st.integers(0, 164))
def test_the_interval_is_wilsons_for_one_sample(passed):
    score = score_with_interval([1.0] * passed + [0.0] * (164 - passed))
    wilson = stats.binomtest(passed, 164).proportion_ci(method="wilson")
    assert (score.low, score.high) == pytest.approx(tuple(wilson), abs=1e-9)


def test_the_interval_is_near_the_t_interval_for_many_samples():
    scores = [number % 11 / 10 for number in range(164)]
    score = score_with_interval(scores)
    student = stats.ttest_1samp(scores, 0).confidence_interval()
    assert (score.low, score.high) == pytest.approx(tuple(student), abs=0.002)


@given(st.integers(0, 60), st.integers(0, 60))
def test_mcnemar_agrees_with_scipy(ahead, behind):
    same = [1.0] * (164 - ahead - behind)
    test = paired_test([1] * ahead + [0] * behind + same, [0] * ahead + [1] * behind + same)
    exact = stats.binomtest(ahead, ahead + behind).pvalue if ahead + behind else 1
    assert test.p_value == pytest.approx(exact)
    assert test.difference.low <= test.difference.value <= test.difference.high


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 9)), min_size=2, max_size=170))
def test_the_t_test_agrees_with_scipy(pairs):
    assume(len({one - other for one, other in pairs}) > 1)
    first, second = ([count / 10 for count in side] for side in zip(*pairs, strict=True))
    test, student = paired_test(first, second), stats.ttest_rel(first, second)
    assert test.p_value == pytest.approx(max(student.pvalue, 2 / 2 ** len(pairs)), abs=1e-9)
    assume(test.significant == (student.pvalue < 0.05))
    low, high = student.confidence_interval()
    assert (test.difference.low, test.difference.high) == pytest.approx(
        (max(-1, low), min(1, high)), abs=1e-7
    )


@pytest.mark.parametrize(
    ("share", "text"), [(146 / 164, "89.0"), (2 / 1640, "0.12"), (0.099999, "10.0"), (1, "100.0")]
)
def test_percentages_have_one_decimal_or_two_under_ten(share, text):
    assert wording.percent(share) == text


def test_an_interval_holds_zero_exactly_when_the_lead_could_be_noise():
    for ahead in range(40):
        for behind in range(ahead + 1):
            same = [1] * (164 - ahead - behind)
            test = paired_test([1] * ahead + [0] * behind + same, [0] * ahead + [1] * behind + same)
            assert (test.difference.low > 0) == test.significant
