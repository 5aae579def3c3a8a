"""Which locations a reply names: in the general forms, as declared, and without what it only quotes."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.grade.paths import PathFinder
from runner.grade.reply import Rubric, read_reply
from runner.spec.backend import Action, LocationRules, ReplyRules
from runner.spec.case import Location
from runner.spec.text import Template

FILES = ["src/a.py", "src/b.py", "src/my c.py", "top.py", "data/x.json"]
FINDER = PathFinder(FILES)


def read(text, *, asked=(), prompt=None, **rules):
    action = Action(prompt=prompt, reply=ReplyRules(locations=LocationRules(**rules) if rules else None))
    return read_reply([text], Rubric(action, None, asked=asked), FINDER, "/work/repo")


def named(text, **how):
    return " ".join(str(Location(*place)) for place in read(text, **how).locations)


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("src/a.py:12", "src/a.py:12"),
        ("src/a.py:12:5", "src/a.py:12"),
        ("src/a.py:12-20", "src/a.py:12-20"),
        ("src/a.py#L12", "src/a.py:12"),
        ("src/a.py#L12-L20", "src/a.py:12-20"),
        ("src/a.py:12:5-14:2 src/b.py:3:5-9", "src/a.py:12-14 src/b.py:3"),
        ("file:///work/repo/src/my%20c.py#L3.", "src/my c.py:3"),
        ("\x1b[35msrc/a.py\x1b[0m:\x1b[32m12\x1b[0m:20 things", "src/a.py:12"),
        ("src/a.py-11-before\nsrc/a.py:12:it", "src/a.py:12"),
        ("[src/a.py:12](src/a.py#L12), src/b.py", "src/a.py:12 src/b.py"),
        ("src/\n  a.py:3\n  b.py:4-5", "src/a.py:3 src/b.py:4-5"),
        ('{"src/": ["a.py:3"], "more": ["top.py:1:x", "src/b.py:2:y"]}', "src/a.py:3 top.py:1 src/b.py:2"),
        ("src/a.py:0 src/b.py:9-3 top.py:12abc", "src/a.py src/b.py:9 top.py"),
        ("src/a.py:" + "9" * 5000, "src/a.py"),
    ],
)
def test_reads_the_general_forms(text, places):
    assert named(text) == places


@pytest.mark.parametrize(
    "text",
    [
        "src/a.py:3:see src/b.py:7",
        "src/a.py:3:9:src/b.py:7",
        "src/a.py:3: x\nsrc/a.py-4-see src/b.py:7",
        r'src/a.py:3:print("x\nsrc/b.py:7")',
        'src/a.py:3  open("src/b.py")',
        "src/a.py:3\tx = 1  # as in src/b.py:7",
        "f src/a.py:3 load('src/b.py')",
        "src/a.py:3\n  3: x = 1 as in src/b.py:7\n  4: y in src/b.py:8",
        "src/a.py:3\n```python\nsrc/b.py:7\n```",
        json.dumps({"at": "src/a.py:3", "snippet": "see src/b.py:7"}),
        "Found 1\n" + json.dumps({"path": {"text": "src/a.py:3"}, "lines": {"text": "see src/b.py:7\n"}}),
        json.dumps({"result": json.dumps([{"at": "src/a.py:3", "lineText": "# src/b.py:7"}])}),
        "src/a.py:3:import 'src/gone.py'",
    ],
)
def test_a_path_in_a_line_of_source_is_not_named(text):
    assert named(text) == "src/a.py:3"


@pytest.mark.parametrize(
    "text",
    [
        "src/a.py:3 src/b.py:7",
        "src/a.py:3:1 src/b.py:7:12",
        "src/a.py:3:12, src/b.py:7:1",
        'src/a.py:3 "f" -> src/b.py:7',
        "['src/a.py:3', 'src/b.py:7']",
        "src/a.py:3:x\0src/b.py:7:y",
        "1: f src/a.py:3\n2: g src/b.py:7",
        "src/a.py:3\n2: src/b.py:7",
        "src/a.py:3\n```\nsrc/b.py:7\n```",
        json.dumps({"content": "src/a.py:3:x\nsrc/b.py:7:y"}),
        json.dumps({"source": "src/a.py:3", "callers": ["g (src/b.py:7)"]}),
    ],
)
def test_a_second_result_is_not_taken_for_a_quotation(text):
    assert named(text) == "src/a.py:3 src/b.py:7"


def test_a_line_of_grep_without_its_number_is_source_too():
    assert named("src/a.py:see src/b.py\ntop.py:    src/b.py:7") == "src/a.py top.py"
    assert (
        named("src/a.py:main -> src/b.py:run\ntop.py: src/my c.py") == "src/a.py src/b.py top.py src/my c.py"
    )


def test_an_agent_means_every_path_in_its_prose():
    assert named('src/a.py:3: it is here, and in "src/b.py"', prompt=Template("?")) == "src/a.py:3 src/b.py"


@pytest.mark.parametrize(
    ("text", "asked", "places"),
    [
        ("No results for src/a.py:3", ["src/a.py", "3"], ""),
        ("References to f (src/a.py:3):\nsrc/a.py:9", ["f", "src/a.py:3"], "src/a.py:9"),
        ("No symbol f in src/a.py", ["f", "src/a.py"], ""),
        ("query: src/a.py\nsrc/b.py", ["src/a.py"], "src/b.py"),
        ('{"query": "src/a.py", "found": ["src/b.py"]}', ["src/a.py"], "src/b.py"),
        ("# who reads src/a.py:3 here\nsrc/b.py:1", ["who reads src/a.py:3 here"], "src/b.py:1"),
        ("Definition of f in src/a.py:9", ["f", "src/a.py", "3"], "src/a.py:9"),
        ("Results for f: src/a.py", ["f", "src/a.py"], "src/a.py"),
        ("src/a.py", ["src/a.py"], "src/a.py"),
        ("Results for src/a.py", ["f"], "src/a.py"),
    ],
)
def test_an_echo_of_the_question_is_not_named_but_an_answer_in_its_file_is(text, asked, places):
    assert named(text, asked=tuple(asked)) == places


@pytest.mark.parametrize(
    ("text", "dead"),
    [
        ("src/a.py\nsrc/gone.py", ["src/gone.py"]),
        ("in src/gone.py, and old/x.py:3", ["src/gone.py", "old/x.py"]),
        ('["gone.py", "/work/repo/old/x.py"]', ["gone.py", "old/x.py"]),
        ("a.py:3 /usr/lib/x.py:1 ../x.py:2 src/.../x.py https://example.org/x.py", []),
        ("response.json\nand/or\nsrc/a.txt\nsee setup.py", []),
    ],
)
def test_a_missing_file_is_dead_only_if_it_stands_as_one_of_the_repos(text, dead):
    assert list(read(text).dead) == dead


@pytest.mark.parametrize(
    ("text", "rules", "places"),
    [
        (
            "f\tsrc/a.py\t3;9\ntop.py",
            {"pattern": (r"\t(?P<path>.+)\t(?P<line>\d+);(?P<end>\d+)",)},
            "src/a.py:3-9",
        ),
        (
            "9: lost\nsrc/a.py\n3: top.py\n5: x\n\n./src/my c.py\n7: y",
            {"pattern": (r"^(?P<path>\D.*)$", r"^(?P<line>\d+):")},
            "src/a.py:3 src/a.py:5 src/my c.py:7",
        ),
        ("src/a.py\n3:\n/lib/x.py\n4:", {"pattern": (r"^(?P<line>\d+):|^(?P<path>.+)",)}, "src/a.py:3"),
        ("src/\n  a.py\n    L3", {"pattern": (r"^  (?P<path>\S+)$|L(?P<line>\d+)",)}, "src/a.py:3"),
        ("src/a.py:0-2", {"first_line": 0}, "src/a.py:1-3"),
        (
            '{"hits": [{"uri": "file:///work/repo/src/a.py", "from": 0, "to": "4"}, {"uri": null}, {"uri": "top.py"}]}',
            {"select": "hits[].{path: uri, line: from, end: to}", "first_line": 0},
            "src/a.py:1-5 top.py",
        ),
        (
            '[{"f": "src/a.py", "m": [{"n": 3}, {"n": 5}]}]',
            {"select": "[].{path: f, line: m[].n}"},
            "src/a.py:3 src/a.py:5",
        ),
        (
            '{"f": "top.py", "n": 1}\n{"f": "top.py", "n": 2}',
            {"select": "{path: f, line: n}"},
            "top.py:1 top.py:2",
        ),
        (
            '{"f": "top.py", "n": 1}\n{"f": "top.py", "n": 2}',
            {"select": "[?n > `1`].{path: f, line: n}"},
            "top.py:2",
        ),
        ('2 found:\n{"at": ["src/a.py:3", "gone.rb"]}', {"select": "at"}, "src/a.py:3 gone.rb"),
        ("Nothing in src/a.py", {"select": "at"}, ""),
    ],
)
def test_reads_only_what_is_declared(text, rules, places):
    assert named(text, **rules) == places


def test_a_select_that_cannot_be_applied_is_an_error_and_no_grade():
    assert '"select" does not fit' in read('{"at": 3}', select="join(',', at)").error


_FORMS = ["{}:{}-{}", "{}#L{}-L{}", "- `./{}:{}-{}` f", "/work/repo/{}:{}:4-{}:9: see top.py:1"]
_PLACES = st.lists(
    st.tuples(st.sampled_from(FILES), st.integers(1, 10**6), st.integers(0, 50)),
    unique_by=lambda each: each[:2],
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(_PLACES, st.sampled_from(_FORMS), st.sampled_from(["\n".join, json.dumps]))
def test_reads_back_what_was_written(spans, form, join):
    places = [(path, first, first + more) for path, first, more in spans]
    assert list(read(join([form.format(*place) for place in places])).locations) == places


_PIECES = [
    *FILES,
    "src/",
    "\n",
    "  ",
    ":",
    "3",
    "-",
    '"',
    "{",
    "}",
    "[",
    "]",
    "```py",
    "\\",
    "%00",
    "\0",
    "#L",
    "x.py",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(_PIECES)), st.sampled_from([{}, {"select": "@"}, {"pattern": ("(?P<path>.+)",)}])
)
def test_any_text_gives_sound_locations(pieces, rules):
    reading = read("".join(pieces), asked=("see src/a.py", "top.py"), **rules)
    assert set(reading.paths) <= set(FILES)
    assert all(first is None or 1 <= first <= last for _, first, last in reading.locations)
