"""Copying, measuring and removing folders."""

import os
import shutil
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from runner.errors import CellError
from runner.provision.snapshots import Snapshot, is_utf8

_CHUNK_BYTES = 1 << 20


def copy_repo(snapshot: Snapshot, destination: Path) -> None:
    """Make real, writable copies, so that nothing a tool does can reach the source."""
    try:
        _make_folders(destination, snapshot.files)
        for name in snapshot.files:
            _copy_file(f"{snapshot.root}/{name}", f"{destination}/{name}")
    except OSError as error:
        raise CellError(f"cannot copy {snapshot.root} to {destination}: {error}") from error


def freeze(root: Path, names: Sequence[str], destination: Path) -> None:
    """Copy a folder that its user may be editing. What has gone, or is no file or link, is left out."""
    present = [name for name in names if is_utf8(name) and os.path.lexists(f"{root}/{name}")]
    _make_folders(destination, present)
    for name in present:
        try:
            _copy_file(f"{root}/{name}", f"{destination}/{name}")
        except (FileNotFoundError, NotADirectoryError):
            continue
        except PermissionError as error:
            raise CellError(f"cannot read {root}/{name}: {error.strerror}; add it to `exclude`") from error


def _make_folders(destination: Path, names: Iterable[str]) -> None:
    for folder in sorted({name.rpartition("/")[0] for name in names} | {""}):
        os.makedirs(f"{destination}/{folder}", exist_ok=True)


def _copy_file(source: str, target: str) -> None:
    status = os.lstat(source)
    if stat.S_ISLNK(status.st_mode):
        os.symlink(os.readlink(source), target)
    if not stat.S_ISREG(status.st_mode):
        return
    mode = 0o755 if status.st_mode & stat.S_IXUSR else 0o644
    # Bare descriptors: for small files, shutil's checks cost more than the copy.
    reader = os.open(source, os.O_RDONLY)
    try:
        writer = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        try:
            while chunk := os.read(reader, min(status.st_size + 1, _CHUNK_BYTES)):
                while chunk:
                    chunk = chunk[os.write(writer, chunk) :]
            # Tools distrust a file that is as new as their index, and would read it again.
            os.utime(writer, ns=(status.st_atime_ns, status.st_mtime_ns))
        finally:
            os.close(writer)
    finally:
        os.close(reader)


def remove_tree(path: Path) -> None:
    """Remove whatever is at `path`, read-only folders included. No link is followed."""
    try:
        if path.is_symlink() or not path.is_dir():
            path.unlink(missing_ok=True)
            return
        shutil.rmtree(path, ignore_errors=True)
        if path.exists():
            _open_folders(path)
            shutil.rmtree(path)
    except OSError as error:
        raise CellError(f"cannot remove {path}: {error}") from error


def _open_folders(path: Path) -> None:
    path.chmod(stat.S_IRWXU)
    for parent, folders, _ in os.walk(path):
        for name in folders:
            folder = Path(parent, name)
            if not folder.is_symlink():
                folder.chmod(stat.S_IRWXU)


def tree_bytes(path: Path) -> int:
    """The size of the files under `path`. A file with several names counts once."""
    sizes: dict[int, int] = {}
    for parent, _, names in os.walk(path):
        for name in names:
            with suppress(OSError):  # Another run may be changing the folder.
                status = os.lstat(f"{parent}/{name}")
                sizes[status.st_ino] = status.st_size
    return sum(sizes.values())
