"""Cases that are asked on commits of their own."""

import json
import sqlite3
from collections import Counter
from unittest import mock

import pytest
from commits import commit, git
from project import ALPHA, FINDER, only

import runner
from runner.audit.verification import check_samples
from runner.execute.schedule.backend_session import BackendSession
from runner.load.loader import load_spec
from runner.plan.matrix import Flags, make_plan
from runner.plan.preview import preview
from runner.store.reader import open_results


@pytest.fixture
def ids(project):
    """In each, `needle` lies in a file that no other commit has."""
    return [
        commit(project.repo, "move", {f"at{n}.py": "needle\n", **({f"at{n - 1}.py": None} if n else {})})
        for n in range(4)
    ]


def case(ids, number, name=None, **more):
    asked = {"query": "needle", "repo_commit": ids[number], "expect": {"files": [f"at{number}.py"]}}
    return {"id": name or f"c{number}", **asked, **more}


def write(project, cases, backend=None, scenario=None, **more):
    backends = {"a": backend or project.command_backend()}
    project.write(backends, {"setup": ["index"], "cases": cases, **(scenario or {})}, **more)


def shell(project, script):
    return project.command_backend(tasks={"index": {"run": ["sh", "-c", script, "sh", *FINDER]}})


def verified(project):
    with open_results(project.out) as results:
        outcome = check_samples(results)
    return outcome.differences + list(outcome.skipped)


def test_each_commit_is_built_once_and_its_samples_are_graded_by_its_files(project, ids):
    git(project.repo, "tag", "first", ids[0])
    cases = [case(ids, 0), case(ids, 1), case(ids, 0, "tag", repo_commit="first"), ALPHA]
    cases.append(case(ids, 1, "short", repo_commit=ids[1][:9]))
    write(project, cases, project.server_backend(), {"setup": ["index", "start"], "sessions": 2})
    (planned,) = preview(make_plan(load_spec(project.path), Flags()), project.cache)
    rows = project.run()
    asked_on = {"c0": ids[0], "tag": ids[0], "c1": ids[1], "short": ids[1], "alpha": ids[3]}
    assert Counter((row["case"], row["commit"], row["session"], row["grade"]) for row in rows) == Counter(
        (name, id_, session, "exact") for name, id_ in asked_on.items() for session in (1, 2)
    )
    log = Counter(project.log())
    assert (planned.commits, planned.builds, log["a index cold"], log["a serve"]) == (2, 3, 3, 6)
    assert (project.cell("a").state, project.remarks("a"), verified(project)) == ("done", [], [])
    project.run()
    assert project.log() == []
    assert git(project.repo, "status", "--porcelain") == ""

    with sqlite3.connect(project.out / "results.sqlite") as store:
        store.execute("""UPDATE samples SET "commit" = (SELECT "commit" FROM samples WHERE "case" = 'c1')""")
    assert any("c0" in each and "commit" in each for each in verified(project))


def test_a_copy_holds_nothing_later_and_only_one_commit_is_on_disk(project, ids):
    seen = project.folder / "seen"
    script = f'echo $(ls -A) $(find {project.cache.root} -name "at[012].py" | wc -l) >> {seen}'
    write(project, [case(ids, n) for n in range(3)], shell(project, script))
    assert {row["grade"] for row in project.run(budget=600)} == {"exact"}
    # The file is in the checkout and in the backend's copy of it.
    assert set(seen.read_text().splitlines()) == {f"at{n}.py notes.md src 2" for n in range(3)}


def test_a_resumed_run_builds_no_finished_commit_again(project, ids):
    write(project, [case(ids, n) for n in range(3)])
    with (
        mock.patch.object(BackendSession, "end_session", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        project.run()
    project.log()
    assert sorted((row["case"], row["grade"]) for row in project.run()) == [
        (f"c{n}", "exact") for n in range(3)
    ]
    assert project.log() == ["a index cold", "a find needle"]


def test_another_commit_is_measured_again(project, ids):
    write(project, [case(ids, 0)])
    project.run()
    write(project, [case(ids, 0, repo_commit=ids[1])])
    assert [(row["commit"], row["grade"]) for row in project.run()] == [(ids[1], "wrong")]


def test_a_build_that_fails_on_one_commit_fails_only_its_cases(project, ids):
    write(project, [case(ids, n) for n in range(3)], shell(project, 'test ! -e at1.py && "$@" index'))
    assert [(row["commit"], row["status"]) for row in project.run()] == list(
        zip(ids, ["ok", "error", "ok"], strict=False)
    )
    assert project.cell("a").state == "failed"


def test_a_build_that_keeps_failing_is_given_up(project, ids):
    write(project, [case(ids, n) for n in range(4)], shell(project, "false"))
    assert [row["status"] for row in project.run()] == ["error"] * 3
    assert "1 more calls were not made" in project.cell("a").reason


def test_a_scan_reads_the_commit_of_its_case(project, ids):
    cases = [{"id": str(n), "query": "needle", "repo_commit": ids[n]} for n in (0, 2)]
    write(project, cases, tasks={"find": {"scan": {"input": "query"}}})
    assert [(row["expect"]["files"], row["grade"]) for row in project.run()] == [
        (["at0.py"], "exact"),
        (["at2.py"], "exact"),
    ]


@pytest.mark.parametrize("name", ["f" * 40, "--output=x", "no such"])
def test_a_commit_that_is_nowhere_is_counted(project, ids, name):
    write(project, [case(ids, 0), case(ids, 1, repo_commit=name)])
    assert [row["case"] for row in project.run()] == ["c0"]
    assert f"1 case is left out, as small has no commit {name}" in project.remarks("a")[0]
    mapped(project, name)
    assert f'small has no commit "{name}"' in project.run()[0]["reason"]


def mapped(project, *commits):
    rows = "".join(f"needle,{name}\n" for name in commits)
    (project.folder / "cases.csv").write_text(f"query,base\n{rows}")
    write(project, {"file": "cases.csv", "fields": {"repo_commit": "base"}})


def test_a_repo_without_history_is_told_so(project):
    mapped(project, "abc1234")
    (row,) = project.run()
    assert row["status"] == "error"
    assert "the repo small has no git history" in row["reason"]


@pytest.mark.parametrize(("note", "has_history"), [("f" * 40, False), ("before the rewrite", True)])
def test_an_input_that_cannot_mean_a_commit_stays_a_note(project, note, has_history):
    if has_history:
        commit(project.repo, "start", {})
    write(project, [{**ALPHA, "repo_commit": note}])
    (row,) = project.run()
    assert (row["grade"], row["inputs"]["repo_commit"]) == ("exact", note)
    assert f'"repo_commit" ({note}) names no commit of small' in project.remarks("a")[0]


def test_choosing_a_case_does_not_turn_its_commit_into_a_note(project, ids):
    write(project, [case(ids, 0), case(ids, 1, repo_commit="typo")])
    assert 'small has no commit "typo"' in project.run(cases=("c1",))[0]["reason"]


def test_the_report_does_not_pass_the_pinned_commit_off_as_the_one_asked(project, ids):
    write(project, [case(ids, 0), case(ids, 1), case(ids, 3)])
    project.run()
    said = "but with 2 of 3 cases asked on 2 other commits"
    assert runner.open_results(project.out).report().count(said) == 2  # Under repos, and in the method.


def test_a_git_source_is_fetched_once_and_again_for_a_commit_that_it_lacks(project, ids):
    repos = {"small": {"source": {"git": project.repo.as_uri(), "commit": ids[1]}, "exclude": ["*.md"]}}
    write(project, [case(ids, 0), case(ids, 2)], repos=repos)
    assert {row["grade"] for row in project.run()} == {"exact"}
    ids.append(commit(project.repo, "move", {"at4.py": "needle\n", "at3.py": None, "more.md": "needle"}))
    write(project, [case(ids, 4)], repos=repos)
    assert [each.status for each in preview(make_plan(load_spec(project.path), Flags()), project.cache)] == [
        "pending"
    ]
    assert [(row["commit"], row["grade"]) for row in project.run()] == [(ids[4], "exact")]
    assert verified(project) == []
    assert Counter(each.kind for each in project.cache.entries() if each.kind != "work") == {
        "repo": 1,
        "history": 1,
    }


def test_a_folder_inside_a_clone_is_asked_as_that_folder_was(project):
    old = commit(project.repo, "add", {"src/old.py": "needle\n", "outside.py": "needle\n"})
    commit(project.repo, "remove", {"src/old.py": None})
    cases = [{"id": "old", "query": "needle", "repo_commit": old, "expect": {"files": ["old.py"]}}]
    write(project, cases, repos={"small": {"source": {"path": "repo/src"}}})
    assert [row["reply"].split() for row in only(project.run(), grade="exact")] == [["old.py"]]


def test_plan_says_how_many_builds(project, ids):
    write(project, [case(ids, 0), case(ids, 1), case(ids, 1, "again")])
    said = project.cli("plan", project.path, "--json")
    assert json.loads(said.stdout)[0]["builds"] == 2
    assert "make 2 builds in 1 cell" in said.stderr
