"""Turning a repo's source into a snapshot of its files."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runner.errors import CellError
from runner.provision.archives import unpack
from runner.provision.cache import Cache
from runner.provision.downloads import download_archive
from runner.provision.folders import snapshot_folder
from runner.provision.git import all_files, fetch_commit, list_unignored
from runner.provision.snapshots import FileFacts, Snapshot, read_facts, select_files, take_snapshot
from runner.spec.credentials import mask_credentials
from runner.spec.repo import Repo, Source

__all__ = ["Snapshot", "cached_repo", "fetch_repo"]

_LAYOUT = 1  # Part of the key: raise it when what an entry holds changes.


def fetch_repo(repo: Repo, cache: Cache, frozen: Path | None = None) -> Snapshot:
    """A local folder is copied to `frozen`, if that is given."""
    source = repo.source
    with _explained(repo):
        if source.kind != "path":
            return _load(repo, cache.entry("repo", _key(source), lambda entry: _fetch(source, entry, cache)))
        if not os.path.isdir(source.location):
            raise CellError("there is no such folder")
        return snapshot_folder(repo, cache.root, frozen)


def cached_repo(repo: Repo, cache: Cache) -> Snapshot | None:
    """What `fetch_repo` would give or raise, if that takes no fetching."""
    with _explained(repo):
        if repo.source.kind == "path":
            return snapshot_folder(repo, cache.root) if os.path.isdir(repo.source.location) else None
        entry = cache.finished("repo", _key(repo.source))
        return _load(repo, entry) if entry else None


@contextmanager
def _explained(repo: Repo) -> Iterator[None]:
    try:
        yield
    except (CellError, OSError) as error:
        message = (
            f"cannot get repo {repo.name} from {repo.source.location}: {str(error).rstrip('.')}. "
            f"To read it from a local folder, pass --repo {repo.name}=PATH"
        )
        raise CellError(mask_credentials(message).encode(errors="replace").decode()) from error


def _key(source: Source) -> str:
    label = f"{mask_credentials(source.location)} {source.commit or ''}".strip()
    return f"{label}\n{json.dumps([_LAYOUT, source.kind, source.location, (source.sha256 or '').lower()])}"


def _fetch(source: Source, entry: Path, cache: Cache) -> None:
    """Facts are kept for each file, so that repos which differ in their filters share the entry."""
    tree, commit = entry / "tree", None
    if source.kind == "git":
        commit = fetch_commit(source.location, source.commit or "", tree)
        names = tuple(all_files(tree))
    else:
        archive = download_archive(source, entry, cache)
        unpack(archive, tree)
        archive.unlink()
        names = list_unignored(tree)
    (entry / "files.json").write_text(json.dumps({"commit": commit, "files": read_facts(tree, names)}))


def _load(repo: Repo, entry: Path) -> Snapshot:
    try:
        stored = json.loads((entry / "files.json").read_text())
    except (OSError, ValueError) as error:
        raise CellError(f"its cached copy is damaged; delete {entry} to fetch it again") from error
    facts = {name: FileFacts(*stored["files"][name]) for name in select_files(repo, stored["files"])}
    return take_snapshot(entry / "tree", facts, stored["commit"], dirty=False)
