"""Gives each backend its place to work, and makes the answer keys that need a program."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from runner.errors import CellError, NotAvailableError
from runner.execute.drive.artifacts import files_of
from runner.execute.drive.tool import Tool
from runner.execute.drive.workspace import Workspace
from runner.execute.prepare.identity import Identity, identify
from runner.execute.prepare.installs import Installs
from runner.execute.prepare.own_code import OwnCode
from runner.execute.progress import Progress, TimeAccount
from runner.plan.corpus import Corpus
from runner.plan.fingerprint import digest
from runner.plan.index_cache import INDEX_CACHE, INDEX_FILE, index_key
from runner.plan.question import make_question
from runner.processes.tree import ProcessTree
from runner.provision.cache import Cache
from runner.provision.copies import remove_tree
from runner.spec.backend import Backend
from runner.spec.scenario import Step

# A scenario's timeout is meant for its calls, and may be far shorter than a program takes to start.
_VERSION_SECONDS = 120
_INDEXER_SECONDS = 3600


class Workspaces:
    def __init__(
        self, folder: Path, cache: Cache, installs: Installs, progress: Progress, account: TimeAccount
    ) -> None:
        self._folder = folder
        self._cache = cache
        self._installs = installs
        self._progress = progress
        self._account = account
        self.own_code = OwnCode()
        self._identities: dict[tuple[str, str], Identity] = {}

    def workspace(self, backend: Backend, corpus: Corpus, members: Sequence[Backend] = ()) -> Workspace:
        """Its path is as long for every backend, so that absolute paths cost each the same tokens."""
        folder = self._folder / ("lane" if backend.lane else digest(backend.name)[:8])
        places = tuple(
            Workspace(folder, member, corpus, self._installs.toolchain(member, corpus), home=f"home-{number}")
            for number, member in enumerate(members, 1)
        )
        return Workspace(folder, backend, corpus, self._installs.toolchain(backend, corpus), members=places)

    @contextmanager
    def tool(self, workspace: Workspace, timeout: float) -> Iterator[Tool]:
        with ProcessTree(self._cache.ledger) as tree:
            tool = Tool(workspace, tree, timeout, self._account)
            try:
                yield tool
            finally:
                tool.stop()
        workspace.remove()
        remove_tree(workspace.parked)

    def identity(self, workspace: Workspace) -> Identity:
        key = (workspace.backend.name, workspace.corpus.repo.name)
        if key not in self._identities:
            with self.tool(workspace, _VERSION_SECONDS) as tool:
                self._identities[key] = identify(tool)
        return self._identities[key]

    def index(self, indexer: Backend, corpus: Corpus) -> Path | None:
        """The indexer's SCIP index of the repo, or None where this machine lacks the indexer."""
        try:
            folder = self._cache.entry(
                INDEX_CACHE,
                index_key(indexer, corpus),
                lambda folder: self._make_index(indexer, corpus, folder),
            )
        except NotAvailableError as error:
            self._progress.say(
                f"{indexer.name} is n/a ({error}); {corpus.repo.name} has only a syntactic key"
            )
            return None
        except CellError as error:
            raise CellError(f"{indexer.name} could not make the answer key: {error}") from None
        return folder / INDEX_FILE

    def _make_index(self, indexer: Backend, corpus: Corpus, folder: Path) -> None:
        workspace = self.workspace(indexer, corpus)
        self.identity(workspace)
        self._progress.say(f"making the answer key for {corpus.repo.name} with {indexer.name}")
        ((task, action),) = indexer.tasks.items()
        with self.tool(workspace, _INDEXER_SECONDS) as tool:
            workspace.reset()
            (outcome,) = tool.ask([make_question(Step(task), action, None, None, workspace.values())])
            made = next(files_of(indexer.artifacts[0], workspace), None)
            if outcome.problem or made is None:
                raise CellError(outcome.problem or f"it wrote no {indexer.artifacts[0].path.source}")
            shutil.copyfile(made, folder / INDEX_FILE)
