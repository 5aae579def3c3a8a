"""What a release wrote must work in every later one. Add a folder for each new format, and never edit an old one."""

import json
import shutil
from pathlib import Path

import pytest

from runner.store.database import FORMAT

HERE = Path(__file__).parent


@pytest.fixture(params=range(1, FORMAT + 1))
def folder(request, tmp_path):
    return shutil.copytree(HERE / f"format-{request.param}", tmp_path / "released")


def holds(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_it_exports_every_field_as_it_did(project, folder):
    then = [json.loads(line) for line in (folder / "export.jsonl").read_text().splitlines()]
    now = [json.loads(line) for line in project.cli("export", folder, "--replies").stdout.splitlines()]
    assert {row["status"] for row in then} == {"ok", "error", "na"}
    assert [old for new, old in zip(now, then, strict=True) if not holds(new, old)] == []


def test_it_is_reported_and_regraded(project, folder):
    assert project.cli("report", folder).returncode == 0
    report = (folder / "report.md").read_text()
    assert [text for text in ("2/3", "identical", "no index", "Scripted model") if text not in report] == []
    assert project.cli("verify", folder).returncode == 0


def test_its_spec_is_still_valid(project, folder):
    assert project.cli("validate", folder / "spec.yaml").returncode == 0
