"""Sets two backends against each other, on the cases and repos that those two share."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
from scipy.special import bdtr, ndtri, stdtr

from runner.stats.estimates import (
    ERROR_RATE,
    TIE_MARGIN,
    Array,
    Observations,
    Spread,
    log_medians,
    paired_ratio,
    t_candidates,
)

# From this many shared repos, the repo is what is sampled, and a verdict speaks of repos like these.
LEAST_REPOS = 5
# An assumption: how far the logarithm of a backend's time may move from one session to the next.
SESSION_SPREAD = 0.35
# The share of the error that the test with that assumption gets. The one that trusts the observed spread has the rest.
ASSUMED_SHARE = 0.2
# Under a budget, times are judged only after these numbers of sessions, each with its share of the error.
LOOKS = {1: 0.1, 3: 0.25, 6: 0.25, 12: 0.2, 24: 0.2}
_KNOWN = 1_000_000  # The degrees of freedom of a spread that is assumed, not estimated.
_FLIPS = 4000
_POWER = 0.8

# Why a gap is not sure, or else what is too scarce to make it so.
Doubt = Literal["unshared", "unlike", "level", "floor", "sessions", "cases", "repos"]


@dataclass(frozen=True, eq=False)
class Record:
    """One backend on one repo. Its arrays run over all that repo's cases, with NaN for one that it lacks."""

    family: str  # Of the repo.
    content: Hashable  # Figures compare only if this is equal, and times only if `machine` is too.
    machine: Hashable
    right: Array  # From 0 to 1, as is `scores`.
    scores: Array
    clusters: Sequence[Array]  # Each is one way to group the cases that are alike, as a code for each case.
    tokens: Array  # Of right answers only, as are `times`, whose cases are places in these arrays.
    times: Observations
    floor_ms: float = 0.0  # A smaller gap may be the floor's.
    in_looks: bool = False
    tokens_vary: bool = False  # From run to run, as an agent's do.

    @cached_property
    def log_times(self) -> Array:
        return log_medians(self.times) if len(self.times.values) else np.empty(0)

    @cached_property
    def log_tokens(self) -> Array:
        """An empty reply can be right, and counts as one token."""
        return np.asarray(np.log(np.maximum(self.tokens, 1)))


Records = Mapping[str, Record]  # By repo.


@dataclass(frozen=True)
class Pair:
    gap: float = 0.0  # Positive if the first is better: a difference of scores, or the logarithm of a ratio.
    p: float = 1.0  # Two-sided, and already charged for any looks.
    doubt: Doubt = "unshared"
    repos: tuple[str, ...] = ()
    generalises: bool = False  # Whether the repos were the units.
    cases: int = 0
    sessions: int = 0
    needed: int | None = None  # About how many of the scarce thing would settle a gap of this size.
    lacks_spread: bool = False  # There are too few of them to tell how many that is.

    def reversed(self) -> "Pair":
        return replace(self, gap=-self.gap)

    @property
    def is_sure(self) -> bool:
        return self.p <= ERROR_RATE


def compare_quality(ours: Records, theirs: Records) -> Pair:
    shared = _shared(ours, theirs, lambda one, other: one.scores - other.scores)
    if not shared:
        return Pair()
    if any(ours[repo].content != theirs[repo].content for repo in shared):
        return Pair(doubt="unlike")
    differences = np.concatenate([found for _, found in shared.values()])
    pair = Pair(float(differences.mean()), 1.0, "level", tuple(shared), cases=len(differences))
    if not differences.any():
        return pair
    groupings = zip(
        *([codes[kept] for codes in ours[repo].clusters] for repo, (kept, _) in shared.items()), strict=True
    )
    p = max(
        sign_flip_p(
            np.concatenate(
                [
                    np.bincount(codes, found)
                    for codes, (_, found) in zip(grouping, shared.values(), strict=True)
                ]
            )
        )
        for grouping in groupings
    )
    by_repo = _by_family(ours, {repo: float(found.mean()) for repo, (_, found) in shared.items()})
    if len(by_repo) >= LEAST_REPOS:
        over_repos = _over_repos(pair, by_repo)
        if over_repos.p >= p:
            return over_repos
        pair = over_repos
    variance = float(np.mean(differences**2)) / len(differences)
    return replace(pair, p=p, doubt="cases", needed=_needed(len(differences), pair.gap, variance))


def compare_tokens(ours: Records, theirs: Records) -> Pair:
    """A tool's first reply is the same in every session. What an agent's runs add shows in the spread over cases."""
    shared = _shared(ours, theirs, lambda one, other: other.log_tokens - one.log_tokens)
    if not shared:
        return Pair()
    if any(ours[repo].content != theirs[repo].content for repo in shared):
        return Pair(doubt="unlike")
    logs = {repo: found for repo, (_, found) in shared.items()}
    by_repo = _by_family(ours, {repo: float(found.mean()) for repo, found in logs.items()})
    pair = Pair(float(by_repo.mean()), repos=tuple(logs), cases=sum(map(len, logs.values())))
    if len(by_repo) >= LEAST_REPOS:
        return _beyond_a_tie(_over_repos(pair, by_repo), [_spread_of_mean(by_repo)])
    spreads = _over_cases(list(logs.values()))
    if len(spreads) < len(logs) and any(side[repo].tokens_vary for side in (ours, theirs) for repo in logs):
        # A lone case shows no spread of its own, so it is given that of all the cases.
        if pair.cases < 2:
            return replace(pair, doubt="cases", lacks_spread=True)
        variance = float(np.var(np.concatenate(list(logs.values())), ddof=1))
        spreads = [
            Spread(variance * sum(1 / len(each) for each in logs.values()) / len(logs) ** 2, pair.cases - 1)
        ]
    needed = _needed(pair.cases, pair.gap, sum(spread.variance for spread in spreads))
    return _beyond_a_tie(replace(pair, p=t_p(pair.gap, spreads), doubt="cases", needed=needed), spreads)


def compare_times(ours: Records, theirs: Records) -> Pair:
    repos = [repo for repo in ours if repo in theirs]
    shared = {repo: found for repo in repos if (found := _timed_together(ours[repo], theirs[repo]))}
    if not shared:
        return Pair()
    if any(
        (ours[repo].content, ours[repo].machine) != (theirs[repo].content, theirs[repo].machine)
        for repo in shared
    ):
        return Pair(doubt="unlike")
    timed = list(shared.values())
    by_repo = _by_family(ours, {repo: float(each.logs.mean()) for repo, each in shared.items()})
    sessions = min(each.sessions for each in timed)
    pair = Pair(
        float(by_repo.mean()),
        repos=tuple(shared),
        cases=sum(len(each.logs) for each in timed),
        sessions=sessions,
    )
    spreads: list[Spread] | None
    if len(by_repo) >= LEAST_REPOS:
        pair, spreads = _over_repos(pair, by_repo), [_spread_of_mean(by_repo)]
    else:
        pair, spreads = _over_sessions(pair, timed)
    pair = replace(pair, p=min(pair.p / min(each.share for each in timed), 1.0))
    if np.mean([each.gap_ms - each.floor_ms for each in timed]) <= 0:
        return replace(pair, p=1.0, doubt="floor", needed=None)
    return _beyond_a_tie(pair, spreads)


def sign_flip_p(sums: Array) -> float:
    """How often chance signs on these differences give a total as far from 0. For right or wrong, it is McNemar's."""
    sums = sums[np.abs(sums) > 1e-12]
    if len(sums) == 0:
        return 1.0
    if np.allclose(np.abs(sums), abs(sums[0])):
        fewer = min(int((sums > 0).sum()), int((sums < 0).sum()))
        return min(2 * float(bdtr(fewer, len(sums), 0.5)), 1.0)
    # Sorted by size, so that the order of the cases changes nothing.
    as_far = int((np.abs(_signs(len(sums)) @ np.sort(np.abs(sums))) >= abs(sums.sum()) - 1e-12).sum())
    return max((as_far + 1) / (_FLIPS + 1), 2.0 ** (1 - len(sums)))


@lru_cache(8)
def _signs(size: int) -> Array:
    return np.random.default_rng(0).integers(0, 2, (_FLIPS, size)) * 2.0 - 1


def t_p(estimate: float, spreads: Sequence[Spread]) -> float:
    """By Student's t, two-sided."""
    chances = (
        2 * float(stdtr(each.freedom, -abs(estimate) / each.variance**0.5)) for each in t_candidates(spreads)
    )
    return max(chances, default=0.0 if abs(estimate) > 1e-12 else 1.0)


@dataclass(frozen=True, eq=False)
class _Timed:
    """Two backends' times on one repo."""

    logs: Array  # By case: the logarithm of their time over ours.
    observed: (
        Spread | None
    )  # Over sessions or rounds; None if there are too few, or they were not interleaved.
    sessions: int
    share: float  # Of the error.
    gap_ms: float
    floor_ms: float


def _timed_together(one: Record, other: Record) -> _Timed | None:
    ours, theirs = one.times, other.times
    together = np.intersect1d(ours.batches, theirs.batches)
    batches = [together if len(together) else np.unique(side.batches) for side in (ours, theirs)]
    sessions, share = min(map(len, batches)), 1.0
    if sessions and (one.in_looks or other.in_looks):
        sessions = max(look for look in LOOKS if look <= sessions)
        batches, share = [codes[:sessions] for codes in batches], LOOKS[sessions]
    ours, theirs = (
        side.only(np.isin(side.batches, codes)) for side, codes in zip((ours, theirs), batches, strict=True)
    )
    cases = np.intersect1d(ours.cases, theirs.cases)
    if len(cases) == 0:
        return None
    ours, theirs = (side.only(np.isin(side.cases, cases)) for side in (ours, theirs))
    spreads = paired_ratio([(theirs, ours)]).spreads
    mine, rival = log_medians(ours), log_medians(theirs)
    gap_ms = abs(math.exp(rival.mean()) - math.exp(mine.mean()))
    return _Timed(
        rival - mine,
        spreads[0] if spreads else None,
        sessions,
        share,
        gap_ms,
        max(one.floor_ms, other.floor_ms),
    )


def _over_sessions(pair: Pair, timed: Sequence[_Timed]) -> tuple[Pair, list[Spread] | None]:
    """Two tests share the error: one trusts the observed spread, and one assumes a wide one and needs no repeat."""
    scale, over_cases = len(timed) ** 2, _over_cases([each.logs for each in timed])
    assumed = [
        Spread(
            max(2 * SESSION_SPREAD**2 / each.sessions, each.observed.variance if each.observed else 0)
            / scale,
            _KNOWN,
        )
        for each in timed
    ]
    observed = [
        Spread(each.observed.variance / scale, each.observed.freedom) for each in timed if each.observed
    ]
    p, spreads = t_p(pair.gap, [*assumed, *over_cases]) / ASSUMED_SHARE, None
    if len(observed) == len(timed):
        spreads = [*observed, *over_cases]
        p = min(p, t_p(pair.gap, spreads) / (1 - ASSUMED_SHARE))
    of_units, of_cases = (
        sum(spread.variance for spread in kind) for kind in (observed if spreads else assumed, over_cases)
    )
    if of_cases > of_units:
        return replace(
            pair, p=p, doubt="cases", needed=_needed(pair.cases, pair.gap, of_cases + of_units)
        ), spreads
    needed = _needed(pair.sessions, pair.gap, of_cases + of_units) if spreads else None
    return replace(pair, p=p, doubt="sessions", needed=needed, lacks_spread=not spreads), spreads


def _shared(
    ours: Records, theirs: Records, difference: Callable[[Record, Record], Array]
) -> dict[str, tuple[Array, Array]]:
    """By repo: which cases both have, and their differences."""
    found = {repo: difference(ours[repo], theirs[repo]) for repo in ours if repo in theirs}
    kept = {repo: ~np.isnan(values) for repo, values in found.items()}
    return {repo: (kept[repo], values[kept[repo]]) for repo, values in found.items() if kept[repo].any()}


def _by_family(records: Records, gaps: Mapping[str, float]) -> Array:
    families = defaultdict(list)
    for repo, gap in gaps.items():
        families[records[repo].family].append(gap)
    return np.array([np.mean(found) for found in families.values()])


def _over_repos(pair: Pair, gaps: Array) -> Pair:
    spread, gap = _spread_of_mean(gaps), float(gaps.mean())
    needed = _needed(len(gaps), gap, spread.variance)
    return replace(pair, gap=gap, p=t_p(gap, [spread]), doubt="repos", generalises=True, needed=needed)


def _over_cases(repos: Sequence[Array]) -> list[Spread]:
    """With one case on each of several repos, a verdict is about those cases alone."""
    spreads = (_spread_of_mean(logs) for logs in repos if len(logs) > 1)
    return [Spread(spread.variance / len(repos) ** 2, spread.freedom) for spread in spreads]


def _spread_of_mean(values: Array) -> Spread:
    return Spread(float(np.var(values, ddof=1)) / len(values), len(values) - 1)


def _beyond_a_tie(pair: Pair, spreads: Sequence[Spread] | None) -> Pair:
    """A gap too small to matter is no win, however sure it is."""
    room = math.log1p(TIE_MARGIN) - abs(pair.gap)
    if room < 0:
        return pair
    is_level = spreads is not None and t_p(room, spreads) <= ERROR_RATE
    return replace(pair, p=1.0, doubt="level" if is_level else pair.doubt, needed=None)


def _needed(size: int, gap: float, variance: float) -> int | None:
    if abs(gap) < 1e-9:
        return None
    reach = float(ndtri(1 - ERROR_RATE / 2) + ndtri(_POWER))
    return max(math.ceil(size * variance * (reach / gap) ** 2), size + 2)
