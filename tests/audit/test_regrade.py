"""A folder of the first release, under its own rules and under today's."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from runner.audit.rules_1.digest import report_digest
from runner.cli.audit import regrade, verify
from runner.errors import BenchRunError
from runner.store.reader import open_results

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(RELEASED / "five-commands/out", tmp_path / "old")


def invoke(command, *arguments):
    done = CliRunner().invoke(
        command, list(map(str, arguments)), standalone_mode=False, catch_exceptions=False
    )
    return done.return_value, done.output


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_verify_says_what_it_could_not_recompute(old):
    code, output = invoke(verify, old)
    assert code == 0
    assert (
        "Not recomputed: the text and figures of report.md and report.html, which bench-run 0.1.0 drew"
        in output
    )


def test_the_first_releases_digest_covers_agents_and_self_reported_metrics():
    with open_results(RELEASED / "format-1") as results:
        assert report_digest(results) == "d63c3af84a0fe3971570f206e9a28c8e"  # As that release prints it.


def test_a_copy_is_graded_by_todays_rules_and_the_changes_are_listed(old, tmp_path):
    before = contents(old)
    output = invoke(regrade, old, "--out", tmp_path / "new")[1]
    assert "dressed on small, ask, find: empty (not accepted) → exact, 12 samples" in output
    assert contents(old) == before
    assert invoke(verify, tmp_path / "new")[1].endswith(
        "Regraded 112 samples, and recomputed report.md and report.html.\n"
    )
    with open_results(old) as then, open_results(tmp_path / "new") as now:
        measured = ["seq", "wall_ms", "command", "raw_reply"]
        assert list(now.rows(measured)) == list(then.rows(measured))
    assert "and 0 changed" in invoke(regrade, tmp_path / "new", "--out", tmp_path / "again")[1]


@pytest.mark.parametrize("name", ["old", "old/report.md"])
def test_it_writes_over_nothing(old, name):
    before = contents(old)
    with pytest.raises(BenchRunError, match="already exists"):
        invoke(regrade, old, "--out", old.parent / name)
    assert contents(old) == before


def test_a_damaged_folder_leaves_no_half_of_a_copy(old, tmp_path):
    with closing(sqlite3.connect(old / "results.sqlite")) as db, db:
        db.execute("UPDATE samples SET metrics = 'x' WHERE seq = (SELECT max(seq) FROM samples)")
    with pytest.raises(BenchRunError, match="damaged"):
        invoke(regrade, old, "--out", tmp_path / "new")
    assert not (tmp_path / "new").exists()
