"""A site moves into a folder that may hold other things."""

import hashlib
import os
import shutil

import pytest

from runner.errors import UsageError
from runner.publish import destination
from runner.publish.destination import LIST, locked, move_in


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != LIST)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def publish(tmp_path, out):
    def publish(files):
        shutil.rmtree(tmp_path / "site", ignore_errors=True)
        write(tmp_path / "site", files)
        with locked(out):
            return move_in(tmp_path / "site", out)

    return publish


def test_publishing_again_removes_its_own_stale_files_and_no_other(publish, out):
    theirs = {"CNAME": "example.org", ".git/HEAD": "ref", "tools/notes.txt": "mine"}
    write(out, theirs)
    publish({"index.html": "1", "tools/a.html": "a", "runs/old/data/x.js": "x"})
    assert publish({"index.html": "2", "runs/new/y.js": "y"}) == []
    assert held(out) == theirs | {"index.html": "2", "runs/new/y.js": "y"}
    assert not (out / "runs/old").exists()


@pytest.mark.parametrize("theirs", ["index.html", "tools", "index.html/inside"])
def test_a_file_of_the_users_in_the_way_stops_it_before_any_change(publish, out, theirs):
    write(out, {theirs: "mine"})
    with pytest.raises(UsageError, match=f"{theirs.partition('/')[0]}: the site needs this name"):
        publish({"a.js": "a", "index.html": "1", "tools/a.html": "a"})
    assert held(out) == {theirs: "mine"}
    assert not (out / LIST).exists()


def test_a_page_that_was_edited_is_neither_replaced_nor_removed(publish, out):
    publish({"index.html": "1", "old.html": "old"})
    write(out, {"old.html": "edited"})
    with pytest.raises(UsageError, match=r"old\.html"):
        publish({"index.html": "2", "old.html": "new"})
    assert publish({"index.html": "2"}) == [out / "old.html"]
    assert held(out) == {"index.html": "2", "old.html": "edited"}


def test_nothing_is_written_or_removed_outside_the_folder(publish, out, tmp_path):
    write(tmp_path, {"elsewhere/a.html": "a"})
    out.mkdir()
    (out / "tools").symlink_to(tmp_path / "elsewhere")
    names = ("../elsewhere/a.html", tmp_path / "elsewhere/a.html", "tools/a.html")
    write(out, {LIST: "".join(f"{hashlib.sha256(b'a').hexdigest()}  {name}\n" for name in names)})
    with pytest.raises(UsageError, match="tools: the site needs this name"):
        publish({"tools/b.html": "b"})
    publish({"index.html": "1"})
    assert held(tmp_path / "elsewhere") == {"a.html": "a"}


@pytest.mark.parametrize("steps", range(4))
def test_the_next_command_clears_up_after_an_interrupted_one(publish, out, monkeypatch, steps):
    publish({"index.html": "1", "first.js": "1"})
    left, replace = iter(range(steps)), os.replace

    def until_interrupted(*paths):
        if next(left, None) is None:
            raise KeyboardInterrupt
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(destination.os, "replace", until_interrupted)
        with pytest.raises(KeyboardInterrupt):
            publish({"index.html": "2", "second.js": "2"})
    publish({"index.html": "3"})
    assert held(out) == {"index.html": "3"}


def test_a_file_or_a_folder_in_use_is_refused(publish, out):
    with locked(out), pytest.raises(UsageError, match="another bench-run is writing here"):
        publish({"index.html": "1"})
    write(out, {"file": ""})
    with pytest.raises(UsageError, match="cannot hold a site"), locked(out / "file"):
        pass
