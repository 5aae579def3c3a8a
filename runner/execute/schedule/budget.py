"""Spends a time budget: every case once, then more sessions for the comparisons that are still open."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from runner.plan.matrix import Group
from runner.store.reader import Results
from runner.store.records import CellName
from runner.store.writer import Store

if TYPE_CHECKING:
    from runner.stats.verdicts import Verdict

# Tables need this many sessions for an interval. Settled backends get them once the open ones have had `_FILL_AFTER`.
_LEAST_SESSIONS = 3
_FILL_AFTER = 6

# How urgent it is (least first), the group, its backends, and how many more sessions they need.
_Want = tuple[float, tuple[str, str], frozenset[str], int]


def spend(
    groups: Sequence[Group],
    store: Store,
    measure: Callable[[Sequence[Group]], None],
    has_time: Callable[[], bool],
) -> None:
    """`measure` takes the sessions that each group names. A group with lanes names none, and runs as its spec says."""
    in_looks = [group for group in groups if not group.has_lanes]
    measure(
        [
            *(replace(group, sessions=(1,)) for group in in_looks),
            *(group for group in groups if group.has_lanes),
        ]
    )
    tried: set[tuple[float, CellName, int]] = set()
    while has_time() and (again := _next_look(in_looks, store.results(), tried)):
        measure(again)


def _next_look(
    groups: Sequence[Group], results: Results, tried: set[tuple[float, CellName, int]]
) -> list[Group]:
    """What was `tried` and gained no session, as when its calls no longer fit, is not tried again."""
    selected = {name for group in groups for name in group.cells}
    sessions = {
        name: {session.batch: session.number for session in results.sessions(name)}
        for name, cell in results.cells.items()
        if name in selected and cell.in_looks and cell.state in ("done", "failed")
    }

    def attempts(want: _Want) -> set[tuple[float, CellName, int]]:
        urgency, group, backends, _ = want
        return {(urgency, (*group, name), len(sessions[*group, name])) for name in backends}

    wants = [
        want
        for want in (*_open_pairs(results, sessions), *_too_few(results, sessions))
        if not attempts(want) & tried
    ]
    most_urgent = min((want[0] for want in wants), default=None)
    chosen: dict[tuple[str, str], list[_Want]] = defaultdict(list)
    for want in wants:
        if want[0] == most_urgent:
            chosen[want[1]].append(want)
            tried |= attempts(want)
    again = []
    for group in groups:
        if own := chosen.get((group.scenario.name, group.repo.name)):
            names = frozenset().union(*(want[2] for want in own))
            last = max(number for name in names for number in sessions[*own[0][1], name].values())
            numbers = tuple(range(last + 1, last + 1 + max(want[3] for want in own)))
            backends = tuple(each for each in group.backends if each.name in names)
            again.append(replace(group, backends=backends, sessions=numbers))
    return again


def _open_pairs(results: Results, sessions: dict[CellName, dict[str, int]]) -> Iterator[_Want]:
    # Imported late, so that a run without a budget measures without them in memory.
    from runner.results.samples import load_samples
    from runner.stats.pairs import LOOKS
    from runner.tables.verdicts import verdicts

    for task in verdicts(load_samples(results)):
        for leader, rival, repo in (
            found for scope in (task, *task.by_repo) for found in _unsettled(scope.time)
        ):
            cells = [(task.scenario, repo, name) for name in (leader, rival)]
            if all(cell in sessions for cell in cells):
                shared = len(sessions[cells[0]].keys() & sessions[cells[1]].keys())
                if look := next((look for look in LOOKS if look > max(shared, 1)), None):
                    yield look, (task.scenario, repo), frozenset((leader, rival)), look - shared


def _unsettled(verdict: "Verdict") -> Iterator[tuple[str, str, str]]:
    """Each case's time gets surer with more sessions too, so a doubt about cases may still go."""
    for rival, pair in verdict.unbeaten.items():
        if pair.doubt in ("sessions", "cases") or (pair.doubt == "floor" and pair.sessions < _LEAST_SESSIONS):
            yield from ((verdict.order[0], rival, repo) for repo in pair.repos)


def _too_few(results: Results, sessions: dict[CellName, dict[str, int]]) -> Iterator[_Want]:
    """All of a group take part, since only backends that were interleaved can be set against each other."""
    groups: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for name, own in sessions.items():
        if results.cells[name].state == "done":
            groups[name[:2]][name[2]] = len(own)
    for group, counts in groups.items():
        if (lacking := _LEAST_SESSIONS - min(counts.values())) > 0:
            yield _FILL_AFTER + 0.5, group, frozenset(counts), lacking
