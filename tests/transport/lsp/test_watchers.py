"""Which changes a language server is told of."""

from pathlib import Path

import pytest

from runner.transport.lsp.documents import Documents
from runner.transport.lsp.watchers import Watchers

ROOT = Path("/my [repo] é")
FILES = {"a.go": "changed", "src/b.py": "created", "src/c.py": "deleted"}


def watching(*watchers):
    own = Watchers(ROOT)
    wish = {
        "id": "1",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": {"watchers": list(watchers)},
    }
    own.note("client/registerCapability", {"registrations": [wish]})
    return own


@pytest.mark.parametrize(
    ("watcher", "told"),
    [
        ({"globPattern": "**"}, [("a.go", 2), ("src/b.py", 1), ("src/c.py", 3)]),
        ({"globPattern": "**/*.{go,mod}"}, [("a.go", 2)]),
        ({"globPattern": "**/*.py", "kind": 4}, [("src/c.py", 3)]),
        ({"globPattern": "/my*/src/b.*"}, [("src/b.py", 1)]),
        ({"globPattern": {"baseUri": (ROOT / "src").as_uri(), "pattern": "c.*"}}, [("src/c.py", 3)]),
        ({"globPattern": {"baseUri": {"uri": ROOT.as_uri(), "name": "r"}, "pattern": "*"}}, [("a.go", 2)]),
    ],
)
def test_a_server_hears_only_of_what_it_registered_for(watcher, told):
    changes = [{"uri": (ROOT / file).as_uri(), "type": kind} for file, kind in told]
    assert watching(watcher).events(FILES) == {"changes": changes}


@pytest.mark.parametrize("watcher", [{"globPattern": "**/*.rs"}, {}, None, {"globPattern": {"pattern": 1}}])
def test_another_or_a_malformed_wish_gets_no_message(watcher):
    assert watching(watcher).events(FILES) is None


def test_a_wish_can_be_withdrawn():
    own = watching({"globPattern": "**"})
    gone = {"id": "1", "method": "workspace/didChangeWatchedFiles"}
    own.note("client/unregisterCapability", {"unregisterations": [gone]})
    assert own.events(FILES) is None


def test_an_open_document_follows_its_file(tmp_path):
    sent = []
    documents = Documents(
        tmp_path, "utf-16", lambda method, params: sent.append((method, params["textDocument"].get("text")))
    )
    for name in ("open.py", "closed.py"):
        (tmp_path / name).write_text("old")
    documents.open("open.py")
    (tmp_path / "open.py").write_text("new")
    documents.follow("open.py")
    documents.follow("closed.py")
    (tmp_path / "open.py").unlink()
    documents.follow("open.py")
    opened, closed = "textDocument/didOpen", ("textDocument/didClose", None)
    assert sent == [(opened, "old"), closed, (opened, "new"), closed]
