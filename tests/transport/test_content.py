import base64
import json

import pytest

from runner.grade.paths import PathFinder
from runner.grade.reply import Rubric, read_reply
from runner.spec.backend import Action
from runner.spec.case import Expect
from runner.transport.content import text_blocks

URI = "file:///repo/src/a.py"
HITS = [{"file": "src/a.py"}, {"file": "b.py"}]


def said(*texts):
    return [{"type": "text", "text": text} for text in texts]


def read(result, expect):
    finder = PathFinder(["src/a.py", "a.py"])
    return read_reply(text_blocks(result), Rubric(Action(call="find"), expect), finder, "/repo")


@pytest.mark.parametrize(
    "result",
    [
        {"content": [], "structuredContent": {"file": "src/a.py"}},
        {"content": said("1 found"), "structuredContent": {"file": "src/a.py"}},
        {"content": said("1 found"), "structuredContent": "src/a.py"},
        {"content": [{"type": "resource_link", "uri": URI, "name": "a.py"}]},
        {"content": [{"type": "resource_link", "uri": "hit://1", "name": "f", "description": "in src/a.py"}]},
        {"content": [{"type": "resource", "resource": {"uri": URI, "text": "x = 1"}}]},
        {"content": [{"type": "resource", "resource": {"uri": "hit://1", "text": "src/a.py"}}]},
        {"content": [{"type": "resource", "resource": {"uri": URI, "blob": "AAAA"}}]},
        {
            "content": [
                {
                    "type": "resource",
                    "resource": {
                        "uri": "",
                        "mimeType": "text/plain",
                        "blob": base64.b64encode(b"src/a.py").decode(),
                    },
                }
            ]
        },
    ],
)
def test_an_answer_is_read_wherever_it_lies(result):
    assert read(result, Expect(files=("src/a.py",))).score.grade == "exact"


@pytest.mark.parametrize("kind", ["image", "audio"])
def test_media_are_counted_as_sent_and_answer_nothing(kind):
    reading = read(
        {"content": [{"type": kind, "data": "main" * 2500, "mimeType": "x/y"}]}, Expect(contains=("main",))
    )
    assert (10_000 < len(reading.text) < 10_050, reading.score.grade) == (True, "empty")


def test_structured_content_is_counted_beside_a_short_text_which_keeps_its_number():
    link = {"type": "resource_link", "uri": URI, "name": "a.py"}
    result = {"content": [link, *said("src/a.py")], "structuredContent": {"more": "x" * 10_000}}
    assert text_blocks(result) == ("src/a.py", URI, json.dumps(result["structuredContent"]))


@pytest.mark.parametrize(
    ("texts", "structured"),
    [
        ([json.dumps({"hits": HITS}, indent=2)], {"hits": HITS}),
        (["2 found", json.dumps(HITS)], HITS),
        (["src/a.py"], {"result": "src/a.py"}),
        ([json.dumps(HITS)], {"result": json.dumps(HITS)}),
        (["src/a.py", "b.py"], {"result": ["src/a.py", "b.py"]}),
        (list(map(json.dumps, HITS)), {"result": HITS}),
    ],
)
def test_a_structured_copy_of_the_text_is_not_counted_twice(texts, structured):
    assert text_blocks({"content": said(*texts), "structuredContent": structured}) == tuple(texts)
