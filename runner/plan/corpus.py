"""A repo with what is known about it, which may be little until it is fetched."""

from dataclasses import dataclass
from functools import cached_property

from runner.cases.source.languages import main_language
from runner.errors import BenchRunError
from runner.grade.paths import PathFinder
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

    @property
    def snapshot(self) -> Snapshot:
        if self.fetched is None:
            raise PendingError(f'the repo "{self.repo.name}" is not fetched yet')
        return self.fetched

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
