"""Who is right often enough to be ranked on a cost, and the quality that must stand beside a saving."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from runner.results import numbers
from runner.results.samples import Samples
from runner.results.selection import Slice, answers
from runner.spec.metrics import Metric
from runner.stats.pair_marks import PairMark
from runner.tables.model import Entry, Mark
from runner.tables.wording import entries, marks

LEAST_SHARE = 0.9

Group = tuple[str, str, str]  # Scenario, repo, task.
Question = tuple[Group, str]  # With its case.
Peers = Mapping[str, Sequence[Slice]]  # By backend.


def group_of(part: Slice) -> Group:
    return part.series.cell.scenario, part.series.cell.repo, part.series.task


def questions(part: Slice) -> list[Question]:
    group = group_of(part)
    return [(group, case) for case in part.ids]


def unranked(samples: Samples, peers: Peers) -> dict[str, Entry]:
    """Of backends that each got some case right: those that may not be ranked, with the entry that says why."""
    by_file = {name for name, slices in peers.items() if numbers.level(samples, slices) == "file"}
    left_out = dict.fromkeys(by_file if len(by_file) < len(peers) else (), entries.lacking("by_file"))
    standings = _standings({name: slices for name, slices in peers.items() if name not in left_out})
    bar = LEAST_SHARE * max(standings.values(), default=0) - 1e-9
    for name in (name for name, standing in standings.items() if standing < bar):
        left_out[name] = entries.lacking("fewer_right", marks.answered(*answers(peers[name])).text)
    return left_out


def _standings(peers: Peers) -> dict[str, float]:
    """Each one's right cases, over what the best on each of its repos got. A repo where it is n/a costs nothing."""
    counts = {name: [(group_of(part), *answers([part])) for part in slices] for name, slices in peers.items()}
    best: dict[Group, float] = defaultdict(float)
    for group, right, graded in (count for own in counts.values() for count in own):
        best[group] = max(best[group], right / max(graded, 1))
    return {
        name: sum(right for _, right, _ in own) / sum(best[group] * graded for group, _, graded in own)
        for name, own in counts.items()
    }


def is_trade(samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice], verdict: PairMark) -> bool:
    """Whether a verdict on a cost would make a winner of one that may not be ranked beside the other."""
    if verdict not in ("win", "loss"):
        return False
    sides = {"win": ours, "loss": theirs}
    right = {side: slices for side, slices in sides.items() if answers(slices)[0]}
    return verdict not in right or verdict in unranked(samples, right)


def quality(
    samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice], metric: Metric
) -> Iterator[Mark]:
    """Beside a compared cost. A short reply is the easiest saving, so a size always has it."""
    each = {side[0].series.cell.backend: answers(side) for side in (ours, theirs)}
    falls_short = any(right < graded for right, graded in each.values())
    if len(each) == 1:
        yield from [marks.answered(*answers(ours))] if falls_short else ()
        return
    if falls_short or metric.counts == "first":
        yield marks.answered_by_each(each)
    if numbers.level(samples, theirs) != "expected":
        yield marks.RIVAL_BY_FILE
