import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from runner.publish.file_names import file_name


def test_a_plain_name_is_kept():
    assert file_name("fts5-trigram") == "fts5-trigram"


@settings(derandomize=True, max_examples=30, database=None)
@given(st.sets(st.text("aA.-_/ é\0", max_size=60), max_size=8))
@example({"Tool", "tool", "tool.1", "tool-1", "..", "", "a" * 300, "a" * 301, "\udc80"})
def test_every_name_gets_a_short_plain_one_of_its_own(names):
    made = {file_name(name) for name in names}
    assert len(made) == len(names)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,60}", each) for each in made)
