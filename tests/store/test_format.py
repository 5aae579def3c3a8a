"""Samples describe themselves, and format 1 becomes format 2 with nothing lost."""

import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import fields, replace
from pathlib import Path

import pytest
from project import ALPHA, only
from stores import calls

from runner.errors import UsageError
from runner.store.columns import JSON_COLUMNS, TEXT_COLUMNS, VALUE_COLUMNS, to_json
from runner.store.database import FILE_NAME, FORMAT
from runner.store.reader import open_results
from runner.store.records import Asked, Call, NamedLocation, Remark, Sample
from runner.store.writer import StoreError, open_store

RELEASED = Path(__file__).parent.parent / "released"


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(RELEASED / "five-commands/out", tmp_path / "old")


def sql(folder, statement):
    with closing(sqlite3.connect(folder / FILE_NAME)) as db, db:
        return db.execute(statement).fetchall()


def test_each_field_of_a_sample_has_a_column():
    assert {each.name for each in fields(Sample)} == {"seq", *VALUE_COLUMNS, *JSON_COLUMNS, *TEXT_COLUMNS}


def test_a_sample_is_read_as_it_was_written(bench):
    first, second = calls(
        "a", 1, 2, paths=(), scores={"more": 0.5}, commit="abc", question=Asked({"q": ["é"]})
    )
    second = replace(
        second, earlier_calls=(Call("search x", "id 7"),), locations=(NamedLocation("a.py", 3, 9, hit=True),)
    )
    bench.cell("x", [first, second])
    bench.write()
    with open_results(bench.folder) as results:
        assert list(results.samples(("ask", "r", "x"))) == [replace(first, seq=1), replace(second, seq=2)]


def test_each_sample_names_its_own_run_question_and_commit(project):
    git = ["git", "-C", project.repo, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "one"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    backends = {name: project.command_backend(vars={"limit": name}) for name in "ab"}
    step = {"task": "find", "with": {"query": "{{ case.query }}("}}
    project.write(backends, {"measure": [step], "cases": [{**ALPHA, "note": "n"}]})
    project.run(backends=("a",), runs=2)
    rows = project.run(backends=("b",), sessions=3)

    for name, run in (("a", 1), ("b", 2)):
        row = only(rows, backend=name)[0]
        assert (row["run_id"], row["vars"], row["commit"]) == (run, {"limit": name}, commit)
        assert (row["inputs"], row["tokens"]) == (
            {"query": "alpha_one(", "note": "n"},
            len("src/alpha.py\n") / 4,
        )
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT.*", row["date"])
    with open_results(project.out) as results:
        scenarios = [results.spec_of(cell).scenarios["ask"] for cell in results.cells.values()]
        assert [(each.runs, each.sessions) for each in scenarios] == [(2, 1), (1, 3)]
        assert results.spec.scenarios["ask"].sessions == 1
        flags = [run.flags for run in results.runs.values()]
        assert flags == [{"backend": ["a"], "runs": 2}, {"backend": ["b"], "sessions": 3}]


def test_a_migrated_file_has_the_tables_of_a_new_one(old, tmp_path):
    columns = (
        "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c"
        " WHERE t.type = 'table' ORDER BY 1, 2"
    )
    for folder in (old, tmp_path / "new"):
        with open_store(folder):
            pass
        assert sql(folder, "PRAGMA user_version") == [(FORMAT,)]
    assert sql(old, columns) == sql(tmp_path / "new", columns)


def test_old_samples_get_the_run_that_took_them(old):
    with open_results(old) as results:
        taken = set(results.rows(["scenario", "repo", "backend", "run_id", "rules"]))
    assert {row[3:] for row in taken} == {(run, 1) for run in range(1, 6)}
    assert {("build", "small", "plain", 1, 1), ("ask", "second", "server", 4, 1)} <= taken


def test_old_sentences_become_remarks(old):
    said = json.dumps(["it was measured again after an attempt that failed: a crash", "anything else"])
    sql(old, f"UPDATE cells SET record = json_set(record, '$.warnings', json('{said}'))")
    with open_results(old) as results:
        assert results.cells["build", "small", "plain"].remarks == (
            Remark("retried", {"cause": "a crash"}),
            Remark("sentence", {"text": "anything else"}),
        )


def test_a_migration_that_fails_leaves_the_file_as_it_was(old):
    sql(old, "UPDATE cells SET record = '[' WHERE id = 5")
    before = (old / FILE_NAME).read_bytes()
    with pytest.raises(StoreError, match="damaged"), open_store(old):
        pass
    with pytest.raises(UsageError, match="damaged"), open_results(old):
        pass
    assert (old / FILE_NAME).read_bytes() == before


def keys(value, path=()):
    for key, item in value.items() if isinstance(value, dict) else ():
        yield (*path, key)
        yield from keys(item, (*path, key))
    for item in value if isinstance(value, list) else ():
        yield from keys(item, path)


@pytest.mark.parametrize("folder", ["format-1", "five-commands/out", "format-2"])
def test_no_field_that_a_release_stored_is_dropped_on_reading(folder, tmp_path):
    """Records are read by their fields' names, so renaming one needs a migration."""
    copy = shutil.copytree(RELEASED / folder, tmp_path / "old")
    with open_results(copy) as results:
        sessions = [session for name in results.cells for session in results.sessions(name)]
        read = {"spec": [results.spec], "runs": results.runs.values(), "cells": results.cells.values()}
    for table, records in (read | {"sessions": sessions}).items():
        stored = [json.loads(record) for (record,) in sql(copy, f"SELECT record FROM {table}")]
        now = [json.loads(to_json(record)) for record in records]
        assert set(keys(stored)) - set(keys(now)) <= {("warnings",)}
