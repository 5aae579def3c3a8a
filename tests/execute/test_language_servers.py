"""A language server from a spec to verified results."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from project import only

from runner.execute.drive.servers import first_documents
from runner.load.loader import load_spec
from runner.spec.text import SpecError
from runner.store.reader import open_results

SERVER = ["{{ python }}", "-S", str(Path(__file__).parents[1] / "programs" / "language_server.py")]
AT = {"file": "{{ case.file }}", "line": "{{ case.line }}", "column": "{{ case.column }}"}
DEFINITION = {"call": "textDocument/definition", "at": AT}
USE = {
    "id": "use",
    "file": "src/beta.py",
    "line": 5,
    "column": 12,
    "expect": {"locations": ["src/alpha.py:5"]},
}


def backend(project, action, **server):
    return project.command_backend(server={"speaks": "lsp", "run": SERVER, **server}, tasks={"find": action})


def test_answers_are_graded_by_line_and_can_be_verified(project):
    callers = {
        "first": [{"call": "textDocument/prepareCallHierarchy", "at": AT, "pick": {"select": "@"}}],
        "call": "callHierarchy/incomingCalls",
        "args": {"item": "{{ picked }}"},
    }
    backends = {
        "definition": backend(
            project,
            DEFINITION,
            run=[*SERVER, "loads=ready"],
            ready={"notification": "status", "match": "ready"},
        ),
        "callers": backend(
            project, callers, ready={"call": "rest", "at": {"file": "notes.md", "line": 1}, "match": "Some"}
        ),
        "outline": backend(project, {"call": "textDocument/documentSymbol", "at": {"file": AT["file"]}}),
    }
    project.write(backends, {"setup": ["start"], "cases": [USE, {**USE, "id": "nothing", "column": 1}]})
    rows = project.run()
    assert {
        (row["backend"], row["grade"], row["reply"].splitlines()[-1]) for row in only(rows, case="use")
    } == {
        ("definition", "exact", "src/alpha.py:5:1"),
        ("callers", "wrong", "src/beta.py:5:1 function AlphaThing"),
        ("outline", "wrong", "src/beta.py:1:1 function a"),
    }
    assert [row["grade"] for row in only(rows, case="nothing") if row["backend"] != "outline"] == [
        "empty"
    ] * 2
    with open_results(project.out) as results:
        sample = next(each for each in results.samples(("ask", "small", "definition")) if each.case == "use")
        assert [set(run.floors) for run in results.runs.values()] == [{"lsp"}]
    assert (
        sample.command == 'textDocument/definition {"at": {"file": "src/beta.py", "line": 5, "column": 12}}'
    )
    assert json.loads(sample.raw_reply)["range"]["start"]["line"] == 4
    assert sample.reply_bytes == len("src/alpha.py:5:1")
    assert project.cli("report", project.out).returncode == 0
    verified = project.cli("verify", project.out)
    assert verified.returncode == 0, verified.stdout + verified.stderr


def test_a_line_that_is_no_number_fails_its_case_alone(project):
    project.write({"tool": backend(project, DEFINITION)}, {"cases": [{**USE, "id": "zero", "line": 0}, USE]})
    rows = project.run()
    assert 'the line of "at" is "0"' in only(rows, case="zero")[0]["reason"]
    assert only(rows, case="use")[0]["grade"] == "exact"


@pytest.mark.parametrize(
    ("action", "server", "message"),
    [
        (DEFINITION, {"speaks": "mcp"}, '"at" is for language servers'),
        ({"call": "x"}, {"speaks": "mcp", "settings": {}}, '"settings" is for language servers'),
        (DEFINITION, {"protocol": "2025-06-18"}, '"protocol" is for MCP servers'),
        (DEFINITION, {"ready": {"call": "a", "notification": "b"}}, "keep only one"),
        ({"call": "x", "at": {"line": 1}}, {}, 'lacks the key "file"'),
        ({"call": "x", "at": {"file": "{{ cse.file }}"}}, {}, 'did you mean "case.file"'),
    ],
)
def test_a_faulty_definition_is_refused(project, action, server, message):
    project.write({"tool": backend(project, action, **server)}, {"cases": [USE]})
    with pytest.raises(SpecError, match=message):
        load_spec(project.path)


def test_one_source_file_of_each_project_is_opened():
    files = [
        "a/b/tsconfig.json",
        "a/b/x.ts",
        "a/tests/y.ts",
        "a/tsconfig.json",
        "a/z.ts",
        "a/zz.ts",
        "c.py",
        "d.ts",
    ]
    corpus = SimpleNamespace(language="typescript", snapshot=SimpleNamespace(files=files))
    assert first_documents(corpus, ["tsconfig.json"]) == ["a/b/x.ts", "a/z.ts", "d.ts"]
    assert first_documents(corpus, []) == ["a/b/x.ts"]
