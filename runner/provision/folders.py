"""A repo that is a local folder, which is never written to."""

import functools
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from runner.provision.copies import freeze
from runner.provision.git import Listing, list_folder
from runner.provision.snapshots import Snapshot, read_facts, select_files, take_snapshot
from runner.spec.repo import Repo

RESULT_STORE = "results.sqlite"
RESULT_FILES = (RESULT_STORE, "report.md", "report.html")


def snapshot_folder(repo: Repo, cache_root: Path, frozen: Path | None = None) -> Snapshot:
    """With `frozen`, it is a copy in that new folder, which later edits cannot reach. The digest is the copy's."""
    root = Path(os.path.realpath(repo.source.location))
    listing = _list_with_nested(root, Path(os.path.realpath(cache_root)))
    names = select_files(repo, listing.tracked + listing.untracked)
    if frozen:
        freeze(root, names, frozen)
    facts = read_facts(frozen or root, names)
    added = any(name in facts for name in listing.untracked)
    dirty = listing.commit is not None and (listing.changed or added)
    snapshot = take_snapshot(root, facts, listing.commit, dirty)
    return replace(snapshot, root=frozen, frozen_from=root) if frozen else snapshot


def _list_with_nested(root: Path, cache_root: Path) -> Listing:
    """Submodules and other repositories inside count with their files, each under its own ignore rules."""
    listing = list_folder(root)
    belongs = _membership(root, cache_root)
    tracked: list[str] = []
    untracked: list[str] = []
    for names, kept in ((listing.tracked, tracked), (listing.untracked, untracked)):
        for name in filter(belongs, names):
            path = f"{root}/{name}"
            if not os.path.isdir(path) or os.path.islink(path):
                kept.append(name)
            elif name != "." and os.path.exists(f"{path}/.git"):
                inner = _list_with_nested(Path(path), cache_root)
                kept.extend(f"{name}/{file}" for file in inner.tracked)
                untracked.extend(f"{name}/{file}" for file in inner.untracked)
    return Listing(tuple(tracked), tuple(untracked), listing.commit, listing.changed)


def _membership(root: Path, cache_root: Path) -> Callable[[str], bool]:
    """Tells the repo's files from what bench-run itself wrote there, which would change with every run."""
    holds_results = (root / RESULT_STORE).exists()

    @functools.cache
    def folder_belongs(name: str) -> bool:
        if not name:
            return True
        folder = root / name
        return (
            folder_belongs(name.rpartition("/")[0])
            and folder != cache_root
            and not os.path.islink(folder)  # A tracked folder that has since become a link.
            and not os.path.exists(folder / RESULT_STORE)
        )

    def belongs(name: str) -> bool:
        if holds_results and name.startswith(RESULT_FILES):
            return False
        return folder_belongs(name.rpartition("/")[0])

    return belongs
