"""What the steps of a scenario do, seen from the tools' side."""

import json
import time
from itertools import groupby, pairwise

import pytest
from project import ALPHA, BETA, FILES, FINDER, only

ASK_TOUCHED = {"task": "find", "with": {"query": "{{ touch.symbol }}"}}


def python(code):
    return {"run": ["{{ python }}", "-S", "-c", code]}


def test_steps_run_in_order(project):
    hooks = {name: {"run": [*FINDER, "log", name]} for name in ("prepare", "each", "check")}
    steps = {"setup": ["prepare", "absent", "start"], "before_each": ["each"], "verify": ["check"]}
    project.write(
        {"a": project.server_backend(tasks=hooks)},
        {**steps, "warmup": 1, "runs": 1, "sessions": 2},
        tasks={name: {} for name in (*hooks, "absent")},
    )
    found = project.run()
    sample = ["a each", "a find alpha_one", "a check"]
    assert project.log() == ["a prepare", "a serve", *sample, *sample, "a serve", *sample, *sample]
    assert [(row["session"], row["warmup"], row["first"], row["run"]) for row in found] == [
        (1, True, True, 1), (1, False, False, 1), (2, True, True, 1), (2, False, False, 1),
    ]  # fmt: skip


@pytest.mark.parametrize("kind", ["command_backend", "server_backend"])
def test_every_reply_is_graded_and_kept(project, kind):
    cases = [
        ALPHA,
        {"id": "extra", "query": "AlphaThing", "expect": {"files": ["src/alpha.py"]}},
        {"id": "wrong", "query": "beta_two", "expect": {"files": ["src/alpha.py"]}},
        {"id": "all", "query": "everything", "expect": {"files": ["src/alpha.py"]}},
        {"id": "ungraded", "query": "notes"},
    ]
    project.write({"a": getattr(project, kind)()}, {"cases": cases}, tasks={"find": {"min_precision": 0.5}})
    found = {row["case"]: row for row in project.run()}
    assert {case: (row["status"], row["grade"], row["accepted"]) for case, row in found.items()} == {
        "alpha": ("ok", "exact", True),
        "extra": ("ok", "extra", True),
        "wrong": ("ok", "wrong", False),
        "all": ("ok", "extra", False),
        "ungraded": ("ok", None, True),
    }
    row = found["wrong"]
    assert "beta_two" in row["command"]
    assert (row["reply"].strip(), row["reply_bytes"]) == ("src/beta.py", len(row["reply"]))
    assert min(row["wall_ms"], row["peak_rss_bytes"]) > 0
    assert project.cell("a").state == "done"


def test_a_cases_text_reaches_the_tool_unchanged(project):
    query = '{{ home }} $(touch x) `y` "; é\n--z'
    tasks = {"echo": {"call": "echo", "args": {"q": "{{ case.query }}"}}}
    printer = {
        "run": ["{{ python }}", "-c", "import json, sys; print(json.dumps(sys.argv[1]))", "{{ case.query }}"]
    }
    project.write(
        {"a": project.server_backend(tasks=tasks), "b": project.command_backend(tasks={"echo": printer})},
        {"measure": ["echo"], "cases": [{"id": "odd", "query": query}]},
        tasks={"echo": {}},
    )
    assert {row["backend"]: json.loads(row["reply"]) for row in project.run()} == {
        "a": {"q": query},
        "b": query,
    }


def test_a_nonce_is_new_for_each_call(project):
    tasks = {"find": {"call": "echo", "args": {"n": "{{ nonce }}"}}}
    project.write({"a": project.server_backend(tasks=tasks)}, {"runs": 30})
    assert len({row["reply"] for row in project.run()}) == 30


def test_a_tool_sees_its_own_copy_and_none_of_the_users_variables(project, monkeypatch):
    monkeypatch.setenv("SECRET_TOKEN", "hunter2")
    look = python(
        "import json, os; seen = sorted(os.listdir()); open('litter', 'w');"
        "print(json.dumps([os.getcwd(), dict(os.environ), seen, open(os.path.expanduser('~/.rc/x')).read()]))"
    )
    backend = project.command_backend(tasks={"find": look}, files={".rc/x": "for {{ backend.name }}"})
    (project.repo / ".gitignore").write_text("ignored\n")
    (project.repo / "ignored").write_text("")
    project.write({"a": backend, "b": backend}, {"before_each": ["reset"], "runs": 2})
    views = {name: [json.loads(row["reply"]) for row in only(project.run(), backend=name)] for name in "ab"}
    for name, (first, second) in views.items():
        assert first[0] == second[0]
        assert second[2:] == [[".gitignore", "notes.md", "src"], f"for {name}"]
        assert "hunter2" not in json.dumps(first[1])
    (a_dir, a_env, *_), (b_dir, b_env, *_) = views["a"][0], views["b"][0]
    assert len({a_dir, b_dir, a_env["HOME"], b_env["HOME"], a_env["TMPDIR"], b_env["TMPDIR"]}) == 6
    assert len(a_dir) == len(b_dir)
    assert not (project.repo / "litter").exists()


def test_reset_makes_every_build_cold(project):
    backend = project.command_backend(artifacts=["{{ home }}/*.json"])
    project.write({"a": backend}, {"before_each": ["reset"], "measure": ["index"], "cases": [], "runs": 3})
    found = project.run()
    assert project.log() == ["a index cold"] * 3
    assert {row["artifact_bytes"] for row in found} == {len(json.dumps(FILES))}


def test_an_index_that_is_not_where_it_was_declared_has_no_size(project):
    project.write({"a": project.command_backend(artifacts=["elsewhere"])}, {"measure": ["index"]})
    assert project.run()[0]["artifact_bytes"] is None
    assert "no file matched its artifacts (elsewhere)" in project.remarks("a")[0]


def test_a_graded_listing_is_not_taken_for_a_build_that_left_no_index(project):
    listing = {"find": {"run": [*FINDER, "find", "everything"]}}
    project.write({"a": project.command_backend(artifacts=["elsewhere"], tasks=listing)})
    assert project.run()[0]["grade"] == "extra"
    assert project.remarks("a") == []


def test_a_build_that_indexes_nothing_does_not_count(project):
    lazy = project.server_backend(tasks={"index": {"run": [*FINDER, "index", "nothing"]}})
    steps = {"setup": ["touch"], "before_each": ["reset"], "measure": ["index"], "verify": [ASK_TOUCHED]}
    project.write({"honest": project.server_backend(), "lazy": lazy}, {**steps, "cases": [], "runs": 2})
    found = project.run()
    assert {(row["backend"], row["grade"], row["accepted"]) for row in found} == {
        ("honest", "exact", True),
        ("lazy", "empty", False),
    }
    assert only(found, backend="lazy")[0]["checks"][0]["reply"].startswith("nothing for BenchRunTouch")


def test_each_touch_is_new_and_is_taken_back(project):
    count = python(
        "import glob; print(sum(open(p).read().count('BenchRunTouch') for p in glob.glob('src/*')))"
    )
    steps = {
        "setup": ["index"],
        "before_each": ["touch"],
        "measure": ["index", "count"],
        "verify": [ASK_TOUCHED],
    }
    project.write(
        {"a": project.server_backend(tasks={"count": count})},
        {**steps, "cases": [], "runs": 3},
        tasks={"count": {}},
    )
    found = project.run()
    assert [row["grade"] for row in only(found, task="index")] == ["exact"] * 3
    assert [row["grade"] for row in only(found, task="count")] == ["empty"] * 3  # The index is stale.
    assert [row["reply"] for row in only(found, task="count")] == ["1\n"] * 3
    assert len({row["checks"][0]["command"] for row in found}) == 6
    assert {name: (project.repo / name).read_text() for name in FILES} == FILES


def test_a_call_after_stop_includes_the_start_and_the_wait_until_ready(project):
    ready = {"ready": {"call": "status", "match": "^polled 3$"}}
    backend = project.server_backend(server=ready, env={"STARTS_IN": "0.3"})
    project.write({"a": backend}, {"before_each": ["stop"], "runs": 2})
    assert [row["wall_ms"] >= 300 for row in project.run()] == [True, True]
    assert project.log() == ["a serve", "a find alpha_one"] * 2


def test_scenarios_share_an_untimed_build_but_not_its_later_changes(project):
    litter = python("import os; print(os.path.exists('litter')); open('litter', 'w')")
    ask = {"setup": ["index"], "measure": ["find", "litter"], "cases": [ALPHA], "warmup": 0, "runs": 1}
    project.write(
        {"a": project.command_backend(tasks={"litter": litter})},
        scenarios=dict.fromkeys(("one", "two", "three"), ask),
        tasks={"litter": {}},
    )
    found = project.run()
    assert project.log() == ["a index cold", *["a find alpha_one"] * 3]
    assert [row["reply"] for row in only(found, task="litter")] == ["False\n"] * 3


def test_backends_take_turns_in_an_order_that_the_seed_decides(project):
    def order(seed):
        backends = {name: project.command_backend() for name in "abc"}
        project.write(backends, {"runs": 5}, seed=seed)
        return [row["backend"] for row in project.run(fresh=True)]

    first = order(1)
    assert [sorted(first[start : start + 3]) for start in range(0, 15, 3)] == [["a", "b", "c"]] * 5
    assert order(1) == first
    assert order(2) != first


def test_a_fast_backend_runs_in_blocks_spread_over_a_slow_ones_calls(project):
    slow = project.server_backend(tasks={"find": {"call": "find", "args": {"query": "nap:0.06"}}})
    project.write({"fast": project.server_backend(), "slow": slow}, {"setup": ["start"], "runs": 30})
    order = [row["backend"] for row in project.run()]
    blocks = [len(list(block)) for name, block in groupby(order) if name == "fast"]
    assert sum(blocks) == 30
    assert 5 <= len(blocks) < 30
    assert order[: len(order) - order[::-1].index("fast")].count("slow") >= 20


@pytest.mark.parametrize("warmup", [0, 1])
def test_no_rival_is_timed_while_a_question_has_left_a_server_busy(project, warmup):
    busy = project.server_backend(tasks={"find": {"call": "find", "args": {"query": "churn:0.8"}}})
    scenario = {"setup": ["start"], "warmup": warmup, "runs": 3}
    project.write({"busy": busy, "rival": project.command_backend()}, scenario)
    project.run()
    events = [" ".join(line.split()[:2]) for line in project.log()]
    after_questions = [after for event, after in pairwise(events) if event == "busy find"]
    assert after_questions == ["busy settled"] * (warmup + 3)
    assert events.count("rival find") == warmup + 3
    assert project.summary.run.seconds["tools"] > 1.5  # The waits are the tool's time, not bench-run's.


def test_a_server_that_is_measured_alone_is_not_said_to_disturb_rivals(project, monkeypatch):
    monkeypatch.setattr("runner.execute.schedule.floors.FloorMeter.take_turn", lambda _: time.sleep(0.3))
    busy = project.server_backend(tasks={"find": {"call": "find", "args": {"query": "churn:2"}}})
    project.write({"busy": busy}, {"setup": ["start"], "runs": 4})
    project.run()
    assert project.cli("report", project.out).returncode == 0
    assert (project.out / "report.md").read_text().count("A backend used CPU") == 0


def test_a_reason_names_no_folder_of_the_workspace(project):
    fails = ["sh", "-c", 'echo "no index of $0 in $1" >&2; exit 1', "{{ repo.dir }}", "{{ home }}"]
    project.write({"tool": project.command_backend(tasks={"find": {"run": fails}})})
    project.run()
    assert project.cell("tool").reason.endswith("no index of <repo> in <home>")


def test_a_slow_warmup_that_fails_lowers_the_runs_too(project):
    failing = project.command_backend(tasks={"find": {"run": ["sh", "-c", "sleep 0.05; exit 1"]}})
    project.write({"failing": failing}, {"warmup": 1, "runs": 9, "slow": {"over": 0.04, "runs": 2}})
    assert len(only(project.run(), warmup=False)) == 2


def test_a_slow_warmup_lowers_the_runs_of_that_backend_alone(project):
    slow = project.server_backend(tasks={"find": {"call": "find", "args": {"query": "nap:0.6"}}})
    scenario = {
        "setup": ["start"],
        "warmup": 1,
        "runs": 6,
        "slow": [{"over": 0.4, "runs": 4}, {"over": 0.5, "runs": 2}, {"over": 60, "runs": 1}],
    }
    project.write({"fast": project.server_backend(), "slow": slow}, scenario)
    found = only(project.run(), warmup=False)
    assert (len(only(found, backend="fast")), len(only(found, backend="slow"))) == (6, 2)


def test_a_scan_gives_the_truth_and_generated_cases_need_no_hand(project):
    symbols = {
        "measure": [{"task": "find", "with": {"query": "{{ case.symbol }}"}}],
        "cases": {"generate": "symbols"},
    }
    text = {
        "measure": ["grep"],
        "cases": [{"id": "both", "query": "AlphaThing"}, {"id": "none", "query": "xyzzy"}],
    }
    backend = project.command_backend(tasks={"grep": {"run": [*FINDER, "find", "{{ case.query }}"]}})
    project.write(
        {"a": backend},
        scenarios={"symbols": symbols, "text": text},
        tasks={"grep": {"scan": {"input": "query"}}},
    )
    found = only(project.run(runs=1), warmup=False)
    assert {row["case"]: (row["expect"]["files"], row["grade"]) for row in found} == {
        "alpha_one": (["src/alpha.py"], "exact"),
        "beta_two": (["src/beta.py"], "exact"),
        "AlphaThing": (["src/alpha.py"], "extra"),
        "both": (["src/alpha.py", "src/beta.py"], "exact"),
        "none": ([], "exact"),
    }


def test_an_expected_file_that_the_repo_lacks_is_pointed_out(project):
    project.write(
        {"a": project.command_backend()}, {"cases": [{**BETA, "expect": {"files": ["src/gone.py"]}}]}
    )
    project.run()
    assert 'src/gone.py (case "beta")' in project.remarks("a")[0]


def test_a_secret_in_the_spec_reaches_the_tool_but_not_the_results(project):
    secret = "s3cr3t-value"
    find = {"run": [*FINDER, "log", "{{ vars.api_token }}"]}
    backend = project.command_backend(
        vars={"api_token": secret}, env={"DB_PASSWORD": secret}, tasks={"find": find}
    )
    project.write({"a": backend})
    (row,) = project.run()
    assert (project.log(), row["command"][-7:]) == ([f"a {secret}"], "log ***")
    assert secret.encode() not in (project.out / "results.sqlite").read_bytes()


def test_no_daemon_outlives_its_session(project):
    code = (
        "import os, time\n"
        "try: os.kill(int(open('pid').read()), 0); print('warm')\n"
        "except OSError:\n"
        "    if pid := os.fork(): open('pid', 'w').write(str(pid)); print('cold')\n"
        "    else: os.setsid(); time.sleep(600)"
    )
    project.write({"a": project.command_backend(tasks={"find": python(code)})}, {"runs": 2, "sessions": 2})
    assert [row["reply"].strip() for row in project.run()] == ["cold", "warm"] * 2


def test_a_restarted_server_gets_the_calls_of_the_setup_again(project):
    backend = project.server_backend(tasks={"index": {"call": "find", "args": {"query": "activate"}}})
    cases = [{"id": "crash", "query": "crash"}, ALPHA]
    project.write({"a": backend}, {"setup": ["start", "index"], "cases": cases, "warmup": 1, "sessions": 2})
    project.run()
    log = project.log()
    assert log.count("a serve") >= 3
    assert {log[number + 1] for number, line in enumerate(log) if line == "a serve"} == {"a find activate"}


def test_a_check_cannot_make_a_wrong_answer_right(project):
    case = {**ALPHA, "query": "beta_two"}
    check = {"task": "find", "with": {"query": "alpha_one"}}
    project.write({"a": project.command_backend()}, {"cases": [case], "verify": [check]})
    (row,) = project.run()
    assert (row["grade"], row["accepted"], row["checks"][0]["grade"]) == ("wrong", False, "exact")


def test_a_builds_own_output_is_not_graded_by_the_answer_of_its_check(project):
    project.write({"a": project.command_backend()}, {"measure": ["index"], "verify": ["find"]})
    (row,) = project.run()
    assert (row["expect"], row["grade"], row["accepted"]) == (None, "exact", True)


def test_the_floor_takes_turns_among_the_backends_and_has_a_spread(project, monkeypatch):
    blocks = []
    monkeypatch.setattr("runner.execute.schedule.floors._TURN_EVERY_SECONDS", 0)
    monkeypatch.setattr(
        "runner.transport.floor._command_block",
        lambda *_: blocks.append(len(project.peek())) or [len(blocks)],
    )
    project.write({"a": project.command_backend()}, {"runs": 3})
    project.run()
    assert blocks == [0] * 9 + [1, 2, 3]
    floor = project.summary.run.floors["command"]
    assert (floor.low_ms, floor.median_ms, floor.high_ms) == (3, 7, 11)
