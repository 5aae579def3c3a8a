"""The folder that runs share: finished entries, the clients' downloads, and work folders."""

import fcntl
import hashlib
import itertools
import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, get_args

import platformdirs

from runner.errors import CellError, UsageError
from runner.provision.copies import remove_tree, tree_bytes

Downloader = Literal["uv", "conda", "npm"]


@dataclass(frozen=True)
class CacheEntry:
    kind: str
    label: str
    bytes: int
    last_used: datetime
    path: Path


@dataclass(frozen=True)
class Cache:
    root: Path

    @classmethod
    def default(cls) -> "Cache":
        chosen = os.environ.get("BENCH_RUN_CACHE") or platformdirs.user_cache_dir("bench-run")
        return cls(Path(os.path.realpath(os.path.expanduser(chosen))))

    @property
    def ledger(self) -> Path:
        return self.root / "processes"

    def downloads(self, client: Downloader) -> Path:
        return self.root / "downloads" / client

    def finished(self, kind: str, key: str) -> Path | None:
        folder = self._folder(kind, key)
        if not (os.path.isfile(_marker(folder)) and os.path.isdir(folder)):
            return None
        with suppress(OSError):  # A read-only cache can still be read.
            os.utime(_marker(folder))
        return folder

    def entry(self, kind: str, key: str, build: Callable[[Path], None]) -> Path:
        """The folder for `key`, which `build` fills if nobody has. The key's first line is its label."""
        if found := self.finished(kind, key):
            return found
        folder = self._folder(kind, key)
        with self.in_use(), self._lock(f"{kind}-{folder.name}", fcntl.LOCK_EX):
            if found := self.finished(kind, key):
                return found
            try:
                _discard(folder)
                folder.mkdir(parents=True)
                build(folder)
                _marker(folder).write_text(key.partition("\n")[0], "utf-8", "replace")
            except BaseException as error:
                with suppress(CellError, OSError):  # The next try clears it, and the first fault matters.
                    _discard(folder)
                if isinstance(error, OSError):
                    raise CellError(f"cannot fill {folder}: {error}") from error
                raise
        return folder

    def in_use(self) -> AbstractContextManager[bool]:
        """Hold this for the length of a run: nothing is freed meanwhile."""
        return self._lock("in-use", fcntl.LOCK_SH)

    @contextmanager
    def work_slot(self) -> Iterator[Path]:
        """An empty folder that no other live run has."""
        with self.in_use():
            for number in itertools.count():
                with self._lock(f"work-{number}", fcntl.LOCK_EX | fcntl.LOCK_NB) as held:
                    if not held:
                        continue
                    folder = self.root / "work" / str(number)
                    try:
                        remove_tree(folder)
                        folder.mkdir(parents=True)
                    except (CellError, OSError) as error:
                        raise self._unwritable(error) from error
                    try:
                        yield folder
                    finally:
                        with suppress(CellError):  # The slot's next holder tries again, and reports it.
                            remove_tree(folder)
                    return

    def entries(self) -> tuple[CacheEntry, ...]:
        """All that takes up room, with unfinished entries, downloads and work folders."""
        slots = (lock.stem.removeprefix("work-") for lock in self.root.glob("locks/work-*.lock"))
        places = [
            *((folder.parent.name, folder) for folder in self.root.glob("entries/*/*")),
            *(("downloads", self.downloads(client)) for client in get_args(Downloader)),
            *(("work", self.root / "work" / slot) for slot in slots),
        ]
        found = []
        for kind, folder in sorted(places):
            with suppress(FileNotFoundError):  # Another run has just removed it.
                if folder.is_dir():
                    found.append(_describe(kind, folder))
        return tuple(found)

    def free(self, chosen: Callable[[CacheEntry], bool] = lambda _: True) -> tuple[CacheEntry, ...]:
        """Remove the chosen entries and return them. Refuses while any run uses the cache."""
        if not self.root.exists():
            return ()
        with self._lock("in-use", fcntl.LOCK_EX | fcntl.LOCK_NB) as held:
            if not held:
                raise UsageError(f"a run is using the cache at {self.root}; free it when that run has ended")
            freed = tuple(filter(chosen, self.entries()))
            for entry in freed:
                # Renamed first: a client would take a half-removed download for a whole one.
                doomed = entry.path.with_name(f"{entry.path.name}-freed")
                remove_tree(_marker(entry.path))
                remove_tree(doomed)
                try:
                    entry.path.rename(doomed)
                except OSError as error:
                    raise self._unwritable(error) from error
                remove_tree(doomed)
        return freed

    def _folder(self, kind: str, key: str) -> Path:
        words = "-".join(re.findall(r"[A-Za-z0-9]+", key.partition("\n")[0]))[:24]
        digest = hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()[:16]
        return self.root / "entries" / kind / f"{words}-{digest}".lstrip("-")

    @contextmanager
    def _lock(self, name: str, operation: int) -> Iterator[bool]:
        """Each holder opens the file anew, so threads exclude each other as processes do."""
        try:
            (self.root / "locks").mkdir(parents=True, exist_ok=True)
            descriptor = os.open(self.root / "locks" / f"{name}.lock", os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise self._unwritable(error) from error
        try:
            try:
                fcntl.flock(descriptor, operation)
                held = True
            except BlockingIOError:
                held = False
            except OSError as error:
                raise self._unwritable(error) from error
            yield held
        finally:
            # Closing is not enough while another thread's child, between fork and exec, has a copy.
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_UN)
            os.close(descriptor)

    def _unwritable(self, error: Exception) -> UsageError:
        return UsageError(
            f"cannot write to the cache at {self.root}: {error}; set BENCH_RUN_CACHE to a writable folder"
        )


def is_cache(folder: Path) -> bool:
    return os.path.exists(folder / "locks" / "in-use.lock")


def _marker(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.done")


def _discard(folder: Path) -> None:
    _marker(folder).unlink(missing_ok=True)
    remove_tree(folder)


def _describe(kind: str, folder: Path) -> CacheEntry:
    marker = _marker(folder)
    if marker.is_file():
        label, used = marker.read_text("utf-8", "replace"), marker.stat().st_mtime
    else:
        label = folder.name if kind in ("downloads", "work") else f"{folder.name} (unfinished)"
        used = folder.stat().st_mtime
    return CacheEntry(kind, label, tree_bytes(folder), datetime.fromtimestamp(used, UTC), folder)
