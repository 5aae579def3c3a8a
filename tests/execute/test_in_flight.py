"""Several callers at once, from a spec to its report."""

import re

import pytest
from project import ALPHA, BETA, Project, only

import runner
from runner.audit.verification import check_samples
from runner.load.loader import load_spec
from runner.report.assemble import analyse
from runner.report.decision.lines import ending
from runner.results.samples import load_samples
from runner.spec.text import SpecError
from runner.store.reader import open_results

WRONG = {"id": "wrong", "query": "beta_two", "expect": {"files": ["src/alpha.py"]}}
GREP = {"run": ["grep", "-rl", "{{ case.query }}", "src"]}


def asking(query, count):
    return [{**ALPHA, "id": f"{query}-{number}", "query": query} for number in range(count)]


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """The same questions from one plain caller, and from four at once."""
    project = Project(tmp_path_factory.mktemp("in-flight"))
    chain = {
        "first": [{"call": "echo", "args": {"word": "{{ case.query }}"}, "pick": {"select": "word"}}],
        "call": "find",
        "args": {"query": "{{ picked }}"},
    }
    backends = {
        "command": project.command_backend(tasks={"find": GREP}),
        "server": project.server_backend(),
        "chain": project.server_backend(tasks={"find": chain}),
    }
    plain = {"measure": ["find"], "setup": ["start"], "cases": [ALPHA, BETA, WRONG], "runs": 8}
    project.write(backends, scenarios={"plain": plain, "four": {**plain, "in_flight": 4}})
    rows = project.run()
    with open_results(project.out) as results:
        yield project, rows, results, analyse(load_samples(results))


def test_each_caller_gets_the_reply_to_its_own_question(measured):
    _, rows, _, _ = measured
    together = only(rows, scenario="four", warmup=False)
    assert len(together) == 3 * 3 * 8
    assert {(row["case"], row["accepted"]) for row in together} == {
        ("alpha", True),
        ("beta", True),
        ("wrong", False),
    }


def test_throughput_is_right_answers_over_the_time_of_all(measured):
    _, rows, _, report = measured
    (grid,) = next(each for each in report.chapters if each.title == "Several callers at once").grids
    assert grid.caption == "four, find"
    for row in grid.rows:
        own = only(rows, scenario="four", backend=row.key[1], warmup=False)
        busy_ms = sum(each["scores"]["busy_ms"] for each in own)
        assert row.entries[0].value == pytest.approx(16 / busy_ms * 1000)
        assert 2 < sum(each["wall_ms"] for each in own) / busy_ms <= 4.001
    assert any(note.startswith("Calls in flight: 4 in four, on ") and "core" in note for note in grid.notes)


def test_no_time_in_flight_is_judged(measured):
    project, _, _, report = measured
    times = {
        each["scenario"]: each
        for each in runner.open_results(project.out).verdicts
        if each["measure"] == "time"
    }
    assert times["plain"]["figures"].keys() == {"command", "server", "chain"}
    assert (times["four"]["figures"], times["four"]["ranks"], times["four"]["winner"]) == ({}, {}, None)
    assert "in_flight are not judged" in times["four"]["text"]
    assert [job.title for job in report.decision.jobs] == ["find"]


def test_the_summary_names_a_tool_that_goes_wrong_under_load(project):
    # It gives up if another holds its lock.
    locking = {"run": ["sh", "-c", "mkdir lock || exit 0; sleep 0.1; rmdir lock; echo src/alpha.py"]}
    backends = {
        name: project.command_backend(tasks={"find": action})
        for name, action in (("locking", locking), ("grep", GREP))
    }
    scenario = {"measure": ["find"], "cases": asking("alpha_one", 3), "warmup": 0, "runs": 1}
    project.write(backends, scenarios={f"of-{n}": {**scenario, "in_flight": n} for n in (1, 16)})
    project.run()
    with open_results(project.out) as results:
        report = analyse(load_samples(results))
    (finding,) = map(str, report.summary)
    assert re.search(r"with 16 in flight on \d+ cores?.* grep on small .*; 3 of 3 right", finding)
    assert re.search(
        r"Fewer right answers than from one caller: locking on small \([12], from 3\)\.", finding
    )
    assert "locking on small" in " ".join(text for text, _ in ending(report))
    grids = next(each for each in report.chapters if each.title == "Several callers at once").grids
    kinds = [[mark.kind for mark in grid.rows[1].entries[0].marks] for grid in grids]
    assert ["idle_callers" in each for each in kinds] == [False, True]


def test_the_samples_verify(measured):
    _, rows, results, _ = measured
    checked = check_samples(results)
    assert (checked.samples, checked.differences) == (len(rows), [])


def test_a_crash_fails_the_calls_in_flight_and_the_rest_are_still_asked(project):
    cases = [*asking("alpha_one", 20), *asking("crash", 1)]
    project.write({"tool": project.server_backend()}, {"cases": cases, "in_flight": 4})
    rows = project.run()
    failed = only(rows, status="error")
    assert len(rows) == 21
    assert 1 <= len(failed) <= 4
    assert all("my last words" in row["reason"] for row in failed)
    assert len(only(rows, accepted=True)) == 21 - len(failed)


@pytest.mark.parametrize("kind", ["server_backend", "command_backend"])
def test_a_tool_that_always_hangs_is_given_up(project, kind):
    scenario = {
        "cases": asking("hang", 20),
        "in_flight": 4,
        "timeout": 1 if kind == "server_backend" else 0.1,
    }
    project.write({"tool": getattr(project, kind)()}, scenario)
    rows = project.run()
    assert [row["status"] for row in rows] == ["timeout"] * 12
    assert "8 more calls were not made" in project.cell("tool").reason


def test_chains_are_finished_though_together_they_outlast_the_timeout(project):
    chain = {
        "first": [{"run": ["printf", "1 2 3 4"], "pick": {"pattern": r"\d"}}],
        "run": ["sh", "-c", "sleep 0.15; echo src/alpha.py", "{{ picked }}"],
    }
    scenario = {"cases": asking("alpha_one", 5), "in_flight": 2, "timeout": 1}
    project.write({"tool": project.command_backend(tasks={"find": chain})}, scenario)
    assert [(row["accepted"], row["wall_ms"] > 600) for row in project.run()] == [(True, True)] * 5


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"in_flight": 4, "before_each": ["stop"]}, '"before_each" takes one call at a time'),
        ({"in_flight": 4, "verify": ["find"]}, '"verify" takes one call at a time'),
        ({"in_flight": 4, "cases": {"generate": "changes"}}, 'remove "in_flight"'),
        ({"in_flight": 0}, "at least 1"),
        ({"in_flight": 129}, "at most 128"),
    ],
)
def test_what_cannot_be_asked_together_is_refused(project, more, words):
    project.write({"tool": project.command_backend()}, more)
    with pytest.raises(SpecError, match=words):
        load_spec(project.path)
