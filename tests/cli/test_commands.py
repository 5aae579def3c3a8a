import csv
import io
import json
import os
import pty
import re
import sqlite3

import pytest
from project import ALPHA, BETA

CONTRACT = (
    "scenario repo backend task case session run warmup seq status reason grade "
    "wall_ms cpu_ms peak_rss_bytes reply_bytes artifact_bytes"
)


def test_a_run_writes_a_report_that_report_draws_again_and_export_agrees(project):
    backends = {
        "right": project.command_backend(),
        "idle": project.command_backend(tasks={"find": {"na": "Never."}}),
    }
    backends["wrong"] = project.server_backend(tasks={"find": {"call": "find", "args": {"query": "notes"}}})
    project.write(backends, {"cases": [{**ALPHA, "id": "=1+1"}]}, name="my/spec")
    ran = project.cli("spec.yaml", "--runs", 2)
    folder = project.folder / "results" / "my-spec"
    report = (folder / "report.md").read_text()
    assert ran.returncode == 0
    assert all(words in report for words in ("wrong answer", ": Never."))
    assert ["use", "right", "100%"] in [line.split()[:3] for line in ran.stdout.splitlines()]
    assert "[1/1] ask on small" in ran.stderr
    assert "\x1b" not in ran.stdout + ran.stderr

    (folder / "report.md").unlink()
    project.path.unlink()
    assert project.cli("report", folder).returncode == 0
    assert (folder / "report.md").read_text() == report

    rows = [
        json.loads(line) for line in project.cli("export", folder, "--format", "jsonl").stdout.splitlines()
    ]
    table = list(csv.DictReader(io.StringIO(project.cli("export", folder, "--format", "csv").stdout)))
    assert all(row.keys() >= set(CONTRACT.split()) for row in rows + table)
    assert [row["seq"] for row in rows] == [1, 2, 3, 4, None]
    assert [(row["case"], row["warmup"]) for row in (rows[0], table[0])] == [
        ("=1+1", False),
        ("'=1+1", "false"),
    ]
    assert (rows[4]["wall_ms"], table[4]["wall_ms"], table[4]["status"]) == (None, "", "na")


def test_a_failed_cell_exits_1_and_the_report_is_still_written(project):
    project.write({"a": project.command_backend()}, {"cases": [{"id": "crash", "query": "crash"}]})
    assert project.cli("--out", "out", "spec.yaml").returncode == 1
    assert "failed (" in (project.out / "report.md").read_text()


@pytest.mark.parametrize("command", [["validate"], ["plan"], []])
def test_a_faulty_spec_exits_2_before_anything_runs(project, command):
    project.write({"a": project.command_backend()}, {"rnus": 1})
    result = project.cli(*command, "spec.yaml")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("spec.yaml:")
    assert sorted(os.listdir(project.folder)) == ["repo", "spec.yaml"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["spec.yaml", "--backend", "aa"], 'unknown backend "aa"; did you mean "a"?'),
        (["spec.yaml", "--repo", "small=nowhere"], '"nowhere" is not a folder'),
        (["spec.yaml", "--runs", "0"], "--runs"),
        (["spec.yaml", "--out", "spec.yaml"], "cannot hold results"),
        (["valdate", "spec.yaml"], 'did you mean "validate"?'),
        (["gone.yaml"], "no such file"),
        (["repo"], "Is a directory"),
        (["builtin:backends.yaml"], 'no "matrix"'),
        (["report", "repo"], "no results.sqlite here"),
    ],
)
def test_bad_usage_exits_2_with_advice(project, arguments, message):
    project.write({"a": project.command_backend()})
    result = project.cli(*arguments)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


def test_results_of_a_later_format_or_of_another_program_are_left_alone(project):
    project.write({"a": project.command_backend()})
    project.run()
    file = project.out / "results.sqlite"
    with sqlite3.connect(file) as connection:
        connection.execute("UPDATE spec SET record = '[]'")
    assert "a record is damaged" in project.cli("report", "out").stderr
    with sqlite3.connect(file) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "upgrade bench-run" in project.cli("export", "out").stderr
    file.write_text("my own notes, which are long enough to be taken for a header. " * 3)
    assert project.cli("spec.yaml", "--out", "out").returncode == 2
    assert file.read_text().startswith("my own notes")


def test_plan_shows_commands_reasons_and_what_is_pending_without_running_anything(project):
    repos = {"small": {"source": {"path": "repo"}}, "far": {"source": {"git": "nowhere", "commit": "a" * 40}}}
    project.write(
        {"a": project.command_backend(), "b": project.server_backend()},
        {"cases": [ALPHA, {**BETA, "repo": "far"}]},
        repos=repos,
        not_applicable=[
            {"when": "backend.name == 'b' and repo.files > 1", "reason": "{{ repo.files }} files"}
        ],
        matrix=[{"scenarios": ["ask"], "repos": ["small", "far"], "backends": ["a", "b"]}],
    )
    cells = json.loads(project.cli("plan", "spec.yaml", "--json").stdout)
    assert [(cell["repo"], cell["backend"], cell["status"], cell["cases"]) for cell in cells] == [
        ("small", "a", "run", ["alpha"]),
        ("small", "b", "na", []),
        ("far", "a", "run", ["alpha", "beta"]),
        ("far", "b", "pending", ["alpha", "beta"]),
    ]
    text = project.cli("plan", "spec.yaml").stdout
    assert "ask / small / b: n/a (3 files)" in text
    assert 'find [beta]: find {"query": "beta_two"}' in text
    assert sorted(os.listdir(project.folder)) == ["repo", "spec.yaml"]


def test_exported_cases_load_again_as_the_same_cases(project):
    step = {"task": "find", "with": {"query": "{{ case.symbol }}"}}
    project.write({"a": project.command_backend()}, {"measure": [step], "cases": {"generate": "symbols"}})
    generated = project.run()
    (project.folder / "key.yaml").write_text(project.cli("cases", "spec.yaml").stdout)
    project.write({"a": project.command_backend()}, {"measure": [step], "cases": "key.yaml"})
    assert len(generated) == 3
    assert project.run() == generated


def test_a_terminal_gets_a_live_line_with_the_time_left(project, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    project.write(
        {"a": project.command_backend()}, {"cases": [{"id": "nap", "query": "nap:0.25"}], "runs": 3}
    )
    ours, theirs = pty.openpty()
    process = project.start("spec.yaml", stderr=theirs)
    os.close(theirs)
    screen = b""
    with open(ours, "rb", buffering=0) as terminal:
        while b"Report:" not in screen:
            screen += terminal.read(4096)
        process.communicate()
    assert b" left" in screen
    assert b"\x1b[2K" in screen


def test_cache_shows_and_frees_what_is_on_disk(project):
    for key in ("first thing", "second thing"):
        project.cache.entry("repos", key, lambda folder: (folder / "file").write_text("x" * 5000))
    assert "5.0 kB" in project.cli("cache").stdout
    project.cli("cache", "--free", "first")
    assert [entry.label for entry in project.cache.entries()] == ["second thing"]
    project.cli("cache", "--clear")
    assert project.cache.entries() == ()


def test_a_run_outlives_its_readers_and_a_locale_that_is_not_utf8(project, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    (project.repo / "é.py").write_text("")
    find = {"run": ["echo", "é.py"]}
    project.write(
        {"a": project.command_backend(tasks={"find": find})},
        {"cases": [{**ALPHA, "expect": {"files": ["é.py"]}}]},
    )
    process = project.start("spec.yaml", "--out", "out", preexec_fn=lambda: os.close(1))
    process.stderr.close()
    assert process.wait() == 0
    assert project.rows()[0]["grade"] == "exact"


def test_paths_that_cannot_be_used_are_named(project):
    (project.folder / "loop.yaml").symlink_to("loop.yaml")
    assert "symbolic links" in project.cli("validate", "loop.yaml").stderr
    assert "is not UTF-8" in project.cli(os.fsdecode(b"s\xff.yaml")).stderr


def test_a_build_that_cannot_be_verified_does_not_rank(project):
    unchecked = {**project.command_backend(), "tasks": {"index": {"run": ["true"]}}}
    table = {"rows": ["backend"], "values": [{"label": "time"}, {"statistic": "rank"}]}
    backends = {"noop": unchecked, "a": project.command_backend(), "b": project.command_backend()}
    project.write(backends, {"measure": ["index"], "verify": ["find"], "runs": 3}, reports=[{"table": table}])
    project.cli("spec.yaml", "--out", "out")
    report = (project.out / "report.md").read_text()
    mark = re.search(r"\| noop \| [\d.]+ ms \(unverified.*\| (n/a\S+) \|", report)[1]
    assert f"- {mark}: unverified" in report
    assert "**noop**" not in report
