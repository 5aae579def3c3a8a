"""Digests of the user's own files and folders, which show whether a tool has changed."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from runner.provision.cache import is_cache
from runner.provision.folders import RESULT_FILES, RESULT_STORE
from runner.provision.snapshots import file_sha256

SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".sh", ".bash", ".rb", ".pl", ".pm", ".lua", ".php")
MANIFESTS = ("Cargo.toml", "go.mod", "package.json", "pom.xml", "pyproject.toml")
_BUILT_OR_COMPILED = ".c .cc .cpp .h .hpp .cs .go .java .kt .rs .zig .class .dll .dylib .jar .node .so .wasm"
_CODE = (*SCRIPTS, *MANIFESTS, *_BUILT_OR_COMPILED.split())
_MOST_UNLISTED_FILES = 20_000
# What marks a folder as made by a program: results, a virtual environment, a compiler's cache.
_MARKS = (RESULT_STORE, "pyvenv.cfg", "CACHEDIR.TAG")


def is_code(path: Path) -> bool:
    return path.name.endswith(_CODE) or ".so." in path.name or (not path.suffix and os.access(path, os.X_OK))


def files_under(folder: Path) -> Iterator[Path]:
    """In a fixed order, through links, and without what running or installing a tool leaves there."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _is_made(Path(parent, name)))
        if RESULT_STORE in names:
            names = [name for name in names if not name.startswith(RESULT_FILES)]
        yield from filter(os.path.isfile, (Path(parent, name) for name in sorted(names)))


def first_files_under(folder: Path) -> Iterator[Path]:
    """For a folder that a command merely names, and that may be huge."""
    return islice(files_under(folder), _MOST_UNLISTED_FILES)


def _is_made(folder: Path) -> bool:
    name = folder.name
    if name.startswith(".") or name.endswith(".egg-info") or name in ("__pycache__", "node_modules"):
        return True
    if name == "build" and any(folder.glob("bdist.*")):  # setuptools builds in place.
        return True
    return is_cache(folder) or any(os.path.exists(folder / mark) for mark in _MARKS)


def digest_of(files: Iterable[Path], root: Path) -> str:
    """Of their contents and their paths from `root`, so that moving them together changes nothing."""
    listing = "".join(f"{os.path.relpath(file, root)}\0{file_digest(str(file))}\0" for file in files)
    return hashlib.sha256(os.fsencode(listing)).hexdigest()


def whole_digest(path: Path) -> str:
    return digest_of(files_under(path), path) if os.path.isdir(path) else digest_of([path], path.parent)


def file_digest(path: str) -> str | None:
    with suppress(OSError, ValueError):
        stat = os.stat(path)
        return _content_digest(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    return None


@cache
def _content_digest(path: str, *_: int) -> str:
    return file_sha256(path)
