import pytest

from runner.cli.progress import PlainProgress


@pytest.mark.parametrize(
    ("left", "at_most", "words"),
    [
        (90, None, "25% of the run, about 1 min 30 s left"),
        (40, 270, "10% of the run, 40 s to 4 min 30 s left"),
        (30, 30, "50% of the run, at most 30 s left"),
    ],
)
def test_under_a_budget_the_time_left_is_a_range_and_the_share_is_the_budgets(
    capsys, monkeypatch, left, at_most, words
):
    monkeypatch.setattr("runner.cli.progress._LOG_EVERY_SECONDS", -1)
    progress = PlainProgress()
    progress.begin_group("ask on small", 1, 3)
    progress.advance(30, left, at_most)
    assert capsys.readouterr().err.splitlines()[-1] == f"[1/3] ask on small: {words}"
