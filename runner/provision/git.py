"""Asking git: for one commit of a remote, for the files of a local folder, and to commit a copy."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
MAIN_BRANCH = "main"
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


def run_git(*arguments: str | Path) -> ClientResult:
    return run_client(_command(arguments), env=_environment())


def ask_git(
    *arguments: str | Path, cwd: Path, given: str = "", env: dict[str, str] | None = None
) -> ClientResult:
    """A local command. It ends by itself, so it needs no guard."""
    try:
        done = subprocess.run(
            _command(arguments),
            input=os.fsencode(given),
            capture_output=True,
            env=env or _environment(),
            cwd=cwd,
            timeout=_LOCAL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise CellError(f"git did not read {cwd} within {_LOCAL_SECONDS} seconds") from None
    return ClientResult(done.returncode, os.fsdecode(done.stdout), done.stderr.decode(errors="replace"))


@contextmanager
def file_reader(git_dir: Path) -> Iterator[Callable[[str], bytes]]:
    """Reads `COMMIT:PATH`, or nothing if there is no such file. One process serves all, and ends with its input."""
    command = _command((f"--git-dir={git_dir}", "cat-file", "--batch=%(objecttype) %(objectsize)"))
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=_environment()
    ) as git:

        def read(name: str) -> bytes:
            assert git.stdin
            assert git.stdout
            if "\n" in name:
                return b""
            git.stdin.write(os.fsencode(name) + b"\n")
            git.stdin.flush()
            if not (header := git.stdout.readline()):
                raise CellError(f"git cannot read {name} in {git_dir}; check it with git fsck")
            found = re.fullmatch(rb"(\w+) (\d+)\n", header)
            content = git.stdout.read(int(found[2]) + 1)[:-1] if found else b""
            return content if found and found[1] == b"blob" else b""

        yield read


def fetch_commit(location: str, commit: str, tree: Path) -> str:
    """Write the commit's files into `tree`, byte for byte as committed. Returns its full id."""
    if location.startswith("-"):
        raise CellError('a git location cannot start with "-"')
    if not re.fullmatch(r"\w[\w./@+-]*", commit):
        raise CellError(f'"{commit}" is not a commit id')
    store = tree.with_name("git")
    new_store(store, commit)
    fetched, wanted = fetch_into(store, location, commit, shallow=True), "FETCH_HEAD"
    if fetched.code and _NOT_SERVED_ALONE.search(fetched.stderr) and re.fullmatch("[0-9a-fA-F]{7,}", commit):
        # A short id, or a server that gives out only the tips of its branches.
        fetched, wanted = fetch_into(store, location), commit
    fetched.output("git fetch")
    found = run_git(
        f"--git-dir={store}", "rev-parse", "-q", "--verify", f"{wanted}^{{commit}}"
    ).stdout.strip()
    if not found:
        raise CellError(f"it has no commit {commit}")
    write_tree(store, found, tree)
    return found


def new_store(store: Path, commit: str) -> None:
    """An empty one, for ids of the same kind as `commit`."""
    hash_name = "sha256" if re.fullmatch("[0-9a-fA-F]{64}", commit) else "sha1"
    run_git("init", "-q", "--bare", "--template=", f"--object-format={hash_name}", store).output("git init")


def fetch_into(
    store: Path, location: str, wanted: str | None = None, *, shallow: bool = False
) -> ClientResult:
    """Without `wanted`, every branch and tag."""
    refs = [wanted] if wanted else ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
    options = ("-q", "--no-tags", "--no-recurse-submodules", "--depth=1" if shallow else "--update-shallow")
    return run_git(f"--git-dir={store}", "fetch", *options, "--", location, *refs)


def write_tree(store: Path, name: str, tree: Path) -> None:
    """Byte for byte as committed. The store is used up."""
    (store / "info").mkdir(exist_ok=True)
    (store / "info" / "attributes").write_text("* -text -eol -filter -ident -working-tree-encoding\n")
    tree.mkdir()
    place = (f"--git-dir={store}", f"--work-tree={tree}")
    checkout = ("-c", "core.symlinks=true", "-c", "core.sparseCheckout=false", "read-tree", "--reset", "-u")
    run_git(*place, *checkout, "--no-recurse-submodules", name).output("git read-tree")
    remove_tree(store)


def all_files(tree: Path) -> Iterator[str]:
    """Of a written tree. Each is tracked, so none is ignored."""
    for parent, folders, files in os.walk(tree):
        links = (name for name in folders if os.path.islink(f"{parent}/{name}"))
        yield from (f"{parent}/{name}".removeprefix(f"{tree}/") for name in (*files, *links))


def list_folder(folder: Path) -> Listing:
    """What git would not ignore. A repository inside the folder is one name, not its files."""
    asked = ask_git("rev-parse", "--is-inside-work-tree", "--show-prefix", cwd=folder)
    if asked.code and (folder / ".git").is_dir() and "not a git repository" not in asked.stderr:
        asked.output("git rev-parse")
    inside, _, prefix = asked.stdout.partition("\n")
    if inside != "true":
        return Listing((), list_unignored(folder))
    tracked = _names(ask_git("ls-files", "-z", "--cached", cwd=folder))
    untracked = _names(ask_git("ls-files", "-z", "--others", "--exclude-standard", cwd=folder))
    if prefix.strip() and not tracked and set(untracked) <= {"."}:  # An outer repository ignores the folder.
        return Listing((), list_unignored(folder))
    commit = ask_git("rev-parse", "-q", "--verify", "HEAD", cwd=folder).stdout.strip()
    status = ask_git("status", "--porcelain", "--no-renames", "--untracked-files=no", "--", ".", cwd=folder)
    return Listing(tracked, untracked, commit or None, bool(status.output("git status")))


def list_unignored(folder: Path) -> tuple[str, ...]:
    """Apply the folder's own .gitignore files, through an empty repository that lies elsewhere."""
    with tempfile.TemporaryDirectory() as store:
        for name in ("objects", "refs"):
            Path(store, name).mkdir()
        Path(store, "HEAD").write_text("ref: refs/heads/none\n")
        place = (f"--git-dir={store}", f"--work-tree={folder}", "-c", "core.ignoreCase=false")
        return _names(ask_git(*place, "ls-files", "-z", "--others", "--exclude-standard", cwd=folder))


def commit_all(folder: Path) -> None:
    """Makes the folder a repository of one commit, whose id depends on the files alone."""
    _change_copy(folder, "init", "--template=", f"--initial-branch={MAIN_BRANCH}")
    # One pack, not a file for each object, since the folder is copied for every run.
    _change_copy(folder, "-c", "core.bigFileThreshold=0", "add", "--all", "--force")
    _change_copy(folder, "commit", "--quiet", "--allow-empty", "--message=copy")


def commit_as_branch(folder: Path, branch: str) -> None:
    """Of the changes to a folder that `commit_all` has committed."""
    _change_copy(folder, "checkout", "--quiet", "-b", branch)
    _change_copy(folder, "commit", "--quiet", "--all", "--allow-empty", f"--message={branch}")


def switch_branch(folder: Path, branch: str) -> None:
    _change_copy(folder, "checkout", "--quiet", branch, "--")


def _change_copy(folder: Path, *arguments: str) -> None:
    fixed = {"NAME": "bench-run", "EMAIL": "bench-run", "DATE": "2000-01-01T00:00:00Z"}
    author = {
        f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in fixed.items()
    }
    env = {**_environment(), **author, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    ask_git(*arguments, cwd=folder, env=env).output("git")


def _names(listed: ClientResult) -> tuple[str, ...]:
    # A file with a merge conflict is listed once for each side.
    return tuple({name.rstrip("/"): None for name in listed.output("git ls-files").split("\0") if name})
