import pytest

from runner.load.loader import load_spec
from runner.plan.matrix import Flags, make_plan
from runner.plan.preview import preview

BUILD = {"run": ["echo", "build"], "run_again": ["echo", "update"]}
SCENARIOS = {
    "cold": {"before_each": ["reset"]},
    "warm": {"setup": ["index"]},
    "warm-on-a-kept-build": {"setup": ["index"]},
    "rebuilt": {"setup": ["index"], "before_each": ["reset"]},
    "unprepared": {},
}


@pytest.fixture
def written(project):
    backends = {
        "both": project.command_backend(tasks={"index": BUILD}),
        "one": {"extends": "both", "tasks": {"index": {"run": ["echo", "own"]}}},
    }
    measured = {"measure": ["index"], "warmup": 0, "runs": 3}
    project.write(backends, scenarios={name: {**steps, **measured} for name, steps in SCENARIOS.items()})
    return project


def test_a_task_that_was_done_in_the_copy_gets_its_second_command(written):
    ran = {}
    for row in written.run():
        ran.setdefault((row["backend"], row["scenario"]), []).append(row["reply"].strip())
    assert [ran["one", name] for name in SCENARIOS] == [["own"] * 3] * 5
    assert [ran["both", name] for name in SCENARIOS] == [
        ["build"] * 3,
        ["update"] * 3,
        ["update"] * 3,
        ["build"] * 3,
        ["build", "update", "update"],
    ]


def test_the_plan_shows_the_command_of_the_first_sample(written):
    cells = preview(make_plan(load_spec(written.path), Flags(backends=("both",))), written.cache)
    words = [cell.steps[-1].command.removeprefix("echo ") for cell in cells]
    assert words == ["build", "update", "update", "build", "build"]
