"""Who wins one task on quality, time and tokens. Quality comes first: only the nearly best compete on cost."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from runner.stats.estimates import Array
from runner.stats.pairs import Doubt, Pair, Record, Records, compare_quality, compare_times, compare_tokens
from runner.stats.ranking import rank

Measure = Literal["quality", "time", "tokens"]
# "unopposed": no other tool was nearly as right. "unmeasured": nothing was graded, or there is no such figure.
Cause = Literal["won", "unopposed", "alone", "none-right", "unmeasured"] | Doubt
# To compete on cost, a backend must get this share of what each rival got right, on the cases that both were asked.
NEARLY = 0.9


@dataclass(frozen=True)
class Verdict:
    measure: Measure
    cause: Cause
    winner: str | None = None
    order: tuple[str, ...] = ()  # Those that competed, with the leader first.
    ranks: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # Of these, and of the less right.
    figures: Mapping[str, float] = field(default_factory=dict)  # Each one's own mean score, ms or tokens.
    against: Mapping[str, Pair] = field(
        default_factory=dict
    )  # The leader against each rival, the nearest first.
    trades: tuple[str, ...] = ()  # Cheaper than the leader, but less right.
    beats: Mapping[str, frozenset[str]] = field(
        default_factory=dict
    )  # Whom each of `order` is surely ahead of.

    @property
    def unbeaten(self) -> dict[str, Pair]:
        return {name: pair for name, pair in self.against.items() if not (pair.is_sure and pair.gap > 0)}


def decide(backends: Mapping[str, Records], families: Mapping[str, str]) -> tuple[Verdict, Verdict, Verdict]:
    scores = {name: _mean(records, lambda record: record.scores) for name, records in backends.items()}
    best_first = sorted(scores, key=lambda name: -scores[name])
    if not backends or not any(scores.values()):
        cause: Cause = "none-right" if backends else "unmeasured"
        ranks = dict.fromkeys(backends, (1, len(backends)))
        return (
            Verdict("quality", cause, ranks=ranks),
            Verdict("time", cause, ranks=ranks),
            Verdict("tokens", cause, ranks=ranks),
        )
    good = nearly_best(backends)
    return (
        _verdict("quality", best_first, scores, backends, families, compare_quality),
        _on_cost("time", lambda record: record.log_times, good, backends, families, compare_times),
        _on_cost("tokens", lambda record: record.log_tokens, good, backends, families, compare_tokens),
    )


def nearly_best(backends: Mapping[str, Records]) -> list[str]:
    sizes = {repo: len(record.right) for records in backends.values() for repo, record in records.items()}
    right = np.array(
        [
            np.concatenate(
                [
                    records[repo].right if repo in records else np.full(size, np.nan)
                    for repo, size in sizes.items()
                ]
            )
            for records in backends.values()
        ]
    )
    on_shared = np.nan_to_num(right) @ (~np.isnan(right)).T
    is_good = (on_shared >= NEARLY * on_shared.T - 1e-9).all(axis=1) & (np.nansum(right, axis=1) > 0)
    return [name for name, good in zip(backends, is_good, strict=True) if good]


def _on_cost(
    measure: Measure,
    logs: Callable[[Record], Array],
    good: Sequence[str],
    backends: Mapping[str, Records],
    families: Mapping[str, str],
    compare: Callable[[Records, Records], Pair],
) -> Verdict:
    means = {name: _mean(records, logs) for name, records in backends.items()}
    figures = {name: float(np.exp(mean)) for name, mean in means.items() if not np.isnan(mean)}
    competing = sorted((name for name in good if name in figures), key=figures.__getitem__)
    if not competing:
        return Verdict(measure, "unmeasured" if good else "none-right", figures=figures)
    verdict = _verdict(measure, competing, figures, backends, families, compare)
    rest, leader = [name for name in backends if name not in good], verdict.order[0]
    trades = [name for name in rest if name in figures and compare(backends[name], backends[leader]).gap > 0]
    # Where only one tool's variants take part, they are each other's rivals.
    tools = families if len({families[name] for name in backends}) > 1 else {name: name for name in backends}
    is_unopposed = bool(rest) and len({tools[name] for name in competing}) == 1
    return Verdict(
        measure,
        "unopposed" if is_unopposed else verdict.cause,
        leader if is_unopposed else verdict.winner,
        verdict.order,
        {**verdict.ranks, **dict.fromkeys(rest, (len(competing) + 1, len(competing) + len(rest)))},
        figures,
        {} if is_unopposed else verdict.against,
        tuple(sorted(trades, key=figures.__getitem__)),
        verdict.beats,
    )


def _verdict(
    measure: Measure,
    guess: Sequence[str],
    figures: Mapping[str, float],
    backends: Mapping[str, Records],
    families: Mapping[str, str],
    compare: Callable[[Records, Records], Pair],
) -> Verdict:
    ranking = rank(guess, families, lambda first, second: compare(backends[first], backends[second]))
    doubts = (pair.doubt for pair in ranking.against.values() if not (pair.is_sure and pair.gap > 0))
    cause: Cause = "won" if ranking.winner else next(doubts, "alone")
    return Verdict(
        measure,
        cause,
        ranking.winner,
        ranking.order,
        ranking.ranks,
        figures,
        ranking.against,
        beats=ranking.beats,
    )


def _mean(records: Records, values: Callable[[Record], Array]) -> float:
    """Over cases, then over repos. NaN if there is no value."""
    known = (found[~np.isnan(found)] for found in map(values, records.values()))
    means = [found.mean() for found in known if len(found)]
    return float(np.mean(means)) if means else np.nan
