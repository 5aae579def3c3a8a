from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from runner.cases.generators.balance import balanced


def test_a_file_that_answers_many_waits_for_the_others():
    items = [["hub"]] * 10 + [[f"file{number}"] for number in range(30)]
    first = list(balanced(items, list, 20))[:20]
    assert Counter(file for (file,) in first).most_common(1) == [("hub", 2)]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(st.sampled_from("abcd"), unique=True)), st.integers(0, 40))
def test_no_item_is_lost(items, count):
    assert sorted(balanced(iter(items), list, count)) == sorted(items)
