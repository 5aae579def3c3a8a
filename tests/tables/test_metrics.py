import json
import sys

import pytest
from stores import calls, parse_layout

from runner.errors import UsageError
from runner.results.tokens import fetch_tokenizers
from runner.spec.case import Case, Expect
from runner.tables import formats


def row(bench, *values):
    return bench.shown(f"{{rows: backend, values: [{', '.join(values)}]}}")["x"]


def test_summaries(bench):
    bench.cell("x", calls("a", *range(1, 1001), 10_000))
    names = ("min", "median", "mean", "p95", "p99", "max")
    grid = bench.grid(f"{{rows: backend, values: [{', '.join(f'{{statistic: {name}}}' for name in names)}]}}")
    assert [entry.value for entry in grid.rows[0].entries] == pytest.approx(
        [1, 501, 510_500 / 1001, 951, 991, 1e4]
    )


def test_median_of_medians(bench):
    bench.cell("x", calls("a", *[2] * 9) + calls("a", 10, session=2) + calls("a", 30, session=3))
    assert row(bench, "{}", "{per_session: true}") == ["2.00 ms", "10.0 ms"]


def test_tallies_count_cases_by_their_worst_run(bench):
    flaky = calls("c", 1) + calls("c", 1, grade="empty")
    bench.cell("x", calls("a", 1, 1) + calls("b", 1, 1, grade="extra") + flaky)
    metrics = ("asked", "answered", "exact", "wrong", "grade", "tokens_per_answer")
    shown = row(bench, *(f"{{metric: {name}}}" for name in metrics))
    assert shown == ["3", "2/3", "1", "0", "1 exact, 1 extra, 1 empty", "12"]


def test_hits_and_mrr_cover_only_cases_with_a_file_to_hit(bench):
    files = Expect(("a.py",))
    bench.cell(
        "x",
        calls("a", 1, hit_rank=1, expect=files)
        + calls("b", 1, hit_rank=4, expect=files)
        + calls("c", 1, grade="wrong", recall=0, expect=files)
        + calls("negative", 1, expect=Expect(()))
        + calls("text", 1, grade="empty", recall=0, expect=Expect(contains=("x",))),
        cases=(*(Case(name, expect=files) for name in "abc"), Case("text", expect=Expect(contains=("x",)))),
    )
    assert row(bench, "{metric: hit@3}", "{metric: hit@4}", "{metric: mrr}") == ["33%", "67%", "0.417"]


def test_pairwise_jaccard(bench):
    bench.cell("x", calls("a", 1, paths=("1", "2", "3")) + calls("b", 1, paths=()))
    bench.cell("y", calls("b", 1, paths=()) + calls("a", 1, paths=("3", "4"), grade="partial"))
    bench.cell("z", state="na", reason="absent")
    shown = bench.shown("{rows: backend, columns: rival, metric: jaccard}")
    assert shown["x"] == ["1.00", "0.625", "n/a (z: absent)"]
    assert shown["y"][0] == "0.625"


def test_determinism_names_the_files_that_differ(bench):
    def builds(*digests):
        return [sample for each in digests for sample in calls(None, 9, digests=each)]

    bench.cell("same", builds({"a": "1", "b": "2"}, {"b": "2", "a": "1"}, {"a": "1", "b": "2"}))
    bench.cell("varies", builds({"a": "1", "b": "2"}, {"a": "1", "b": "2"}, {"a": "1", "b": "3", "c": "4"}))
    bench.cell("once", builds({"a": "1"}))
    bench.cell("none", builds(None, None))
    assert bench.shown("{rows: backend, metric: determinism}") == {
        "same": ["identical (3 builds)"],
        "varies": ["different (3 builds; 2 files: b, c)"],
        "once": ["n/a (only one build)"],
        "none": ["n/a (no artifact to compare)"],
    }


def test_facts(bench):
    bench.backend("x", server=True, traits={"cap": "50"})
    bench.cell("x", calls("a", 1), install_bytes=3 << 19, session={"tools": "é" * 200})
    metrics = ("install_bytes", "repo_files", "version", "transport", "traits", "tool_list_tokens")
    shown = row(bench, *(f"{{metric: {name}}}" for name in metrics))
    assert shown == ["1.50 MiB", "1,234", "1.0", "MCP over stdio", "cap: 50", "100"]


@pytest.mark.parametrize(("parts", "shown"), [(1 << 20, ["2.00 MiB", "1.00 MiB"]), (None, ["n/a", "n/a"])])
def test_a_tools_size_is_told_from_its_parts(bench, parts, shown):
    bench.cell("x", calls("a", 1), install_bytes=3 << 20, parts_install_bytes=parts)
    found = row(bench, "{metric: own_install_bytes}", "{metric: parts_install_bytes}")
    assert [text[: len(start)] for text, start in zip(found, shown, strict=True)] == shown


def test_no_label_hides_the_counter_or_the_source(bench):
    bench.backend("x", metrics={"engine_ms": "(.*)"})
    bench.cell("x", calls("a", 1, metrics={"engine_ms": 0.004}))
    grid = bench.grid("{rows: backend, values: [{metric: tokens, label: cost}, {metric: self_reported}]}")
    assert [column.heading for column in grid.columns] == [
        "cost (bytes/4)",
        "median engine_ms (self-reported)",
    ]
    assert grid.rows[0].entries[1].text == "0.004 ms"


def test_a_real_tokenizer_counts_whole_replies(bench):
    pytest.importorskip("tokenizers")
    bench.folder.mkdir()
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "truncation": {"max_length": 2, "stride": 0, "strategy": "LongestFirst", "direction": "Right"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"},
    }
    (bench.folder / "words.json").write_text(json.dumps(tokenizer))
    bench.cell("x", calls("a", 1, reply="one two three four five"))
    grid = bench.grid("{rows: backend, metric: tokens, tokenizer: words.json}")
    assert grid.columns[0].heading == "median tokens (results/words.json)"
    assert grid.rows[0].entries[0].value == 5


@pytest.mark.parametrize("name", ["absent.json", "nobody/no-such-model"])
def test_a_missing_tokenizer_is_an_error(bench, name):
    bench.cell("x", calls("a", 1, reply="text"))
    with pytest.raises(UsageError, match=name):
        bench.grid(f"{{metric: tokens, tokenizer: {name}}}")


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(UsageError, match='extra "tokenizers"'):
        fetch_tokenizers(parse_layout("- table: {metric: tokens, tokenizer: a/b}"))


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (0.000123, "ms", "0.0001 ms"),
        (9.996, "ms", "10.0 ms"),
        (12345.6, "ms", "12,346 ms"),
        (1500, "s", "1.50 s"),
        (1023, "bytes", "1,023 B"),
        (0.5, "integer", "1"),
        (0.25, "integer", "0.250"),
        (0.9999, "percent", "99.9%"),
        (0.001, "percent", "0.100%"),
    ],
)
def test_numbers_keep_their_digits(value, style, text):
    assert formats.write(value, style) == text
