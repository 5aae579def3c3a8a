"""A repo with what is known about it, which may be little until it is fetched."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from runner.cases.source.languages import main_language
from runner.errors import BenchRunError
from runner.grade.paths import PathFinder
from runner.provision.cache import Cache
from runner.provision.history import History, open_history
from runner.provision.repos import Snapshot
from runner.spec.backend import Backend
from runner.spec.placeholders import Fields, Values, backend_values
from runner.spec.repo import Repo


class PendingError(BenchRunError):
    """The answer needs something that is not on this machine yet."""


@dataclass(frozen=True)
class Corpus:
    repo: Repo
    fetched: Snapshot | None = None
    cache: Cache | None = None  # Only its history and other checkouts of it need one.
    may_fetch: bool = True
    is_pinned: bool = True  # False for the files of a `Checkout`.

    @property
    def snapshot(self) -> Snapshot:
        if self.fetched is None:
            raise PendingError(f'the repo "{self.repo.name}" is not fetched yet')
        return self.fetched

    @cached_property
    def history(self) -> History:
        assert self.cache
        if history := open_history(self.repo, self.snapshot, self.cache, may_fetch=self.may_fetch):
            return history
        raise PendingError(f'the history of "{self.repo.name}" is not fetched yet')

    def commits(self, names: Collection[str]) -> dict[str, str]:
        """The full ids of those that can be had."""
        found = self.history.resolve(names)
        if self.history.remote and (missing := [name for name in names if name not in found]):
            if not self.may_fetch:
                raise PendingError(f'the commit "{missing[0]}" of "{self.repo.name}" is not fetched yet')
            self.history.fetch(missing)
            return self.history.resolve(names)
        return found

    @cached_property
    def language(self) -> str:
        return self.repo.language or main_language(self.snapshot.files)

    @cached_property
    def finder(self) -> PathFinder:
        return PathFinder(self.snapshot.files)

    @cached_property
    def touch_file(self) -> str:
        from runner.cases.source.touch import choose_touch_file

        return choose_touch_file(self.snapshot.root, self.snapshot.files, self.language)

    @cached_property
    def switched_files(self) -> tuple[str, ...]:
        from runner.cases.source.touch import other_files

        return other_files(self.snapshot.root, self.snapshot.files, self.language, self.touch_file)

    def fact(self, name: str) -> object:
        """A field of the `repo` placeholder. Only those that are used need the repo."""
        match name:
            case "name":
                return self.repo.name
            case "language":
                return self.language
            case "files":
                return len(self.snapshot.files)
        raise KeyError(name)


def facts(corpus: Corpus, backend: Backend) -> Values:
    """The placeholders that have a value before anything runs."""
    return {"repo": Fields(corpus.fact), **backend_values(backend)}
