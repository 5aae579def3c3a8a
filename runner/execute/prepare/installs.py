"""Fetches and installs all that a plan needs, side by side, before anything is measured."""

import queue
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from runner.errors import BenchRunError, CellError, NotAvailableError
from runner.execute.progress import Progress
from runner.plan.applicability import na_tasks, needed_parts
from runner.plan.case_book import indexer_for
from runner.plan.corpus import Corpus, PendingError
from runner.plan.fingerprint import digest
from runner.plan.matrix import Group, Plan
from runner.provision.cache import Cache
from runner.provision.clients import stop_clients
from runner.provision.installs import Installed, cached_install, install
from runner.provision.repos import Snapshot, fetch_repo
from runner.spec.backend import Backend, Install, Part

_AT_ONCE = 4


class InstallError(CellError):
    """A fetch or an install failed, which says nothing about the tool."""


@dataclass(frozen=True)
class Toolchain:
    """What one backend has for one repo."""

    parts: tuple[Part, ...]
    installs: tuple[Installed, ...]  # The parts' first, so that their programs are found first.
    own: Installed | None

    @property
    def parts_bytes(self) -> int:
        return sum(each.bytes for each in self.installs) - (self.own.bytes if self.own else 0)


class Installs:
    def __init__(
        self,
        plan: Plan,
        cache: Cache,
        progress: Progress,
        given: Mapping[str, Snapshot] | None = None,
        *,
        freeze_in: Path | None = None,
    ) -> None:
        """Local repos are copied into `freeze_in`, so that every backend gets the same content."""
        self._freeze_in = freeze_in
        self._plan = plan
        self._cache = cache
        self._progress = progress
        self._corpora = {
            name: Corpus(repo, (given or {}).get(name), cache) for name, repo in plan.spec.repos.items()
        }
        self._installed: dict[Install, Installed] = {}
        self._failures: dict[str | Install, BenchRunError] = {}

    def gather(self, may_run: Callable[[Group, Backend], bool] = lambda *_: True) -> None:
        """Rules may need a repo to say what to install, so installs that wait for one come second."""
        groups = [
            replace(group, backends=tuple(each for each in group.backends if may_run(group, each)))
            for group in self._plan.groups
        ]
        repos = dict.fromkeys(name for group in groups for name in self._repos_of(group))
        self._side_by_side(
            [*((name, f"fetching {name}") for name in repos if not self._has(name)), *self._installs(groups)]
        )
        self._side_by_side(self._installs(groups))

    def known(self, repo: str) -> Corpus:
        """The repo, whether or not it could be fetched."""
        return self._corpora[repo]

    def corpus(self, repo: str) -> Corpus:
        self._require(repo)
        return self._corpora[repo]

    def toolchain(self, backend: Backend, corpus: Corpus) -> Toolchain:
        parts = needed_parts(corpus, backend)
        installs = [self._installation(part.install) for part in parts if part.install]
        try:
            own = self._installation(backend.install) if backend.install else None
        except NotAvailableError:
            if not backend.programs or not all(map(shutil.which, backend.programs)):
                raise
            own = None  # The user's own programs stand in for a package that cannot be had.
        return Toolchain(parts, (*installs, own) if own else tuple(installs), own)

    def _installation(self, wanted: Install) -> Installed:
        self._require(wanted)
        return self._installed[wanted]

    def _require(self, item: str | Install) -> None:
        if not self._has(item):
            self._get(item)
        if item in self._failures:
            raise self._failures[item].with_traceback(None)

    def _has(self, item: str | Install) -> bool:
        there = self._corpora[item].fetched is not None if isinstance(item, str) else item in self._installed
        return there or item in self._failures

    def _get(self, item: str | Install) -> None:
        try:
            if isinstance(item, str):
                repo = self._plan.spec.repos[item]
                frozen = self._freeze_in and self._freeze_in / f"source-{digest(item)[:16]}"
                self._corpora[item] = Corpus(repo, fetch_repo(repo, self._cache, frozen), self._cache)
            else:
                self._installed[item] = install(item, self._cache)
        except BenchRunError as error:
            self._failures[item] = InstallError(str(error)) if isinstance(error, CellError) else error

    def _is_asked(self, group: Group, backend: Backend) -> bool:
        corpus = self._corpora[group.repo.name]
        return len(na_tasks(self._plan.spec, group.scenario, corpus, backend)) < len(group.scenario.measure)

    def _repos_of(self, group: Group) -> list[str]:
        with suppress(PendingError, CellError):
            if not any(self._is_asked(group, backend) for backend in group.backends):
                return []
        sources = group.scenario.on(group.repo.name).case_files
        return [group.repo.name, *(source.in_repo for source in sources if source.in_repo)]

    def _installs(self, groups: Sequence[Group]) -> list[tuple[Install, str]]:
        labels: dict[Install, str] = {}
        for group in groups:
            for backend in group.backends if group.repo.name not in self._failures else ():
                # A rule that cannot be decided yet, or at all, is met again when its cell is prepared.
                with suppress(PendingError, CellError):
                    for owner in self._owners(group, backend):
                        if owner.install and not self._has(owner.install):
                            labels.setdefault(owner.install, f"installing {owner.name}")
        return list(labels.items())

    def _owners(self, group: Group, backend: Backend) -> Iterator[Backend | Part]:
        if not self._is_asked(group, backend):
            return
        corpus, scenario = self._corpora[group.repo.name], group.scenario
        for each in (backend, *self._plan.spec.members(backend)):
            yield each
            yield from needed_parts(corpus, each)
        for generator in scenario.on(group.repo.name).generators:
            if indexer := indexer_for(self._plan.spec, generator, scenario.name, corpus):
                yield indexer
                yield from needed_parts(corpus, indexer)

    def _side_by_side(self, items: Sequence[tuple[str | Install, str]]) -> None:
        for item, label in items:
            if isinstance(item, Install) and not cached_install(item, self._cache):
                self._progress.say(label)
        try:
            _run_in_threads([(label, partial(self._get, item)) for item, label in items], self._progress)
        except BaseException:
            stop_clients()
            raise


def _run_in_threads(jobs: list[tuple[str, Callable[[], None]]], progress: Progress) -> None:
    """Daemon threads, unlike a pool's, do not hold up an interrupted run while a download stalls."""
    finished: queue.Queue[tuple[str, Exception | None]] = queue.Queue()

    def work(label: str, job: Callable[[], None]) -> None:
        try:
            job()
            finished.put((label, None))
        except Exception as error:
            finished.put((label, error))

    running: list[str] = []
    while jobs or running:
        while jobs and len(running) < _AT_ONCE:
            running.append(jobs[0][0])
            threading.Thread(target=work, args=jobs.pop(0), daemon=True).start()
        progress.waiting(", ".join(running))
        with suppress(queue.Empty):
            label, error = finished.get(timeout=0.25)
            running.remove(label)
            if error:
                raise error
