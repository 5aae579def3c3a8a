from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.stats import estimates
from runner.stats.estimates import Observations

SEEDED = settings(max_examples=40, derandomize=True, deadline=None, database=None)
SIZES = st.floats(0.01, 1e6)
PAIRS = st.lists(st.tuples(SIZES, SIZES), min_size=1, max_size=12)


def once(values, batch=0):
    zeros = np.zeros(len(values), int)
    return Observations(
        np.array(values), np.arange(len(values)), zeros + batch, zeros, zeros, True, once=True
    )


@SEEDED
@given(PAIRS)
def test_a_ratio_of_sizes_needs_neither_sessions_nor_interleaving_and_has_an_inverse(pairs):
    ours, theirs = (once(side, batch) for batch, side in enumerate(zip(*pairs, strict=True)))
    forth, back = (estimates.paired_ratio([pair]) for pair in ((ours, theirs), (theirs, ours)))
    low, high = forth.interval(1)
    assert forth.value == pytest.approx(np.exp(np.log(ours.values / theirs.values).mean()))
    assert low <= forth.value <= high
    assert back.interval(1) == pytest.approx((1 / high, 1 / low))


@SEEDED
@given(PAIRS, PAIRS, st.integers(2, 4))
def test_copies_of_a_repo_that_share_its_weight_change_no_figure(first, second, copies):
    one, other = (tuple(map(once, zip(*pairs, strict=True))) for pairs in (first, second))
    family = [tuple(replace(side, weight=1 / copies) for side in one)] * copies
    assert estimates.paired_ratio([*family, other]).value == pytest.approx(
        estimates.paired_ratio([one, other]).value
    )
    assert estimates.geometric_mean([ours for ours, _ in (*family, other)]) == pytest.approx(
        estimates.geometric_mean([one[0], other[0]])
    )


@SEEDED
@given(st.lists(st.floats(0, 1), min_size=3, max_size=30), st.sampled_from(["mean", "median"]))
def test_the_interval_of_a_share_holds_it_and_stays_within_0_and_1(shares, statistic):
    values = np.array(shares)
    figure = estimates.summarise(values, statistic)
    low, high = estimates.case_interval(values, np.arange(len(values)), statistic, figure, of_shares=True)
    assert 0 <= low <= figure + 1e-9
    assert figure - 1e-9 <= high <= 1
