from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, ttest_1samp

from runner.stats.estimates import Spread
from runner.stats.pairs import Pair, Record, compare_tokens, sign_flip_p, t_p
from runner.stats.ranking import NEIGHBOURS, rank

seeded = settings(max_examples=60, derandomize=True, deadline=None)


@seeded
@given(st.integers(0, 40), st.integers(1, 40), st.integers(0, 20))
def test_for_right_or_wrong_it_is_mcnemars_exact_test(won, lost, level):
    differences = np.repeat([1.0, -1.0, 0.0], [won, lost, level])
    assert sign_flip_p(differences) == pytest.approx(binomtest(won, won + lost).pvalue)


@seeded
@given(st.lists(st.integers(-9, 9), min_size=1, max_size=9))
def test_for_scores_it_is_near_the_share_of_all_signs(numbers):
    sums = np.array(numbers) / 10
    totals = np.array(list(product((-1, 1), repeat=len(sums)))) @ sums
    assert sign_flip_p(sums) == pytest.approx(np.mean(np.abs(totals) >= abs(sums.sum()) - 1e-9), abs=0.03)
    assert sign_flip_p(sums) == sign_flip_p(-sums[::-1])


@seeded
@given(st.lists(st.integers(-50, 50), min_size=2, max_size=20, unique=True))
def test_with_one_spread_it_is_students_t(numbers):
    spread = Spread(np.var(numbers, ddof=1) / len(numbers), len(numbers) - 1)
    assert t_p(np.mean(numbers), [spread]) == pytest.approx(ttest_1samp(numbers, 0).pvalue)


def ranked(figures, families=None):
    """Two backends are surely apart if their figures differ by more than 1."""
    met = []

    def compare(first, second):
        met.append((first, second))
        gap = figures[first] - figures[second]
        return Pair(gap, 1e-9 if abs(gap) > 1 else 0.5)

    names = sorted(figures, key=lambda name: -figures[name])
    return rank(names, families or {name: name for name in names}, compare), met


@seeded
@given(st.lists(st.integers(0, 30), min_size=2, max_size=10))
def test_a_range_of_ranks_holds_the_true_one_and_a_winner_is_first(numbers):
    figures = {f"b{place}": number / 3 for place, number in enumerate(numbers)}
    ranking, _ = ranked(figures)
    for name, (best, worst) in ranking.ranks.items():
        assert best == 1 + sum(other - figures[name] > 1 for other in figures.values())
        assert worst == len(figures) - sum(figures[name] - other > 1 for other in figures.values())
    assert [name for name, ends in ranking.ranks.items() if ends == (1, 1)] == [
        *filter(None, [ranking.winner])
    ]


def test_a_tool_need_not_beat_its_own_variants():
    figures = {"a": 9, "a2": 8.9, "b": 5}
    assert ranked(figures)[0].winner is None
    ranking, _ = ranked(figures, {"a": "a", "a2": "a", "b": "b"})
    assert (ranking.winner, ranking.ranks) == ("a", {"a": (1, 2), "a2": (1, 2), "b": (3, 3)})


def test_the_work_grows_in_line_with_a_large_field():
    ranking, met = ranked({f"b{place}": -2 * place for place in range(200)})
    assert (ranking.winner, ranking.ranks["b100"]) == ("b0", (101, 101))
    assert len(met) <= 200 * (NEIGHBOURS + 1)


def test_a_tool_with_many_variants_wins_among_equals_no_more_often():
    families = {"rival": "rival", **{f"v{number}": "v" for number in range(6)}}

    def has_winner(figures):
        def compare(first, second):
            gap = figures[first] - figures[second]
            return Pair(gap, t_p(gap, [Spread(2, 1e6)]))

        return bool(rank(sorted(figures, key=lambda name: -figures[name]), families, compare).winner)

    draws = np.random.default_rng(0).normal(size=(600, len(families)))
    assert 0 < np.mean([has_winner(dict(zip(families, draw, strict=True))) for draw in draws]) <= 0.05


@pytest.mark.parametrize("repos", [1, 3])
def test_one_run_of_an_agent_on_each_repo_seldom_wins_on_tokens_among_equals(repos):
    dice = np.random.default_rng(0)

    def sure(vary):
        def lane():
            tokens = dice.lognormal(9, 0.4, (repos, 1))
            return {
                str(repo): Record(str(repo), 0, 0, None, None, (), own, None, tokens_vary=vary)
                for repo, own in enumerate(tokens)
            }

        return np.mean([compare_tokens(lane(), lane()).is_sure for _ in range(400)])

    assert sure(True) <= 0.07
    assert sure(False) > 0.5  # A tool's reply would be the same again, so its lone case decides.
