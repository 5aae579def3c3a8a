"""The real tools that search by description, on two functions that share no word."""

import json
import os
from pathlib import Path

import pytest
from project import needs_npm, needs_wheels

from runner.provision.cache import Cache

FILLER = "\n" * 40
SOURCE = f"""def verify_password(user, password):
    return hash_of(password) == user.password_hash
{FILLER}
def resize_image(image, width, height):
    return image.scaled(width, height)
"""
CASES = [
    {"id": "login", "query": "verify password", "expect": {"locations": ["src/tools.py:1-2"]}},
    {"id": "picture", "query": "resize image", "expect": {"locations": ["src/tools.py:44-45"]}},
]
compiles = pytest.mark.skipif(not os.environ.get("BENCH_RUN_TEST_COMPILING"), reason="compiles SQLite")


@pytest.mark.registry
@pytest.mark.parametrize(
    "backend",
    [
        pytest.param("bm25-chunks", marks=needs_wheels),
        pytest.param("minilm-chunks", marks=needs_wheels),
        "lean-ctx",
        "code-review-graph",
        pytest.param("codegraph-colby", marks=needs_npm),
        pytest.param("codegraph-optave-minilm", marks=compiles),
    ],
)
def test_a_real_tool_puts_the_function_first(project, backend):
    (project.repo / "src/tools.py").write_text(SOURCE)
    project.cache = Cache(Path(os.environ.get("BENCH_RUN_CACHE", project.cache.root)).absolute())
    steps = {"setup": ["make-git-repo", "index", "start"], "measure": ["find-by-description"]}
    spec = {
        "include": ["builtin:backends.yaml", "builtin:reports/retrieval.yaml"],
        "repos": {"small": {"source": {"path": "repo"}}},
        "scenarios": {"ask": {**steps, "cases": CASES, "warmup": 0, "runs": 1}},
        "matrix": [{"scenarios": ["ask"], "repos": ["small"], "backends": [backend]}],
    }
    project.path.write_text(json.dumps(spec))
    assert [(row["reason"], row["hit_rank"]) for row in project.run()] == [(None, 1)] * 2
