"""Unpacking tar and zip archives so that nothing lands outside the target."""

import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Literal

from runner.errors import CellError

MOST_MEMBERS = 250_000
MOST_UNPACKED_BYTES = 8 << 30
_LONGEST_LINK = 4096
# zipfile raises RuntimeError for an encrypted member and for an unknown compression.
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    ValueError,
)


@dataclass(frozen=True)
class _Member:
    name: str
    kind: Literal["file", "symlink", "hardlink", "other"]
    size: int
    mode: int
    target: str
    open: Callable[[], IO[bytes] | None]


def unpack(archive: Path, tree: Path) -> None:
    """Unpack into the new folder `tree`, without the top folder if there is just one."""
    staging = tree.with_name("unpacking")
    staging.mkdir()
    try:
        if tarfile.is_tarfile(archive):
            with tarfile.open(archive) as tar:
                _write(_within_limits(_tar_members(tar)), staging)
        elif zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                _write(_within_limits(_zip_members(zipped)), staging)
        else:
            raise CellError("it is not a zip, tar, tar.gz, tar.bz2 or tar.xz archive")
    except (*_DAMAGE, OSError) as error:
        raise CellError(f"cannot unpack the archive: {error}") from error
    tops = list(staging.iterdir())
    if len(tops) == 1 and tops[0].is_dir() and not tops[0].is_symlink():
        tops[0].rename(tree)
        staging.rmdir()
    else:
        staging.rename(tree)


def _tar_members(tar: tarfile.TarFile) -> Iterator[_Member]:
    for info in tar:
        kind: Literal["file", "symlink", "hardlink", "other"] = (
            "file" if info.isreg() else "symlink" if info.issym() else "hardlink" if info.islnk() else "other"
        )
        yield _Member(info.name, kind, info.size, info.mode, info.linkname, partial(tar.extractfile, info))


def _zip_members(zipped: zipfile.ZipFile) -> Iterator[_Member]:
    for info in zipped.infolist():
        name, mode, reader = _zip_name(info), info.external_attr >> 16, partial(zipped.open, info)
        if stat.S_ISLNK(mode):
            with reader() as link:
                target = os.fsdecode(link.read(_LONGEST_LINK))
            yield _Member(name, "symlink", info.file_size, mode, target, reader)
        else:
            yield _Member(name, "other" if name.endswith("/") else "file", info.file_size, mode, "", reader)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Some archivers write backslashes, and many write UTF-8 without setting its flag."""
    name = info.filename.replace("\\", "/") if info.create_system == 0 else info.filename
    try:
        return name if info.flag_bits & 0x800 else name.encode("cp437").decode()
    except UnicodeError:
        return name


def _within_limits(members: Iterable[_Member]) -> list[_Member]:
    """Reads the headers alone, so that a refusal comes before anything is written."""
    kept: list[_Member] = []
    sizes: dict[tuple[str, ...], int] = {}
    total = 0
    for member in members:
        size = sizes.get(_steps(member.target), 0) if member.kind == "hardlink" else member.size
        sizes[_steps(member.name)] = size
        total += size
        kept.append(member)
        if len(kept) > MOST_MEMBERS:
            raise CellError(f"the archive has more than {MOST_MEMBERS:,} members, which is the limit")
        if total > MOST_UNPACKED_BYTES:
            raise CellError(f"the archive unpacks to more than {MOST_UNPACKED_BYTES >> 30} GiB, the limit")
    return kept


def _steps(name: str) -> tuple[str, ...]:
    steps = tuple(step for step in name.split("/") if step not in ("", "."))
    if name.startswith("/") or ".." in steps:
        raise CellError(f"the archive names {name!r}, which lies outside its own folder")
    return steps


def _is_wanted(steps: tuple[str, ...]) -> bool:
    """git would obey a repository's config, and macOS's metadata would hide the single top folder."""
    if not steps or steps[0] == "__MACOSX" or steps[0].startswith("._"):
        return False
    return all(step.lower() != ".git" for step in steps)


def _write(members: list[_Member], folder: Path) -> None:
    wanted = [(member, steps) for member in members if _is_wanted(steps := _steps(member.name))]
    for member, steps in wanted:
        path = folder.joinpath(*steps)
        if member.kind == "file" and (reader := member.open()):
            path.parent.mkdir(parents=True, exist_ok=True)
            with reader, path.open("wb") as writer:
                shutil.copyfileobj(reader, writer)
            path.chmod(0o755 if member.mode & stat.S_IXUSR else 0o644)
        elif member.kind == "hardlink":
            original = folder.joinpath(*_steps(member.target))
            if original != path and original.is_file():
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(original, path)
    # Links come last and never lie under one another, so nothing is written through one.
    for member, steps in wanted:
        if member.kind != "symlink" or not member.target:
            continue
        path = folder.joinpath(*steps)
        under_link = any(folder.joinpath(*steps[:depth]).is_symlink() for depth in range(1, len(steps)))
        leaves = not Path(os.path.normpath(path.parent / member.target)).is_relative_to(folder)
        if not (under_link or leaves or os.path.lexists(path)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(member.target)
