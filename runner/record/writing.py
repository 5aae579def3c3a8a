"""Writes the record of a result folder."""

import os
from pathlib import Path

from runner.errors import UsageError
from runner.record.shareable import shareable
from runner.store.database import FILE_NAME
from runner.store.packing import RECORD_NAME
from runner.store.reader import Results


def write_record(results: Results, folder: Path) -> Path:
    """Replaces the record that is there, whole or not at all."""
    if (folder / FILE_NAME).exists():
        raise UsageError(f"{folder}: holds the results of a run; give the record a folder of its own")
    draft = folder / f".{RECORD_NAME}.draft"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with shareable(results, replies=False) as copy:
                copy.pack(draft)
            os.replace(draft, folder / RECORD_NAME)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(
            f"{folder}: cannot hold a record ({error.strerror}); choose another folder"
        ) from None
    return folder / RECORD_NAME
