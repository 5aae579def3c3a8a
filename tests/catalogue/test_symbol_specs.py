"""What the shipped symbol specs plan, with no tool installed."""

import json

import pytest
from project import only


def plan(project, spec, *flags):
    done = project.cli("plan", f"builtin:spec/{spec}.yaml", "--json", *flags)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("spec", ["symbols", "published"])
def test_the_gate_leaves_out_serena_and_graphify_above_8000_files(project, spec):
    flags = ("--scenario", "cold-index", "--repo", f"next.js={project.repo}")
    for number in range(8000 - 3):
        (project.repo / f"{number}.ts").touch()
    assert not only(plan(project, spec, *flags), status="na")

    (project.repo / "one-more.ts").touch()

    cells = only(plan(project, spec, *flags), status="na")
    assert sorted(cell["backend"].split("-")[0] for cell in cells) == ["graphify", "serena"]
    assert all("8001 files" in cell["reason"] for cell in cells)


def test_serena_is_not_left_to_download_a_language_server(project):
    spec = {
        "include": ["builtin:scenarios.yaml"],
        "repos": {"mine": {"source": {"path": "repo"}, "language": "ruby"}},
        "matrix": [{"scenarios": ["cold-index"], "repos": ["mine"], "backends": ["serena", "serena-1.6.1"]}],
    }
    project.path.write_text(json.dumps(spec))
    cells = json.loads(project.cli("plan", project.path, "--json").stdout)
    assert [cell["status"] for cell in cells] == ["na", "na"]
    assert "a gap in the definition" in cells[0]["reason"]
