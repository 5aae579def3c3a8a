"""Stored samples to verdicts: for each scenario and task, over all its repos and on each."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from runner.results import numbers
from runner.results.samples import FAILED, UNGRADED, Array, Samples, Series
from runner.results.selection import Slice, arrange, calls
from runner.spec.layout import INPUT_PREFIX, STRATUM, Calls, Value
from runner.stats.estimates import Observations
from runner.stats.pairs import Record, Records, compare_quality
from runner.stats.verdicts import Verdict, decide
from runner.store.records import Cell
from runner.tables.entries import lanes
from runner.tables.observations import observe

# Cases that share one of these inputs tend to go right or wrong together.
_ALIKE_BY = ("file", "symbol")

Exclusion = Literal["ungraded", "by-file", "scripted"]


@dataclass(frozen=True)
class Standing:
    """How one backend did, over every case that it was asked."""

    right: float
    asked: int
    repos: tuple[str, ...]

    @property
    def share(self) -> float:
        return self.right / self.asked


@dataclass(frozen=True)
class TaskVerdicts:
    scenario: str
    task: str
    repos: tuple[str, ...]
    score: str | None  # The metric that quality is, if it is not the share of right answers.
    quality: Verdict
    time: Verdict
    tokens: Verdict
    standings: Mapping[str, Standing]
    left_out: Mapping[str, Exclusion]  # Backends that ran, and take no part.
    by_repo: tuple["TaskVerdicts", ...] = ()  # Only if there are several.
    stratum: str | None = None
    # The repos on which a backend should have run, but did not finish or could not be installed.
    missing: Mapping[str, Sequence[str]] = field(default_factory=dict)
    in_flight: int | None = None  # The scenario's. With any, no time is judged.
    # By backend: what was judged, so that a part of it can be judged apart.
    records: Mapping[str, Records] = field(default_factory=dict, compare=False, repr=False)
    families: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.scenario, self.task, self.stratum)))

    @property
    def where(self) -> dict[str, tuple[str, ...]]:
        """Its samples, as a layout would choose them."""
        stratum = {INPUT_PREFIX + STRATUM: (self.stratum,)} if self.stratum else {}
        return {"scenario": (self.scenario,), "task": (self.task,), "repo": self.repos, **stratum}

    def __iter__(self) -> Iterator[Verdict]:
        return iter((self.quality, self.time, self.tokens))


def verdicts(
    samples: Samples, where: Mapping[str, tuple[str, ...]] | None = None, timed: Calls = "measured"
) -> list[TaskVerdicts]:
    """`where` narrows the samples, and `timed` the calls whose times count, as in a layout.

    Blind controls take no part.
    """
    found = []
    for (scenario, task), slices in arrange(samples.series, where or {}, ("scenario", "task")).items():
        asked = [part for part in slices if part.was_run and _was_asked(samples, part.series)]
        if asked:
            missing = [part.series.cell for part in slices if not (part in asked or part.series.na_reason)]
            found.append(_with_missing(_of_task(samples, scenario, task, asked, timed), missing))
    return found


def by_stratum(samples: Samples, timed: Calls = "measured") -> dict[tuple[str, str], list[TaskVerdicts]]:
    """By scenario and task, for those whose every case has a stratum."""
    strata: dict[tuple[str, str], set[str | None]] = defaultdict(set)
    for series in samples.series:
        named = (case.inputs.get(STRATUM) for case in series.cases if case)
        strata[series.cell.scenario, series.task].update(
            each if isinstance(each, str) else None for each in named
        )

    def of(scenario: str, task: str, stratum: str) -> Iterator[TaskVerdicts]:
        where = {"scenario": (scenario,), "task": (task,), INPUT_PREFIX + STRATUM: (stratum,)}
        for found in verdicts(samples, where, timed):
            by_repo = tuple(replace(each, stratum=stratum) for each in found.by_repo)
            yield replace(found, stratum=stratum, by_repo=by_repo)

    return {
        names: [found for stratum in sorted(filter(None, own)) for found in of(*names, stratum)]
        for names, own in strata.items()
        if own and None not in own
    }


def on_repos(task: TaskVerdicts, repos: Collection[str]) -> TaskVerdicts | None:
    """None if it was asked on none of them."""
    parts = tuple(each for each in task.by_repo or (task,) if each.repos[0] in repos)
    if len(parts) < 2:
        return parts[0] if parts else None
    if len(parts) == len(task.repos):
        return task
    kept = tuple(each.repos[0] for each in parts)
    judged = _judged(replace(task, repos=kept, by_repo=parts), task.records)
    left_out = {
        name: why for each in parts for name, why in each.left_out.items() if name not in judged.records
    }
    missing = {name: own for name, every in task.missing.items() if (own := [r for r in every if r in kept])}
    return replace(judged, left_out=left_out, missing=missing)


def among(task: TaskVerdicts, backends: Collection[str]) -> TaskVerdicts:
    """As if no other had taken part. Its verdicts on each repo stay those of all."""
    return _judged(task, backends)


def is_better(task: TaskVerdicts, backend: str, rival: str) -> bool:
    """Surely, in quality. For a rival that was named beforehand, so the test has the whole error."""
    pair = compare_quality(task.records[backend], task.records[rival])
    return pair.is_sure and pair.gap > 0


def _judged(task: TaskVerdicts, backends: Collection[str]) -> TaskVerdicts:
    narrowed = {
        name: {repo: task.records[name][repo] for repo in task.repos if repo in task.records[name]}
        for name in backends
    }
    present = {name: records for name, records in narrowed.items() if records}
    quality, time, tokens = decide(present, task.families)
    standings = {name: _standing(records) for name, records in present.items()}
    return replace(task, quality=quality, time=time, tokens=tokens, standings=standings, records=present)


def _with_missing(task: TaskVerdicts, cells: Sequence[Cell]) -> TaskVerdicts:
    missing: dict[str, list[str]] = {}
    for cell in cells:
        missing.setdefault(cell.backend, []).append(cell.repo)
    by_repo = (
        _with_missing(each, [cell for cell in cells if cell.repo in each.repos]) for each in task.by_repo
    )
    return replace(task, missing=missing, by_repo=tuple(by_repo))


def _was_asked(samples: Samples, series: Series) -> bool:
    """A tool that crashes while it builds has missed every case. One that could not be installed has not."""
    return series.has_samples or series.cell.name in samples.with_failed_calls


def _of_task(
    samples: Samples, scenario: str, task: str, slices: Sequence[Slice], timed: Calls
) -> TaskVerdicts:
    score = samples.results.spec.tasks[task].score
    excluded = _exclusions(samples, slices)
    taking_part = [part for part in slices if part not in excluded]
    places = _case_places(taking_part)
    backends: dict[str, dict[str, Record]] = {}
    for part in taking_part:
        cell = part.series.cell
        backends.setdefault(cell.backend, {})[cell.repo] = _record(
            samples, part, places[cell.repo], score, timed
        )
    families = {part.series.backend.name: part.series.backend.family for part in taking_part}

    def on(repos: tuple[str, ...]) -> TaskVerdicts:
        narrowed = {
            name: {repo: own[repo] for repo in repos if repo in own} for name, own in backends.items()
        }
        present = {name: records for name, records in narrowed.items() if records}
        left_out = {
            part.series.cell.backend: why
            for part, why in excluded.items()
            if part.series.cell.repo in repos and part.series.cell.backend not in present
        }
        standings = {name: _standing(records) for name, records in present.items()}
        decided, in_flight = decide(present, families), slices[0].series.scenario.in_flight
        found = TaskVerdicts(scenario, task, repos, score, *decided, standings, left_out, in_flight=in_flight)
        return replace(found, records=present, families=families)

    repos = tuple(dict.fromkeys(part.series.cell.repo for part in slices))
    return replace(on(repos), by_repo=tuple(on((repo,)) for repo in repos) if len(repos) > 1 else ())


def _exclusions(samples: Samples, slices: Sequence[Slice]) -> dict[Slice, Exclusion]:
    by_file = [part for part in slices if numbers.level(samples, [part]) != "expected"]
    excluded: dict[Slice, Exclusion] = dict.fromkeys(by_file if len(by_file) < len(slices) else (), "by-file")
    is_graded = any(not np.isin(part.outcomes, (UNGRADED, FAILED)).all() for part in slices)
    for part in slices:
        if lanes.is_scripted(samples, [part]):
            excluded[part] = "scripted"
        elif np.isnan(right_by_case(samples, part)).all() or not (
            is_graded or numbers.scorable(part, "check").any()
        ):
            excluded[part] = "ungraded"
    return excluded


def _case_places(slices: Sequence[Slice]) -> dict[str, dict[str, int]]:
    places: dict[str, dict[str, int]] = {}
    for part in slices:
        known = places.setdefault(part.series.cell.repo, {})
        for case in part.ids:
            known.setdefault(case, len(known))
    return places


def right_by_case(samples: Samples, part: Slice) -> Array:
    """By case, the share of its runs that were right. A case that a failure left unasked was missed."""
    if part.series.backend.lane:
        return numbers.by_case(samples, part, Value("solved"))
    rows = calls(samples.columns, [part])
    shares = np.nan_to_num(part.means(rows, samples.columns["accepted"][rows]))
    would_be_graded = numbers.scorable(part, "check") | part.series.is_checked
    is_graded = np.where(part.outcomes == FAILED, would_be_graded, part.outcomes != UNGRADED)
    return np.where(is_graded, shares, np.nan)


def _record(
    samples: Samples, part: Slice, places: Mapping[str, int], score: str | None, timed: Calls
) -> Record:
    series, own = part.series, np.array([places[case] for case in part.ids])
    cell, right = series.cell, right_by_case(samples, part)

    def spread_out(by_case: Array) -> Array:
        every = np.full(len(places), np.nan)
        every[own] = by_case
        return every

    scores = numbers.by_case(samples, part, Value(score)) if score else right
    tokens = numbers.by_case(samples, part, Value("model_tokens" if series.backend.lane else "tokens"))
    return Record(
        family=series.repo_family,
        content=(cell.repo_facts and cell.repo_facts.digest, series.scenario.agent and cell.version),
        machine=cell.machine,
        right=spread_out(right),
        scores=spread_out(np.where(np.isnan(scores), right, scores)),
        clusters=[np.nan_to_num(spread_out(_alike(part, name))).astype(int) for name in _ALIKE_BY],
        # What a build prints is no answer.
        tokens=spread_out(np.where((right > 0) & (not series.is_checked), tokens, np.nan)),
        times=_times(samples, part, own, right, timed),
        floor_ms=series.floor.margin_ms if series.floor else 0.0,
        in_looks=cell.in_looks,
        tokens_vary=series.backend.lane is not None,
    )


def _alike(part: Slice, name: str) -> Array:
    cases = (part.series.cases[pick] for pick in part.picks)
    keys = [repr(case.inputs.get(name, [case.id])) if case else "" for case in cases]
    return np.unique(keys, return_inverse=True)[1]


def _times(samples: Samples, part: Slice, places: Array, right: Array, timed: Calls) -> Observations:
    rows, times = observe(samples, part, Value("ready_ms", calls=timed))
    cases = part.places(rows)
    # A time among several callers is mostly a wait behind the others, and has another clock.
    counts = (times.values > 0) & (right[cases] > 0) & (not part.series.scenario.in_flight)
    return replace(times, cases=places[cases]).only(counts)


def _standing(records: Records) -> Standing:
    right = np.concatenate([record.right for record in records.values()])
    return Standing(float(np.nansum(right)), int((~np.isnan(right)).sum()), tuple(records))
