"""What each metric is: its number for a sample, which samples count, its format and its name in a heading."""

from collections.abc import Sequence

import numpy as np

from runner.results import tokens
from runner.results.samples import CAPPED, REPORTED, Array, Samples
from runner.results.selection import Slice, replies
from runner.spec.case import Expect
from runner.spec.layout import (
    HIT_AT,
    METRICS,
    PER_SOLVED,
    TOKEN_KINDS,
    TOKEN_METRICS,
    Format,
    Value,
    is_score,
    statistics_of,
)
from runner.stats.estimates import Observations
from runner.store.columns import from_json

_NAMES = {
    "wall_ms": "time",
    "cpu_ms": "CPU",
    "peak_rss_bytes": "peak memory",
    "artifact_bytes": "index size",
    "reply_bytes": "reply size",
    "install_bytes": "install size",
    "tokens_per_answer": "tokens per right answer",
    "tool_list_tokens": "tool list tokens",
    "repo_files": "files",
    "found": "files named",
    "mrr": "MRR",
    "jaccard": "Jaccard",
    "f1": "F1",
    "model_tokens": "tokens",
    "cost_usd": "cost",
    "tool_calls": "tool calls",
    "denied_calls": "refused calls",
    "backend_used": "used its backend",
    "judge_score": "judge score",
    "endings": "runs",
    "calls_by_tool": "calls per run, by tool",
}


def is_self_reported(metric: str) -> bool:
    return metric not in METRICS and not is_score(metric)


def is_time(metric: str) -> bool:
    """A time counts only where the answer was right. Any figure that a tool reports may be one."""
    return metric in ("wall_ms", "cpu_ms") or is_self_reported(metric)


def statistic_of(value: Value) -> str | None:
    return None if value.formula else value.statistic or next(iter(statistics_of(value.metric)), None)


def format_of(value: Value) -> Format:
    metric = value.metric
    if value.format or value.formula:
        return value.format or "number"
    if value.statistic == "ratio":
        return "times"
    if metric.endswith(("_ms", "_bytes")):
        return "ms" if metric.endswith("_ms") else "bytes"
    if metric == "cost_usd":
        return "usd"
    if is_score(metric) and metric not in ("found", "mrr"):
        return "percent"
    fractional = ("mrr", "jaccard", "requests", "tool_calls", "denied_calls", "retries")
    return "number" if metric in fractional or is_self_reported(metric) else "integer"


def label_of(value: Value, judges: Sequence[str] = ()) -> str:
    """No label can hide what a token figure counts, or that a tool, a price list or a model gave the figure."""
    if value.formula:
        return value.label or value.name or value.formula
    words = [_NAMES.get(value.metric, value.metric)]
    statistic = statistic_of(value)
    if statistic in ("ratio", "rank", "difference", PER_SOLVED):
        words.append("per solved task" if statistic == PER_SOLVED else statistic)
    elif statistic and not (statistic == "mean" and is_score(value.metric)):
        words.insert(0, statistic)
    if value.baseline and (statistic in ("ratio", "difference") or value.metric == "jaccard"):
        words.append(f"to {value.baseline}")
    if value.calls != "measured":
        words[-1] += ", first call" if value.calls == "first" else f", {value.calls}"
    label = value.label or " ".join(words)
    if value.metric in TOKEN_METRICS:
        return f"{label} ({tokens.counter_name(value.tokenizer)})"
    if value.metric in ("model_tokens", "dominates") and value.kinds != TOKEN_KINDS:
        return f"{label} ({' + '.join(value.kinds).replace('_', ' ')})"
    if value.metric == "cost_usd":
        return f"{label} (estimated)"
    if value.metric == "judge_score" or (value.metric == "solved" and judges):
        return f"{label} (model-judged{' by ' * bool(judges)}{', '.join(judges)})"
    return f"{label} (self-reported)" if is_self_reported(value.metric) else label


def counted(samples: Samples, slices: Sequence[Slice], value: Value) -> tuple[Array, Array]:
    """The rows that count towards `value`, and the number that each gives."""
    columns = samples.columns
    if value.metric == "backend_used":
        slices = [part for part in slices if (lane := part.series.backend.lane) and lane.members]
    elif value.metric == "tokens":  # An agent's answer is no measure of the tokens that it used.
        slices = [part for part in slices if not part.series.backend.lane]
    rows = replies(columns, slices, value.calls)
    if is_time(value.metric):
        rows = rows[columns["accepted"][rows]]
    elif value.metric in ("recall", "f1"):
        rows = rows[columns["outcome"][rows] != CAPPED]
    numbers = _numbers(samples, rows, value)
    known = ~np.isnan(numbers)
    return rows[known], numbers[known]


def observe(samples: Samples, part: Slice, value: Value) -> tuple[Array, Observations]:
    """The rows that count, and their numbers with how they were taken."""
    rows, numbers = counted(samples, [part], value)
    codes = [samples.columns[name][rows] for name in ("question", "batch", "session", "round")]
    return rows, Observations(numbers, codes[0], codes[1], codes[2], codes[3], part.series.shares_process)


def _numbers(samples: Samples, rows: Array, value: Value) -> Array:
    columns, metric = samples.columns, value.metric
    if metric == "tokens":
        return _tokens(samples, rows, value.tokenizer)
    if metric == "model_tokens":
        return _model_tokens(samples, rows, value.kinds)
    if metric == "f1":
        precision, recall = columns["precision"][rows], columns["recall"][rows]
        # A reply that names no file has no precision, and has still missed.
        missed = (recall == 0) & _expects_files(samples, rows)
        return np.where(
            missed, 0.0, 2 * precision * recall / np.where(recall > 0, precision + recall, np.nan)
        )
    hit_at = HIT_AT.fullmatch(metric)
    if hit_at or metric == "mrr":
        places = columns["hit_rank"][rows]
        scores = places <= int(hit_at[1]) if hit_at else np.nan_to_num(1 / places)
        return np.where(np.isnan(places) & ~_expects_files(samples, rows), np.nan, scores)
    return samples.column(REPORTED + metric if is_self_reported(metric) else metric, rows)


def _model_tokens(samples: Samples, rows: Array, kinds: Sequence[str]) -> Array:
    """An endpoint that reports no cache counts has them in its input, so a sum with the input is still known."""
    counts = {kind: samples.column(f"{kind}_tokens", rows) for kind in kinds}
    for kind in counts.keys() & {"cache_write", "cache_read"} if "input" in kinds else ():
        counts[kind] = np.nan_to_num(counts[kind])
    return np.asarray(np.sum(list(counts.values()), axis=0))


def _expects_files(samples: Samples, rows: Array) -> Array:
    """A reply with no hit is a miss only if there was a file to hit."""
    texts = samples.columns["expect"][rows]
    distinct = np.unique(texts[~np.isnan(texts)])
    return np.isin(texts, [n for n in distinct if from_json(Expect, samples.results.text(int(n))).files])


def _tokens(samples: Samples, rows: Array, tokenizer: str | None) -> Array:
    if tokenizer is None:
        return np.asarray(samples.columns["reply_bytes"][rows] / tokens.BYTES_PER_TOKEN)
    texts, places = np.unique(samples.columns["reply"][rows], return_inverse=True)
    count = tokens.counter(tokenizer)
    known = samples.token_counts.setdefault(tokenizer, {})
    for text in texts[~np.isnan(texts)]:
        if text not in known:
            known[text] = count(samples.results.text(int(text)).decode(errors="replace"))
    return np.asarray(np.array([known.get(text, np.nan) for text in texts], float)[places])
