"""The search tools, installed and run through the shipped definitions."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from project import only

from runner.provision.cache import Cache

SHOP = Path(__file__).parent / "search_replies" / "shop.yaml"


def run(project, *backends, spec=SHOP, flags=("--repo", "shop")):
    if os.environ.get("BENCH_RUN_CACHE"):
        project.cache = Cache(Path(os.environ["BENCH_RUN_CACHE"]).absolute())
    done = project.cli(spec, "--out", project.out, *flags, *(f"--backend={name}" for name in backends))
    assert done.returncode == 0, done.stderr
    return project.rows()


@pytest.fixture
def short_folder():
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        yield Path(name)


def inexact(rows):
    graded = (row for row in only(rows, status="ok") if row["grade"] not in ("exact", None))
    return {(row["backend"], row["task"], row["case"]): row["grade"] for row in graded}


def test_fts5_and_git_grep_differ_from_a_scan_only_as_they_declare(project):
    rows = run(project, "fts5-trigram-cli", "fts5-unicode61", "git-grep")

    assert len(only(rows, task="search-text", status="ok")) == 27
    assert inexact(rows) == {
        ("fts5-trigram-cli", "search-text", "letter-case"): "extra",
        ("fts5-unicode61", "search-text", "letter-case"): "extra",
        ("fts5-unicode61", "search-text", "part-of-a-word"): "empty",
        ("fts5-unicode61", "search-ranked", "function"): "extra",
        ("fts5-unicode61", "search-ranked", "method"): "extra",
    }
    assert all(row["metrics"] for row in only(rows, backend="fts5-trigram-cli"))


@pytest.mark.registry
def test_lean_ctx_fails_where_its_daemon_can_have_no_socket(project):
    project.cache = Cache(project.folder / ("deep" * 10))
    flags = ("--repo=shop", "--scenario=shop-text", "--backend=lean-ctx-cli-cached")
    done = project.cli(SHOP, "--out", project.out, *flags)
    assert (done.returncode, "too long for its daemon's socket" in done.stderr) == (1, True)


@pytest.mark.registry
def test_lean_ctx_searches_anew_at_every_call_unless_its_cache_is_left_on(project, short_folder):
    project.cache = Cache(short_folder)
    rows = run(project, "lean-ctx", "lean-ctx-cli", "lean-ctx-cached", "lean-ctx-cli-cached")

    def sees_the_edit(backend):
        first, second = (row["reply"] for row in only(rows, scenario="shop-edit", backend=backend))
        return first != second

    assert [sees_the_edit(name) for name in ("lean-ctx", "lean-ctx-cli")] == [True, True]
    assert [sees_the_edit(name) for name in ("lean-ctx-cached", "lean-ctx-cli-cached")] == [False, False]
    assert inexact(rows) == {
        ("lean-ctx", "references", "method"): "extra",  # A settings file holds the word.
        ("lean-ctx", "search-ranked", "function"): "extra",
        ("lean-ctx", "search-ranked", "method"): "extra",
        ("lean-ctx-cli", "search-text", "many-lines"): "partial",
        ("lean-ctx-cli-cached", "search-text", "many-lines"): "partial",
    }
    assert [row["capped"] for row in only(rows, grade="partial")] == [True, True]
    assert [row["found"] for row in only(rows, case="absent-query-is-a-path")] == [0, 0, 0]
    assert all(row["artifact_bytes"] > 10_000 for row in only(rows, scenario="shop-text", backend="lean-ctx"))


@pytest.mark.registry
@pytest.mark.parametrize(
    ("backend", "asked", "otherwise"),
    [
        ("ripgrep", 19, {}),
        ("ast-grep", 13, {}),
        ("codegraph-colby", 13, {("find-symbol", "function"): "extra"}),
        ("code-review-graph", 13, {("go-to-definition", "shared"): "extra"}),
        ("code-index-mcp", 22, {("search-text", "hidden-file"): "partial"}),
        pytest.param(
            "codegraph-optave",
            13,
            {
                ("references", "method"): "empty",
                ("find-uses", "shared"): "empty",
                ("find-callers", "shared"): "empty",
                ("go-to-definition", "shared"): "extra",
            },
            marks=pytest.mark.skipif(
                not os.environ.get("BENCH_RUN_TEST_COMPILING"),
                reason="its install compiles SQLite; set BENCH_RUN_TEST_COMPILING=1",
            ),
        ),
    ],
)
def test_a_real_tool_answers(project, backend, asked, otherwise):
    rows = run(project, backend)

    assert len(only(rows, status="ok")) == asked
    assert {key[1:]: grade for key, grade in inexact(rows).items()} == otherwise


def test_a_backend_whose_program_cannot_be_had_is_not_applicable(project, monkeypatch):
    (project.folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(project.folder))
    rows = run(project, "codedb", "codedb-cli", "codedb-paths")

    assert {row["status"] for row in rows} == {"na"}
    reasons = [row["reason"] for row in only(rows, task="search-text")]
    assert len(reasons) == 3
    assert all("npm is not on PATH" in reason for reason in reasons)
