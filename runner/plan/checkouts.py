"""The files that a case is asked on, where those are not the repo as it is pinned."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from runner.errors import CellError
from runner.plan.corpus import Corpus
from runner.provision.copies import copy_repo
from runner.provision.snapshots import Snapshot, read_facts, take_snapshot
from runner.spec.case import Case
from runner.spec.repo import Repo


@dataclass(frozen=True)
class Checkout:
    commit: str | None = None
    without_docs: bool = False

    @classmethod
    def of(cls, case: Case) -> "Checkout":
        return cls(case.repo_commit, case.without_docs)


PINNED = Checkout()


def by_checkout(cases: Iterable[Case]) -> dict[Checkout, list[Case]]:
    """In the cases' order, but the pinned commit comes first."""
    found: dict[Checkout, list[Case]] = {}
    for case in sorted(cases, key=lambda case: case.repo_commit is not None):
        found.setdefault(Checkout.of(case), []).append(case)
    return found


def files_key(repo: Repo, commit: str) -> str:
    """What a result folder keeps the names of a commit's files under."""
    return json.dumps([commit, repo.only, repo.exclude])


class Checkouts(ExitStack):
    """Holds one checkout of a repo at a time, so that disk use does not grow with their number."""

    def __init__(self, pinned: Corpus) -> None:
        super().__init__()
        self._pinned = pinned
        self._held = PINNED, pinned

    def corpus(self, checkout: Checkout) -> Corpus:
        """The files of the one before are gone then."""
        pinned = self._pinned
        if checkout != self._held[0]:
            self.close()
            self._held = PINNED, pinned
            if checkout != PINNED:
                # The language stays, since it decided what is installed and what is n/a.
                repo = replace(pinned.repo, language=pinned.language)
                self._held = checkout, Corpus(repo, self._write(checkout), is_pinned=False)
        return self._held[1]

    def _write(self, checkout: Checkout) -> Snapshot:
        assert self._pinned.cache
        folder, snapshot = self.enter_context(self._pinned.cache.work_slot()), self._pinned.snapshot
        try:
            if checkout.commit:
                snapshot = self._pinned.history.snapshot(checkout.commit, folder)
            return _without_docs(snapshot, folder / "without-docs") if checkout.without_docs else snapshot
        except OSError as error:
            raise CellError(f"cannot write the files of {self._pinned.repo.name}: {error}") from None


def _without_docs(snapshot: Snapshot, root: Path) -> Snapshot:
    from runner.cases.source.documentation import remove_documentation

    copy_repo(snapshot, root)
    remove_documentation(root, snapshot.files)
    return take_snapshot(root, read_facts(root, snapshot.files), snapshot.commit, snapshot.dirty)
