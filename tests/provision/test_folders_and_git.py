import os
import subprocess
import sys

import pytest

from runner.errors import CellError
from runner.provision.cache import Cache
from runner.provision.copies import copy_repo, remove_tree
from runner.provision.repos import cached_repo, fetch_repo
from runner.spec.repo import Repo, Source


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.invalid", *arguments]
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout.strip()


def commit_all(folder):
    git(folder, "init")
    git(folder, "add", "--force", ".")
    git(folder, "commit", "-m", "files")
    return git(folder, "rev-parse", "HEAD")


def local(folder, **filters):
    return Repo("r", Source("path", str(folder)), **filters)


@pytest.fixture
def root(tmp_path):
    return tmp_path / "repo"


def test_nested_ignore_files_apply_without_git_and_the_global_one_never(root, cache, write, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(write(root.parent / "config", {"git/ignore": "*.py"})))
    write(root, {".gitignore": "\ufeff*.log\r\nbuild/\r\n", "sub/.gitignore": "!keep.log"})
    write(root, dict.fromkeys(["a.py", "a.log", "build/x", "sub/keep.log", "sub/b.log", "é\n.py"], ""))
    snapshot = fetch_repo(local(root), cache)
    assert snapshot.files == (".gitignore", "a.py", "sub/.gitignore", "sub/keep.log", "é\n.py")
    assert (snapshot.commit, snapshot.dirty) == (None, False)
    assert cached_repo(local(root), cache) == snapshot
    assert not cache.root.exists()


def test_a_checkout_is_read_and_not_written(root, cache, write):
    commit = commit_all(write(root, {".gitignore": "*.log", "tracked.log": "", "gone": "", "sub/a": "1"}))
    os.utime(root / "sub/a", (1, 1))
    index = (root / ".git/index").read_bytes()
    clean = fetch_repo(local(root), cache)
    assert (clean.commit, clean.dirty) == (commit, False)
    assert (root / ".git/index").read_bytes() == index
    (root / "gone").unlink()
    changed = fetch_repo(local(root), cache)
    assert (changed.files, changed.dirty) == ((".gitignore", "sub/a", "tracked.log"), True)
    part = fetch_repo(local(write(root / "sub", {"b.log": ""})), cache)
    assert (part.files, part.commit, part.dirty) == (("a",), commit, False)
    assert fetch_repo(local(write(root / "sub", {"new": ""})), cache).dirty


@pytest.mark.parametrize("pattern", ["*", "data/", "data/*", "data/in/*"])
def test_a_folder_that_an_outer_repository_ignores(root, cache, write, pattern):
    commit_all(write(root, {".gitignore": pattern}))
    snapshot = fetch_repo(local(write(root / "data/in", {"a": "", "b/c": ""})), cache)
    assert (snapshot.files, snapshot.commit) == (("a", "b/c"), None)


def test_submodules_count_when_present(root, cache, write):
    for name in ("present", "absent"):
        commit_all(write(root / name, {"a": ""}))
    commit_all(write(root, {"top": ""}))
    remove_tree(root / "absent")
    (root / "absent").mkdir()
    commit_all(write(root / "untracked", {"b": ""}))
    assert fetch_repo(local(root), cache).files == ("present/a", "top", "untracked/b")


def test_a_pinned_commit_comes_without_its_submodules(root, cache, write):
    commit_all(write(root / "inner", {"a": ""}))
    commit = commit_all(write(root, {"top": ""}))
    assert fetch_repo(Repo("r", Source("git", str(root), commit=commit)), cache).files == ("top",)


def test_our_own_output_is_skipped(root, write):
    commit_all(write(root, {".gitignore": "*.sqlite", "a": ""}))
    write(root, dict.fromkeys(["cache/x/y", "out/results.sqlite", "out/deep/z"], ""))
    write(root, {"results.sqlite": "", "results.sqlite-wal": "", "report.md": ""})
    snapshot = fetch_repo(local(root), Cache(root / "cache"))
    assert (snapshot.files, snapshot.dirty) == ((".gitignore", "a"), False)


def test_only_links_that_stay_inside_a_copy_are_kept(root, cache, write):
    write(root.parent, {"repo/d/a": "", "secret": ""})
    inside = {"to-file": "d/a", "to-folder": "d", "d/up": "..", "chain": "to-folder/a"}
    outside = {"absolute": root / "d/a", "out": "../secret", "back": "../repo/d/a", "via": "d/up/../secret"}
    for name, target in (inside | outside | {"loop": "loop", "dangling": "nothing"}).items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe")
    assert set(fetch_repo(local(root), cache).files) == {"d/a", *inside}


def test_a_tracked_folder_that_became_a_link_is_not_read(root, cache, write):
    commit_all(write(root, {"d/a": "", "b": ""}))
    (root / "d").rename(root.parent / "elsewhere")
    (root / "d").symlink_to("../elsewhere")
    assert fetch_repo(local(root), cache).files == ("b",)


@pytest.mark.skipif(sys.platform == "darwin", reason="its file systems refuse such names")
def test_names_that_are_not_utf8_are_dropped(root, cache, write):
    assert fetch_repo(local(write(root, {"a": "", os.fsdecode(b"\xff"): ""})), cache).files == ("a",)


def test_the_digest_follows_names_contents_and_modes_but_not_times(root, cache, write):
    def digest():
        return fetch_repo(local(root), cache).digest

    write(root, {"a": "1"})
    seen = {digest()}
    os.utime(root / "a", (1, 1))
    assert digest() in seen
    for change in (lambda a: a.write_text("2"), lambda a: a.chmod(0o755), lambda a: a.rename(root / "b")):
        change(root / "a")
        seen.add(digest())
    assert len(seen) == 4


def test_filters_and_why_nothing_is_left(root, cache, write):
    assert cached_repo(local(root), cache) is None
    with pytest.raises(CellError, match=r"no such folder.*--repo r=PATH"):
        fetch_repo(local(root), cache)
    write(root, dict.fromkeys(["src/a.py", "src/t/b.py", "c.py"], ""))
    assert fetch_repo(local(root, only=("src/",), exclude=("t/",)), cache).files == ("src/a.py",)
    with pytest.raises(CellError, match=r"`only: \[lib\]` leaves none of its 3 files"):
        fetch_repo(local(root, only=("lib",)), cache)


def test_a_copy_is_equal_writable_and_separate(root, cache, write):
    write(root, {"d/run": "x" * 3_000_000, "empty": ""})
    (root / "d/run").chmod(0o555)
    (root / "link").symlink_to("d/run")
    snapshot, copy = fetch_repo(local(root), cache), root.parent / "copy"
    copy_repo(snapshot, copy)
    assert fetch_repo(local(copy), cache).digest == snapshot.digest
    assert (copy / "d/run").stat().st_mode & 0o700 == 0o700
    (copy / "link").write_text("changed")
    assert fetch_repo(local(root), cache) == snapshot


@pytest.mark.parametrize(("prefix", "length"), [("", 40), ("file://", 40), ("", 9)])
def test_a_pinned_commit_comes_as_committed(root, cache, write, monkeypatch, prefix, length):
    files = {".gitattributes": "* text eol=crlf", ".gitignore": "a", "a": "1\n"}
    commit = commit_all(write(root, files))
    commit_all(write(root, {"later": ""}))
    monkeypatch.setenv("GIT_INDEX_FILE", str(root.parent / "a-hooks-index"))
    repo = Repo("r", Source("git", f"{prefix}{root}", commit[:length]))
    assert cached_repo(repo, cache) is None
    snapshot = fetch_repo(repo, cache)
    assert (snapshot.files, snapshot.commit) == (tuple(files), commit)
    assert {path.name: path.read_bytes().decode() for path in snapshot.root.iterdir()} == files
    assert not (root.parent / "a-hooks-index").exists()
    remove_tree(root)
    assert fetch_repo(repo, cache) == cached_repo(repo, cache) == snapshot


@pytest.mark.parametrize(
    ("location", "commit", "cause"),
    [
        ("{}", "1" * 40, "has no commit"),
        ("{}", "--all", "not a commit id"),
        ("--upload-pack=true", "1" * 40, "cannot start with"),
        ("{}/absent", "1" * 40, "does not appear to be a git repository"),
    ],
)
def test_a_git_source_that_fails_says_why(root, cache, write, location, commit, cause):
    commit_all(write(root, {"a": ""}))
    with pytest.raises(CellError, match=rf"(?s){cause}.*--repo r=PATH"):
        fetch_repo(Repo("r", Source("git", location.format(root), commit)), cache)
    assert cache.entries() == ()
