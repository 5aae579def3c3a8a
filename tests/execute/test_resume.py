"""The same folder again: what is kept, and what is measured anew."""

import re
import resource
import signal
from collections import Counter

import psutil
import pytest
from project import ALPHA, BETA, FINDER, only, wait_until

from runner.store.reader import open_results


def askers(project):
    return {line.split()[0] for line in project.log()}


@pytest.fixture
def done(project):
    """Two backends, already measured."""
    project.backends = {"a": project.command_backend(), "b": project.server_backend()}
    project.write(project.backends)
    project.before = project.run()
    assert askers(project) == {"a", "b"}
    return project


def test_editing_prose_reruns_nothing(done):
    done.backends["a"].update(about="New words.", caveat="More words.")
    done.backends["a"]["tasks"]["find"].update(caveat="And more.", traits={"case": "sensitive"})
    scenario = {"about": "Words.", "cases": [{**ALPHA, "note": "Words."}]}
    done.write(done.backends, scenario, tasks={"find": {"about": "Words."}}, title="Words")
    assert done.run() == done.before
    assert done.log() == []
    with open_results(done.out) as results:
        assert results.spec.backends["a"].caveat == "More words."


@pytest.mark.parametrize(
    "change",
    [
        lambda backend: backend["tasks"]["find"].update(run=[*FINDER, "find", "{{ case.query | lower }}"]),
        lambda backend: backend["tasks"]["find"].update(empty_if="^nothing"),
        lambda backend: backend["env"].update(MODE="other"),
    ],
)
def test_changing_a_backend_reruns_only_it(done, change):
    change(done.backends["a"])
    done.write(done.backends)
    found = done.run()
    assert askers(done) == {"a"}
    assert (len(found), only(found, backend="b")) == (2, only(done.before, backend="b"))


def test_a_task_that_the_scenario_does_not_use_reruns_nothing(done):
    done.backends["a"]["tasks"]["index"] = {"run": ["other"]}
    done.write(done.backends)
    assert done.run() == done.before


def test_a_new_version_or_an_edited_script_reruns_its_backend(project):
    version, script = project.folder / "version", project.folder / "tool.py"
    version.write_text("1")
    script.write_text("print('src/alpha.py')")
    find = {"run": ["{{ python }}", "{{ here }}/tool.py"]}
    project.write(
        {"a": project.command_backend(version={"run": ["cat", str(version)]}, tasks={"find": find})}
    )
    (first,) = project.run()
    version.write_text("2")
    (second,) = project.run()
    script.write_text("print('src/beta.py')")
    (third,) = project.run()
    assert [(row["seq"], row["version"], row["grade"]) for row in (first, second, third)] == [
        (1, "1", "exact"), (2, "2", "exact"), (3, "2", "wrong"),
    ]  # fmt: skip


def test_a_changed_case_repo_or_flag_reruns_all(done):
    done.write(done.backends, {"cases": [BETA]})
    assert {row["case"] for row in done.run()} == {"beta"}
    (done.repo / "src/beta.py").write_text("")
    assert {row["grade"] for row in done.run()} == {"empty"}
    assert len(done.run(runs=2)) == 4


def test_a_new_competitor_runs_alone_and_is_not_taken_as_interleaved(done):
    done.write({**done.backends, "c": done.command_backend()})
    found = done.run()
    assert askers(done) == {"c"}
    assert found[:2] == done.before
    assert found[0]["batch"] == found[1]["batch"] != found[2]["batch"]


def test_fresh_reruns_what_is_selected(done):
    assert len(done.run(fresh=True, backends=("b",))) == 2
    assert askers(done) == {"b"}


def test_a_backend_taken_out_of_the_spec_is_hidden_and_not_lost(done):
    done.write({"a": done.backends["a"]})
    assert {row["backend"] for row in done.run()} == {"a"}
    done.write(done.backends)
    assert done.run() == done.before


def test_a_stale_cell_that_was_not_selected_is_not_reported(done):
    done.write(done.backends, {"cases": [BETA]})
    assert [(row["backend"], row["case"]) for row in done.run(backends=("a",))] == [("a", "beta")]


def test_a_repo_that_has_gone_does_not_cost_the_results(done):
    done.repo.rename(done.folder / "moved")
    assert done.run() == done.before
    assert "from an earlier run" in done.remarks("a")[0]
    (done.folder / "moved").rename(done.repo)
    assert (done.run(), [each.kind for each in done.cell("a").remarks_but("passable-blind")]) == (
        done.before,
        ["kept"],
    )


def test_a_resumed_run_says_why_it_measures_again(project, capsys):
    backends = {name: project.command_backend() for name in "ab"}
    project.write(backends)
    project.run()

    def said(**flags):
        capsys.readouterr()
        project.run(**flags)
        return re.findall(r"small: (.*) is measured again, as (.*)", capsys.readouterr().err)

    assert said() == said(fresh=True) == []
    project.write(backends | {"b": project.command_backend(env={"NEW": "1"})})
    assert said() == [("b", "the spec now defines it, its task or its scenario in another way")]
    (project.repo / "notes.md").write_text("Other notes.")
    assert said() == [("each of a, b", "the repo's content has changed")]
    assert said(runs=2) == [("each of a, b", "other runs or sessions are asked for")]


def test_a_failed_cell_is_retried(project):
    flag = project.folder / "broken"
    flag.touch()
    project.write(
        {"a": project.command_backend(env={"BROKEN_WHILE": str(flag)}), "b": project.command_backend()}
    )
    assert only(project.run(), backend="a")[0]["status"] == "error"
    flag.unlink()
    project.log()
    assert [row["status"] for row in project.run()] == ["ok", "ok"]
    assert askers(project) == {"a"}


def test_a_cell_that_works_at_a_later_attempt_keeps_word_of_its_failure(project):
    flag = project.folder / "broken"
    flag.touch()
    project.write({"a": project.command_backend(env={"BROKEN_WHILE": str(flag)})})

    def remarks_after_a_run(**flags):
        project.run(**flags)
        return project.remarks("a")

    assert remarks_after_a_run() == remarks_after_a_run() == []
    flag.unlink()
    failure = (
        "it was measured again after an attempt that failed: the command exited with code 3: my last words"
    )
    assert remarks_after_a_run() == remarks_after_a_run()[:1] == [failure]
    assert remarks_after_a_run(fresh=True) == []


def test_runs_for_one_scenario_are_not_stored_as_those_of_another(project):
    ask = {"measure": ["find"], "cases": [ALPHA], "warmup": 0, "runs": 1}
    project.write({"a": project.command_backend()}, scenarios={"first": ask, "second": ask})
    project.run()
    project.run(scenarios=("second",), runs=3, sessions=2)
    with open_results(project.out) as results:
        stored = {
            name[0]: (scenario.runs, scenario.sessions)
            for name, cell in results.cells.items()
            for scenario in [results.spec_of(cell).scenarios[cell.scenario]]
        }
    assert stored == {"first": (1, 1), "second": (3, 2)}


def assert_whole(found, backends, sessions, runs):
    counts = Counter((row["backend"], row["session"], row["warmup"], row["run"]) for row in found)
    turns = [(True, 1), *((False, run) for run in range(1, runs + 1))]
    assert counts == {
        (name, session, *turn): 1 for name in backends for session in sessions for turn in turns
    }


@pytest.mark.parametrize(
    "ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name
)
def test_a_run_ended_in_mid_session_leaves_no_process_and_resumes_whole(project, ending):
    scenario = {
        "setup": ["start"],
        "cases": [{"id": "nap", "query": "nap:0.1"}],
        "warmup": 1,
        "runs": 8,
        "sessions": 2,
    }
    project.write({"a": project.command_backend(), "b": project.server_backend()}, scenario)
    process = project.start(project.path, "--out", project.out)
    wait_until(lambda: sum("find" in line for line in project.peek()) > 2 * 9 + 3)
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(ending)
    stderr = process.communicate()[1]
    if ending != signal.SIGKILL:
        assert (process.returncode, "Traceback" in stderr) == (130, False)
    wait_until(
        lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in family)
    )
    saved = only(project.rows(), session=1)
    assert_whole(saved, "ab", [1], 8)
    assert project.cell("a").state == "running"
    found = project.run()
    assert_whole(found, "ab", [1, 2], 8)
    assert only(found, session=1) == saved


def test_slow_samples_are_not_taken_twice(project):
    project.write(
        {"a": project.command_backend()}, {"cases": [{"id": "nap", "query": "nap:1"}], "warmup": 1, "runs": 3}
    )
    process = project.start(project.path, "--out", project.out)
    wait_until(lambda: len(project.peek()) == 4)
    process.kill()
    process.communicate()
    saved = only(project.rows(), warmup=False)
    found = project.run()
    assert_whole(found, "a", [1], 3)
    assert len(saved) >= 2
    assert found[: len(saved)] == saved


def test_a_full_disk_is_named_and_the_run_resumes(project):
    noise = {"run": ["{{ python }}", "-S", "-c", "import os; print(os.urandom(50_000).hex())"]}
    project.write(
        {"a": project.command_backend(tasks={"find": noise})}, {"warmup": 1, "runs": 4, "sessions": 6}
    )

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    stopped = project.cli(project.path, "--out", project.out, preexec_fn=small_disk)
    assert stopped.returncode == 1
    assert "could not be written" in stopped.stderr
    assert 0 < len(project.rows()) < 30
    assert_whole(project.run(), "a", range(1, 7), 4)


def test_two_runs_may_share_a_cache_but_not_a_folder(project):
    gate = project.folder / "gate"
    wait = f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.02)\nprint(*os.listdir('src'))"
    tasks = {"index": {"run": [*FINDER, "log", "waiting"]}, "find": {"run": ["{{ python }}", "-c", wait]}}
    project.write({"a": project.command_backend(tasks=tasks)}, {"setup": ["index"]})
    both = [project.start(project.path, "--out", folder) for folder in ("out", "other")]
    wait_until(lambda: len(project.peek()) == 2)
    refused = project.cli(project.path, "--out", "out")
    gate.touch()
    assert (refused.returncode, "another bench-run is writing here" in refused.stderr) == (2, True)
    assert [(process.communicate(), process.returncode)[1] for process in both] == [0, 0]
    assert "alpha.py" in project.rows()[0]["reply"]


def test_a_tool_that_has_broken_since_is_a_failure_and_not_a_kept_result(project):
    version = project.folder / "version"
    version.write_text("1")
    project.write({"a": project.command_backend(version={"run": ["cat", str(version)]})})
    project.run()
    version.unlink()
    assert [row["status"] for row in project.run()] == ["error"]


@pytest.mark.parametrize(
    ("edited", "reruns"), [("data", True), ("lib.py", True), ("other.py", False), ("out.log", False)]
)
def test_the_files_that_a_cell_reads_rerun_it_and_those_that_it_writes_do_not(project, edited, reruns):
    files = {
        "main.py": "import sys, lib\nopen(sys.argv[2], 'a').write('x')",
        "lib.py": "",
        "other.py": "",
        "data": "",
        "out.log": "",
    }
    for name, text in files.items():
        (project.folder / name).write_text(text)
    find = {"run": ["{{ python }}", "-B", "{{ here }}/main.py", "{{ here }}/data", "{{ here }}/out.log"]}
    project.write({"a": project.command_backend(tasks={"find": find})})
    before = project.run()
    (project.folder / edited).write_text("# edited")
    assert (project.run() != before) == reruns


def test_a_repo_that_is_edited_during_a_run_is_the_same_for_every_backend(project):
    vandal = ["sh", "-c", f"cat notes.md; echo edited >> {project.repo}/notes.md"]
    backends = {name: project.command_backend(tasks={"find": {"run": vandal}}) for name in "ab"}
    project.write(backends, {"before_each": ["reset"], "runs": 2})
    assert [row["reply"].strip() for row in project.run()] == ["Some notes."] * 4
    assert {row["reply"].count("edited") for row in project.run()} == {4}
    assert list(project.cache.root.glob("work/*")) == []
