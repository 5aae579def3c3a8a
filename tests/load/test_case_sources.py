"""No row, column or file of cases is passed over in silence."""

import json

import pytest
from project import ALPHA, FINDER

from runner.load.loader import load_spec
from runner.spec.case import Expect, Location
from runner.spec.text import SpecError


@pytest.fixture
def load(project):
    def load(text, name="cases.csv", query="{{ case.query }}", **source):
        (project.folder / name).write_text(text)
        backend = project.command_backend(tasks={"find": {"run": [*FINDER, "find", query]}})
        project.write({"a": backend}, {"cases": {"file": name, **source}})
        scenario = load_spec(project.path).scenarios["ask"]
        return scenario.cases, [(note.kind, note.count, note.names) for note in scenario.case_notes]

    return load


@pytest.mark.parametrize(
    "column", ["expect_files", "Expected Files", "expected-file", "expected.files", "expectedPaths"]
)
def test_another_spelling_of_a_column_is_used(load, column):
    (case,), notes = load(f"query,{column}\nx,a.py|b.py\n")
    assert (case.expect, notes) == (Expect(files=("a.py", "b.py")), [])


def test_other_spellings_in_json(load):
    rows = [{"query": "x", "expected": {"contains": "y"}}, {"query": "x", "expectedLocations": ["a.py:3"]}]
    cases, notes = load(json.dumps(rows), "cases.json")
    assert [case.expect for case in cases] == [
        Expect(contains=("y",)),
        Expect(locations=(Location("a.py", 3),)),
    ]
    assert notes == []


def test_a_column_that_the_spec_uses_keeps_its_meaning(load):
    (case,), notes = load("query,expected_files\nx,3\n", query="{{ case.expected_files }}")
    assert (case.expect, case.inputs["expected_files"], notes) == (None, "3", [])
    row = {"query": "x", "expected_locations": [{"file": "a.py", "line": 1}]}
    (case,), _ = load(json.dumps([row]), "cases.json", fields={"expect.files": "expected_locations.*.file"})
    assert case.expect == Expect(files=("a.py",))


@pytest.mark.parametrize("column", ["expected", "answer", "files", "ground truth", "expcet.files"])
def test_a_column_that_may_hold_the_answers_is_named(load, column):
    assert load(f"query,{column}\nx,a.py\ny,\n")[1] == [("unread-answers", 1, (column,))]
    assert load(f"query,{column},expect.files\nx,a.py,a.py\n")[1] == []


def test_so_is_such_a_key_of_a_case_in_the_spec(project):
    project.write(
        {"a": project.command_backend()}, {"cases": [{"id": 1, "query": "x", "expect_contains": "y"}]}
    )
    (note,) = load_spec(project.path).scenarios["ask"].case_notes
    assert (note.names, note.meant) == (("expect_contains",), "expect.contains")


def test_a_json_null_is_no_value(load):
    rows = json.dumps([{"id": None, "query": None}, {"id": "b", "query": "null", "more": {"x": None}}])
    with pytest.raises(SpecError, match='case "1" lacks the input "query"'):
        load(rows, "cases.json")
    cases, _ = load(rows, "cases.json", query="{{ case.query | default('z') }}")
    assert [case.inputs for case in cases] == [{}, {"query": "null", "more": {}}]
    assert [case.id for case in load(rows, "cases.json", where={"query": "."})[0]] == ["b"]


@pytest.mark.parametrize(
    "table",
    [
        "id,query,expect.files\na,x,a.py\nb,y,b.py\nTotal,2,\n",
        "id,query,hits\na,x,1\nb,y,2\ntotal,,=SUM(C2:C3)\n",
        "query,expect.files\nx,a.py\ny,b.py\nTOTAL,\n",
        "query,expect.files\nx,a.py\ny,b.py\nGrand Total:,2\n",
        "query;limit\nx;10\ny;20\nSumme;30\n",
        "query\nx\ny\nTotal: 2 queries\n",
    ],
)
def test_a_row_of_totals_is_no_case(load, table):
    cases, notes = load(table)
    assert ([case.inputs["query"] for case in cases], notes) == (["x", "y"], [("total-rows", 1, ("4",))])


@pytest.mark.parametrize(
    "table",
    [
        "query\nx\ny\nTotal\n",
        "query,limit\nx,10\ny,10\nTotal,10\n",
        "query,expect.files\nx,a.py\ny,b.py\ntotal,\n",
        "query,expect.files\nx,a.py\ny,b.py\nTotal,c.py\n",
        "id,query\n1,x\n2,y\n3,Total\n",
    ],
)
def test_a_query_for_the_word_total_is_a_case(load, table):
    cases, notes = load(table)
    assert (len(cases), notes) == (3, [])


def test_a_row_with_nothing_to_ask_is_no_case(load):
    cases, notes = load("query,limit,expect.files\n,(hits),\nx,1,\n,1,[]\n")
    assert ([case.id for case in cases], notes) == (["2", "3"], [("blank-rows", 1, ("2",))])


@pytest.mark.parametrize("kept_in", ["a file", "the repo", "the spec"])
def test_cases_inside_the_repo_are_not_searched(project, kept_in):
    sources = {
        "a file": "cases.json",
        "the repo": {"file": "cases.json", "in_repo": "small"},
        "the spec": [ALPHA],
    }
    if kept_in != "the spec":
        (project.repo / "cases.json").write_text(json.dumps([ALPHA]))
    project.path, project.out = project.repo / "spec.yaml", project.repo / "results"
    backend = project.command_backend(tasks={"find": {"run": ["grep", "-rl", "{{ case.query }}", "."]}})
    project.write({"a": backend}, {"cases": sources[kept_in]}, repos={"small": {"source": {"path": "."}}})
    assert [row["reply"].split() for row in project.run()] == [["./src/alpha.py"]]
    assert [row["reply"].split() for row in project.run(fresh=True)] == [["./src/alpha.py"]]


def test_validate_the_run_and_the_report_name_what_is_left_out(project):
    table = "query,repo,expected\nalpha_one,small,a.py\nx,Smal,\ny,Smal,\nTotal,,\n"
    (project.repo / "my [1].csv").write_text(table)
    project.write({"a": project.command_backend()}, {"cases": "repo/my [1].csv"})
    said = [project.cli("validate", project.path).stderr, project.cli(project.path, "--out", "out").stdout]
    for text in (*said, (project.out / "report.md").read_text()):
        for words in (
            "1 row is left out as a spreadsheet's total (line 5)",
            '2 cases are left out, as the matrix does not give the scenario the repo Smal; did you mean "small"?',
            '"expected" is not read as an expectation',
            "1 file(s) of cases left out of the copies of small (my [1].csv)",
        ):
            assert words in " ".join(text.replace("\\", "").split())
    assert [row["grade"] for row in project.rows()] == [None]


def test_a_case_may_name_its_commit(load, project):
    cases, _ = load("query,base\nx,0012345\ny,\n", fields={"repo_commit": "base"})
    assert [case.repo_commit for case in cases] == ["0012345", None]
    cases = [{**ALPHA, "repo_commit": "v1.0"}, {**ALPHA, "id": "none", "repo_commit": None}]
    project.write({"a": project.command_backend()}, {"cases": cases})
    assert [case.repo_commit for case in load_spec(project.path).scenarios["ask"].cases] == ["v1.0", None]


def test_a_task_that_uses_repo_commit_keeps_it_as_a_plain_input(load):
    (case,), _ = load("repo_commit\nabc1234\n", query="{{ case.repo_commit }}")
    assert (case.repo_commit, case.inputs) == (None, {"repo_commit": "abc1234"})
