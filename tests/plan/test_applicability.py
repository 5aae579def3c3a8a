import pytest
from project import FINDER

from runner.load.loader import load_spec
from runner.plan.matrix import Flags, make_plan
from runner.plan.preview import preview

FIND = {"run": [*FINDER, "find", "{{ case.query }}"]}
GAP = 'a gap in the definition, not in the tool: "{}" of {} is written for go, not python'


@pytest.fixture
def backends(project):
    return {
        "python": project.command_backend(languages=["go", "python"]),
        "other": project.command_backend(languages=["go", "rust"]),
        "gap": project.command_backend(tasks={"find": {**FIND, "languages": ["go"]}}),
        "no-build": project.command_backend(tasks={"index": {**FIND, "run": ["x"], "languages": ["go"]}}),
        "mended": {"extends": "gap", "tasks": {"find": FIND}},
    }


def test_a_language_that_is_not_covered_is_n_a_and_says_whose_the_gap_is(project, backends):
    project.write(backends, {"setup": ["index"]})
    assert {row["backend"]: row["reason"] or row["grade"] for row in project.run()} == {
        "python": "exact",
        "other": "other reads go, rust, not python",
        "gap": GAP.format("find", "gap"),
        "no-build": GAP.format("index", "no-build"),
        "mended": "exact",
    }


def test_it_is_pending_until_the_language_is_known(project, backends):
    source = {"git": str(project.folder / "elsewhere"), "commit": "a" * 40}
    project.write({"other": backends["other"]}, repos={"small": {"source": source}})
    (cell,) = preview(make_plan(load_spec(project.path), Flags()), project.cache)
    assert cell.status == "pending"
