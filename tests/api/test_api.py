import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from project import ALPHA, BETA

import runner


@pytest.fixture
def spec(project, monkeypatch):
    monkeypatch.setenv("BENCH_RUN_CACHE", str(project.cache.root))
    monkeypatch.chdir(project.folder)
    backends = {"a": project.command_backend(vars={"limit": "5"}), "b": project.command_backend()}
    layout = [{"title": "Right", "table": {"rows": ["backend"], "values": [{"metric": "recall"}]}}]
    project.write(backends, {"cases": [ALPHA, BETA]}, reports=layout)
    return project.path


def test_a_run_gives_its_samples_and_tables_and_prints_nothing(spec, project, capfd):
    results = runner.run(spec, out=project.out, backend="a", runs=2)
    assert capfd.readouterr() == ("", "")
    assert results.counts == {"measured": 1, "kept": 0, "na": 0, "failed": 0, "left_out": 0}
    assert results.samples.groupby("case")["accepted"].sum().to_dict() == {"alpha": 2, "beta": 2}
    assert results.tables["Right"][["backend", "value"]].to_numpy().tolist() == [["a", 1.0]]
    assert set(results.replies["reply"]) == {"src/alpha.py\n", "src/beta.py\n"}
    assert results.report() == (project.out / "report.md").read_text()
    assert f"bench-run {spec} --out {project.out} --backend a --runs 2" in results.report().replace("\\", "")
    assert results.seconds["report"] > 0


def test_the_samples_are_the_export(spec, project):
    runner.run(spec, project.out, case=["alpha"])
    results, file = runner.open_results(str(project.out)), io.StringIO()
    results.export(file)
    exported = [json.loads(line) for line in project.cli("export", project.out).stdout.splitlines()]
    assert list(map(json.loads, file.getvalue().splitlines())) == exported
    assert list(results.samples.columns) == list(exported[0])
    assert results.samples["wall_ms"].tolist() == [row["wall_ms"] for row in exported]


def test_a_second_run_resumes_and_a_repo_may_be_given_as_a_map(spec, project):
    first = runner.run("spec.yaml", repo={"small": project.repo})
    assert first.folder == Path("results/spec")
    assert runner.run("spec.yaml", repo=f"small={project.repo}", runs=None).counts["kept"] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"backends": ["a"]}, 'unknown option "backends"; did you mean "backend"?'),
        ({"runs": 0}, "--runs 0: it should be greater than or equal to 1"),
        ({"runs": "3"}, "--runs '3': it should be a valid integer"),
        ({"max_spend": float("nan")}, "--max-spend nan"),
        ({"backend": "c"}, 'unknown backend "c"'),
        ({"case": [1]}, "--case [1]"),
    ],
)
def test_a_bad_option_is_refused_before_anything_runs(spec, project, options, message):
    with pytest.raises(runner.UsageError, match=re.escape(message)):
        runner.run(spec, project.out, **options)
    assert not project.out.exists()


def test_a_folder_without_results_is_refused_at_once(tmp_path):
    with pytest.raises(runner.UsageError, match=r"no results\.sqlite here"):
        runner.open_results(tmp_path)


def test_every_public_name_exists_and_is_in_the_manual():
    manual = (Path(runner.__file__).parent.parent / "docs/api.md").read_text()
    assert [name for name in runner.__all__ if not getattr(runner, name) or name not in manual] == []


def test_importing_the_package_loads_no_stage():
    code = "import runner, sys; print([name for name in sys.modules if name.startswith('runner.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
