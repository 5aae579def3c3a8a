"""Keeps the cases that a repo's history gives, since finding them parses thousands of files."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from runner import cases
from runner.errors import BenchRunError, CellError, UnaskableError
from runner.plan.corpus import Corpus
from runner.provision.history import NoHistoryError
from runner.spec.case import Case, Generator

_KIND = "history-cases"
_FILE = "cases.json"
_CASES = TypeAdapter(tuple[Case, ...])


def cached_history_cases(generator: Generator, corpus: Corpus) -> tuple[Case, ...]:
    repo, pinned = corpus.repo, corpus.snapshot.commit or ""
    try:
        if not corpus.commits([pinned]):
            raise CellError(f"the history of {repo.name} lacks its pinned commit {pinned}; pin another")
    except NoHistoryError as error:
        raise UnaskableError(str(error)) from None
    assert corpus.cache
    history = corpus.history
    made_from = (
        pinned,
        history.depth(pinned),
        history.folder.prefix,
        repo.only,
        repo.exclude,
        generator.count,
    )
    key = f"{repo.name}\n{json.dumps(made_from)}\n{_rules()}"
    if folder := corpus.cache.finished(_KIND, key):
        with suppress(OSError, ValidationError):
            return _CASES.validate_json((folder / _FILE).read_bytes())
    from runner.cases.generators.history import history_cases

    found = history_cases(generator, repo.name, history, pinned)

    def keep(folder: Path) -> None:
        (folder / _FILE).write_bytes(_CASES.dump_json(found))

    with suppress(BenchRunError):  # A cache that cannot be written to only costs time.
        corpus.cache.entry(_KIND, key, keep)
    return found


def _rules() -> str:
    """A digest of the code that makes the cases, so that a newer bench-run makes them again."""
    files = sorted(file for file in Path(cases.__file__).parent.rglob("*") if file.suffix in (".py", ".scm"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
