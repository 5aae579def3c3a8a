"""The grader, with the shipped reply rules, on what each symbol tool really said about replies/shop."""

import json
from pathlib import Path

import pytest

from runner.grade.paths import PathFinder
from runner.grade.reply import read_reply
from runner.load.loader import load_spec
from runner.plan.question import make_question
from runner.spec.placeholders import Fields
from runner.spec.scenario import Step

FOLDER = Path(__file__).parent / "replies"
RECORDED = [json.loads(line) for line in (FOLDER / "recorded.jsonl").read_text().splitlines()]
PRICES, BASKET, PAGE, README = "src/prices.ts", "src/basket.ts", "src/app/(till)/[id]/page.tsx", "README.md"

# What a reader finds in each reply: the files, and the grade.
USUAL = {
    ("find-symbol", "plain"): ({PRICES}, "exact"),
    ("find-symbol", "used-in-odd-path"): ({BASKET}, "exact"),
    ("find-symbol", "declared-in-odd-path"): ({PAGE}, "exact"),
    ("find-symbol", "absent"): (set(), "exact"),
    ("references", "plain"): ({PRICES, BASKET, README}, "extra"),
    ("references", "used-in-odd-path"): ({BASKET, PAGE}, "exact"),
    ("references", "declared-in-odd-path"): ({PAGE}, "exact"),
    ("grep-name", "plain"): ({PRICES, BASKET, README}, "extra"),
    ("grep-name", "used-in-odd-path"): ({BASKET, PAGE}, "extra"),
    ("grep-name", "declared-in-odd-path"): ({PAGE}, "exact"),
    ("grep-name", "absent"): (set(), "exact"),
}
SERENA = {
    ("references", "plain"): ({BASKET}, "exact"),
    ("references", "used-in-odd-path"): ({PAGE}, "exact"),
    ("references", "declared-in-odd-path"): (set(), "exact"),
}
OTHERWISE = {
    "serena": SERENA,
    "serena-body": SERENA,
    "serena-1.6.1": SERENA,
    "graphify-0.9.26": {("references", "plain"): ({PRICES, BASKET}, "exact")},
}


@pytest.fixture(scope="module")
def spec():
    return load_spec(FOLDER / "shop.yaml")


def read(spec, backend, task, case_id, blocks):
    case = next(
        case for name in ("declared", "absent") for case in spec.scenarios[name].cases if case.id == case_id
    )
    values = {"home": "/home", "repo": Fields.of({"dir": "/repo"})}
    question = make_question(Step(task), spec.backends[backend].tasks[task], case, None, values)
    return read_reply(blocks, question.rubric, PathFinder([PRICES, BASKET, PAGE, README]), "/repo")


def replies(*tasks):
    rows = (row for row in RECORDED if row["task"] in tasks)
    return [pytest.param(row, id=f"{row['backend']}-{row['task']}-{row['case']}") for row in rows]


def stored(backend, task, case):
    return next(
        row["blocks"]
        for row in RECORDED
        if (row["backend"], row["task"], row["case"]) == (backend, task, case)
    )


@pytest.mark.parametrize("row", replies("find-symbol", "references", "grep-name"))
def test_the_grader_finds_the_files_that_a_reader_finds(spec, row):
    reading = read(spec, row["backend"], row["task"], row["case"], row["blocks"])
    expected = {**USUAL, **OTHERWISE.get(row["backend"], {})}[row["task"], row["case"]]
    assert (set(reading.paths), reading.score.grade) == expected
    assert reading.score.accepted_by(spec.tasks[row["task"]])


@pytest.mark.parametrize("row", replies("file-overview"))
def test_an_overview_is_right_for_its_own_file_only(spec, row):
    other = "declared-in-odd-path" if row["case"] == "plain" else "plain"
    assert read(spec, row["backend"], row["task"], row["case"], row["blocks"]).score.grade == "exact"
    assert read(spec, row["backend"], row["task"], other, row["blocks"]).score.grade == "empty"


def test_every_symbol_backend_has_stored_replies_for_every_question_that_it_answers(spec):
    asked = {
        (backend.name, task)
        for backend in spec.backends.values()
        for task in ("find-symbol", "references", "file-overview", "grep-name")
        if backend.family in ("ctags", "graphify", "serena", "codeindex", "grep-lines")
        and backend.action(task)
        # These ask as their parents do.
        and backend.name not in ("codeindex-graph", "graphify-watch", "serena-http")
    }
    assert asked == {(row["backend"], row["task"]) for row in RECORDED}


def test_a_community_that_is_named_after_a_file_is_no_answer(spec):
    (reply,) = stored("graphify", "find-symbol", "plain")
    renamed = reply.replace("Community: priceWithTax", f"Community: {README}")
    assert renamed != reply
    reading = read(spec, "graphify", "find-symbol", "plain", [renamed])
    assert (reading.paths, reading.text) == ((PRICES,), renamed)


def test_an_echo_of_the_file_in_a_refusal_is_no_answer(spec):
    refusal = f"No node matching '{BASKET}::priceWithTax' found."
    assert read(spec, "graphify", "references", "plain", [refusal]).score.grade == "empty"


def test_figures_about_a_call_are_read_and_cost_no_tokens(spec):
    engine = read(
        spec, "codeindex-engine", "find-symbol", "plain", stored("codeindex-engine", "find-symbol", "plain")
    )
    assert engine.metrics["engine_ms"] > 0
    assert json.loads(engine.text)[0]["file"] == PRICES
    grep = read(spec, "grep-lines", "grep-name", "plain", stored("grep-lines", "grep-name", "plain"))
    assert grep.metrics == {"lines": 4}
    assert sorted(line.split(":")[0] for line in grep.text.splitlines()) == [README, BASKET, BASKET, PRICES]
