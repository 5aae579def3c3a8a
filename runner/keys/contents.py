"""Reads a repo's files without leaving the repo."""

import os
import stat
from pathlib import Path

from runner.errors import CellError

# Larger source files are data or bundles, which many indexers skip.
MAX_SOURCE_BYTES = 1024 * 1024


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


def unreadable(root: Path, file: str, error: OSError) -> CellError:
    return CellError(f'cannot read {root / file}: {error.strerror}; make it readable, or "exclude" it')
