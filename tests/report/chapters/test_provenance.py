"""A folder that several commands filled reports each cell as its own command measured it."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stores import RUN, calls

from runner.report import cell_lists
from runner.report.files import draw_report, report_text
from runner.report.wording import word
from runner.spec.backend import Install, VersionProbe
from runner.spec.text import Template
from runner.store.reader import open_results

FIVE = Path(__file__).parents[2] / "released" / "five-commands"
REPEATS = {
    "plain, dressed on small (ask)": (3, 1),
    "server, structured on small (ask)": (2, 2),
    "plain, server on second (ask)": (1, 1),
    "dressed, structured on second (ask)": (2, 1),
}


def chapters(folder):
    with open_results(folder) as results:
        report = draw_report(results)
    return {chapter.title: chapter for chapter in (*report.appendix, *report.methodology)}


def rows(chapter):
    worded = word(chapter.grids[0])
    return [dict(zip(worded.headings, line, strict=True)) for line in worded.lines]


def counted(number, noun):
    return f"{number} {noun}{'s' * (number != 1)}"


@pytest.mark.parametrize("written_by", ["the release", "today's code"])
def test_five_commands(project, written_by):
    shutil.rmtree(project.repo)
    shutil.copytree(FIVE, project.folder, dirs_exist_ok=True)
    if written_by == "today's code":
        shutil.rmtree(project.out)
        other = {"second": project.folder / "other"}
        project.run(scenarios=("build",))
        for flags in (
            {"repos": ("small",), "backends": ("plain", "dressed"), "runs": 3},
            {"repos": ("small",), "backends": ("server", "structured"), "sessions": 2},
            {"repo_paths": other, "backends": ("plain", "server"), "runs": 1},
            {"repos": ("second",), "backends": ("dressed", "structured")},
        ):
            project.run(scenarios=("ask",), **flags)
    said = chapters(project.out)
    build, ask = said["Scenarios"].points
    assert build.startswith("build: 0 warm-ups and 2 runs, in 1 session.")
    steps = {row["holds for"]: row["repeats"] for row in rows(said["Steps and repeats"])}
    for cells, (runs, sessions) in REPEATS.items():
        assert f"For {cells}: 1 warm-up and {counted(runs, 'run')}, in {counted(sessions, 'session')}." in ask
        assert steps[cells] == f"1 warm-up, {counted(runs, 'run')}, {counted(sessions, 'session')}"
    assert said["Where the repos come from"].points == (
        "small: path .../repo.",
        "second: For plain, server on second (ask): path .../other.",
        "second: For dressed, structured on second (ask): path .../repo.",
    )
    assert [(row["source"], row["holds for"]) for row in rows(said["Repos"])][1:] == [
        ("path: .../other", "plain, server on second (ask)"),
        ("path: .../repo", "dressed, structured on second (ask)"),
    ]


def test_each_released_command_is_given_with_its_cells():
    lines = (FIVE / "commands.txt").read_text().splitlines()
    *commands, _digest = chapters(FIVE / "out")["Machine and command"].points
    for said, line, cells in zip(commands, lines, ("plain, server on small (build)", *REPEATS), strict=True):
        assert f"--out out {line} (bench-run 0.1.0," in said
        assert said.endswith(f"Its cells: {cells}.")


def test_a_program_flag_is_reported_for_its_own_cells_alone(project):
    tool = project.folder / "own-echo"
    tool.symlink_to(shutil.which("echo"))
    backend = {"version": {"run": ["echo", "1.0"]}, "tasks": {"find": {"run": ["echo", "src/alpha.py"]}}}
    project.write({"a": backend, "b": backend})
    project.run(backends=("a",), programs={"echo": tool})
    project.run(backends=("b",))
    said = chapters(project.out)
    assert [row["the user's own copy of"] for row in rows(said["Backends"])] == ["echo", ""]
    assert ["own-echo" in row["settings"] for row in rows(said["How each backend is set up"])] == [
        True,
        False,
    ]


@pytest.mark.parametrize("flag_is_last", [False, True])
def test_in_format_1_only_the_command_lines_know_the_programs(bench, flag_is_last):
    flagged = replace(RUN, id=1 + flag_is_last, command=("bench-run", "s.yaml", "--program=ask=bin/mine"))
    plain = replace(RUN, id=2 - flag_is_last)
    stored = {"programs": {"ask": Template("mine")}} if flag_is_last else {"install": Install(pypi=("t==1",))}
    for name, run in (("own", flagged), ("installed", plain)):
        bench.cell(name, calls("a", 1), run=run.id, install_bytes=None if run is flagged else 5)
        bench.backends[name] = replace(
            bench.backends[name], version=VersionProbe((Template("ask"),)), **stored
        )
    bench.run, bench.more_runs = flagged, [plain]
    bench.write()
    own, installed = rows(chapters(bench.folder)["How each backend is set up"])
    assert (own["install"], own["settings"]) == ("supplied by the user", "ask is the program .../mine")
    assert installed["install"].startswith("installed from" if flag_is_last else "pypi: t==1")
    assert installed["settings"] == ""


def test_the_commit_is_in_both_files_and_the_packages_only_on_the_page(bench):
    bench.run = replace(RUN, runner_commit="c0ffee")
    bench.cell("x", calls("a", 1), packages=("tool==1.0", "needed==2.5"))
    bench.write()
    with open_results(bench.folder) as results:
        markdown, page = (report_text(results, kind) for kind in ("markdown", "html"))
    assert all("bench-run 0.1 at c0ffee" in text for text in (markdown, page))
    assert ("needed==2.5" in markdown, "needed==2.5" in page) == (False, True)
    assert rows(chapters(bench.folder)["Backends"])[0]["packages"] == "2"


def test_cells_that_never_ran_are_all_listed_and_not_described_as_measured(project):
    names = [f"b{number}" for number in range(8)]
    project.write(dict.fromkeys(names, project.command_backend()))
    project.run(backends=("b0",))
    said = chapters(project.out)
    assert said["Not measured"].points == (
        f"In the spec, but never run: {', '.join(names[1:])} on small (ask).",
    )
    assert said["Steps and repeats"].points == ("ask: It is put to b0 on small.",)


@settings(derandomize=True, max_examples=60)
@given(st.sets(st.tuples(*map(st.sampled_from, ("stu", "pqr", "abcd")))))
def test_a_list_of_cells_names_each_once_and_no_other(cells):
    named = []
    for block in cell_lists.blocks(sorted(cells)):
        backends, repos, scenarios = (
            part.split(", ") for part in block[:-1].replace(" (", " on ").split(" on ")
        )
        named += [
            (scenario, repo, backend) for scenario in scenarios for repo in repos for backend in backends
        ]
    assert sorted(named) == sorted(cells)
