"""Getting the archive of a `pypi`, `npm` or `url` source, and checking it."""

import json
import os
import re
from pathlib import Path

from runner.errors import CellError, NotAvailableError
from runner.provision.cache import Cache
from runner.provision.clients import run_client, script
from runner.provision.copies import remove_tree
from runner.provision.indexes import configured_indexes
from runner.provision.npm import run_npm
from runner.provision.snapshots import file_sha256
from runner.spec.repo import Source

MOST_DOWNLOAD_BYTES = 2 << 30
# npm would also take a folder or a git address, and run its `prepare` script.
_FORMS = {
    "pypi": (r"\w[\w.-]* *== *\w[\w.!+-]*", "name==version"),
    "npm": (r"(@[\w.~-]+/)?\w[\w.~-]*@v?\d[\w.+-]*", "name@version"),
    "url": (r"(?i)(https?|file)://.+", "an http, https or file URL"),
}


def download_archive(source: Source, folder: Path, cache: Cache) -> Path:
    pattern, form = _FORMS[source.kind]
    if not re.fullmatch(pattern, source.location):
        raise CellError(f"`{source.kind}` must be {form}")
    expected = (source.sha256 or "").lower()
    if not expected:
        raise CellError("its source has no `sha256`; add the archive's")
    archive = folder / "archive"
    if source.kind == "npm":
        _pack(source.location, archive, cache)
    else:
        _download(source, expected, archive)
    if (actual := file_sha256(archive)) != expected:
        raise CellError(f"the spec gives sha256 {expected}, but the archive has {actual}")
    return archive


def _download(source: Source, sha256: str, archive: Path) -> None:
    request: dict[str, object] = {
        "kind": source.kind,
        "location": source.location,
        "sha256": sha256,
        "target": str(archive),
        "most_bytes": MOST_DOWNLOAD_BYTES,
    }
    if source.kind == "pypi":
        indexes = configured_indexes()
        request |= {
            "certificates": indexes.certificates,
            "default_index": indexes.default,
            "extra_indexes": indexes.extra,
            "trusted_hosts": indexes.trusted_hosts,
        }
    env = os.environ | {"BENCH_RUN_DOWNLOAD": json.dumps(request)}
    run_client(script("download"), env=env).output("the download")


def _pack(package: str, archive: Path, cache: Cache) -> None:
    folder = archive.with_name("pack")
    folder.mkdir()
    try:
        run_npm("pack", [package], folder, cache).output("npm pack")
    except NotAvailableError as error:
        raise CellError("npm is not on PATH; install Node.js") from error
    packed = next(folder.glob("*.tgz"), None)
    if not packed:
        raise CellError("npm pack wrote no archive")
    packed.rename(archive)
    remove_tree(folder)
