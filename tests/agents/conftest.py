import os
from dataclasses import replace

import pytest
from agents.lanes import KEY, ROUTES
from programs.model_server import ModelServer

from runner.agents import endpoint
from runner.agents.job import Job, Model
from runner.agents.session import run_agent
from runner.processes.tree import ProcessTree


@pytest.fixture(autouse=True)
def no_real_endpoint(monkeypatch):
    """A model without a base URL is a KeyError here, never a request to its vendor."""
    monkeypatch.setattr(endpoint, "VENDOR_URLS", {})
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE", "OPENAI_")):
            monkeypatch.delenv(name)


@pytest.fixture
def repo(tmp_path):
    """A repo with links to the expected answers, which lie beside it."""
    root, answers = tmp_path / "repo", tmp_path / "answers"
    (root / "src").mkdir(parents=True)
    answers.mkdir()
    (root / "src/app.py").write_text("import os\ndef needle():\n    return '/api/users'\n")
    (root / "notes.txt").write_text("one\ntwo\nthree\n")
    (answers / "gold.py").write_text("needle GOLD-TEXT\n")
    (answers / "HIDDEN-NAME.py").write_text("needle GOLD-TEXT\n")
    (root / "folder-link").symlink_to(answers)
    (root / "file-link.py").symlink_to(answers / "gold.py")
    return root.resolve()


@pytest.fixture
def tree(tmp_path):
    with ProcessTree(tmp_path / "ledger") as tree:
        yield tree


@pytest.fixture
def make_job(repo, tmp_path):
    def make(server, route="pydantic-openai", *, model=(), **changes):
        driver, api = ROUTES[route]
        name = "claude-sonnet-4-6" if api == "anthropic" else "gpt-4o"
        job = Job(
            model=replace(Model(driver, name, api, server.base_url(api), KEY, None), **dict(model)),
            system="Answer briefly.",
            prompt="Where is needle?",
            cwd=repo,
            home=tmp_path / "home",
            env={"PATH": os.defpath},
            tools=("glob", "grep", "read", "bash"),
            servers=(),
            commands=(),
            max_turns=10,
            budget_usd=None,
            spend_left_usd=None,
            timeout=120,
        )
        return replace(job, **changes)

    return make


@pytest.fixture
def spent():
    return []


@pytest.fixture
def play(make_job, tree, spent):
    """Runs a real driver against a script. Gives the run, and the requests that reached the model."""

    def play_script(route, script, **changes):
        with ModelServer(script) as server:
            run = run_agent(make_job(server, route, **changes), tree, spent.append)
        assert tree.usage().processes == 0
        assert KEY not in repr(run)
        return run, server.requests

    return play_script
