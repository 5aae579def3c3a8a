"""What a release wrote must work in every later one. Add folders for each release, and never edit an old one.

Release 0.1.0 wrote `format-1`, which holds each kind of cell and sample, and `five-commands`. That was filled by the
lines of its commands.txt, and holds replies that later graders read in another way. Release 0.2.0 wrote `format-2`
and its record.
"""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from runner.execute.machine import this_machine
from runner.load.loader import load_spec

HERE = Path(__file__).parent
SHIPPED = json.loads((HERE / "shipped-0.1.0/names.json").read_text())
SPECS = [name for name, held in SHIPPED.items() if held["cells"]]
IN_THE_REPORT = {
    "format-1": ("2/3", "identical", "no index", "Scripted model"),
    "five-commands/out": ("dressed",),
    "format-2": ("two-callers", "never", "It indexes declarations only"),
}


@pytest.fixture(params=IN_THE_REPORT)
def folder(request, tmp_path):
    shutil.copytree(HERE / Path(request.param).parts[0], tmp_path / Path(request.param).parts[0])
    return tmp_path / request.param


@pytest.fixture
def five(project):
    """The five commands' arguments, with their spec, repos and result folder in the project."""
    shutil.rmtree(project.repo)
    shutil.copytree(HERE / "five-commands", project.folder, dirs_exist_ok=True)
    lines = (project.folder / "commands.txt").read_text().splitlines()
    return [["spec.yaml", "--out", "out", *line.split()] for line in lines]


def beside(folder, name):
    return folder / name if (folder / name).exists() else folder.parent / name


def holds(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def changed_rows(project, folder, flags=("--replies",)):
    then = [json.loads(line) for line in beside(folder, "export.jsonl").read_text().splitlines()]
    now = [json.loads(line) for line in project.cli("export", folder, *flags).stdout.splitlines()]
    assert {"ok", "na"} <= {row["status"] for row in then}
    return [old for new, old in zip(now, then, strict=True) if not holds(new, old)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def as_if_measured_here(folder):
    """Another machine's cells are rightly measured again, and the release ran on another machine."""
    with closing(sqlite3.connect(folder / "results.sqlite")) as db, db:
        db.execute("UPDATE cells SET record = json_set(record, '$.machine', ?)", (this_machine().id,))
    # A row with no sample behind it takes its machine from the cell.
    export = beside(folder, "export.jsonl")
    rows = map(json.loads, export.read_text().splitlines())
    moved = (row | {"machine": this_machine().id} if row["status"] == "na" else row for row in rows)
    export.write_text("\n".join(map(json.dumps, moved)))


def test_it_exports_every_field_as_it_did(project, folder):
    assert changed_rows(project, folder) == []


def test_it_is_drawn_again_and_then_verified(project, folder, tmp_path):
    assert project.cli("report", folder).returncode == 0
    wanted = IN_THE_REPORT[folder.relative_to(tmp_path).as_posix()]
    assert [text for text in wanted if text not in (folder / "report.md").read_text()] == []
    assert project.cli("verify", folder).returncode == 0


def test_a_record_exports_every_field_as_it_did_and_is_verified(project, tmp_path):
    record = shutil.copytree(HERE / "format-2/record", tmp_path / "record")
    assert changed_rows(project, record, flags=()) == []
    assert project.cli("report", record, "--out", record).returncode == 0
    assert project.cli("verify", record).returncode == 0


def test_its_spec_is_still_valid(project, folder):
    assert project.cli("validate", beside(folder, "spec.yaml")).returncode == 0


def test_it_passes_verify_untouched_and_reading_it_changes_no_byte(project, five):
    before = contents(project.out)
    verified = project.cli("verify", project.out)
    assert (verified.returncode, "112 samples" in verified.stdout) == (0, True), verified.stdout
    assert project.cli("export", project.out).returncode == 0
    assert project.cli("report", project.out, "--format", "markdown").returncode == 0
    assert contents(project.out) == before


@pytest.mark.parametrize(
    "edit", ["grade = 'exact', accepted = 1 WHERE grade = 'empty'", "wall_ms = wall_ms / 2"]
)
def test_a_forged_copy_fails_verify(project, five, edit):
    with closing(sqlite3.connect(project.out / "results.sqlite")) as db, db:
        db.execute(f"UPDATE samples SET {edit}")
    assert project.cli("verify", project.out).returncode == 1


def test_it_compares_with_a_new_folder(project, five):
    assert project.cli("spec.yaml", "--out", "new", "--repo", "small", "--backend", "plain").returncode == 0
    compared = project.cli("compare", "out", "new")
    assert compared.returncode == 0
    assert "plain" in compared.stdout
    limits = ("--fail-tokens-above", "0", "--fail-score-drop", "f1=0", "--format", "json")
    gated = project.cli("compare", "out", "new", *limits)
    found = json.loads(gated.stdout)
    assert (gated.returncode, found["unjudged"], found["definitions"]) == (2, ["f1"], [])
    assert not any(each["fails"] for each in found["regressions"])


def test_the_same_commands_resume_into_it_and_measure_nothing(project, five):
    as_if_measured_here(project.out)
    for arguments in five:
        ran = project.cli(*arguments)
        assert ran.returncode == 0
        assert " kept from an earlier run" in ran.stderr
        assert " measured" not in ran.stderr
    assert changed_rows(project, project.out) == []
    assert project.cli("verify", project.out).returncode == 0


@pytest.fixture
def old_files(tmp_path):
    with tarfile.open(HERE / "shipped-0.1.0/files.tar.gz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    return tmp_path / "old"


@pytest.mark.parametrize("catalogue", ["its own", "today's"])
@pytest.mark.parametrize("name", SPECS)
def test_a_shipped_spec_still_plans(project, old_files, name, catalogue):
    for path in old_files.glob("*.yaml") if catalogue == "today's" else ():
        path.write_text(f"include: [builtin:{path.name}]\n")
    planned = project.cli("plan", old_files / name, "--json")
    assert planned.returncode == 0, planned.stderr
    cells = json.loads(planned.stdout)
    assert len(cells) == SHIPPED[name]["cells"]
    assert [cell for cell in cells if cell["status"] == "error"] == []


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_file_still_defines_every_name_that_it_did(name):
    spec = load_spec(f"builtin:{name}")
    for kind in ("repos", "tasks", "backends", "scenarios"):
        assert set(SHIPPED[name][kind]) - getattr(spec, kind).keys() == set()
