from pathlib import Path

import pytest

from runner.author.starter import write_starter
from runner.errors import UsageError
from runner.load.loader import load_spec
from runner.provision.repos import fetch_repo


def test_the_spec_runs_at_once(project):
    assert project.cli("init", "repo").returncode == 0
    done = project.cli(
        "bench.yaml", "--backend", "fts5-trigram", "--runs", 1, "--sessions", 1, "--out", "out"
    )
    rows = [row for row in project.rows() if row["status"] != "na"]
    assert (done.returncode, {row["scenario"] for row in rows}) == (0, {"build", "search"})
    assert all(row["grade"] for row in rows)


@pytest.mark.registry
def test_every_backend_of_the_spec_answers(project):
    project.cli("init", "repo")
    assert project.cli("bench.yaml", "--runs", 1, "--sessions", 1, "--out", "out").returncode == 0
    assert len({row["backend"] for row in project.rows() if row["accepted"]}) == 3


@pytest.mark.parametrize(
    "name", ["no", "1.10", "a: #b", "{{ 7 * 7 }}", "'\"\\", "two\nlines", "é😀", "~", "<< x >>", "---"]
)
def test_an_odd_folder_name_stays_text(project, name):
    folder = project.repo.rename(project.folder / name)
    write_starter(folder, project.path, project.cache)
    (repo,) = load_spec(project.path).repos.values()
    assert Path(repo.source.location) == folder


def test_a_spec_inside_the_repo_is_no_part_of_it(project):
    out = project.repo / "my [spec].yaml"
    write_starter(project.repo, out, project.cache)
    (repo,) = load_spec(out).repos.values()
    assert sorted(fetch_repo(repo, project.cache).files) == ["notes.md", "src/alpha.py", "src/beta.py"]


@pytest.mark.registry
def test_a_java_repo_gets_a_comparison_on_symbols(project):
    for path in list(project.repo.rglob("*.py")):
        path.unlink()
    for name in ("Door", "Gate", "Hatch"):
        (project.repo / "src" / f"{name}.java").write_text(f"class {name} {{\n  void open{name}() {{}}\n}}\n")
    project.cli("init", "repo")
    done = project.cli("bench.yaml", "--scenario", "symbols", "--runs", 1, "--sessions", 1, "--out", "out")
    asked = [row for row in project.rows() if row["status"] != "na"]
    assert (done.returncode, {row["backend"] for row in asked}) == (0, {"ctags", "ripgrep"})
    assert all(row["accepted"] for row in asked)


def test_a_repo_in_an_unknown_language_is_only_searched(project):
    for path in list(project.repo.rglob("*.py")):
        path.rename(path.with_suffix(".php"))
    (project.repo / "menu.js").write_text("function openMenu() {}\n")
    done = project.cli("init", "repo", "--out", project.path)
    assert "asks nothing about symbols: the repo is in php" in done.stdout + done.stderr
    assert list(load_spec(project.path).scenarios) == ["search"]


def test_nothing_is_overwritten(project):
    project.path.write_text("mine")
    with pytest.raises(UsageError, match="exists already"):
        write_starter(project.repo, project.path, project.cache)
    assert project.path.read_text() == "mine"


@pytest.mark.parametrize(("name", "message"), [("missing", "no such folder"), ("empty", "holds no file")])
def test_a_folder_without_code_is_refused(project, name, message):
    (project.folder / "empty").mkdir()
    with pytest.raises(UsageError, match=message):
        write_starter(project.folder / name, project.path, project.cache)
    assert not project.path.exists()


def test_a_run_on_a_language_without_a_grammar_says_so(project):
    for path in list(project.repo.rglob("*.py")):
        path.rename(path.with_suffix(".php"))
    scenarios = {
        "ask": {"measure": ["find"], "cases": {"generate": "symbols"}},
        "build": {"setup": ["touch"], "measure": ["index"]},
    }
    find = {"run": ["echo", "{{ case.symbol }}"]}
    project.write({"tool": project.command_backend(tasks={"find": find})}, scenarios=scenarios)
    project.run()
    cells = [project.cell("tool", name) for name in scenarios]
    assert [(cell.state, cell.reason[:18]) for cell in cells] == [("na", "the repo is in php")] * 2
