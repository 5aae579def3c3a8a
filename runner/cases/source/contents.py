"""Reads a repo's files without leaving the repo."""

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

from runner.errors import CellError

# Larger source files are data or bundles, which many indexers skip.
MAX_SOURCE_BYTES = 1024 * 1024

_GENERATED = re.compile(rb"@generated|do not edit|auto-?generated|generated (?:by|from|code)", re.IGNORECASE)
_CONDITIONAL = re.compile(rb"^//\s*(?:go:build|\+build) |^#!\[cfg\(", re.MULTILINE)
_MINIFIED_LINE_BYTES = 300
# Bytes past ASCII count as letters, so that a word is never cut at an accent.
_WORD_BYTES = bytes(b if b > 127 or chr(b).isalnum() or chr(b) == "_" else ord(" ") for b in range(256))


def read_source(root: Path, file: str, limit: int = MAX_SOURCE_BYTES) -> bytes:
    """The bytes of a regular text file within the limit, and none for anything else."""
    path = os.path.join(root, file)
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            return b""
        with open(path, "rb") as opened:
            data = opened.read()
    except OSError as error:
        raise unreadable(root, file, error) from None
    return b"" if b"\0" in data else data


def biggest_first(root: Path, files: Iterable[str]) -> list[str]:
    try:
        return sorted(files, key=lambda file: -os.lstat(os.path.join(root, file)).st_size)
    except OSError as error:
        raise unreadable(root, error.filename, error) from None


def is_plain(source: bytes) -> bool:
    """False for what indexers may skip: generated or minified text, or a file that only some builds use."""
    minified = len(source) > _MINIFIED_LINE_BYTES * (source.count(b"\n") + 1)
    return not (minified or _GENERATED.search(source, 0, 1000) or _CONDITIONAL.search(source, 0, 2000))


def words(source: bytes) -> list[bytes]:
    return source.translate(_WORD_BYTES).split()


def unreadable(root: Path, file: str, error: OSError) -> CellError:
    return CellError(f'cannot read {root / file}: {error.strerror}; make it readable, or "exclude" it')
