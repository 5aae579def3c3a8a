"""The project as a whole: what it ships, and what its docs say."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import uv
import yaml
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from runner.load.loader import load_spec

ROOT = Path(__file__).parent.parent
SHIPPED = sorted(
    path for folder in ("", "backends/", "spec/**/", "reports/") for path in ROOT.glob(f"{folder}*.yaml")
)
SCHEMAS = {path.name: json.loads(path.read_text()) for path in ROOT.glob("schemas/*.json")}
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def name_of(path):
    return path.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("path", SHIPPED, ids=name_of)
def test_an_editor_accepts_each_shipped_file_by_the_schema_that_it_names(path):
    text = path.read_text()
    schema = path.parent / re.match(r"# yaml-language-server: \$schema=(\S+)\n", text)[1]
    registry = Registry().with_resources(
        (name, Resource.from_contents(each)) for name, each in SCHEMAS.items()
    )
    validator = Draft202012Validator(json.loads(schema.read_text()), registry=registry)
    assert [error.message for error in validator.iter_errors(yaml.safe_load(text))] == []


@pytest.mark.parametrize("path", sorted(ROOT.glob("spec/*.yaml")), ids=name_of)
def test_each_shipped_spec_loads_and_has_cells(path):
    assert list(load_spec(f"builtin:{name_of(path)}").cells())


def test_the_catalogue_includes_every_tool_and_each_loads_alone():
    tools = sorted(map(name_of, ROOT.glob("backends/*.yaml")))
    assert sorted(yaml.safe_load((ROOT / "backends.yaml").read_text())["include"]) == tools
    assert [tool for tool in tools if not load_spec(f"builtin:{tool}").backends] == []


def test_the_full_spec_runs_the_whole_catalogue():
    full, catalogue = load_spec("builtin:spec/full.yaml"), load_spec("builtin:backends.yaml")
    generators = (generator for scenario in full.scenarios.values() for generator in scenario.generators)
    used = {cell[2] for cell in full.cells()} | {
        name for generator in generators for name in generator.indexers
    }
    assert catalogue.backends.keys() - used == set()


def undescribed(schema, path=""):
    for key, value in schema.items() if isinstance(schema, dict) else ():
        if key == "properties":
            yield from (f"{path}.{name}" for name, each in value.items() if not each.get("description"))
            for name, each in value.items():
                yield from undescribed(each, f"{path}.{name}")
        else:
            yield from undescribed(value, path)


@pytest.mark.parametrize("name", sorted(SCHEMAS))
def test_every_key_is_described(name):
    Draft202012Validator.check_schema(SCHEMAS[name])
    assert list(undescribed(SCHEMAS[name])) == []


def test_the_key_reference_is_current():
    generated = runpy.run_path(ROOT / "docs" / "key_reference.py")["page"]()
    assert (ROOT / "docs" / "spec.md").read_text() == generated, "run python docs/key_reference.py"


def test_the_spec_in_the_manual_is_valid(tmp_path):
    (tmp_path / "spec.yaml").write_text(
        re.search(r"```yaml\n(.*?)```", (ROOT / "docs/spec.md").read_text(), re.S)[1]
    )
    assert len(list(load_spec(tmp_path / "spec.yaml").cells())) == 2


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_runner_names_no_benchmarked_tool_or_repo():
    full = load_spec("builtin:spec/full.yaml")
    names = {backend.family for backend in full.backends.values() if not backend.lane} | full.repos.keys()
    names |= {"fts5", "codegraph", "find-symbol", "search-text"}
    names -= {"regex", "global", "probe"}  # Ordinary words too.
    pattern = re.compile(rf"(?<![a-z])(?:{'|'.join(map(re.escape, names))})(?![a-z])", re.I)
    found = {name_of(path): pattern.findall(path.read_text()) for path in ROOT.glob("runner/**/*.py")}
    assert {path: words for path, words in found.items() if words} == {}


@pytest.mark.registry
def test_the_wheel_runs_the_shipped_files_outside_the_checkout(tmp_path, project):
    def run(*command, **options):
        return subprocess.run(
            command, check=True, capture_output=True, text=True, cwd=tmp_path, **options
        ).stdout

    run(
        uv.find_uv_bin(), "build", "--out-dir", tmp_path, ROOT
    )  # Through the source archive, as installers do.
    run(sys.executable, "-m", "zipfile", "-e", *tmp_path.glob("*.whl"), "site")
    env = {**os.environ, "PYTHONPATH": str(tmp_path / "site"), "BENCH_RUN_CACHE": str(project.cache.root)}
    command = (sys.executable, "-m", "runner")
    assert str(tmp_path / "site/runner/builtin/adapters") in run(
        *command, "plan", "builtin:spec/full.yaml", env=env
    )
    flags = (
        "--repo",
        f"flask-release={project.repo}",
        "--backend",
        "fts5-trigram",
        "--runs",
        "1",
        "--sessions",
        "1",
    )
    assert "fts5-trigram" in run(*command, "builtin:spec/quick.yaml", *flags, env=env)
    assert (tmp_path / "results/quick/report.html").exists()
