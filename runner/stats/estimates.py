"""Summaries, intervals and ratios that treat sessions (or rounds) and cases as the things sampled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from runner.stats.pair_marks import PairMark

Array = NDArray[Any]

ERROR_RATE = 0.05
TIE_MARGIN = 0.05
MIN_UNITS = 3
_QUANTILES = {"min": 0.0, "median": 0.5, "p50": 0.5, "p95": 0.95, "p99": 0.99, "max": 1.0}
# A percentile is marked unless about five samples lie beyond it.
SAMPLES_NEEDED = {"p95": 100, "p99": 500}
_RESAMPLES = 200
_MOST_RESAMPLED = 2000
_WIDEST_LOG = 20.0


@dataclass(frozen=True)
class Observations:
    """One backend's values on one repo, each with the codes of what it shares with others."""

    values: Array
    cases: Array
    batches: Array
    sessions: Array
    rounds: Array
    shares_process: bool
    once: bool = False  # Each case has one value, which would be the same in another session.
    weight: float = 1.0  # Of its repo among others.

    def units(self, *, by_session: bool) -> Array:
        """A code for each value's independent unit, equal across backends that were interleaved in it."""
        sessions = self.batches.astype(np.int64) << 44 | self.sessions.astype(np.int64) << 28
        return np.asarray(sessions if by_session else sessions | self.rounds)

    def only(self, keep: Array) -> "Observations":
        arrays = (self.values, self.cases, self.batches, self.sessions, self.rounds)
        values, cases, batches, sessions, rounds = (array[keep] for array in arrays)
        return replace(self, values=values, cases=cases, batches=batches, sessions=sessions, rounds=rounds)


@dataclass(frozen=True)
class Spread:
    """One source of an estimate's error."""

    variance: float
    freedom: float


@dataclass(frozen=True)
class Ratio:
    value: float
    spreads: tuple[Spread, ...] | None  # Of its logarithm; None where no honest interval exists.
    interleaved: bool

    def interval(self, comparisons: int) -> tuple[float, float] | None:
        if self.spreads is None:
            return None
        factor = float(np.exp(min(_margin(self.spreads, ERROR_RATE / comparisons), _WIDEST_LOG)))
        return self.value / factor, self.value * factor

    def verdict(self, comparisons: int) -> PairMark:
        interval = self.interval(comparisons)
        if interval is None:
            return "too few" if self.interleaved else "not interleaved"
        low, high = interval
        if low >= 1 - TIE_MARGIN and high <= 1 + TIE_MARGIN:
            return "tie"
        return "win" if high < 1 else "loss" if low > 1 else "inconclusive"


def summarise(values: Array, statistic: str) -> float:
    return float(values.mean() if statistic == "mean" else np.quantile(values, _QUANTILES[statistic]))


def median_over_sessions(sessions: Sequence[Array], statistic: str) -> float:
    return float(np.median([summarise(values, statistic) for values in sessions]))


def has_interval(statistic: str) -> bool:
    return statistic not in ("min", "max")


def summary_interval(
    parts: Sequence[Observations], statistic: str, value: float
) -> tuple[float, float] | None:
    """Resamples whole units, then whole cases. Student's t widens it where they are few."""
    units = [part.units(by_session=part.shares_process) for part in parts]
    if min(len(np.unique(codes)) for codes in units) < MIN_UNITS:
        return None
    values = np.concatenate([part.values for part in parts])
    cases = np.concatenate([part.cases for part in parts])
    return _resampled_interval(values, (np.concatenate(units), cases), statistic, value)


def case_interval(
    values: Array, cases: Array, statistic: str, value: float, *, of_shares: bool
) -> tuple[float, float] | None:
    """Over cases alone, for values that share nothing else."""
    size = len(np.unique(cases))
    if size < MIN_UNITS:
        return None
    if not (of_shares and statistic == "mean"):
        low, high = _resampled_interval(values, (cases,), statistic, value)
        return low, min(high, 1.0) if of_shares else high
    # Wilson's, since resampling a few cases that were all right would show no doubt at all.
    weight = float(ndtri(1 - ERROR_RATE / 2)) ** 2 / size
    margin = (weight * value * (1 - value) + weight**2 / 4) ** 0.5
    low, high = ((value + weight / 2 + side) / (1 + weight) for side in (-margin, margin))
    return max(round(low, 12), 0.0), min(round(high, 12), 1.0)


def difference_interval(differences: Array, comparisons: int, *, of_shares: bool) -> tuple[float, float]:
    """Student's t for their mean."""
    size, mean = len(differences), float(differences.mean())
    variance = float(np.var(differences, ddof=1)) / size
    if of_shares:
        # A few cases often agree by chance, so the spread is taken as if half a case had gone each way.
        padded, weights = np.append(differences, (-1, 1)), np.append(np.ones(size), (0.5, 0.5))
        squares = float(weights @ (padded - np.average(padded, weights=weights)) ** 2)
        variance = max(variance, squares / size / (size + 1))
    margin = _margin([Spread(variance, size - 1)], ERROR_RATE / comparisons)
    limit = 1.0 if of_shares else np.inf
    return max(mean - margin, -limit), min(mean + margin, limit)


def _resampled_interval(
    values: Array, sources: Sequence[Array], statistic: str, value: float
) -> tuple[float, float]:
    random = np.random.default_rng(0)
    # Leaving samples out saves time, and only adds to the spread.
    kept = random.permutation(len(values))[:_MOST_RESAMPLED]
    kept = kept[np.argsort(values[kept], kind="stable")]
    positive = bool(values.min() > 0)
    spreads = []
    for codes in sources:
        distinct, clusters = np.unique(codes[kept], return_inverse=True)
        if (size := len(distinct)) > 1:
            weights = random.multinomial(size, np.full(size, 1 / size), _RESAMPLES)[:, clusters]
            again = _weighted(values[kept], weights, statistic)
            variance = float(np.var(np.log(again) if positive else again))
            spreads.append(Spread(variance * size / (size - 1), size - 1))
    margin = _margin(spreads, ERROR_RATE)
    if not positive:
        return max(value - margin, min(0.0, values.min())), value + margin
    factor = float(np.exp(min(margin, _WIDEST_LOG)))
    return value / factor, value * factor


def _weighted(ascending: Array, weights: Array, statistic: str) -> Array:
    if statistic == "mean":
        return np.asarray(weights @ ascending / weights.sum(axis=1))
    running = weights.cumsum(axis=1)
    return np.asarray(ascending[(running < _QUANTILES[statistic] * running[:, -1:]).sum(axis=1)])


def log_medians(part: Observations) -> Array:
    """By case, in the order of their codes: the mean, over units, of the logarithm of its median."""
    return _LogMedians(part, by_session=part.shares_process).by_case


def geometric_mean(repos: Sequence[Observations]) -> float:
    """The cases of a repo weigh the same."""
    logs = [log_medians(part).mean() for part in repos]
    return float(np.exp(np.average(logs, weights=[part.weight for part in repos])))


def paired_ratio(repos: Sequence[tuple[Observations, Observations]]) -> Ratio:
    """The geometric mean, over repos and their cases, of one backend's medians over the other's."""
    shared = [_interleaved(ours, theirs) for ours, theirs in repos]
    if not all(len(ours.values) for ours, _ in shared):
        ours, theirs = zip(*repos, strict=True)
        return Ratio(geometric_mean(ours) / geometric_mean(theirs), None, interleaved=False)
    estimates = [_log_ratio(ours, theirs) for ours, theirs in shared]
    weights = np.array([ours.weight for ours, _ in repos]) / sum(ours.weight for ours, _ in repos)
    value = float(np.exp(weights @ [estimate for estimate, _ in estimates]))
    if not all(spreads for _, spreads in estimates):
        return Ratio(value, None, interleaved=True)
    scaled = (
        Spread(spread.variance * weight**2, spread.freedom)
        for weight, (_, spreads) in zip(weights, estimates, strict=True)
        for spread in spreads
    )
    return Ratio(value, tuple(scaled), interleaved=True)


def _interleaved(ours: Observations, theirs: Observations) -> tuple[Observations, Observations]:
    if ours.once and theirs.once:
        return ours, theirs
    mine, other = (side.batches.astype(np.int64) << 32 | side.cases for side in (ours, theirs))
    return ours.only(np.isin(mine, other)), theirs.only(np.isin(other, mine))


def _log_ratio(ours: Observations, theirs: Observations) -> tuple[float, list[Spread]]:
    by_session = ours.shares_process or theirs.shares_process
    mine, other = (_LogMedians(side, by_session=by_session) for side in (ours, theirs))
    by_case = mine.by_case - other.by_case
    of_cases = (
        [Spread(float(np.var(by_case, ddof=1)) / len(by_case), len(by_case) - 1)] if len(by_case) > 1 else []
    )
    if ours.once and theirs.once:
        return float(by_case.mean()), of_cases or [Spread(0, 1)]
    units = min(len(np.unique(side.units)) for side in (mine, other))
    if units < MIN_UNITS:
        return float(by_case.mean()), []
    # In a unit that both share, what the machine did to both cancels.
    places = np.unique(np.concatenate([mine.units, other.units]), return_inverse=True)[1]
    pulls = np.bincount(places, np.concatenate([mine.pulls(), -other.pulls()]))
    return float(by_case.mean()), [Spread(float(pulls @ pulls), units - 1), *of_cases]


class _LogMedians:
    """The logarithm of the median for each case in each unit. A large report needs thousands, so no pandas."""

    def __init__(self, part: Observations, *, by_session: bool) -> None:
        units = part.units(by_session=by_session)
        order = np.lexsort((part.values, units, part.cases))
        logs, units, cases = np.log(part.values[order]), units[order], part.cases[order]
        starts = np.flatnonzero(np.append(True, (np.diff(units) != 0) | (np.diff(cases) != 0)))
        sizes = np.diff(starts, append=len(logs))
        self._logs = (logs[starts + (sizes - 1) // 2] + logs[starts + sizes // 2]) / 2
        _, self._cases, self._units_of_case = np.unique(
            cases[starts], return_inverse=True, return_counts=True
        )
        self.units: Array = units[starts]
        self.by_case: Array = np.bincount(self._cases, self._logs) / self._units_of_case

    def pulls(self) -> Array:
        """On the mean over cases. Summed by unit, their squares add up to the jackknife's variance."""
        units = self._units_of_case[self._cases]
        scale = np.sqrt(units * np.maximum(units - 1, 1)) * len(self.by_case)
        return np.asarray((self._logs - self.by_case[self._cases]) / scale)


def _margin(spreads: Sequence[Spread], error_rate: float) -> float:
    """Half the width of an interval, by Student's t."""
    candidates = t_candidates(spreads)
    return max(
        (float(stdtrit(each.freedom, 1 - error_rate / 2) * each.variance**0.5) for each in candidates),
        default=0.0,
    )


def t_candidates(spreads: Sequence[Spread]) -> list[Spread]:
    """Their sum with Satterthwaite's degrees of freedom, and each alone. The least sure of these holds.

    Many cases would otherwise lend their degrees of freedom to a few sessions.
    """
    spreads = [spread for spread in spreads if spread.variance > 1e-24]
    if not spreads:
        return []
    variance = sum(spread.variance for spread in spreads)
    freedom = variance**2 / sum(spread.variance**2 / spread.freedom for spread in spreads)
    return [Spread(variance, freedom), *spreads]
