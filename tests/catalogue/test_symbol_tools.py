"""ctags, Graphify and Serena, installed and run through the shipped definitions."""

import json
import os
from pathlib import Path

import pytest
from project import needs_npm, needs_wheels, only

from runner.provision.cache import Cache

SHOP = Path(__file__).parent / "replies" / "shop"
TOOLS = ["ctags", "graphify", "serena"]


@needs_npm
@needs_wheels
@pytest.mark.registry
def test_the_real_tools_answer_what_the_compiler_says(project):
    if os.environ.get("BENCH_RUN_CACHE"):
        project.cache = Cache(Path(os.environ["BENCH_RUN_CACHE"]).absolute())
    scenarios = ["one-file-index", "symbol-calls"]
    spec = {
        "include": ["builtin:scenarios.yaml", "builtin:reports/symbols.yaml"],
        "repos": {"shop": {"source": {"path": str(SHOP)}}},
        "matrix": [{"scenarios": scenarios, "repos": ["shop"], "backends": TOOLS}],
    }
    project.path.write_text(json.dumps(spec))

    done = project.cli(project.path, "--out", project.out, "--runs", 1, "--sessions", 1)

    assert done.returncode == 0, done.stderr
    rows = project.rows()
    assert {(row["backend"], row["task"]) for row in only(rows, status="na")} == {
        ("ctags", "references"),
        ("graphify", "file-overview"),
    }
    answered = only(rows, status="ok", warmup=False, accepted=True)
    assert len(answered) == 10
    assert {row["grade"] for row in answered} <= {"exact", "extra"}
    assert sorted(row["backend"] for row in only(answered, task="index")) == TOOLS
    assert "compiler: scip-typescript" in (project.out / "report.md").read_text()
