"""What a repo holds: its files, filtered, and one digest over them."""

import hashlib
import os
import stat
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from runner.errors import CellError
from runner.spec.repo import Repo

_MOST_LINK_HOPS = 32


class GitFolder(NamedTuple):
    git_dir: Path
    prefix: str = ""  # Where the repo lies in its commits, with a closing slash.


@dataclass(frozen=True)
class Snapshot:
    root: Path
    files: tuple[str, ...]  # Sorted, relative, POSIX. Links that stay among these files are files too.
    digest: str
    bytes: int
    commit: str | None
    dirty: bool
    frozen_from: Path | None = None  # The user's folder, if `root` is a copy of it.
    history: GitFolder | None = None  # On a worker, the copy that came with the files.

    @property
    def source(self) -> Path:
        """Holds also what `files` leaves out."""
        return self.frozen_from or self.root


class FileFacts(NamedTuple):
    kind: str  # "file", "program" or "link"
    size: int
    content: str  # A file's SHA-256, or a link's target.


def select_files(repo: Repo, names: Iterable[str]) -> list[str]:
    """Apply `only` and `exclude`, and say which of them left nothing."""
    kept = list(names)
    if not kept:
        raise CellError("it holds no file that git would not ignore")
    for key, patterns, wanted in (("only", repo.only, True), ("exclude", repo.exclude, False)):
        if not patterns:
            continue
        try:
            matches = GitIgnoreSpec.from_lines(patterns).match_file
        except ValueError as error:
            raise CellError(f"`{key}` is not in .gitignore syntax: {error}") from error
        before, kept = len(kept), [name for name in kept if matches(name) == wanted]
        if not kept:
            raise CellError(f"`{key}: [{', '.join(patterns)}]` leaves none of its {before} files")
    return kept


def is_selected(repo: Repo, name: str) -> bool:
    try:
        return bool(select_files(repo, [name]))
    except CellError:
        return False


def read_facts(root: Path, names: Iterable[str]) -> dict[str, FileFacts]:
    """Leaves out what has been deleted, pipes and devices, and names that are not UTF-8."""
    facts = {}
    for name in filter(is_utf8, names):
        path = f"{root}/{name}"
        try:
            status = os.lstat(path)
            if stat.S_ISLNK(status.st_mode):
                facts[name] = FileFacts("link", 0, os.readlink(path))
            elif stat.S_ISREG(status.st_mode):
                kind = "program" if status.st_mode & stat.S_IXUSR else "file"
                facts[name] = FileFacts(kind, status.st_size, file_sha256(path))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            raise CellError(f"cannot read {path}: {error.strerror}; add it to `exclude`") from error
    return facts


def file_sha256(path: str | Path) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(1 << 16):
            digest.update(chunk)
    return digest.hexdigest()


def take_snapshot(root: Path, facts: Mapping[str, FileFacts], commit: str | None, dirty: bool) -> Snapshot:
    folders = _folders(name for name, fact in facts.items() if fact.kind != "link")
    files = sorted(
        name for name, fact in facts.items() if fact.kind != "link" or _stays_inside(name, facts, folders)
    )
    if not files:
        raise CellError("it holds only deleted files, links that lead out of it, or names that are not UTF-8")
    listing = "".join(f"{name}\0{facts[name].kind}\0{facts[name].content}\0" for name in files)
    digest = hashlib.sha256(os.fsencode(listing)).hexdigest()
    return Snapshot(root, tuple(files), digest, sum(facts[name].size for name in files), commit, dirty)


def is_utf8(name: str) -> bool:
    try:
        name.encode()
    except UnicodeEncodeError:
        return False
    return True


def _folders(names: Iterable[str]) -> set[str]:
    folders = {""}
    for name in names:
        while (name := name.rpartition("/")[0]) not in folders:
            folders.add(name)
    return folders


def _stays_inside(link: str, facts: Mapping[str, FileFacts], folders: Set[str]) -> bool:
    """Follow the link as a copy would: `../repo/a` is inside the source, but outside a copy."""
    place, _, name = link.rpartition("/")
    ahead, hops = [name], 0
    while ahead:
        step = ahead.pop()
        if step == "..":
            if not place:
                return False
            place = place.rpartition("/")[0]
        elif step not in ("", "."):
            reached = f"{place}/{step}" if place else step
            fact = facts.get(reached)
            if fact is None:
                if reached not in folders:
                    return False
                place = reached
            elif fact.kind != "link":
                return not ahead
            elif fact.content.startswith("/") or (hops := hops + 1) > _MOST_LINK_HOPS:
                return False
            else:
                ahead.extend(reversed(fact.content.split("/")))
    return True
