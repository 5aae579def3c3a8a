"""Which samples count towards a metric, and the number that each gives."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

import numpy as np

from runner.results import tokens
from runner.results.samples import FAILED, REPORTED, UNGRADED, Array, Samples, Series
from runner.results.selection import Slice, calls, replies, rows_of
from runner.spec.agent import ENDINGS, REFERENCE
from runner.spec.case import Case
from runner.spec.layout import Value
from runner.spec.metrics import READY, Metric, Needs, metric_of
from runner.spec.ranking import Ranking

# What a backend was scored by, where cases expect lines: "file" if it gave only files. Otherwise "expected".
Level = Literal["expected", "file", "mixed"]
_OTHERS_FAULT = [ENDINGS.index(ending) for ending in ("infrastructure", "spend-cap")]


def counted(samples: Samples, slices: Sequence[Slice], value: Value) -> tuple[Array, Array]:
    """The rows that count towards `value`, and the number that each gives."""
    metric, columns = metric_of(value), samples.columns
    slices = [part for part in slices if _applies(metric, part.series)]
    if metric.needs:
        rows = calls(columns, slices, value.calls)
    elif is_read_once(slices, value):
        rows = rows_of(slices)
        rows = rows[columns["opening"][rows]]
    else:
        rows = replies(columns, slices, value.calls)
    if metric.counts == "right" and value.calls != "replied":
        rows = rows[columns["accepted"][rows]]
    source = _Rows(samples, rows, value)
    with np.errstate(invalid="ignore"):
        numbers = np.array(metric.read(source) if metric.read else source.column(metric.name), float)
    failed = columns["outcome"][rows] == FAILED
    if metric.needs and failed.any():
        numbers[failed] = np.where(_are_misses(samples, slices, rows[failed], metric.needs), 0, np.nan)
    known = ~np.isnan(numbers)
    return rows[known], numbers[known]


def is_read_once(slices: Sequence[Slice], value: Value) -> bool:
    """Whether a case has one number, since a tool may answer a repeat with "as before". An agent starts afresh."""
    is_usual = value.calls not in ("first", "repeats")
    return metric_of(value).counts == "first" and is_usual and not any(p.series.backend.lane for p in slices)


def by_case(samples: Samples, part: Slice, value: Value, session: int | None = None) -> Array:
    """Each case's mean, or NaN. A case that a failure left unasked is missed like one whose call failed."""
    rows, numbers = counted(samples, [part], value)
    if session is not None:
        own = samples.columns["session"][rows] == session
        rows, numbers = rows[own], numbers[own]
    means = part.means(rows, numbers)
    needs = metric_of(value).needs
    # What ends a lane early is mostly the endpoint or the spending cap.
    if needs and part.was_run and not part.series.backend.lane and value.calls not in ("finished", "replied"):
        unasked = np.flatnonzero(np.isnan(means) & (part.outcomes == FAILED))
        means[unasked[scorable(Slice(part.series, part.picks[unasked]), needs)]] = 0
    return means


def figures(samples: Samples, slices: Sequence[Slice], value: Value, session: int | None = None) -> Array:
    """What a statistic is taken over. For a score that is cases, so that repeats add no weight."""
    if metric_of(value).counts == "cases":
        means = np.concatenate([np.empty(0), *(by_case(samples, part, value, session) for part in slices)])
        return np.asarray(means[~np.isnan(means)])
    rows, numbers = counted(samples, slices, value)
    return numbers if session is None else np.asarray(numbers[samples.columns["session"][rows] == session])


def level(samples: Samples, slices: Sequence[Slice]) -> Level:
    by_file = samples.score("by_file", replies(samples.columns, slices)) == 1
    return "expected" if not by_file.any() else "file" if by_file.all() else "mixed"


def lacks_ready_times(samples: Samples, slices: Sequence[Slice]) -> bool:
    """Whether some verified build was timed only until its acknowledgement, as in results format 1."""
    columns = samples.columns
    rows = replies(columns, [part for part in slices if part.series.is_checked])
    is_right = columns["accepted"][rows] & (columns["outcome"][rows] != UNGRADED)
    builds = rows[is_right & np.isnan(columns["expect"][rows])]
    return bool(np.isnan(samples.score(READY.name, builds)).any())


def scorable(part: Slice, needs: Needs) -> Array:
    """By case: whether it has what a metric needs."""
    return np.array([_has(part.series, part.series.cases[pick], needs) for pick in part.picks], bool)


def _has(series: Series, case: Case | None, needs: Needs) -> bool:
    expect = case.expectation(series.task) if case else None
    agent = series.scenario.agent if series.backend.lane else None
    is_judged = bool(agent and agent.judge and case and case.inputs.get(REFERENCE))
    has_places = bool(expect and expect.paths) or series.is_checked
    return {
        "places": has_places,
        "content": has_places or bool(expect and expect.contains),
        "check": expect is not None or is_judged,
        "judge": is_judged,
    }[needs]


def _are_misses(samples: Samples, slices: Sequence[Slice], failed: Array, needs: Needs) -> Array:
    scored = rows_of(Slice(part.series, part.picks[scorable(part, needs)]) for part in slices)
    return np.asarray(np.isin(failed, scored) & ~np.isin(samples.column("ending", failed), _OTHERS_FAULT))


def _applies(metric: Metric, series: Series) -> bool:
    lane = series.backend.lane
    if metric.of == "lanes with a backend":
        return bool(lane and lane.members)
    return metric.of == "all" or (metric.of == "lanes") == bool(lane)


class _Rows:
    """The `SampleNumbers` of some rows."""

    def __init__(self, samples: Samples, rows: Array, value: Value) -> None:
        self._samples, self._rows, self._value = samples, rows, value

    def column(self, name: str) -> Array:
        return self._samples.column(name, self._rows).astype(float)

    def score(self, name: str, otherwise: str = "") -> Array:
        stored = self._samples.score(name, self._rows)
        return np.where(np.isnan(stored), self.column(otherwise), stored)

    def reported(self, name: str) -> Array:
        return self.column(REPORTED + name)

    def reply_tokens(self) -> Array:
        tokenizer, results = self._value.tokenizer, self._samples.results
        if tokenizer is None:
            return self.column("reply_bytes") / tokens.BYTES_PER_TOKEN
        count = tokens.stored_counter(results, tokenizer)
        return self._from_texts(
            "reply", tokenizer, lambda text: count(results.text(text).decode(errors="replace"))
        )

    def model_tokens(self) -> Array:
        """An endpoint that reports no cache counts has them in its input, so a sum with the input is still known."""
        kinds = self._value.kinds
        counts = {kind: self.column(f"{kind}_tokens") for kind in kinds}
        for kind in counts.keys() & {"cache_write", "cache_read"} if "input" in kinds else ():
            counts[kind] = np.nan_to_num(counts[kind])
        return np.asarray(np.sum(list(counts.values()), axis=0))

    def of_ranking(self, name: str, read: Callable[[Ranking], float]) -> Array:
        results = self._samples.results
        return self._from_texts("ranking", name, lambda text: read(results.value("ranking", text)))

    def recall_within(self, budget: int) -> Array:
        results = self._samples.results

        @cache
        def recall(text: float, size: float) -> float:
            ranking: Ranking = results.value("ranking", int(text))
            return ranking.recall_within(budget, size)

        pairs = zip(self.column("ranking").tolist(), self.reply_tokens().tolist(), strict=True)
        return np.array([text if math.isnan(text) else recall(text, size) for text, size in pairs], float)

    def or_miss(self, numbers: Array) -> Array:
        results = self._samples.results
        expects = self._from_texts("expect", "paths", lambda text: bool(results.value("expect", text).paths))
        # A build has no expectation of its own, but has the hit of the question that checked it.
        sought = (expects == 1) | ~np.isnan(self.column("hit_rank"))
        return np.where(sought, np.nan_to_num(numbers), np.nan)

    def _from_texts(self, column: str, name: str, read: Callable[[int], float]) -> Array:
        return self._samples.from_texts(column, name, self._rows, read)
