"""The samples and texts that a page holds behind its figures, chosen within fixed limits."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from runner.results.samples import FAILED, Array, Samples, Series
from runner.results.selection import whole
from runner.spec.text import Json
from runner.store.columns import JSON_COLUMNS
from runner.store.reader import Results

MOST_SAMPLES = 20_000
# Beats MOST_SAMPLES, so that each task of each cell can show a right and a wrong sample.
FEWEST_OF_A_SERIES = 2
MOST_OF_A_SERIES = 1000
LONGEST_TEXT = 64 << 10
LONGEST_TRANSCRIPT = 512 << 10
MOST_TEXT_BYTES = 32 << 20
MOST_COMPRESSED_TEXT_BYTES = 5 << 20

# In the order in which they get room.
TEXT_FIELDS = (
    "command", "expect", "raw_reply", "earlier_calls", "locations", "paths", "scores", "checks", "question",
    "stderr", "reply",
)  # fmt: skip
FIELDS = (
    "seq", "case", "session", "run", "warmup", "status", "reason", "grade", "accepted", "capped", "precision",
    "recall", "wall_ms", "cpu_ms", "peak_rss_bytes", "reply_bytes", "artifact_bytes", *JSON_COLUMNS, *TEXT_FIELDS,
)  # fmt: skip

Record = dict[str, Json]  # FIELDS of one sample. A text's field holds its id.


@dataclass(frozen=True)
class Excerpt:
    text: str
    cut_bytes: int  # How much of its end is missing.


@dataclass(frozen=True)
class Evidence:
    records: Mapping[Series, Sequence[Record]]  # Most telling first.
    texts: Mapping[int, Excerpt]  # By id. One that found no room is absent.
    samples_left_out: int
    texts_left_out: int


def gather(samples: Samples) -> Evidence:
    sizes = np.array([(series.ends - series.starts).sum() for series in samples.series], int)
    quota = _quota(sizes)
    chosen = {
        series: samples.columns["seq"][_choose(samples, series, quota)].tolist() for series in samples.series
    }
    wanted = [seq for seqs in chosen.values() for seq in seqs]
    by_seq = {row[0]: _record(row) for row in samples.results.rows_at(FIELDS, wanted)}
    records = {series: [by_seq[seq] for seq in seqs] for series, seqs in chosen.items()}
    limits = _limits(records)
    texts = dict(_excerpts(samples.results, limits))
    return Evidence(records, texts, int(sizes.sum()) - len(wanted), len(limits) - len(texts))


def _quota(sizes: Array) -> int:
    """The most that one series may show. What small ones do not need goes to large ones."""
    quotas = range(MOST_OF_A_SERIES, FEWEST_OF_A_SERIES, -1)
    return next((n for n in quotas if np.minimum(sizes, n).sum() <= MOST_SAMPLES), FEWEST_OF_A_SERIES)


def _choose(samples: Samples, series: Series, quota: int) -> Array:
    """Rows: one of each outcome of each case before a second of any, and up to half for those not accepted."""
    columns, rows = samples.columns, whole(series).rows
    outcomes, accepted, warmup = (columns[name][rows] for name in ("outcome", "accepted", "warmup"))
    kinds = (columns["question"][rows].astype(np.int64) * (FAILED + 1) + outcomes) * 2 + accepted
    turns = _turns(kinds, warmup)
    # Among cases that take the same turn, a rare outcome must not wait for a common one.
    by_outcome = _turns(outcomes.astype(np.int64) * 2 + accepted, turns)
    order = np.lexsort((-outcomes, by_outcome))
    bad, good = order[~accepted[order]], order[accepted[order]]
    bad = bad[: max(quota // 2, quota - len(good))]
    picked = np.concatenate([bad, good[: quota - len(bad)]])
    return np.asarray(rows[picked[np.lexsort((accepted[picked], by_outcome[picked]))]])


def _turns(groups: Array, priorities: Array) -> Array:
    """Each item's place within its group, lowest priority first."""
    order = np.lexsort((priorities, groups))
    turns = np.empty(len(order), np.int64)
    turns[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return turns


def _record(row: Sequence[Json]) -> Record:
    record = dict(zip(FIELDS, row, strict=True))
    return record | {name: json.loads(record[name]) for name in JSON_COLUMNS if record[name]}


def _limits(records: Mapping[Series, Sequence[Record]]) -> dict[int, int]:
    """How long each text may be. The series take turns, so that one wordy backend cannot take all the room."""
    wanted = [
        ((turn, place), record[name], name == "raw_reply" and bool(record["agent"]))
        for own in records.values()
        for turn, record in enumerate(own)
        for place, name in enumerate(TEXT_FIELDS)
        if record[name] is not None
    ]
    limits: dict[int, int] = {}
    for _, number, is_transcript in sorted(wanted):
        limits.setdefault(number, LONGEST_TRANSCRIPT if is_transcript else LONGEST_TEXT)
    return limits


def _excerpts(results: Results, limits: Mapping[int, int]) -> Iterator[tuple[int, Excerpt]]:
    plain = compressed = 0
    for number, limit in limits.items():
        body = results.text(number)
        start = body[:limit]
        plain += len(start)
        compressed += len(zlib.compress(start, 1))
        if plain > MOST_TEXT_BYTES or compressed > MOST_COMPRESSED_TEXT_BYTES:
            return
        yield number, Excerpt(start.decode(errors="backslashreplace"), len(body) - len(start))
