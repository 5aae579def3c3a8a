"""Changes under a running tool, from a spec to a verified report."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from project import ALPHA, FILES, FINDER, Project

from runner.audit.verification import check_samples
from runner.cases.source.touch import other_files, renamed
from runner.execute.drive import freshness
from runner.execute.schedule import backend_session
from runner.load.loader import load_spec
from runner.record.writing import write_record
from runner.spec.change import CHANGE_STEPS
from runner.spec.text import SpecError
from runner.store.database import FILE_NAME
from runner.store.reader import open_results
from runner.store.writer import open_store

PROGRAMS = Path(__file__).parents[1] / "programs"
CHANGES = {"setup": ["index", "start"], "cases": {"generate": "changes"}, "patience": 0.05}
DELAY_MS = 100


def follower(project, habit):
    return project.server_backend(
        server={"run": ["{{ python }}", "-S", str(PROGRAMS / "follower.py"), habit]},
        tasks={"index": {"na": "none"}},
    )


def language_server(project, glob):
    run = ["{{ python }}", "-S", str(PROGRAMS / "language_server.py"), f"watches={glob}"]
    find = {"call": "workspace/symbol", "args": {"query": "{{ case.symbol }}"}}
    return project.command_backend(
        server={"speaks": "lsp", "run": run}, tasks={"index": {"na": "none"}, "find": find}
    )


def measure(project):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(freshness, "_LEAST_GAP_SECONDS", 0)
        project.run()


def samples(project, backend, scenario="ask"):
    with open_results(project.out) as results:
        return {each.case: each for each in results.samples((scenario, "small", backend))}


def scores(project, backend, name, scenario="ask"):
    own = samples(project, backend, scenario)
    return [own[step].scores.get(name) for step in CHANGE_STEPS]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("freshness"))
    backends = {
        "scan": project.command_backend(tasks={"index": {"na": "none"}}),
        "stored": project.command_backend(),
        "clueless": project.command_backend(tasks={"index": {"run": [*FINDER, "index", "nothing"]}}),
        "late": follower(project, f"late:{DELAY_MS / 1000}"),
        **{habit: follower(project, habit) for habit in ("never", "once", "errs", "chokes", "dies")},
        "told": language_server(project, "**/*.{py,pyi}"),
        "untold": language_server(project, "**/*.md"),
    }
    usual = {"measure": ["find"], "warmup": 0, "runs": 1, **CHANGES}
    scenarios = {
        "ask": usual,
        "patient": {**usual, "patience": 60},
        "updated": {**usual, "before_each": ["index"]},
    }
    matrix = [
        {"scenarios": [scenario], "repos": ["small"], "backends": names}
        for scenario, names in (
            ("ask", [name for name in backends if name != "late"]),
            ("patient", ["late", "scan"]),
            ("updated", ["stored"]),
        )
    ]
    table = {
        "where": {"scenario": "ask"},
        "rows": ["backend"],
        "values": [{"metric": "ready_ms"}, {"metric": "stale"}],
    }
    project.write(backends, scenarios=scenarios, matrix=matrix, reports=[{"title": "Fresh", "table": table}])
    measure(project)
    return project


@pytest.mark.parametrize("backend", ["scan", "told", "errs"])
def test_a_tool_that_reads_anew_or_is_told_is_never_stale(run, backend):
    assert scores(run, backend, "stale") == scores(run, backend, "never") == [0] * 4
    assert all(scores(run, backend, "ready_ms"))
    assert run.cell(backend).state == "done"


@pytest.mark.parametrize("backend", ["stored", "never", "untold"])
def test_never_is_a_result_with_dead_paths_and_no_time(run, backend):
    assert scores(run, backend, "stale") == scores(run, backend, "never") == [1] * 4
    assert scores(run, backend, "dead_paths") == [0, 1, 1, 0]
    assert scores(run, backend, "ready_ms") == [None] * 4
    assert {(each.status, each.accepted) for each in samples(run, backend).values()} == {("ok", False)}
    assert run.cell(backend).state == "done"


def test_a_server_is_asked_up_to_the_limit_and_a_command_once(run):
    assert {len(each.checks) for each in samples(run, "stored").values()} == {3}
    assert all(each.checks[-1].waited_ms >= 50 for each in samples(run, "never").values())


def test_the_time_runs_from_the_change_to_the_first_right_answer(run):
    assert scores(run, "late", "stale", "patient") == [1] * 4
    assert scores(run, "late", "dead_paths", "patient") == [0, 1, 1, 0]
    for sample in samples(run, "late", "patient").values():
        *stale, right = sample.checks[2:]
        assert sample.accepted
        assert not any(each.accepted for each in stale)
        assert sample.scores["ready_ms"] == right.waited_ms + right.wall_ms >= DELAY_MS


def test_each_change_asks_for_its_own_answer(run):
    own = samples(run, "scan")
    (touched,) = own["edit"].paths
    assert own["delete"].paths == ()
    assert own["rename"].paths == (touched.replace(".py", "_moved.py"),)
    assert {touched, *own["switch"].paths} == {"src/alpha.py", "src/beta.py"}
    files = (path for path in run.repo.rglob("*") if path.is_file())
    assert {path.relative_to(run.repo).as_posix(): path.read_text() for path in files} == FILES


def test_a_tool_that_misses_the_undoing_is_set_up_anew(run):
    assert scores(run, "once", "never") == [0] * 4


def test_an_update_after_the_change_counts_in_the_time(run):
    for sample in samples(run, "stored", "updated").values():
        assert sample.accepted
        assert sample.scores["ready_ms"] > sample.wall_ms + 1


def test_silence_from_a_tool_that_never_knew_the_name_is_no_answer_to_a_deletion(run):
    deleted = samples(run, "clueless")["delete"]
    assert deleted.checks[-1].accepted
    assert (deleted.accepted, "stale" in deleted.scores) == (False, False)
    assert "wrong before the change" in deleted.reason


def test_errors_after_a_change_are_a_result_and_a_crash_is_a_failure(run):
    assert scores(run, "chokes", "never") == [1] * 4
    assert (run.cell("chokes").state, run.cell("dies").state) == ("done", "failed")
    assert all(each.checks[0].accepted for each in samples(run, "dies").values())


def test_the_report_says_who_keeps_up_and_can_be_verified(run):
    assert run.cli("report", run.out).returncode == 0
    report = (run.out / "report.md").read_text()
    assert "Stale at first, but caught up with every change: late (" in report
    never = report.partition("Never caught up, within the limit: ")[2].partition(".")[0]
    assert set(never.replace(" and ", ", ").split(", ")) == {"stored", "never", "chokes", "untold"}
    assert "| stored | never" in report
    assert "| clueless | wrong answer" in report
    verified = run.cli("verify", run.out)
    assert verified.returncode == 0, verified.stdout


def test_its_record_can_be_verified(run, tmp_path):
    with open_results(run.out) as results:
        write_record(results, tmp_path)
    with open_results(tmp_path) as record:
        checked = check_samples(record)
    assert checked.differences == []
    assert checked.needing_replies.total() < checked.samples / 2


def test_verify_notices_a_never_that_was_made_right(run, tmp_path):
    forged = shutil.copytree(run.out, tmp_path / "forged")
    seq = samples(run, "chokes")["delete"].seq
    with closing(sqlite3.connect(forged / FILE_NAME)) as database, database:
        database.execute("update samples set accepted = 1 where seq = ?", [seq])
    with open_results(forged) as results:
        (difference,) = check_samples(results).differences
    assert difference.startswith(f"sample {seq} ")


def test_the_shipped_scenario_asks_any_backend_and_no_blind_control_passes(project):
    controls = ["blind-nothing", "blind-newest", "blind-every-file"]
    own = project.command_backend()
    own["tasks"] = {"search-text": own["tasks"]["find"]}
    project.write(
        {"mine": own},
        include=["builtin:scenarios.yaml"],
        matrix=[{"scenarios": ["freshness"], "repos": ["small"], "backends": ["mine", *controls]}],
    )
    project.path.write_text(project.path.read_text().replace("  index: {}\n", ""))
    measure(project)
    right = {
        name: sum(each.accepted for each in samples(project, name, "freshness").values())
        for name in ("mine", *controls)
    }
    assert right == {"mine": 4, **dict.fromkeys(controls, 0)}


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"setup": ["touch"]}, 'the step "touch" would disturb'),
        ({"before_each": ["reset"]}, 'the step "reset" would disturb'),
        ({"verify": ["find"]}, 'remove "verify"'),
        ({"cases": [{"generate": "changes"}, ALPHA]}, "no other cases"),
        ({"measure": [{"task": "find", "with": {"query": "x"}}]}, 'remove "with"'),
        ({"cases": {"generate": "changes", "steps": ["renmae"]}}, "rename"),
        ({"cases": {"generate": "queries", "steps": ["edit"]}}, '"steps" is for "generate: changes"'),
    ],
)
def test_a_scenario_that_would_spoil_its_changes_is_refused(project, scenario, message):
    project.write({"one": project.command_backend()}, {**CHANGES, **scenario})
    with pytest.raises(SpecError, match=message):
        load_spec(project.path)


def test_a_task_is_asked_as_the_first_that_a_backend_can_do(project):
    backends = {
        "first": project.command_backend(),
        "second": project.command_backend(tasks={"find": {"na": "no"}}),
        "own": project.command_backend(tasks={"edit": {"na": "its own word"}}),
    }
    project.write(backends, {"measure": ["edit"]}, tasks={"edit": {"asked_as": ["find", "index"]}})
    first, second, own = load_spec(project.path).backends.values()
    assert (first.action("edit"), second.action("edit")) == (first.action("find"), second.action("index"))
    assert own.na_reason("edit") == "its own word"
    project.write(backends, tasks={"edit": {"asked_as": ["fnid"]}})
    with pytest.raises(SpecError, match='did you mean "find"'):
        load_spec(project.path)


def test_a_renamed_rust_file_stays_in_its_crate_and_one_file_has_no_switch(project):
    assert renamed("src/walk.rs") == "src/walk/mod.rs"
    assert other_files(project.repo, ["src/alpha.py", "notes.md"], "python", "src/alpha.py") == ()


def test_a_long_wait_is_saved_at_once_so_that_a_resume_keeps_it(project, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(backend_session, "SLOW_SECONDS", 0.05)
    monkeypatch.setattr(backend_session.BackendSession, "end_session", interrupt)
    edit = {"cases": {"generate": "changes", "steps": ["edit"]}}
    project.write({"never": follower(project, "never")}, {**CHANGES, **edit})
    with pytest.raises(KeyboardInterrupt):
        measure(project)
    with open_store(project.out) as store:
        assert store.resume_session(("ask", "small", "never"), 1) == {("find", "edit", 1)}
