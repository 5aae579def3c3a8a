"""The tool to use for each job, in the report, in Markdown and on a terminal."""

from dataclasses import replace

import pytest
import yaml
from rich.cells import cell_len
from stores import calls

from runner.report.decision.lines import MOST_LINES, WIDTH, ending
from runner.report.files import draw_report
from runner.report.markdown import to_markdown
from runner.report.page.drawing import describe
from runner.spec.case import Case, Expect
from runner.spec.scenario import Step, Task
from runner.store.reader import open_results
from runner.tables import formats

NO_TABLES = "- text: t"


def answers(ms, right=20, size=40, cases=20, **fields):
    grades = ("exact" if case < right else "wrong" for case in range(cases))
    return [
        sample
        for case, grade in enumerate(grades)
        for sample in calls(f"c{case}", ms, grade=grade, reply_bytes=size, **fields)
    ]


def declare(bench, name, **fields):
    bench.backend(name)
    bench.backends[name] = replace(bench.backends[name], **fields)


def only_choice(bench):
    (job,) = bench.report(NO_TABLES).decision.jobs
    (choice,) = job.choices
    return choice


def texts(row):
    return [entry.text for entry in row.entries]


def printed(report):
    lines = [text for text, _ in ending(report)]
    assert len(lines) <= MOST_LINES
    assert max(map(cell_len, lines)) <= WIDTH
    return lines


@pytest.mark.parametrize(
    ("x", "y", "sureness", "said"),
    [
        (answers(90), answers(2, 10), "sure", "Sure on quality: 50 points above y, over 20 cases on r."),
        (
            answers(2),
            answers(87, size=4),
            "sure",
            "44× as fast as y, over 20 cases on r. No tool was right more often. Fewest tokens: y (1).",
        ),
        (answers(2, 19), answers(90), "sure", "y was right more often (100%)."),
        (answers(9, size=4), answers(8), "sure", "Sure on tokens: 10× as brief as y"),
        (answers(9), answers(9, 19, size=4), "not sure", "Not surely ahead of y on quality."),
        (answers(90), answers(2, 17), "not sure", "cases would settle a gap of this size."),
        (answers(8), answers(12), "not sure", "Not surely ahead of y on time. It takes at least 3 sessions"),
        (answers(0.6), answers(0.7), "tie", "Level with y on time."),
    ],
)
def test_quality_decides_and_then_time_and_then_tokens(bench, x, y, sureness, said):
    bench.cell("y", y)
    bench.cell("x", x)
    choice = only_choice(bench)
    assert (choice.roles, choice.sureness) == ({"x": "use", "y": "runner-up"}, sureness)
    assert said in " ".join(choice.sentences)
    assert ("| **x** |" in to_markdown(bench.report(NO_TABLES))) == (sureness == "sure")


@pytest.mark.parametrize(
    ("taken", "fields", "name", "said"),
    [
        (answers(1), {}, "x", "No other tool took part."),
        (answers(1, 0), {}, "", "No tool was right."),
        (calls("a", 1, grade=None), {"cases": (Case("a"),)}, "", "x (replies that nothing checked)"),
    ],
)
def test_a_lone_tool_is_no_winner(bench, taken, fields, name, said):
    bench.cell("x", taken, **fields)
    report = bench.report(NO_TABLES)
    (choice,) = report.decision.jobs[0].choices
    assert (choice.name, choice.sureness == "sure") == (name, False)
    assert said in " ".join(printed(report))
    assert said in to_markdown(report)


def test_a_job_that_one_tool_was_asked_comes_last(bench):
    bench.cell("x", answers(1), scenario="lone")
    for name in "xy":
        bench.cell(name, answers(1), scenario="race")
    assert [job.verdicts.scenario for job in bench.report(NO_TABLES).decision.jobs] == ["race", "lone"]


def test_a_lead_in_quality_that_may_be_chance_is_not_worth_a_far_slower_tool(bench):
    for name, taken in (("slow", answers(900)), ("quick", answers(8, 19)), ("also-quick", answers(9, 19))):
        bench.cell(name, taken)
    choice = only_choice(bench)
    assert (choice.name, choice.sureness) == ("quick", "not sure")
    assert "slow was right more often (100%)." in choice.reasons


def test_the_fewest_tokens_are_named_with_and_without_the_wrong_replies(bench):
    for name, right, size in (("best", 16, 4000), ("thrifty", 10, 400), ("silent", 1, 4)):
        bench.cell(name, answers(5, right, size))
    assert dict(only_choice(bench).asides)["Fewest tokens"] == (
        "best (1,000). thrifty needs 100, but is only 50% right."
        " With wrong replies paid for too, a right answer costs least from thrifty: 200 tokens, at 50% right."
    )


@pytest.mark.parametrize(
    ("ms", "build_ms", "done", "set_up", "said"),
    [
        (2, 4321, {}, "4.3 s", "; its set-up pays back after about 110 questions."),
        (2, 4000, {"build": 1, "start": 400}, "4.4 s", "; its set-up pays back after about 110 questions."),
        (2, None, {"git": 900, "build": 300, "start": 100}, "400 ms", "pays back after about 10 questions."),
        (60, 900, {}, "900 ms", ", and no faster."),
        (2, None, {}, "n/a", "surely better answers."),
    ],
)
def test_a_set_up_pays_back_against_the_best_baseline(bench, ms, build_ms, done, set_up, said):
    steps = tuple(map(Step, ("git", "build", "start")))
    bench.tasks["git"] = Task("git", setup_cost=False)
    bench.scenario("ask", setup=steps, cases=(Case("c0", expect=Expect(("a.py",))),))
    bench.scenario("cold", before_each=(Step("reset"),), measure=(Step("build"),))
    for name, right in (("weak", 2), ("plain", 8)):
        declare(bench, name, baseline=True)
        del bench.backends[name].tasks["build"]
        bench.cell(name, answers(42, right), session={"setup_ms": {"start": 0.01}})
    bench.backend("index", server="start" in done)
    bench.backends["index"].tasks["git"] = bench.backends["index"].tasks["build"]
    bench.cell("index", answers(ms), session={"setup_ms": done})
    if build_ms:
        bench.cell("index", calls(None, build_ms, task="build"), scenario="cold")
    choice = only_choice(bench)
    assert choice.roles == {"index": "use", "plain": "runner-up, baseline"}
    assert (texts(choice.tool)[3], texts(choice.baseline)[:4]) == (set_up, ["40%", "42 ms", "10", "none"])
    assert dict(choice.asides)["Against plain"].endswith(said)


def test_a_real_build_is_the_set_up_of_each_job_that_shares_it(project):
    tool = project.command_backend()
    tool["tasks"]["build"] = {"run": ["sleep", "0.2"]}
    project.write({"tool": tool}, {"setup": ["build"]})
    spec = yaml.safe_load(project.path.read_text())
    spec["tasks"].setdefault("build", {})
    spec["scenarios"]["again"] = spec["scenarios"]["ask"] | {"title": "once more"}
    spec["matrix"][0]["scenarios"] = ["ask", "again"]
    project.path.write_text(yaml.safe_dump(spec))
    project.run()
    with open_results(project.out) as results:
        jobs = draw_report(results).decision.jobs
    assert [job.title for job in jobs] == ["find", "find, once more"]
    first, second = (job.choices[0].tool.entries[3].value for job in jobs)
    assert first == second >= 200


def test_some_repos_have_a_decision_of_their_own_and_one_tool_is_chosen_for_all(bench):
    declare(bench, "plain", baseline=True)
    for repo, own in (("one", "a"), ("two", "a"), ("three", "b")):
        bench.cell(own, answers(1, size=20), repo=repo)
        bench.cell("general", answers(50, 16), repo=repo)
        bench.cell("plain", answers(10, 10 if repo == "three" else 4), repo=repo)
    decision = bench.report(NO_TABLES).decision
    assert [choice.name for choice in decision.jobs[0].every_choice] == ["a", "a", "b", "general"]
    (pooled,) = decision.on(("one", "two")).jobs[0].every_choice
    assert (pooled.name, pooled.repos, texts(pooled.baseline)[0]) == ("a", "one, two", "20%")
    against = {row.key[0]: describe(row.entries[0]) for row in decision.against.rows}
    assert against["b"] == "+50 points · 0.10× time, 0.50× tokens · 1 of 3 repos"
    assert (against["general"], against["plain"]) == ("+50 points · 5.0× time, 1.0× tokens", "baseline")


def test_each_stratum_and_language_has_its_own_choice_and_a_shared_engine_is_marked(bench):
    cases = tuple(
        Case(f"c{n}", {"stratum": "odd" if n % 2 else "even"}, expect=Expect(("a.py",)), engine="e")
        for n in range(20)
    )
    declare(bench, "a", engine="e")
    for repo, own in (("one", "a"), ("two", "b")):
        bench.cell(own, answers(1), repo=repo, cases=cases)
        bench.cell("both", answers(50), repo=repo, cases=cases)
    decision = bench.report(NO_TABLES).decision
    assert {job.title: [(each.repos, each.name) for each in job.choices] for job in decision.jobs} == {
        f"find, {stratum} cases": [("one", "a†"), ("two", "b")] for stratum in ("even", "odd")
    }
    assert decision.notes[0].startswith("† Built on the same engine")


def test_the_table_of_jobs_puts_variants_under_their_tool_and_gives_a_reason_once(bench):
    declare(bench, "poor-tuned", family="poor")
    bench.cell("poor-tuned", answers(1, 19))
    bench.cell("files", answers(1, scores={"by_file": 1}))
    bench.cell("poor", answers(1, 5))
    bench.cell("good", answers(1))
    for name in ("idle", "lazy"):
        bench.cell(name, state="na", reason="It cannot.")
    report = bench.report()
    families = report.decision.families(report.decision.by_job)
    assert [[(*row.key, *texts(row)) for row in rows] for rows in families[:3]] == [
        [("good", "100%")],
        [("poor", "25%"), ("poor-tuned", "95%")],
        [("files", "100%")],
    ]
    mark, markdown = report.na_marks["It cannot."], to_markdown(report)
    assert markdown.startswith("# test\n\n## Which tool to use\n")
    assert "| files | 100% (by file) |" in markdown
    assert f"| idle | {mark} |\n| lazy | {mark} |" in markdown
    assert (markdown.count(f"- {mark}: It cannot."), markdown.count("n/a (")) == (1, 0)


@pytest.mark.parametrize(
    ("jobs", "backends", "shown"),
    [(1, 3, "tool-2"), (3, 20, "runner-up  "), (12, 2, "? Not surely"), (40, 2, "more choices.")],
)
def test_the_terminal_gives_as_much_as_fits(bench, jobs, backends, shown):
    for job in range(jobs):
        for number in range(backends):
            name = f"tool-{number}" if backends == 3 else f"工具-{'long-' * 12}{number}"
            bench.cell(name, answers(10 + number, cases=1), scenario=f"s{job}")
        bench.cell(f"broken-{job}", state="failed", reason=f"{job} " * 200, scenario=f"s{job}")
    text = "\n".join(printed(bench.report(NO_TABLES)))
    assert shown in text
    assert "Failed: broken-0" in text


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (0.0674, "ms", "0.07 ms"),
        (2.0, "ms", "2.0 ms"),
        (16.9, "ms", "17 ms"),
        (999.0, "ms", "1.0 s"),
        (123_456.0, "ms", "120 s"),
        (3.0, "integer", "3"),
        (1_234.0, "integer", "1,200"),
        (0.998, "percent", "99.8%"),
        (5.93, "times", "5.9×"),
    ],
)
def test_a_rough_figure_has_two_digits_but_never_rounds_up_to_all(value, style, text):
    assert formats.rough(value, style) == text
