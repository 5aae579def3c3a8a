"""A repo's commits. A local folder's are read where they lie; a remote's are kept once in the cache."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from runner.errors import CellError
from runner.provision.cache import Cache
from runner.provision.git import all_files, ask_git, fetch_into, file_reader, new_store, run_git, write_tree
from runner.provision.snapshots import GitFolder, Snapshot, read_facts, select_files, take_snapshot
from runner.spec.credentials import mask_credentials
from runner.spec.repo import Repo

_REVISION = re.compile(r"\w[\w./@+~^-]{0,254}")
FULL_ID = re.compile("[0-9a-fA-F]{40}|[0-9a-fA-F]{64}")
# Tools distrust a file that is as new as their index, and would read it again.
_LONG_AGO = 1_000_000_000


class NoHistoryError(CellError):
    """The repo does not come from git."""


class HistoryFetchError(CellError):
    """Says nothing about any tool."""


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str
    subject: str


@dataclass(frozen=True)
class History:
    repo: Repo
    folder: GitFolder
    remote: str | None = None  # Where further commits can be fetched from.

    def resolve(self, names: Iterable[str]) -> dict[str, str]:
        """The full ids of those that it holds."""
        sound = [name for name in dict.fromkeys(names) if _REVISION.fullmatch(name)]
        said = self._ask("cat-file", "--batch-check", lines=[f"{name}^{{commit}}" for name in sound])
        found = (line.split() for line in said.splitlines())
        return {name: words[0] for name, words in zip(sound, found, strict=True) if words[1] == "commit"}

    def fetch(self, names: Sequence[str]) -> None:
        """What is newer than the cached copy, or on no branch. What cannot be had stays missing."""
        assert self.remote
        fetch_into(self.folder.git_dir, self.remote)
        found = self.resolve(names)
        for name in (name for name in names if name not in found and FULL_ID.fullmatch(name)):
            fetch_into(self.folder.git_dir, self.remote, f"{name}:refs/kept/{name}")

    def files(self, commit: str) -> list[str]:
        names = self._ask("ls-tree", "-r", "-z", "--name-only", self._tree(commit)).split("\0")
        try:
            return select_files(self.repo, filter(None, names))
        except CellError as error:
            raise CellError(f"{self.repo.name} at {commit}: {error}") from None

    def snapshot(self, commit: str, folder: Path) -> Snapshot:
        """Writes the commit's files, and nothing of git's, into a tree in the empty `folder`."""
        store, tree = folder / "git", folder / "tree"
        objects = self.folder.git_dir / self._ask("rev-parse", "--git-path", "objects").removesuffix("\n")
        # A store that borrows the objects, so that the user's own is neither written to nor obeyed.
        new_store(store, commit)
        (store / "objects" / "info" / "alternates").write_bytes(os.fsencode(objects) + b"\n")
        write_tree(store, self._tree(commit), tree)
        facts = read_facts(tree, select_files(self.repo, all_files(tree)))
        for name in facts:
            os.utime(tree / name, (_LONG_AGO, _LONG_AGO), follow_symlinks=False)
        return take_snapshot(tree, facts, commit, dirty=False)

    def commits(self, newest: str, most: int) -> list[Commit]:
        """Those with one parent, each before its ancestors."""
        only = ("--min-parents=1", "--max-parents=1", "--date-order", f"--max-count={most}")
        said = self._ask("rev-list", *only, "--encoding=UTF-8", "--format=%x00%H %P %s", newest, "--")
        lines = (os.fsencode(entry.partition("\n")[0]) for entry in said.split("\0")[1:])
        return [Commit(*line.decode(errors="replace").split(" ", 2)) for line in lines]

    def depth(self, commit: str) -> int:
        """How many commits lead to it, which in a shallow clone can grow."""
        return int(self._ask("rev-list", "--count", commit, "--"))

    def changed_files(self, commit: Commit) -> list[str]:
        """A renamed file is listed under both names."""
        options = ("-r", "-z", "--no-renames", "--name-only")
        names = self._ask("diff-tree", *options, commit.parent, commit.id).split("\0")
        prefix = self.folder.prefix
        return [name.removeprefix(prefix) for name in names if name and name.startswith(prefix)]

    @contextmanager
    def reader(self) -> Iterator[Callable[[str, str], bytes]]:
        """Reads a file of a commit, or nothing if it has none."""
        with file_reader(self.folder.git_dir) as read:
            yield lambda commit, file: read(self._tree(commit) + file)

    def leads_to(self, earlier: str, commit: str) -> bool:
        """Whether it is the commit or one of its ancestors."""
        return not self._ask("rev-list", "--max-count=1", earlier, f"^{commit}", "--")

    def copy_to(self, store: Path) -> None:
        clone = ("clone", "-q", "--mirror", "--no-local", "--template=")
        run_git(*clone, "--", self.folder.git_dir, store).output("git clone")

    def _tree(self, commit: str) -> str:
        return f"{commit}:{self.folder.prefix}"

    def _ask(self, *arguments: str, lines: Sequence[str] = ()) -> str:
        place, given = self.folder.git_dir, "".join(f"{line}\n" for line in lines)
        said = ask_git(f"--git-dir={place}", *arguments, cwd=place, given=given)
        return said.output(f"reading the history of {self.repo.name}")


def open_history(repo: Repo, snapshot: Snapshot, cache: Cache, *, may_fetch: bool) -> History | None:
    """None if that takes a fetch which is not allowed."""
    source, pinned = repo.source, snapshot.commit
    if snapshot.history:
        return History(repo, snapshot.history)
    if pinned is None:
        raise NoHistoryError(
            f"the repo {repo.name} has no git history; give it a git source, or pass --repo {repo.name}=PATH of a clone"
        )
    if source.kind == "path":
        said = ask_git("rev-parse", "--absolute-git-dir", "--show-prefix", cwd=snapshot.source)
        git_dir, prefix = said.output("git rev-parse").split("\n")[:2]
        return History(repo, GitFolder(Path(git_dir), prefix))

    def fetch(entry: Path) -> None:
        new_store(entry / "git", pinned)
        fetch_into(entry / "git", source.location).output("git fetch")

    key = f"{mask_credentials(source.location)}\n{source.location}"
    try:
        entry = cache.entry("history", key, fetch) if may_fetch else cache.finished("history", key)
    except CellError as error:
        raise HistoryFetchError(
            f"cannot get the history of {repo.name}: {str(error).rstrip('.')}. "
            f"To read it from a clone, pass --repo {repo.name}=PATH"
        ) from error
    return History(repo, GitFolder(entry / "git"), source.location) if entry else None
