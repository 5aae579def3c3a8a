import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.cases.files.fields import MAX_ROWS
from runner.cases.files.json_file import parse_json
from runner.cases.files.reading import MAX_CASE_FILE_BYTES, read_cases
from runner.documents.nodes import Origin, as_text
from runner.report.exports.case_file import to_case_file
from runner.spec.case import Case, CaseFile, Expect, Location
from runner.spec.text import Place, SpecError

SPEC_PLACE = Place("spec.yaml", 9, 5)


@pytest.fixture
def read(tmp_path):
    def read(name, content, **source):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_cases(CaseFile(name, place=SPEC_PLACE, **source), path, frozenset(), [])

    return read


@pytest.fixture
def faults(read):
    def faults(name, content, **source):
        with pytest.raises(SpecError) as caught:
            read(name, content, **source)
        return [(fault.place.line, fault.message) for fault in caught.value.faults]

    return faults


def essence(cases):
    return [(case.id, case.inputs, case.expect) for case in cases]


CLEAN = "id,query,expect.files\na,café,src/a.py|b.py\n007,1.10,[]\nc,x y,\n"
CASES = [
    ("a", {"query": "café"}, Expect(files=("src/a.py", "b.py"))),
    ("007", {"query": "1.10"}, Expect(files=())),
    ("c", {"query": "x y"}, None),
]
JSON_ROWS = [
    '{"id": "a", "query": "caf\\u00e9", "expect": {"files": ["./src/a.py", "b.py"]}}',
    '{"id": "007", "query": 1.10, "expect": {"files": []}}',
    '{"id": "c", "query": "x y", "expect": null}',
]
YAML = r"""
- {id: a, query: café, expect: {files: [src\a.py, b.py]}}
- {id: 007, query: 1.10, expect: {files: []}}
- {id: c, query: x y}
"""
SAVED = {
    "clean.csv": CLEAN,
    "semicolons.csv": CLEAN.replace(",", ";"),
    "tabs.csv": CLEAN.replace(",", "\t"),
    "tabs.TSV": CLEAN.replace(",", "\t"),
    "declared.csv": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "utf16-be.csv": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "empty-rows.csv": CLEAN.replace("\n", "\n,,\n\n"),
    "empty-columns.csv": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "title.csv": "Cases, as of March;;\nAuthor;Team;QA\n\n" + CLEAN.replace(",", ";"),
    "header.csv": CLEAN.replace("id,query,expect.files", "ID , Query,Expect. Files "),
    "padded.csv": CLEAN.replace(",", ", "),
    "lines-in-cell.csv": CLEAN.replace("src/a.py|b.py", '".\\src\\a.py\r\nb.py"'),
    "trimmed.csv": CLEAN.replace("x y,", "x y"),
    "joined.csv": CLEAN.replace("007", "id,query,expect.files\n007"),
    "list.json": "[" + ",\n".join(JSON_ROWS) + "]",
    "wrapped.json": '{"note": "n", "tags": ["t"], "rows": [' + ",".join(JSON_ROWS) + "]}",
    "rows.jsonl": "\ufeff" + "\r\n\r\n".join(JSON_ROWS),
    "rows.ndjson": "\n".join(JSON_ROWS),
    "list.yaml": YAML,
    "utf16.yaml": YAML.encode("utf-16"),
    "utf16.json": ("[" + ",\r\n".join(JSON_ROWS) + "]").encode("utf-16"),
    "utf16.jsonl": "\r\n".join(JSON_ROWS).encode("utf-16"),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_cases(read, name):
    assert essence(read(name, SAVED[name])) == CASES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_short_table_keeps_its_characters(read, encoding):
    for text in ("é", "Ü", "€5", "año", "Größe", "“x”", "it’s", "…", "™", "½ °C", "§¶©®", "coding: cp437 é"):
        assert read("a.csv", f"q\r\n{text}".encode(encoding))[0].inputs == {"q": text}
        assert read("a.csv", f"{text},id\r\nx,1".encode(encoding))[0].inputs == {text.lower(): "x"}


JSON_VALUES = st.recursive(
    st.text('"[{}]\\\n é', max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text('"{\\', max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(JSON_VALUES, min_size=1, max_size=4))
def test_json_rows_keep_their_values_and_lines(values):
    text = "[\n" + ",\n".join(json.dumps({"q": value}) for value in values) + "]"
    rows = parse_json(text, Origin(Path(), "a.json"), [])
    assert [as_text(row["q"]) for row in rows] == values
    assert [row.place for row in rows] == [Place("a.json", 2 + n, 1) for n in range(len(values))]


def test_values_keep_their_text(read):
    typed = ["1.10", "007", "no", "null", "true", "1e3"]
    assert [c.inputs["q"] for c in read("a.yaml", "".join(f"- q: {v}\n" for v in typed))] == typed
    assert [c.inputs["q"] for c in read("a.csv", "q\n" + "\n".join(typed))] == typed
    (case,) = read("a.json", '[{"q": [1.10, null, true, 1E3, {"t": "{{ x }}\u2028"}]}]')
    assert case.inputs == {"q": ["1.10", "true", "1E3", {"t": "{{ x }}\u2028"}]}


def test_a_query_named_like_a_column_is_not_taken_for_the_header(read):
    cases = read("a.csv", "My queries\n\nquery,kind\nfirst,word\n\nid,word\n")
    assert [(c.id, c.inputs["query"], c.place.line) for c in cases] == [("1", "first", 4), ("2", "id", 6)]


def test_a_single_column_keeps_other_separators(read):
    assert [c.inputs for c in read("a.csv", "query\na;b\nc\n")] == [{"query": "a;b"}, {"query": "c"}]


def test_expectations_for_each_task(read):
    text = "- expect: {contains: Foo, tasks: {refs: {files: a.py, optional: [./b.py]}, free: {}}}\n"
    (case,) = read("a.yaml", text)
    assert case.expect == Expect(contains=("Foo",))
    assert case.task_expects == {"refs": Expect(files=("a.py",), optional=("b.py",)), "free": Expect()}
    first, second = read("a.csv", 'q,expect.tasks.refs.contains\nx,"[""a || b""]"\ny,\n')
    assert (first.task_expects, second.task_expects) == ({"refs": Expect(contains=("a || b",))}, {})


LOCATED = Expect(
    locations=(Location("src/a.py", 3), Location("b c.py", 10, 20, 2), Location("d.py", relevance=0)),
    optional=("src/a.py:1",),
)
ITEMS = ["./src\\a.py:3", {"at": "b c.py:10-20", "relevance": 2}, {"at": "d.py", "relevance": 0}]


@pytest.mark.parametrize(
    ("name", "content", "fields"),
    [
        ("a.yaml", json.dumps([{"expect": {"locations": ITEMS, "optional": "src/a.py:1"}}]), {}),
        ("a.jsonl", json.dumps({"expect": {"locations": ITEMS, "optional": ["src/a.py:1"]}}), {}),
        ("a.tsv", f"expect.locations\texpect.optional\n{json.dumps(ITEMS)}\tsrc/a.py:1", {}),
        (
            "a.json",
            json.dumps([{"sites": [{"where": item} for item in ITEMS], "own": "src/a.py:1"}]),
            {"expect.locations": "sites.*.where", "expect.optional": "own"},
        ),
    ],
    ids=["yaml", "jsonl", "table", "fields"],
)
def test_locations(read, name, content, fields):
    assert [case.expect for case in read(name, content, fields=fields)] == [LOCATED]


def test_locations_in_a_cell(read):
    two, none, ungraded = read("a.csv", "q,expect.tasks.uses.locations\nx,a.py:1 | b.py:2-3\ny,[]\nz,\n")
    assert two.expectation("uses").locations == (Location("a.py", 1), Location("b.py", 2, 3))
    assert (none.expectation("uses"), ungraded.expectation("uses")) == (Expect(locations=()), None)


def test_written_cases_load_again(read):
    tasks = {"none": Expect(locations=()), "free": Expect(), "a.b": Expect(locations=(Location("1", 30),))}
    cases = [Case("null", {"line": "12", "symbol": "null", "q": ""}, "r", LOCATED, tasks)]
    assert [replace(case, place=Place()) for case in read("a.yaml", to_case_file("r", cases))] == cases


def test_a_path_in_brackets_is_a_path(read):
    (case,) = read("a.csv", "q,expect.files\nx,[id]/page.tsx\n")
    assert case.expect.files == ("[id]/page.tsx",)


def test_fields_map_nested_values_and_leave_the_rest_as_inputs(read):
    rows = [{"n": "x", "q": "Q", "more": "m", "sites": [{"file": "a.py"}, {"file": "b.py"}]}, {"q": "R"}]
    text = json.dumps({"data": {"rows": rows}, "other": [{}]})
    fields = {"id": "n", "query": "q", "expect.files": "sites.*.file"}
    first, second = read("a.json", text, at="data.rows", fields=fields)
    assert (first.id, first.expect, first.inputs["more"]) == ("x", Expect(files=("a.py", "b.py")), "m")
    assert essence([second]) == [("2", {"query": "R"}, None)]


def test_fields_find_columns_in_any_letter_case(read):
    text = "Export;Monday\nSEARCH  term;Right File\nfoo;a.py|b.py\n"
    cases = read("a.csv", text, fields={"query": "Search term", "expect.files": "right file"})
    assert essence(cases) == [("1", {"query": "foo"}, Expect(files=("a.py", "b.py")))]


def test_where_keeps_rows_under_their_own_numbers_and_repo_is_a_default(read):
    cases = read("a.csv", "repo,kind\n,x\n,keep\nown,keep\n", where={"kind": "^k"}, repo="usual")
    assert [(case.id, case.repo) for case in cases] == [("2", "usual"), ("3", "own")]


def test_an_id_may_repeat_only_in_different_repos(read, faults):
    assert len(read("a.csv", "id,repo\na,one\na,two\n")) == 2
    for repos in (("one", "one"), ("", "one"), ("one", "")):
        ((line, message),) = faults("a.csv", "id,repo\na,{}\na,{}\n".format(*repos))
        assert line == 3
        assert message.startswith('row 3: the id "a" is also that of row 2')


def test_every_fault_is_reported_at_its_line(faults):
    found = faults("a.jsonl", '{"expect": {"file": "a"}}\n{"q": 1,}\n{"id": []}\n"text"\n')
    assert [line for line, _ in found] == [1, 2, 3, 4]
    assert found[0][1] == 'row 1: under "expect", unknown key "file"; did you mean "files"?'


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.csv", "", 1, "no cases"),
        ("a.csv", "id,query\n", 1, "no cases"),
        ("a.yaml", "[]", 1, "no cases"),
        ("a.csv", 'id,query\na,b\nc,"open\nd,e\n', 3, "row 3: a quote is not closed"),
        ("a.csv", "id,query\na,b,c\n", 2, "column 3 has a value"),
        ("a.csv", "id,query\na,b\nTotal\n", 3, 'ends before the column "query"'),
        ("a.csv", "id,query,Query\na,b,c\n", 1, '2 columns named "query"'),
        ("a.csv", "id,expect.fils\na,b\nc,d\n", 2, 'did you mean "files"'),
        ("a.csv", "id,expect\na,b.py\n", 2, '"expect" must be a map'),
        ("a.csv", "id,expect.files\na,C:\\r\\b.py\n", 2, "from the root of the repo"),
        ("a.csv", "q\né\n".encode() + b"\xe9\n", 2, "this line is UTF-8, but another is not"),
        ("a.csv", "q\né\n".encode("utf-16-le"), 1, "byte order mark"),
        ("a.json", '[\n{"q": "é"}]'.encode("cp1252"), 2, "save the file as UTF-8"),
        ("a.csv", b"PK\x03\x04", 1, "workbook"),
        ("a.csv", "```csv\nq\na\n```\n", 1, "code fence"),
        ("a.yaml", "- expect: {files: [../a]}", 1, "from the root of the repo"),
        ("a.csv", "q,expect.locations\nx,a.py:0\n", 2, "counted from 1"),
        ("a.csv", "q,expect.locations\nx,a.py:9-3\n", 2, "ends before it starts"),
        ("a.csv", "q,expect.locations\nx,a.py#L3\n", 2, "write PATH:LINE"),
        ("a.csv", "q,expect.locations\nx,a.py:3:14\n", 2, "write PATH:LINE"),
        ("a.csv", "q,expect.locations\nx,/a.py:3\n", 2, "from the root of the repo"),
        ("a.yaml", "- expect: {locations: [{file: a.py, lines: 3}]}", 1, "a map such as {at:"),
        ("a.yaml", "- expect: {locations: {at: a.py, relevance: high}}", 1, "whole number"),
        ("a.json", '[{"expect": {"files": [null]}}]', 1, "list of text"),
        ("a.yaml", "- expect: {contains: ['']}", 1, "empty text"),
        ("a.yaml", "- expect: {files: [[a]]}", 1, "list of text"),
        ("a.yaml", "- expect: {tasks: {t: {contain: a}}}", 1, 'did you mean "contains"'),
        ("a.json", '{"a": [{}], "b": [{}]}', 1, 'name one with "at"'),
        ("a.json", '[\n{"q": 1},]', 2, "remove the comma"),
        ("a.json", '[{"q": 1}', 1, "ends too early"),
        ("a.json", '[{"q": 1,\n"q": 2}]', 1, 'duplicate key "q"'),
        ("a.json", '[{"q": "\\ud800"}]', 1, "surrogate"),
        ("a.json", "{}\n{}\n", 2, ".jsonl"),
        ("a.json", "[" * 5000 + "]" * 5000, 1, "deeper than the limit"),
        ("a.xlsx", "", SPEC_PLACE.line, "cannot tell the format"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_one_message_that_names_the_cause(faults, name, content, line, cause):
    ((found_line, message),) = faults(name, content)
    assert found_line == line
    assert cause in message


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"fields": {"query": "questoin"}}, 'did you mean "question"'),
        ({"where": {"question": "^z"}}, "keeps none of the 1 rows"),
        ({"where": {"questions": "."}}, 'did you mean "question"'),
        ({"where": {"question": "("}}, "not valid"),
    ],
)
def test_a_slip_in_the_spec_is_reported_there(faults, source, cause):
    ((line, message),) = faults("a.json", '[{"question": "a"}]', **source)
    assert line == SPEC_PLACE.line
    assert cause in message


def test_an_unreadable_file_is_a_fault_in_the_spec(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    for name in ("missing.csv", "folder.csv"):
        with pytest.raises(SpecError, match=r"^spec.yaml:9:5: cannot read"):
            read_cases(CaseFile(name, place=SPEC_PLACE), tmp_path / name, frozenset(), [])


def test_limits(faults):
    assert "limit of 16 MiB" in faults("a.csv", b"q" * (MAX_CASE_FILE_BYTES + 1))[0][1]
    assert "limit of 100,000" in faults("a.jsonl", "{}\n" * (MAX_ROWS + 1))[0][1]
    assert "limit of 100,000" in faults("a.csv", "q\n" * (MAX_ROWS + 2))[0][1]
