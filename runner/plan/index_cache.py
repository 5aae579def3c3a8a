"""Where the cache keeps an indexer's SCIP index of a repo."""

from runner.plan.corpus import Corpus
from runner.plan.fingerprint import digest
from runner.spec.backend import Backend

INDEX_CACHE = "indexes"
INDEX_FILE = "index.scip"


def index_key(indexer: Backend, corpus: Corpus) -> str:
    return f"{indexer.name} on {corpus.repo.name}\n{digest(indexer, corpus.snapshot.digest, corpus.language)}"
