"""Compares backends over the cases that all of them answered."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from runner.results import numbers
from runner.results.samples import Array, Samples
from runner.results.selection import Slice, answers, replies
from runner.spec.layout import Value
from runner.spec.metrics import MEMORY, READY, format_of, metric_of
from runner.stats import estimates
from runner.stats.estimates import Observations, Ratio
from runner.stats.pair_marks import PairMark
from runner.tables import formats, states
from runner.tables.comparing import eligibility
from runner.tables.comparing.eligibility import Question, group_of, questions
from runner.tables.entries import lanes
from runner.tables.entries.summaries import unmeasured
from runner.tables.model import Entry, Mark
from runner.tables.observations import observe
from runner.tables.wording import entries, marks


class Comparison:
    """On one metric: the backends that share a place in a table, or a backend and its named rival."""

    def __init__(
        self, samples: Samples, peers: Mapping[str, Sequence[Slice]], value: Value, *, is_pair: bool
    ) -> None:
        self._samples, self._peers, self._is_pair = samples, peers, is_pair
        value = replace(value, metric=metric_of(value).compared_as) if metric_of(value).compared_as else value
        self._value, self._metric = value, metric_of(value)
        usable = self._usable(is_checked=value.calls != "replied")
        self._has_verdicts = value.calls != "replied"
        # A named pair may be set side by side on replies that nothing shows right, but neither wins.
        if is_pair and not usable and (usable := self._usable(is_checked=False)):
            self._has_verdicts = False
        self._unranked = (
            {} if is_pair else eligibility.unranked(samples, {name: peers[name] for name in usable})
        )
        usable = {name: cases for name, cases in usable.items() if name not in self._unranked}
        self._compared = set(usable)
        common = set.intersection(*usable.values()) if usable else set()
        self._coverage = tuple(_coverage(common, [part for name in usable for part in peers[name]]))
        self._rows: dict[str, Array] = {}
        self._observed: dict[str, list[Observations]] = {}
        for name in usable if common else ():
            self._rows[name], self._observed[name] = self._observe(peers[name], common)
        self._scores = {name: estimates.geometric_mean(repos) for name, repos in self._observed.items()}
        self.ranking = sorted(self._scores, key=self._scores.__getitem__)
        self._places = {name: place for place, name in enumerate(self.ranking)}
        self._ratios: dict[tuple[str, str], Ratio] = {}

    def _usable(self, *, is_checked: bool) -> dict[str, set[Question]]:
        """By backend: the cases that count for it and whose numbers have a logarithm."""
        usable: dict[str, set[Question]] = {}
        for name, slices in self._peers.items():
            for part in (part for part in slices if not part.series.is_unverified):
                rows, values = numbers.counted(self._samples, [part], self._value)
                positive = part.means(rows, values > 0) == 1
                if (kept := positive & part.right if is_checked else positive & self._replied(part)).any():
                    usable.setdefault(name, set()).update(questions(Slice(part.series, part.picks[kept])))
        return usable

    def _replied(self, part: Slice) -> Array | bool:
        return self._value.calls == "replied" or part.answered

    def _observe(self, slices: Sequence[Slice], common: set[Question]) -> tuple[Array, list[Observations]]:
        rows, repos, families = [], [], []
        for part in sorted(slices, key=group_of):
            shared = sorted(
                pair for pair in zip(questions(part), part.picks, strict=True) if pair[0] in common
            )
            if shared:
                picks = np.array([pick for _, pick in shared])
                counted, observed = observe(self._samples, Slice(part.series, picks), self._value)
                # Cases come in the order of their ids, so a case has the same code for every backend.
                codes = np.cumsum(np.diff(observed.cases, prepend=observed.cases[0]) != 0)
                rows.append(counted)
                repos.append(replace(observed, cases=codes))
                families.append(part.series.repo_family)
        sizes = Counter(families)
        weighed = [replace(repo, weight=1 / sizes[name]) for repo, name in zip(repos, families, strict=True)]
        return np.concatenate(rows), weighed

    def entry(self, backend: str, rival: str | None, value: Value, comparisons: int) -> Entry:
        slices = self._peers[backend]
        if backend not in self._compared:
            return self._left_out(backend)
        rows = self._rows.get(backend, np.empty(0, int))
        if not self.ranking:
            entry = entries.lacking("no_common_case")
        elif value.statistic == "geomean":
            entry = formats.figure(self._scores[backend], format_of(value))
        elif rival is not None and rival not in self._scores:
            entry = entries.lacking("rival_unanswered", rival)
        elif len(self.ranking) == 1 and rival is None and not self._unranked:
            entry = entries.lacking("no_rival")
        elif value.statistic == "rank":
            entry = self._rank(backend, comparisons)
        else:
            rival = rival or self.ranking[0]
            entry = self._ratio_entry(backend, rival, value, comparisons)
            if rival != backend:
                slices, rows = [*slices, *self._peers[rival]], np.concatenate([rows, self._rows[rival]])
        if entry.state == "value":
            entry = entry.marked(*self._marks(backend, rival, rows))
        return states.resting_on(entry, self._samples, slices, rows)

    def _marks(self, backend: str, rival: str | None, rows: Array) -> Iterator[Mark]:
        samples, ours = self._samples, self._peers[backend]
        yield marks.basis(eligibility.LEAST_SHARE)
        yield from self._coverage
        if samples.columns["capped"][self._rows[backend]].any():
            yield from states.capped(samples, self._rows[backend])
        elif samples.columns["capped"][rows].any():
            yield marks.RIVAL_CAPPED
        if lanes.are_lanes(ours):
            yield from states.answer_marks(samples, ours, precision=False)
        else:
            yield from eligibility.quality(samples, ours, self._peers[rival or backend], self._metric)
        yield from states.ungraded(ours)
        yield from states.failures(samples, ours)
        yield from states.readiness(samples, ours, self._metric, self._rows[backend])
        yield from self._floors if self._metric is MEMORY and not rival else self._floor(backend)
        yield from self._floor(rival) if self._metric is MEMORY and rival else ()

    def _floor(self, backend: str) -> Iterator[Mark]:
        return states.floor(self._peers[backend], self._metric, self._scores[backend])

    @cached_property
    def _floors(self) -> set[Mark]:
        """Memory at the floor may be far less than it reads, which puts every place in doubt."""
        return {mark for name in self.ranking for mark in self._floor(name)}

    def _left_out(self, backend: str) -> Entry:
        samples, slices = self._samples, self._peers[backend]
        rows = replies(samples.columns, slices)
        if backend in self._unranked:
            entry = self._unranked[backend]
        elif not samples.columns["accepted"][rows].any() and self._value.calls != "replied":
            return states.unanswered(samples, slices, rows)
        elif not len(numbers.counted(samples, slices, self._value)[0]):
            return unmeasured(samples, slices, self._value)
        elif any(part.series.is_unverified for part in slices):
            entry = entries.lacking("unverified")
        elif self._has_verdicts and not answers(slices)[1]:
            entry = entries.lacking("ungraded")
        elif any(part.right.any() for part in slices) or not self._has_verdicts:
            entry = entries.lacking("zero")
        elif failure := next(states.failures(samples, slices), None):
            entry = entries.failed([failure.reason])
        else:
            entry = entries.SOMETIMES_WRONG
        return states.resting_on(entry, samples, slices, rows)

    def _ratio(self, backend: str, rival: str) -> Ratio:
        if (backend, rival) not in self._ratios:
            ratio = estimates.paired_ratio(
                list(zip(self._observed[backend], self._observed[rival], strict=True))
            )
            self._ratios[backend, rival] = ratio
            self._ratios[rival, backend] = replace(ratio, value=1 / ratio.value)
        return self._ratios[backend, rival]

    def _verdict(self, backend: str, rival: str, comparisons: int) -> PairMark:
        verdict = self._ratio(backend, rival).verdict(comparisons)
        if verdict not in ("win", "loss") or self._metric is not READY:
            return verdict
        floors = (part.series.floor for name in (backend, rival) for part in self._peers[name])
        margin_ms = max((floor.margin_ms for floor in floors if floor), default=0)
        return verdict if abs(self._scores[backend] - self._scores[rival]) > margin_ms else "within floor"

    def _rank(self, backend: str, comparisons: int) -> Entry:
        place = self._places[backend]
        neighbours = [name for name in self.ranking[max(place - 1, 0) : place + 2] if name != backend]
        verdicts = {self._verdict(backend, name, comparisons) for name in neighbours} - {"win", "loss"}
        rank = 1 + bisect_left(self.ranking, self._scores[backend] * (1 - 1e-9), key=self._scores.__getitem__)
        entry = Entry("value", str(rank), rank, marks=(marks.error_rate(comparisons),))
        if verdicts:
            entry = entry.marked(marks.verdict("tie") if verdicts == {"tie"} else marks.UNCONFIRMED)
        return entry.marked(marks.verdict("not interleaved")) if "not interleaved" in verdicts else entry

    def _ratio_entry(self, backend: str, rival: str, value: Value, comparisons: int) -> Entry:
        style = format_of(value)
        if rival == backend:
            return formats.figure(1.0, style).marked(marks.BASELINE)
        ratio = self._ratio(backend, rival)
        ends, verdict = ratio.interval(comparisons), self._verdict(backend, rival, comparisons)
        entry = replace(
            formats.figure(ratio.value, style), interval=ends and formats.interval(*ends, ratio.value, style)
        )
        if self._metric.unit == "ms" and formats.is_short(min(self._scores[backend], self._scores[rival])):
            entry = replace(entry, text=formats.rough(ratio.value, style))
        sides = self._peers[backend], self._peers[rival]
        if self._is_pair and self._has_verdicts and eligibility.is_trade(self._samples, *sides, verdict):
            entry = entry.marked(marks.TRADE)
        elif self._has_verdicts or not ends:
            entry = replace(entry, verdict=verdict).marked(marks.verdict(verdict))
        return entry.marked(marks.error_rate(comparisons))


def _coverage(common: set[Question], slices: Sequence[Slice]) -> Iterator[Mark]:
    groups = {group for group, _ in common}
    covered = {part.series.repo_family for part in slices if group_of(part) in groups}
    if covered != (repos := {part.series.repo_family for part in slices}):
        yield marks.over(len(covered), len(repos), "repo")
    asked = {each for part in slices if part.series.repo_family in covered for each in questions(part)}
    if len(common) < len(asked):
        yield marks.over(len(common), len(asked), "case")
