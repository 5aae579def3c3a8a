"""Unpacking tar and zip archives so that nothing lands outside the target."""

import lzma
import os
import stat
import sys
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from runner.charsets import read_text
from runner.errors import CellError

if sys.version_info >= (3, 11, 4):
    import tarfile
else:  # Debian 12's Python has no data filter.
    from backports import tarfile  # type: ignore[import-not-found,no-redef]

MOST_MEMBERS = 250_000
MOST_UNPACKED_BYTES = 8 << 30
_LONGEST_LINK = 4096
_UTF8_FLAG = 0x800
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


def unpack(archive: Path, tree: Path) -> None:
    """Unpack into the new folder `tree`, without the top folder if there is just one."""
    staging = tree.with_name("unpacking")
    staging.mkdir()
    try:
        if tarfile.is_tarfile(archive):
            with tarfile.open(archive) as tar:
                tar.extractall(staging, _in_order(tar), filter=_kept)
        elif zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                _unzip(zipped, staging)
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


def _unzip(zipped: zipfile.ZipFile, folder: Path) -> None:
    """zipfile knows neither links nor modes, so its members go through tar's filter too."""
    entries = {_as_tar_member(zipped, entry): entry for entry in zipped.infolist()}
    for member in _in_order(entries):
        if not _kept(member, str(folder)):
            continue
        path, entry = folder / member.name, entries[member]
        if member.issym():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(member.linkname)
        else:
            entry.filename = member.name
            os.chmod(zipped.extract(entry, folder), 0o755 if member.mode & stat.S_IXUSR else 0o644)


def _as_tar_member(zipped: zipfile.ZipFile, entry: zipfile.ZipInfo) -> tarfile.TarInfo:
    """Some archivers write backslashes, and many write UTF-8 without setting its flag."""
    name = entry.filename.replace("\\", "/") if entry.create_system == 0 else entry.filename
    if not (entry.flag_bits & _UTF8_FLAG or name.isascii()):
        name = str(read_text(name.encode("cp437"), "cp437"))
    member = tarfile.TarInfo(name)
    member.size, member.mode = entry.file_size, entry.external_attr >> 16
    if stat.S_ISLNK(member.mode):
        with zipped.open(entry) as link:
            member.type, member.linkname = tarfile.SYMTYPE, os.fsdecode(link.read(_LONGEST_LINK))
    elif name.endswith("/"):
        member.type = tarfile.DIRTYPE
    return member


def _in_order(members: Iterable[tarfile.TarInfo]) -> list[tarfile.TarInfo]:
    """Reads the headers alone, so that a refusal comes before anything is written. Links come last."""
    listed: list[tarfile.TarInfo] = []
    sizes: dict[tuple[str, ...], int] = {}
    total = 0
    for member in members:
        size = sizes.get(_steps(member.linkname), 0) if member.islnk() else member.size
        sizes[_steps(member.name)] = size
        total += size
        listed.append(member)
        if len(listed) > MOST_MEMBERS:
            raise CellError(f"the archive has more than {MOST_MEMBERS:,} members, which is the limit")
        if total > MOST_UNPACKED_BYTES:
            raise CellError(f"the archive unpacks to more than {MOST_UNPACKED_BYTES >> 30} GiB, the limit")
    return sorted(listed, key=tarfile.TarInfo.issym)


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


def _kept(member: tarfile.TarInfo, folder: str) -> tarfile.TarInfo | None:
    """Leaves out devices, links that lead out or nowhere, and empty folders, which git would not keep."""
    steps = _steps(member.name)
    if member.isdir() or not _is_wanted(steps):
        return None
    if member.islnk() and not Path(folder, member.linkname).is_file():
        return None
    if member.issym() or member.islnk():
        # Before Python 3.11.13, a chain of links under links gets past the data filter.
        under_link = any(Path(folder, *steps[:depth]).is_symlink() for depth in range(1, len(steps)))
        if under_link or not member.linkname or os.path.lexists(Path(folder, *steps)):
            return None
    try:
        safe = tarfile.data_filter(member, folder)
    except tarfile.FilterError:
        return None
    return safe.replace(mtime=None, deep=False)  # type: ignore[arg-type]
