"""What leaves the machine holds no local path or secret, and a record no text of a repo or a tool."""

import json
import lzma
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.record import calls, quotes
from runner.record.local_paths import LocalPaths
from runner.record.shareable import shareable
from runner.report.exports.sample_rows import REPLY_FIELDS, rows
from runner.spec.backend import Action
from runner.spec.text import JsonTemplate, Template
from runner.store.reader import open_results

QUOTES = {"code", "docstring", "subject", "row", "stderr", "error"}
PATHS = LocalPaths(["/data/ann/cache/work/0/ab12/repo"], ["/data/ann/my specs"], ["/big/disk/gin"])


def stored(results):
    tables = ("spec", "specs", "runs", "cells", "sessions", "samples")
    texts = (results.text(number).decode() for number, _ in list(results.text_digests()))
    return "\n".join([*(str(row) for table in tables for row in results.table(table)), *texts])


def quotes_in(text):
    return {word.lower() for word in re.findall(r"QUOTE_([a-z]+)", text, re.I)}


def test_the_run_holds_all_that_was_planted(planted):
    with open_results(planted.out) as results:
        text = stored(results)
    assert quotes_in(text) == QUOTES
    assert "PRIVATE_name" in text
    assert "SECRET_value" in text


def test_a_record_holds_none_of_it(planted):
    text = lzma.decompress((planted.record / "record.jsonl.xz").read_bytes()).decode()
    text += (planted.record / "report.md").read_text()
    assert quotes_in(text) == set()
    local = ("PRIVATE_name", "SECRET_value", "my project", "pytest-of", str(Path(__file__).parents[2]))
    assert [word for word in local if word in text] == []


def test_a_copy_with_replies_loses_only_paths_and_secrets(planted):
    with open_results(planted.out) as results, shareable(results) as copy:
        text = stored(copy)
        replies = {row["reply"] for row in rows(copy, REPLY_FIELDS) if row["backend"] == "lines"}
    assert "<repo>/src/alpha.py:1:def alpha_one():  # QUOTE_code = 1\n" in replies
    assert [word for word in ("PRIVATE_name", "SECRET_value", "pytest-of") if word in text] == []


def test_a_call_loses_only_the_arguments_that_quote(planted):
    with open_results(planted.record) as record:
        made = {(row["scenario"], row["backend"]): row for row in rows(record, REPLY_FIELDS)}
    assert made["ask", "lines"]["command"].endswith("-F -e alpha_one '<repo>'")
    assert made["ask", "chain"]["command"].endswith("-F -e '[left out]' .")
    assert made["ask", "chain"]["earlier_calls"][0]["command"].endswith("-e alpha_one '<repo>'")
    assert made["ask", "calls"]["command"] == (
        'echo {"at line": "1", "item": {"line": "1", "text": "[left out]"}, "own": "a b"}'
    )
    assert made["history", "mcp"]["command"] == 'find {"query": "[left out]"}'
    assert made["history", "mcp"]["inputs"]["query"] == quotes.digest_of("Count the QUOTE_subject twice")
    assert made["ask", "crash"]["reason"] == "the command exited with code 3 [left out]"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("/data/ann/cache/work/0/ab12/repo/a.py:3", "<repo>/a.py:3"),
        ("file:///data/ann/cache/work/0/cd34/home/x", "file://<home>/x"),
        ("id data_ann_cache_work_0_ab12_repo_a", "id <work>_ab12_repo_a"),
        ("/data/ann/cache/installs/x/bin/rg", "<cache>/installs/x/bin/rg"),
        ("'/data/ann/my specs/tools/a.py'", "'/.../tools/a.py'"),
        ("file:///data/ann/my%20specs/a.py", "file:///.../a.py"),
        ("--repo gin=/big/disk/gin", "--repo gin=/.../gin"),
        (r"one\n/Users/bo/x/y.txt", r"one\n/.../y.txt"),
        ("-I/home/bo", "-I/..."),
        ("2>/home/bo/log <path>/home/bo/x.py</path>", "2>/.../log <path>/.../x.py</path>"),
        ("/data/ann/cache/work/0/ab12/repo/tmp/a.py", "<repo>/tmp/a.py"),
        ('@app.route("/home")', '@app.route("/home")'),
        ("src/tmp/a.py /usr/bin/git https://x.org/home/a", "src/tmp/a.py /usr/bin/git https://x.org/home/a"),
    ],
)
def test_local_paths(text, kept):
    assert PATHS.without(f"run {text}") == f"run {kept}"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*'"\\/ \n\té:,a', "/data/ann/my specs", "/home/bo", "/big/disk"]), max_size=8)
)
def test_json_stays_json(pieces):
    for ascii_only in (True, False):
        (text,) = json.loads(PATHS.without(json.dumps([" ".join(pieces)], ensure_ascii=ascii_only)))
        assert not re.search("ann|bo|big", text)
        json.loads(PATHS.without(json.dumps("".join(pieces), ensure_ascii=ascii_only)))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(" \n\t'\"\\{}$aé"))
def test_no_question_or_picked_text_survives_in_a_call(text):
    text = f"a MARK {text}"
    run = Action(
        run=tuple(map(Template, ("tool", "-q={{ case.query | trim }}", "{{ picked }}"))), first=(Action(),)
    )
    call = Action(call="ask", args=JsonTemplate('{"a": ["{{ case.query }}"], "b": {"c": "{{ picked }}"}}'))
    assert calls.own(shlex.join(["tool", f"-q={text}", text]), run, True) == "tool '[left out]' '[left out]'"
    assert "MARK" not in calls.own(f"ask {json.dumps({'a': [text], 'b': {'c': {text: [text]}}})}", call, True)
    assert calls.own(text, call, True) == "[left out]"
