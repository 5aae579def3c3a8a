import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from runner.errors import UsageError
from runner.provision.cache import Cache
from runner.provision.copies import remove_tree


def fill(folder):
    (folder / "data").write_text("12345")


def test_reading_creates_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENCH_RUN_CACHE", "here")
    cache = Cache.default()
    assert cache.root == tmp_path / "here"
    assert (cache.finished("a", "b"), cache.entries(), cache.free()) == (None, (), ())
    assert not cache.root.exists()


def test_an_unwritable_cache_names_the_remedy(cache):
    cache.root.write_text("a file")
    with pytest.raises(UsageError, match="BENCH_RUN_CACHE"):
        cache.entry("a", "b", fill)


def test_threads_build_an_entry_once(cache):
    built = []

    def build(folder):
        built.append(folder)
        subprocess.run(["sleep", "0.1"], check=True)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: cache.entry("a", "../../b", build), range(4))) == set(built)
    assert len(built) == 1
    assert built[0].parent == cache.root / "entries" / "a"


def test_a_killed_run_leaves_nothing_finished_or_locked(cache):
    code = """
import os, sys, pathlib
from runner.provision.cache import Cache
cache = Cache(pathlib.Path(sys.argv[1]))
with cache.work_slot() as slot:
    (slot / "left").touch()
    cache.entry("a", "b", lambda folder: ((folder / "half").touch(), os.kill(os.getpid(), 9)))
"""
    killed = subprocess.run([sys.executable, "-c", code, cache.root], cwd=Path(__file__).parents[2])
    assert killed.returncode == -9
    assert cache.finished("a", "b") is None
    assert [path.name for path in cache.entry("a", "b", fill).iterdir()] == ["data"]
    with cache.work_slot() as slot:
        assert (slot.name, list(slot.iterdir())) == ("0", [])


def test_an_entry_deleted_by_hand_is_built_again(cache):
    remove_tree(cache.entry("a", "b", fill))
    assert (cache.entry("a", "b", fill) / "data").exists()


def test_slots_differ_and_a_child_does_not_hold_one(cache):
    with cache.work_slot() as first, cache.work_slot() as second:
        assert (first.name, second.name) == ("0", "1")
        fill(first)
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, close_fds=False)
    assert not first.exists()
    with child, cache.work_slot() as again:
        assert again == first


def test_freeing_spares_live_runs_and_foreign_files(cache, write):
    cache.entry("a", "label\ndetails", fill)
    cache.entry("b", "other", fill)
    write(cache.root, {"work/notes/mine": ""})
    assert [(e.kind, e.label, e.bytes) for e in cache.entries()] == [("a", "label", 5), ("b", "other", 5)]
    with cache.work_slot(), pytest.raises(UsageError, match="a run is using"):
        cache.free()
    assert [entry.label for entry in cache.free(lambda entry: entry.kind == "a")] == ["label"]
    assert [entry.label for entry in cache.free()] == ["other"]
    assert cache.entries() == ()
    assert (cache.root / "work/notes/mine").exists()


def test_removing_copes_with_read_only_folders_and_follows_no_link(tmp_path, write):
    write(tmp_path, {"doomed/a/b/file": "", "kept/file": ""})
    for link in ("doomed/a/link", "link"):
        (tmp_path / link).symlink_to(tmp_path / "kept")
    (tmp_path / "doomed/a/b").chmod(0)
    (tmp_path / "doomed/a").chmod(0o555)
    for name in ("doomed", "link", "missing"):
        remove_tree(tmp_path / name)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "kept"]
