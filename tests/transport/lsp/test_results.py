import json

import pytest

from runner.transport.calls import At, Call
from runner.transport.lsp.results import stored_blocks

URI = "file:///repo/src/a.py"


def span(line, character=0):
    return {"start": {"line": line, "character": character}, "end": {"line": line + 9, "character": 0}}


ITEM = {"name": "run", "kind": 6, "uri": URI, "range": span(0), "selectionRange": span(2, 4)}
INNER = {"name": "two\nlines", "kind": 99, "range": span(5), "selectionRange": span(6, 8)}


def text(result):
    call = Call("method", {}, At("asked.py"))
    return stored_blocks(json.dumps(result).encode(), "/repo", str(call))[0]


@pytest.mark.parametrize(
    ("result", "lines"),
    [
        (None, ""),
        ([], ""),
        ({"uri": URI, "range": span(0)}, "src/a.py:1:1"),
        ([{"uri": URI, "range": span(0)}, {"uri": URI, "range": span(7, 3)}], "src/a.py:1:1\nsrc/a.py:8:4"),
        ([{"targetUri": URI, "targetRange": span(0), "targetSelectionRange": span(2, 4)}], "src/a.py:3:5"),
        (
            [{"name": "A", "kind": 22, "containerName": "E", "location": {"uri": URI, "range": span(1)}}],
            "src/a.py:2:1 enum-member A in E",
        ),
        ([{"name": "A", "kind": 5, "containerName": None, "location": {"uri": URI}}], "src/a.py class A"),
        (
            [{"name": "A", "kind": 5, "range": span(0), "selectionRange": span(1), "children": [INNER]}],
            "asked.py:2:1 class A\nasked.py:7:9 symbol two lines in A",
        ),
        ([ITEM], "src/a.py:3:5 method run"),
        (
            [{"from": ITEM, "fromRanges": [span(4), span(6)]}],
            "src/a.py:5:1 method run\nsrc/a.py:7:1 method run",
        ),
        ([{"from": ITEM, "fromRanges": []}], "src/a.py:3:5 method run"),
        ([{"to": ITEM, "fromRanges": [span(40)]}], "src/a.py:3:5 method run"),
    ],
)
def test_every_shape_is_one_place_a_line(result, lines):
    assert text(result) == lines


@pytest.mark.parametrize(
    "result",
    [{"contents": "é"}, 7, "text", {"uri": URI}, {"uri": URI, "range": None}, {"to": 1}, {"from": []}],
)
def test_what_names_no_place_stays_json(result):
    assert json.loads(text(result)) == result


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///repo/my%20dir/%5Bid%5D%2B%C3%A9.ts", "my dir/[id]+é.ts"),
        ("file:/repo/a.py", "a.py"),
        ("file://localhost/repo/src/../a.py", "a.py"),
        ("file:///repository/a.py", "/repository/a.py"),
        ("file://elsewhere/repo/a.py", "file://elsewhere/repo/a.py"),
        ("jdt://contents/rt.jar/String.class", "jdt://contents/rt.jar/String.class"),
    ],
)
def test_a_uri_becomes_a_path_from_the_repos_root(uri, path):
    assert text({"uri": uri, "range": span(0)}) == f"{path}:1:1"
