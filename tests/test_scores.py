"""The measures, on cases worked out by hand and against a search of all matchings."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.evaluation import scores
from linkwright.results import Label

LABELS = st.sets(
    st.builds(lambda s, n, e: Label(s, s + n, e), st.integers(0, 9), st.integers(1, 6), st.sampled_from("AB")),
    max_size=6,
)


def largest_matching(gold, answers):
    if not gold:
        return 0
    first, *rest = gold
    partners = [a for a in answers if a.entity == first.entity and a.start < first.end and first.start < a.end]
    return max([largest_matching(rest, answers), *(1 + largest_matching(rest, answers - {a}) for a in partners)])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(LABELS, LABELS)
def test_overlap_is_the_largest_one_to_one_matching(gold, answers):
    assert scores.overlap_matches(gold, answers) == largest_matching(gold, answers)


def test_a_reading_is_right_only_as_a_whole():
    a, b, ab = frozenset("a"), frozenset("b"), frozenset("ab")
    assert scores.query_scores([], []) == (1, 1, 1)
    assert scores.query_scores([], [a]) == scores.query_scores([a], []) == scores.query_scores([ab], [a]) == (0, 0, 0)
    assert scores.query_scores([a, b], [a]) == pytest.approx((1, 0.5, 2 / 3))


def test_calibration_error_weighs_each_range_by_its_size():
    assert scores.calibration_error([0.75] * 4, [True, True, True, False]) == 0
    assert scores.calibration_error([1.0, 1.0, 1.0, 0.2], [True, True, False, True]) == pytest.approx((1 + 0.8) / 4)
    assert scores.calibration_error([], []) is None


def test_the_interval_of_a_share_is_the_normal_one():
    interval = scores.bootstrap_interval([(0, 1), (1, 1)] * 200, lambda sums: sums[0] / sums[1])
    assert interval == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.008)
