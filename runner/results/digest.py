"""A digest of the stored samples. A report prints it, so that an edit of any sample changes the report."""

import hashlib
import json
import re
from dataclasses import dataclass
from itertools import islice

import runner
from runner.store.reader import Results

FIRST_RELEASE = "0.1.0"  # Its reports name no version, and hold a digest of another kind.

# Named here, not taken from the store, so that a new column leaves the digest of an old folder as it is.
_VALUES = (
    "seq", "scenario", "repo", "backend", "task", "case", "session", "run", "warmup", "round", "batch", "first",
    "status", "reason", "grade", "accepted", "capped", "precision", "recall", "hit_rank", "found", "run_id", "rules",
    "wall_ms", "cpu_ms", "peak_rss_bytes", "reply_bytes", "artifact_bytes", "metrics", "agent", "judgement",
)  # fmt: skip
_TEXTS = (
    "command", "raw_reply", "reply", "expect", "paths", "digests", "checks", "commit", "question", "scores",
    "locations", "earlier_calls", "ranking",
)  # fmt: skip
_CHUNK_ROWS = 4000
_STAMP = re.compile(
    r"Digest of the samples: ([0-9a-f]{32})\. bench-run verify checks it\.(?: Drawn by bench-run (\w[\w.+]*\w))?"
)


@dataclass(frozen=True)
class Stamp:
    digest: str
    version: str  # Of the bench-run that drew the report.


def samples_digest(results: Results) -> str:
    digest = hashlib.sha256()
    rows = results.rows(_VALUES + _TEXTS)
    texts: set[int] = set()
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        digest.update(json.dumps(chunk, check_circular=False).encode())
        texts.update(*{row[len(_VALUES) :] for row in chunk})
    for number, text_digest in results.text_digests():
        if number in texts:
            digest.update(text_digest)
    return digest.hexdigest()[:32]


def stamp(results: Results) -> str:
    """Every later version must be able to read this sentence, so its words never change."""
    checked = f"Digest of the samples: {samples_digest(results)}. bench-run verify checks it."
    return f"{checked} Drawn by bench-run {runner.__version__}."


def read_stamp(report: str) -> Stamp | None:
    """A report may quote a reply that holds another report's stamp. Then this version's own is taken."""
    stamps = [Stamp(digest, version or FIRST_RELEASE) for digest, version in _STAMP.findall(report)]
    return max(stamps, key=lambda each: each.version == runner.__version__, default=None)
