"""Compares backends over the cases that all of them answered."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from runner.results.samples import Array, Samples
from runner.results.selection import Slice, replies
from runner.spec.layout import Value
from runner.stats import estimates
from runner.stats.estimates import Observations, Ratio
from runner.stats.verdict import Verdict
from runner.tables import formats, metrics, states
from runner.tables.entries import lanes
from runner.tables.entries.summaries import TOO_FEW_MEANING, unmeasured
from runner.tables.model import Entry, Mark, not_applicable

_Group = tuple[str, str, str]  # Scenario, repo, task.

_BASIS_MEANING = (
    "Ranks, ratios and geometric means cover only the cases that every ranked backend answered; a ratio to a"
    " named backend covers those that the two answered. Cases weigh the same, so these figures can differ from"
    " what the medians suggest. Less is better."
)
_UNCONFIRMED_MEANING = (
    "unconfirmed: the samples do not show that this backend differs from the one ranked next to it."
)
_VERDICT_MEANINGS: dict[Verdict, str] = {
    "too few": TOO_FEW_MEANING,
    "not interleaved": "not interleaved: the two were measured at different times, so the machine may have"
    " changed between them. Run with --fresh for a verdict.",
}


class Contest:
    """The backends that share a place in a table, on one metric."""

    def __init__(self, samples: Samples, peers: Mapping[str, Sequence[Slice]], value: Value) -> None:
        self._samples, self._peers = samples, peers
        usable = {name: cases for name, slices in peers.items() if (cases := self._usable(slices, value))}
        self._entrants = list(usable)
        common = set.intersection(*usable.values()) if usable else set()
        asked = {(_group(part), case) for name in usable for part in peers[name] for case in part.ids}
        self._coverage = tuple(_coverage(common, asked))
        self._rows: dict[str, Array] = {}
        self._observed: dict[str, list[Observations]] = {}
        for name in usable if common else ():
            self._rows[name], self._observed[name] = self._observe(peers[name], common, value)
        self._scores = {name: estimates.geometric_mean(repos) for name, repos in self._observed.items()}
        self.ranking = sorted(self._scores, key=self._scores.__getitem__)
        self._ratios: dict[tuple[str, str], Ratio] = {}

    def _usable(self, slices: Sequence[Slice], value: Value) -> set[tuple[_Group, str]]:
        """The answered cases whose numbers have a logarithm."""
        usable: set[tuple[_Group, str]] = set()
        for part in (part for part in slices if not part.series.is_unverified):
            rows, numbers = metrics.counted(self._samples, [part], value)
            starts, ends = part.series.starts[part.picks], part.series.ends[part.picks]
            measured, zero = (
                _any_between(np.sort(some), starts, ends) for some in (rows, rows[numbers <= 0])
            )
            group = _group(part)
            usable.update((group, case) for case in compress(part.ids, part.answered & measured & ~zero))
        return usable

    def _observe(
        self, slices: Sequence[Slice], common: set[tuple[_Group, str]], value: Value
    ) -> tuple[Array, list[Observations]]:
        rows, repos = [], []
        for part in sorted(slices, key=_group):
            group = _group(part)
            shared = sorted(
                (case, pick)
                for case, pick in zip(part.ids, part.picks, strict=True)
                if (group, case) in common
            )
            if shared:
                picks = np.array([pick for _, pick in shared])
                counted, observed = metrics.observe(self._samples, Slice(part.series, picks), value)
                # Cases come in the order of their ids, so a case has the same code for every backend.
                codes = np.cumsum(np.diff(observed.cases, prepend=observed.cases[0]) != 0)
                rows.append(counted)
                repos.append(replace(observed, cases=codes))
        return np.concatenate(rows), repos

    def entry(self, backend: str, rival: str | None, value: Value, comparisons: int) -> Entry:
        slices = self._peers[backend]
        if backend not in self._entrants:
            return self._left_out(slices, value)
        rows = self._rows.get(backend, np.empty(0, int))
        if not self.ranking:
            entry = not_applicable("no case that all answered")
        elif value.statistic == "geomean":
            score = self._scores[backend]
            entry = Entry("value", formats.write(score, metrics.format_of(value)), score)
        elif rival is not None and rival not in self._scores:
            entry = not_applicable(f"{rival} has no answer to compare with")
        elif len(self.ranking) == 1 and rival is None:
            entry = not_applicable("no rival answered")
        elif value.statistic == "rank":
            entry = self._rank(backend, comparisons)
        else:
            rival = rival or self.ranking[0]
            entry = self._ratio_entry(backend, rival, value, comparisons)
            if rival != backend and rival in self._rows:
                slices, rows = [*slices, *self._peers[rival]], np.concatenate([rows, self._rows[rival]])
        if entry.state == "value":
            marks = (*entry.marks, *self._marks(backend, rival, value, rows))
            entry = replace(entry, marks=tuple(dict.fromkeys(marks)))
        return states.resting_on(entry, self._samples, slices, rows)

    def _marks(self, backend: str, rival: str | None, value: Value, rows: Array) -> Iterator[Mark]:
        yield Mark("", _BASIS_MEANING)
        yield from self._coverage
        if self._samples.columns["capped"][self._rows[backend]].any():
            yield from states.capped(self._samples, self._rows[backend])
        elif self._samples.columns["capped"][rows].any():
            yield Mark("rival capped", states.CAPPED_MEANING, kind="rival_capped")
        if lanes.are_lanes(self._peers[backend]):
            yield from states.answer_marks(self._samples, self._peers[backend], precision=False)
        yield from states.ungraded(self._peers[backend])
        yield from states.failures(self._samples, self._peers[backend])
        if value.metric == "wall_ms":
            yield from states.near_floor(self._peers[backend], self._scores[backend])
        elif value.metric == "peak_rss_bytes":
            for name in (backend, *([rival] if rival else self.ranking)):
                yield from states.memory_floor(self._peers[name], self._scores[name])

    def _left_out(self, slices: Sequence[Slice], value: Value) -> Entry:
        samples = self._samples
        rows = replies(samples.columns, slices)
        if not samples.columns["accepted"][rows].any():
            return states.unanswered(samples, slices, rows)
        if not len(metrics.counted(samples, slices, value)[0]):
            return unmeasured(samples, slices, value)
        if any(part.series.is_unverified for part in slices):
            entry = not_applicable("unverified")
        elif any(part.answered.any() for part in slices):
            entry = not_applicable("a figure is zero")
        elif failure := next(states.failures(samples, slices), None):
            entry = Entry("failed", "failed", reason=failure.reason)
        else:
            entry = Entry("wrong", "wrong answer", reason="in some runs")
        return states.resting_on(entry, samples, slices, rows)

    def _ratio(self, backend: str, rival: str) -> Ratio:
        if (backend, rival) not in self._ratios:
            ratio = estimates.paired_ratio(
                list(zip(self._observed[backend], self._observed[rival], strict=True))
            )
            self._ratios[backend, rival] = ratio
            self._ratios[rival, backend] = replace(ratio, value=1 / ratio.value)
        return self._ratios[backend, rival]

    def _rank(self, backend: str, comparisons: int) -> Entry:
        place = self.ranking.index(backend)
        neighbours = [name for name in self.ranking[max(place - 1, 0) : place + 2] if name != backend]
        verdicts = {self._ratio(backend, name).verdict(comparisons) for name in neighbours} - {"win", "loss"}
        marks = [_error_rate(comparisons)]
        if verdicts == {"tie"}:
            marks.append(Mark("tie"))
        elif verdicts:
            marks.append(Mark("unconfirmed", _UNCONFIRMED_MEANING))
        if "not interleaved" in verdicts:
            marks.append(Mark("not interleaved", _VERDICT_MEANINGS["not interleaved"]))
        rank = 1 + sum(score < self._scores[backend] * (1 - 1e-9) for score in self._scores.values())
        return Entry("value", str(rank), rank, marks=tuple(marks))

    def _ratio_entry(self, backend: str, rival: str, value: Value, comparisons: int) -> Entry:
        style = metrics.format_of(value)
        if rival == backend:
            return Entry("value", formats.write(1, style), 1.0, marks=(Mark("baseline", kind="baseline"),))
        ratio = self._ratio(backend, rival)
        ends, verdict = ratio.interval(comparisons), ratio.verdict(comparisons)
        interval = formats.interval(*ends, ratio.value, style) if ends else None
        marks = (Mark(verdict, _VERDICT_MEANINGS.get(verdict, "")), _error_rate(comparisons))
        return Entry("value", formats.write(ratio.value, style), ratio.value, "", interval, verdict, marks)


def _group(part: Slice) -> _Group:
    return part.series.cell.scenario, part.series.cell.repo, part.series.task


def _any_between(ascending: Array, starts: Array, ends: Array) -> Array:
    return np.asarray(np.searchsorted(ascending, ends) > np.searchsorted(ascending, starts))


def _coverage(common: set[tuple[_Group, str]], asked: set[tuple[_Group, str]]) -> Iterator[Mark]:
    repos, all_repos = ({group for group, _ in cases} for cases in (common, asked))
    if repos != all_repos:
        yield Mark(f"over {len(repos)} of {len(all_repos)} repos")
    if len(common) < (cases := sum(group in repos for group, _ in asked)):
        yield Mark(f"over {len(common)} of {cases} cases")


def _error_rate(comparisons: int) -> Mark:
    rate = f"{estimates.ERROR_RATE:.0%}"
    meaning = (
        f"win, loss: the ratio's interval excludes 1. tie: it lies within {estimates.TIE_MARGIN:.0%} of 1."
        " inconclusive: neither. A table's intervals are widened for the number of its comparisons, so"
        f" that its chance of any false win or loss is about {rate} at most."
    )
    return Mark("", meaning, f"Corrected for {comparisons:,} comparisons." if comparisons > 1 else "")
