"""The grader, with the shipped reply rules, on what each search tool really said about search_replies/shop."""

import json
from pathlib import Path

import pytest

from runner.grade.paths import PathFinder
from runner.grade.reply import read_reply
from runner.load.loader import load_spec
from runner.plan.question import make_question
from runner.spec.placeholders import Fields
from runner.spec.scenario import Step

FOLDER = Path(__file__).parent / "search_replies"
RECORDED = [json.loads(line) for line in (FOLDER / "recorded.jsonl").read_text("utf-8").splitlines()]
BASKET, PRICES, TILL, CONFIG = "shop/basket.py", "shop/prices.py", "shop/till.py", ".config/shop.toml"
FAQ, EAST, WEST = "docs/faq.md", "docs/east.md", "docs/west.md"
FILES = [BASKET, PRICES, TILL, CONFIG, FAQ, EAST, WEST, "docs/rounding.md"]

# The files that a reader finds in each reply, as answers.
USUAL = {
    ("search-text", "lines-name-other-files"): {BASKET, PRICES},
    ("search-text", "query-is-a-path"): {PRICES},
    ("search-text", "absent-query-is-a-path"): set(),
    ("search-text", "letter-case"): {BASKET, TILL},
    ("search-text", "hidden-file"): {CONFIG, BASKET, TILL},
    ("search-text", "part-of-a-word"): {PRICES},
    ("search-text", "regex-characters"): {PRICES},
    ("search-text", "like-a-flag"): {FAQ},
    ("search-text", "many-lines"): {EAST, WEST},
    ("find-symbol", "function"): {PRICES},
    ("find-symbol", "method"): {BASKET},
    ("references", "function"): {BASKET},
    ("references", "method"): {TILL},
    ("search-ranked", "function"): {PRICES, BASKET},
    ("search-ranked", "method"): {CONFIG, TILL, BASKET},
    **{(task, "absent"): set() for task in ("find-symbol", "references", "search-ranked")},
}
OTHERWISE = {
    ("fts5-trigram", "search-text", "letter-case"): {BASKET, TILL, FAQ},
    ("fts5-unicode61", "search-text", "letter-case"): {BASKET, TILL, FAQ},
    ("fts5-unicode61", "search-text", "part-of-a-word"): set(),
    ("lean-ctx-cli", "search-text", "many-lines"): {EAST},
    ("codedb", "references", "function"): {BASKET, PRICES},
    ("codedb", "references", "method"): {BASKET, TILL, CONFIG},
    ("codegraph-colby", "find-symbol", "function"): {PRICES, BASKET},
    ("codegraph-optave", "references", "method"): set(),
}


@pytest.fixture(scope="module")
def spec():
    return load_spec(FOLDER / "shop.yaml")


def read(spec, backend, task, case_id, blocks):
    cases = (case for name in ("shop-text", "shop-symbols") for case in spec.scenarios[name].cases)
    case = next(case for case in cases if case.id == case_id)
    definition = spec.backends[backend]
    values = {
        "home": "/home",
        "nonce": "n1",
        "python": "python",
        "repo": Fields.of({"dir": "/repo"}),
        "vars": Fields.of(definition.vars),
    }
    question = make_question(Step(task), definition.tasks[task], case, None, values)
    return read_reply(blocks, question.rubric, PathFinder(FILES), "/repo")


def replies(*tasks):
    rows = (row for row in RECORDED if row["task"] in tasks and row["backend"] != "codedb-paths")
    return [pytest.param(row, id=f"{row['backend']}-{row['task']}-{row['case']}") for row in rows]


def stored(backend, task, case):
    wanted = (backend, task, case)
    return next(row["blocks"] for row in RECORDED if (row["backend"], row["task"], row["case"]) == wanted)


@pytest.mark.parametrize("row", replies("search-text", "find-symbol", "references", "search-ranked"))
def test_only_the_files_that_a_reply_gives_as_answers_count(spec, row):
    key = (row["backend"], row["task"], row["case"])
    reading = read(spec, *key, row["blocks"])
    assert reading.error is None
    assert set(reading.paths) == OTHERWISE.get(key, USUAL[key[1:]])
    assert reading.capped == (key == ("lean-ctx-cli", "search-text", "many-lines"))


@pytest.mark.parametrize("row", replies("file-overview"))
def test_an_overview_holds_the_declared_names(spec, row):
    assert read(spec, row["backend"], row["task"], row["case"], row["blocks"]).score.grade == "exact"


def test_a_ranked_reply_keeps_its_order(spec):
    key = ("lean-ctx", "search-ranked", "method")
    assert read(spec, *key, stored(*key)).score.hit_rank == 3


@pytest.mark.parametrize("backend", ["lean-ctx", "lean-ctx-cli"])
def test_files_in_a_banner_or_a_notice_are_no_hits(spec, backend):
    banner = f"--- AUTO CONTEXT ---\nshop/  {BASKET} {TILL}\n  {TILL} (1 imports)\n--- END AUTO CONTEXT ---\n"
    notice = f"\n(1 files >512KB skipped: {EAST})"
    for case, expected in (("absent-query-is-a-path", ()), ("query-is-a-path", (PRICES,))):
        (reply,) = stored(backend, "search-text", case)
        reading = read(spec, backend, "search-text", case, [banner + reply + notice])
        assert (reading.error, reading.paths) == (None, expected)


@pytest.mark.parametrize(
    ("backend", "task", "reply"),
    [
        ("lean-ctx", "search-text", "[cross-agent cache hit]"),
        ("lean-ctx", "search-text", "[Firewalled]\n3 matches in 2 files"),
        ("lean-ctx-graph", "references", "[cross-agent cache hit]"),
        ("lean-ctx-cli", "search-text", ""),
        ("lean-ctx-cli", "search-text", "ERROR: /repo/x does not exist"),
        ("codegraph-colby", "find-symbol", "No CodeGraph project is loaded"),
        ("codedb-paths", "search-text", *stored("codedb-paths", "search-text", "letter-case")),
    ],
)
def test_a_reply_with_no_search_behind_it_is_an_error_not_a_right_miss(spec, backend, task, reply):
    case = "absent-query-is-a-path" if task == "search-text" else "absent"
    assert "error_if" in read(spec, backend, task, case, [reply]).error


@pytest.mark.parametrize("backend", ["fts5-trigram", "codedb", "codedb-cli"])
def test_a_timing_in_a_reply_is_not_counted_as_tokens(spec, backend):
    key = (backend, "search-text", "like-a-flag")
    blocks = stored(*key)
    assert any(word in "".join(blocks) for word in ("engine_ms", "⚡"))
    assert not any(word in read(spec, *key, blocks).text for word in ("engine_ms", "⚡", "\x1b"))


def test_code_context_is_graded_by_the_paths_of_its_hits(spec):
    """No real reply could be had. This one has the shape that its source gives."""
    hits = [
        {"path": BASKET, "startLine": 1, "symbol": "Basket", "content": f"# See\n{FAQ}"},
        {"path": PRICES, "startLine": 1, "symbol": "unit_price", "content": TILL},
    ]
    reply = json.dumps({"query": EAST, "ranking": "keyword", "hits": hits, "took_ms": 1.5}, indent=2)
    reading = read(spec, "code-context", "search-ranked", "function", [reply])
    assert (reading.paths, reading.score.hit_rank) == ((BASKET, PRICES), 2)
    assert reading.metrics == {"engine_ms": 1.5}
