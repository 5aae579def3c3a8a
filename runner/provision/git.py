"""Asking git: for one commit of a remote, for the files of a local folder, and to commit a copy."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from runner.errors import CellError
from runner.provision.clients import ClientResult, run_client
from runner.provision.copies import remove_tree

# A git hook that starts bench-run sets these, and they would point every command at its repository.
_REPOSITORY_VARIABLES = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|(ALTERNATE_)?OBJECT_DIRECTOR\w+|NAMESPACE|PREFIX|SHALLOW_FILE)"
)
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    f"core.excludesFile={os.devnull}",
    "core.fsmonitor=false",
    "filter.lfs.process=",
    "filter.lfs.clean=",
    "filter.lfs.required=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=120",
)
_LOCAL_SECONDS = 300
_NOT_SERVED_ALONE = re.compile("couldn't find remote ref|not our ref|unadvertised object|support shallow")


@dataclass(frozen=True)
class Listing:
    tracked: tuple[str, ...]
    untracked: tuple[str, ...]
    commit: str | None = None
    changed: bool = False  # Whether a tracked file differs from the commit.


def _command(arguments: tuple[str | Path, ...]) -> list[str | Path]:
    if not shutil.which("git"):
        raise CellError("git is not on PATH; install it")
    return ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(name)}
    return kept | _VARIABLES


def _git(*arguments: str | Path) -> ClientResult:
    return run_client(_command(arguments), env=_environment())


def _ask(*arguments: str | Path, cwd: Path) -> ClientResult:
    """A local question. It writes nothing and ends by itself, so it needs no guard."""
    try:
        done = subprocess.run(
            _command(arguments),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=_environment(),
            cwd=cwd,
            timeout=_LOCAL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise CellError(f"git did not list {cwd} within {_LOCAL_SECONDS} seconds") from None
    return ClientResult(done.returncode, os.fsdecode(done.stdout), done.stderr.decode(errors="replace"))


def fetch_commit(location: str, commit: str, tree: Path) -> str:
    """Write the commit's files into `tree`, byte for byte as committed. Returns its full id."""
    if location.startswith("-"):
        raise CellError('a git location cannot start with "-"')
    if not re.fullmatch(r"\w[\w./@+-]*", commit):
        raise CellError(f'"{commit}" is not a commit id')
    store = tree.with_name("git")
    hash_name = "sha256" if re.fullmatch("[0-9a-fA-F]{64}", commit) else "sha1"
    _git("init", "-q", "--bare", "--template=", f"--object-format={hash_name}", store).output("git init")
    in_store = f"--git-dir={store}"
    fetch = (in_store, "fetch", "-q", "--no-tags", "--no-recurse-submodules")
    fetched, wanted = _git(*fetch, "--depth=1", "--", location, commit), "FETCH_HEAD"
    if fetched.code and _NOT_SERVED_ALONE.search(fetched.stderr) and re.fullmatch("[0-9a-fA-F]{7,}", commit):
        # A short id, or a server that gives out only the tips of its branches.
        everything = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        fetched, wanted = _git(*fetch, "--", location, *everything), commit
    fetched.output("git fetch")
    found = _git(in_store, "rev-parse", "-q", "--verify", f"{wanted}^{{commit}}").stdout.strip()
    if not found:
        raise CellError(f"it has no commit {commit}")
    (store / "info").mkdir(exist_ok=True)
    (store / "info" / "attributes").write_text("* -text -eol -filter -ident -working-tree-encoding\n")
    tree.mkdir()
    checkout = ("-c", "core.symlinks=true", "-c", "core.sparseCheckout=false", "read-tree", "--reset", "-u")
    _git(in_store, f"--work-tree={tree}", *checkout, "--no-recurse-submodules", found).output("git read-tree")
    remove_tree(store)
    return found


def list_folder(folder: Path) -> Listing:
    """What git would not ignore. A repository inside the folder is one name, not its files."""
    asked = _ask("rev-parse", "--is-inside-work-tree", "--show-prefix", cwd=folder)
    if asked.code and (folder / ".git").is_dir() and "not a git repository" not in asked.stderr:
        asked.output("git rev-parse")
    inside, _, prefix = asked.stdout.partition("\n")
    if inside != "true":
        return Listing((), list_unignored(folder))
    tracked = _names(_ask("ls-files", "-z", "--cached", cwd=folder))
    untracked = _names(_ask("ls-files", "-z", "--others", "--exclude-standard", cwd=folder))
    if prefix.strip() and not tracked and set(untracked) <= {"."}:  # An outer repository ignores the folder.
        return Listing((), list_unignored(folder))
    commit = _ask("rev-parse", "-q", "--verify", "HEAD", cwd=folder).stdout.strip()
    status = _ask("status", "--porcelain", "--no-renames", "--untracked-files=no", "--", ".", cwd=folder)
    return Listing(tracked, untracked, commit or None, bool(status.output("git status")))


def list_unignored(folder: Path) -> tuple[str, ...]:
    """Apply the folder's own .gitignore files, through an empty repository that lies elsewhere."""
    with tempfile.TemporaryDirectory() as store:
        for name in ("objects", "refs"):
            Path(store, name).mkdir()
        Path(store, "HEAD").write_text("ref: refs/heads/none\n")
        place = (f"--git-dir={store}", f"--work-tree={folder}", "-c", "core.ignoreCase=false")
        return _names(_ask(*place, "ls-files", "-z", "--others", "--exclude-standard", cwd=folder))


def commit_all(folder: Path) -> None:
    """Makes the folder a repository of one commit, whose id depends on the files alone."""
    fixed = {"NAME": "bench-run", "EMAIL": "bench-run", "DATE": "2000-01-01T00:00:00Z"}
    author = {
        f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in fixed.items()
    }
    env = {**_environment(), **author, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    # One pack, not a file for each object, since the folder is copied for every run.
    steps = (
        ("init", "--template=", "--initial-branch=main"),
        ("-c", "core.bigFileThreshold=0", "add", "--all", "--force"),
        ("commit", "--quiet", "--allow-empty", "--message=copy"),
    )
    for step in steps:
        run_client(_command(step), env=env, cwd=folder, seconds=_LOCAL_SECONDS).output("git")


def _names(listed: ClientResult) -> tuple[str, ...]:
    # A file with a merge conflict is listed once for each side.
    return tuple({name.rstrip("/"): None for name in listed.output("git ls-files").split("\0") if name})
