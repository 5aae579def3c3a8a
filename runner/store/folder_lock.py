"""Lets one command at a time write to a folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runner.errors import UsageError


@contextmanager
def locked(folder: Path, *, holds: str, if_busy: str) -> Iterator[None]:
    """Makes the folder if need be. `holds` says what it is for, and `if_busy` what the user can do."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise UsageError(f"{folder}: cannot hold {holds} ({error.strerror}); choose another --out") from None
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    except BlockingIOError:
        raise UsageError(f"{folder}: another bench-run is writing here; {if_busy}") from None
    finally:
        os.close(lock)
