"""Which samples and texts a page holds."""

import os

import pytest
from stores import calls

from runner.report.page import evidence
from runner.report.page.ignored import ignored
from runner.results.samples import load_samples
from runner.spec.backend import Action
from runner.store.reader import open_results
from runner.store.records import Asked, Call


def gathered(bench):
    bench.write()
    with open_results(bench.folder) as results:
        found = evidence.gather(load_samples(results))
    return found, {series.cell.backend: records for series, records in found.records.items()}


def test_a_small_store_is_held_whole_with_each_text_once(bench):
    bench.cell("x", calls("a", 1, 2, 3, raw_reply=b"same \xff", command="ask a"))
    found, records = gathered(bench)
    assert sorted(record["wall_ms"] for record in records["x"]) == [1, 2, 3]
    assert sorted(excerpt.text for excerpt in found.texts.values()) == ["ask a", "same \\xff"]
    assert (found.samples_left_out, found.texts_left_out) == (0, 0)


def test_a_huge_cell_keeps_its_rare_outcomes_and_leaves_room_for_small_ones(bench, monkeypatch):
    monkeypatch.setattr(evidence, "MOST_SAMPLES", 15)
    taken = [sample for case in "abc" for sample in calls(case, *[1] * 50)]
    taken += [sample for case in "defghijklm" for sample in calls(case, *[1] * 5, grade="wrong")]
    taken += calls("z", 1, grade="partial") + calls("z", 1, grade=None, status="timeout", accepted=False)
    bench.cell("huge", taken)
    bench.cell("small", calls("a", 1, 2, 3))
    found, records = gathered(bench)
    assert (len(records["huge"]), len(records["small"]), found.samples_left_out) == (12, 3, 190)
    assert {record["grade"] or record["status"] for record in records["huge"]} == {
        "exact",
        "wrong",
        "partial",
        "timeout",
    }
    assert {record["case"] for record in records["huge"] if record["accepted"]} == set("abc")


def test_texts_are_cut_and_bounded_and_backends_share_the_room(bench, monkeypatch):
    monkeypatch.setattr(evidence, "LONGEST_TEXT", 1000)
    monkeypatch.setattr(evidence, "MOST_COMPRESSED_TEXT_BYTES", 3500)
    bench.cell("wordy", [calls(f"c{n}", 1, raw_reply=os.urandom(1500))[0] for n in range(10)])
    bench.cell("last", calls("a", 1, raw_reply=b"short"))
    found, records = gathered(bench)
    assert found.texts[records["last"][0]["raw_reply"]] == evidence.Excerpt("short", 0)
    assert sorted(excerpt.cut_bytes for excerpt in found.texts.values()) == [0, 500, 500, 500]
    assert found.texts_left_out == 7


@pytest.mark.parametrize(
    ("reply", "patterns", "earlier", "hidden"),
    [
        ("a.py\nHint: b.py\nc.py", ["^Hint.*"], (), ["Hint: b.py"]),
        ("a.py <x[1]y> b.py", [r"\[1\]", "<x y>"], (), ["<x[1]y>"]),
        ("a.py \x1b[1mHi\x1b[0mnt b.py", ["Hint"], (), ["Hi", "nt"]),
        ("id=1\na.py", [], (Call("look", '{"content": [{"type": "text", "text": "id=1"}]}'),), ["id=1\n"]),
        ("id=1\nb.py\na.py", ["^b.*"], (Call("look", "id=1"), Call("ask", "b.py", True)), ["id=1\nb.py"]),
        ("Nothing. Try a.py", [], (), ["Nothing. Try a.py"]),
        ("", ["x*"], (), []),
    ],
)
def test_what_the_grader_did_not_see_is_found_in_the_reply(reply, patterns, earlier, hidden):
    spans = ignored(reply, Action(empty_if="^Nothing"), Asked(ignore=tuple(patterns)), earlier)
    assert [reply[start:end] for start, end in spans] == hidden
