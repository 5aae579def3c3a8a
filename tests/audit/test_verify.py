"""`verify` on a real run, untouched and then edited in every way that could flatter a tool."""

import hashlib
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest
from click.testing import CliRunner
from programs.model_server import ModelServer, Turn
from project import ALPHA, BETA, FINDER, Project

from runner.cli.audit import verify
from runner.report.files import write_report

MISS = {"id": "miss", "query": "nowhere.*", "expect": {"files": ["notes.md"]}}
ECHO = r"nothing for {{ case.query | regex_escape }}"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("run"))
    rules = {"reply": {"drop": [ECHO], "ignore": ["{{ repo.dir | regex_escape }}", "{{ vars.x }}"]}}
    command = {"run": [*FINDER, "find", "{{ case.query }}"], **rules}
    call = {
        "call": "find",
        "args": {"query": "{{ case.query }}"},
        "error_if": "^Error",
        "reply": {"block": 1},
    }
    backends = {
        "cli": project.command_backend(tasks={"find": command}, vars={"x": "zzz"}),
        "mcp": project.server_backend(tasks={"find": call}),
    }
    check = {"task": "find", "with": {"query": "{{ touch.symbol }}"}}
    scenarios = {
        "ask": {
            "measure": ["find"],
            "cases": [ALPHA, BETA, MISS, {"id": "oops", "query": "oops"}],
            "runs": 3,
        },
        "build": {"before_each": ["reset", "touch"], "measure": ["index"], "verify": [check], "runs": 1},
    }
    project.write(backends, scenarios=scenarios)
    project.run()
    write_report(project.out)
    return project.out


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved")


def verified(folder):
    done = CliRunner().invoke(verify, [str(folder)], standalone_mode=False, catch_exceptions=False)
    return done.return_value, done.output


def edit(folder, statement, *values):
    with closing(sqlite3.connect(folder / "results.sqlite")) as db, db:
        assert db.execute(statement, values).rowcount


def edit_text(folder, column, where, change):
    """As a careful forger would, with a matching digest."""
    with closing(sqlite3.connect(folder / "results.sqlite")) as db:
        (body,) = db.execute(f"SELECT body FROM samples JOIN texts ON id = {column} WHERE {where}").fetchone()
    text = change(zlib.decompress(body))
    edit(folder, "INSERT INTO texts VALUES (9999, ?, ?)", hashlib.sha256(text).digest(), zlib.compress(text))
    edit(
        folder, f"UPDATE samples SET {column} = 9999 WHERE seq = (SELECT min(seq) FROM samples WHERE {where})"
    )


def test_an_untouched_folder_matches_and_is_not_written_to(folder):
    def state():
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.iterdir()}

    before = state()
    assert verified(folder) == (
        0,
        f"{folder}: matches. Regraded 36 samples, and recomputed report.md and report.html.\n",
    )
    assert state() == before


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("grade = 'exact' WHERE \"case\" = 'miss'", "grade is stored as 'exact', and regrades as 'empty'"),
        ("accepted = 1 WHERE \"case\" = 'miss'", "accepted is stored as True"),
        ("status = 'ok', accepted = 1 WHERE status = 'error'", "matches error_if"),
        ("reply_bytes = 1 WHERE \"case\" = 'alpha' AND run = 3", "reply_bytes is stored as 1"),
        ("checks = NULL WHERE task = 'index'", "its checks are not"),
        ("expect = NULL WHERE \"case\" = 'miss'", "expect is stored as None"),
        ("rules = 1, question = NULL", "it claims grading rules 1"),
        ("rules = 3", "it claims grading rules 3"),
        ("scores = NULL", "scores is stored as {}"),
    ],
)
def test_an_edited_grade_is_caught_even_after_the_report_is_redrawn(folder, change, said):
    edit(folder, f"UPDATE samples SET {change}")
    write_report(folder)
    code, output = verified(folder)
    assert (code, said in output) == (1, True), output


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE samples SET wall_ms = wall_ms + 0.000001 WHERE seq = (SELECT min(seq) FROM samples WHERE warmup)",
        "DELETE FROM samples WHERE warmup AND task = 'index'",
    ],
)
def test_an_edit_that_moves_no_figure_is_caught(folder, statement):
    edit(folder, statement)
    code, output = verified(folder)
    assert (code, "report.md:" in output) == (1, True), output


def test_an_edited_reply_is_caught_by_its_digest(folder):
    edit(
        folder,
        "UPDATE texts SET body = ? WHERE id = (SELECT max(raw_reply) FROM samples)",
        zlib.compress(b"x"),
    )
    code, output = verified(folder)
    assert (code, "do not match their digests" in output) == (1, True)


@pytest.mark.parametrize(
    ("column", "where", "said"),
    [("raw_reply", "\"case\" = 'beta'", "regrades as 'empty'"), ("checks", "task = 'index'", "check find: ")],
)
def test_an_edited_reply_with_a_new_digest_is_caught_by_its_grade(folder, column, where, said):
    edit_text(folder, column, where, lambda text: text.replace(b"src/", b"lib/", 1))
    write_report(folder)
    code, output = verified(folder)
    assert (code, said in output) == (1, True), output


@pytest.mark.parametrize("name", ["report.md", "report.html"])
def test_an_edited_or_missing_report_is_caught(folder, name):
    (folder / name).write_text((folder / name).read_text().replace("exact", "great", 1))
    code, output = verified(folder)
    assert (code, f"{name}:" in output, "great" in output) == (1, True, True)
    (folder / name).unlink()
    assert f"{name} cannot be read" in verified(folder)[1]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b'"beta_two"', b'"alpha"', "inputs are not its case's"),
        (b"nothing for", b"src", "rules are not its action's"),
    ],
)
def test_an_edited_question_is_caught(folder, old, new, said):
    where = "\"case\" = 'beta' AND cell = (SELECT id FROM cells WHERE backend = 'cli' AND scenario = 'ask')"
    edit_text(folder, "question", where, lambda text: text.replace(old, new))
    write_report(folder)
    code, output = verified(folder)
    assert (code, said in output) == (1, True), output


def test_a_later_version_checks_this_ones_report_by_its_digest(folder, monkeypatch):
    monkeypatch.setattr("runner.__version__", "9.0.0")
    edit(folder, "ALTER TABLE samples ADD COLUMN later INTEGER DEFAULT 1")
    code, output = verified(folder)
    assert (code, "Not recomputed" in output) == (0, True), output
    edit(folder, "UPDATE samples SET wall_ms = wall_ms / 2")
    code, output = verified(folder)
    assert (code, "report.md has the digest" in output) == (1, True), output


def test_other_line_ends_still_match(folder):
    (folder / "report.md").write_bytes((folder / "report.md").read_bytes().replace(b"\n", b"\r\n"))
    assert verified(folder)[0] == 0


def test_a_rule_is_taken_as_it_was_filled_in(project):
    find = {"run": [*FINDER, "find", "{{ case.query }}"], "reply": {"drop": ["{{ python | regex_escape }}"]}}
    project.write({"x": project.command_backend(tasks={"find": find})})
    project.run()
    write_report(project.out)
    code, output = verified(project.out)
    assert (code, "Regraded 1 sample," in output) == (0, True)


def test_an_agents_answer_must_be_in_its_transcript(project, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-made-up-key-0123456789")
    with ModelServer([Turn("It is in src/alpha.py.")]) as server:
        agent = {"model": "claude-sonnet-4-6", "base_url": server.url, "driver": "pydantic-ai"}
        project.write(
            {"plain": {"lane": {"tools": ["read"]}}},
            {"measure": ["locate"], "agent": agent},
            tasks={"locate": {"prompt": "Where is it?"}},
        )
        (row,) = project.run(max_spend=1)
    write_report(project.out)
    assert (row["grade"], verified(project.out)[0]) == ("exact", 0)
    edit_text(project.out, "raw_reply", "1", lambda text: text.replace(b"alpha", b"beta"))
    assert "does not hold the answer" in verified(project.out)[1]
