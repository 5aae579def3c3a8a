"""Moves a finished site into a folder that may hold an earlier one, and files of the user's.

A file is the site's own only if the folder's list has its name and its digest. No other is replaced or removed.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from runner.errors import UsageError
from runner.store import folder_lock

LIST = "bench-run-site.sha256"
_DRAFT = "bench-run-site.draft"
# As sha256sum writes it. No part of a name starts with a dot, so none leads out of the folder.
_LINE = re.compile(r"^([0-9a-f]{64})  (\w[\w.-]*(?:/\w[\w.-]*)*)$", re.MULTILINE | re.ASCII)

_File = tuple[str, str]  # Its digest and its name.


def locked(folder: Path) -> AbstractContextManager[None]:
    return folder_lock.locked(folder, holds="a site", if_busy="wait for it to end")


def move_in(site: Path, folder: Path) -> list[Path]:
    """Gives the files that the site no longer has, and that stay because someone changed them."""
    new = {(_digest(path), path.relative_to(site).as_posix()) for path in site.rglob("*") if path.is_file()}
    old = _listed(folder)
    names, known = {name for _, name in new}, old | new
    if taken := sorted({path for name in names if (path := _in_the_way(folder, name, known))}):
        more = f", nor {len(taken) - 1:,} more in its way" if taken[1:] else ""
        raise UsageError(
            f"{taken[0]}: the site needs this name, and bench-run did not write what is there{more};"
            " move it, or choose another --out. Nothing was changed"
        )
    # Both are listed meanwhile, so that the next command clears up after one that was interrupted.
    _write_list(folder, known)
    # Pages come last, so that a reader meets none whose data is still missing.
    for digest, name in sorted(new, key=lambda file: (file[1].endswith(".html"), file[1])):
        if not ((folder / name).exists() and _digest(folder / name) == digest):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(site / name, folder / _DRAFT)
            os.replace(folder / _DRAFT, folder / name)
    stale = sorted({name for _, name in old} - names)
    kept = [name for name in stale if _in_the_way(folder, name, old)]
    for name in set(stale).difference(kept):
        _remove(folder, name)
    _write_list(folder, new)
    return [folder / name for name in kept]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _listed(folder: Path) -> set[_File]:
    path = folder / LIST
    return set(_LINE.findall(path.read_text("ascii", "replace"))) if path.exists() else set()


def _write_list(folder: Path, files: Iterable[_File]) -> None:
    lines = (f"{digest}  {name}\n" for digest, name in sorted(files, key=lambda file: file[::-1]))
    (folder / _DRAFT).unlink(missing_ok=True)
    (folder / _DRAFT).write_text("".join(lines), "ascii")
    os.replace(folder / _DRAFT, folder / LIST)


def _in_the_way(folder: Path, name: str, own: set[_File]) -> Path | None:
    """What lies at this name, or in place of one of its folders, and is not the site's."""
    for parent in (folder / each for each in reversed(Path(name).parents[:-1])):
        if parent.is_symlink() or (parent.exists() and not parent.is_dir()):
            return parent
    path = folder / name
    if path.is_symlink() or (path.exists() and not (path.is_file() and (_digest(path), name) in own)):
        return path
    return None


def _remove(folder: Path, name: str) -> None:
    """With the folders that this leaves empty."""
    (folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()
