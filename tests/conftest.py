import os

import pytest
from project import Project
from stores import Bench


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "results")


@pytest.fixture(autouse=True)
def no_model_credentials(monkeypatch):
    """No test may reach a developer's own key or endpoint."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "CLAUDE")):
            monkeypatch.delenv(name)
