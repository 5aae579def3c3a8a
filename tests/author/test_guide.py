"""The backends that docs/adding-a-backend.md shows are tried as written."""

import re

import pytest

from runner.shipped import ROOT


@pytest.mark.parametrize("name", ["my-grep", pytest.param("my-graph", marks=pytest.mark.registry)])
def test_the_guides_backend_passes_check(project, name):
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "adding-a-backend.md").read_text(), re.DOTALL)
    project.path.write_text(next(block for block in blocks if f"  {name}:" in block))
    done = project.cli("check", "spec.yaml", "--backend", name, "--repo", "mine=repo")
    assert (done.returncode, "recall 100%: accepted" in done.stdout) == (0, True), done.stdout
