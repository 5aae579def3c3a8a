"""Where the cache keeps an indexer's SCIP index of a repo."""

from runner.plan.corpus import Corpus
from runner.plan.fingerprint import digest
from runner.plan.local_files import digests, mentions
from runner.spec.backend import Backend

INDEX_CACHE = "indexes"
INDEX_FILE = "index.scip"


def index_key(indexer: Backend, corpus: Corpus) -> str:
    made_from = digest(indexer, digests(mentions(indexer)), corpus.snapshot.digest, corpus.language)
    return f"{indexer.name} on {corpus.repo.name}\n{made_from}"
