"""Looks at the results so far, and chooses the backends that get more sessions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from runner.plan.matrix import Group
from runner.results.samples import load_samples
from runner.stats.estimates import MIN_UNITS
from runner.stats.pairs import LOOKS
from runner.stats.verdicts import Verdict
from runner.store.reader import Results
from runner.store.records import CellName
from runner.tables.verdicts import by_stratum, verdicts

# Settled backends get the sessions that a table's interval needs once the open ones have had this many.
_FILL_AFTER = 6

_GroupName = tuple[str, str]  # Scenario, repo.
_Sessions = Mapping[CellName, Mapping[str, int]]  # The number of each, by its batch.


class _Want(NamedTuple):
    urgency: float  # The least goes first.
    group: _GroupName
    backends: frozenset[str]
    sessions: int  # How many more.


class Looks:
    def __init__(self, groups: Sequence[Group]) -> None:
        self._groups = {group.name: group for group in groups}
        self._selected = {name for group in groups for name in group.cells}
        # What was tried and gained no session, as when its calls no longer fit, is not tried again.
        self._tried: set[tuple[float, CellName, int]] = set()
        self._open: dict[str, set[tuple[str, str, str]]] = {}  # By scenario: leader, rival and repo.

    def next(self, results: Results) -> list[Group]:
        """The caller measures them before it asks again."""
        sessions = {
            name: {session.batch: session.number for session in results.sessions(name)}
            for name, cell in results.cells.items()
            if name in self._selected and cell.in_looks and cell.state in ("done", "failed")
        }

        def attempts(want: _Want) -> set[tuple[float, CellName, int]]:
            cells = ((*want.group, name) for name in want.backends)
            return {(want.urgency, cell, len(sessions[cell])) for cell in cells}

        self._judge(results, {name[0] for name in sessions} - self._open.keys())
        wants = [*self._open_pairs(sessions), *_too_few(results, sessions)]
        wants = [want for want in wants if not attempts(want) & self._tried]
        most_urgent = min((want.urgency for want in wants), default=None)
        chosen: dict[_GroupName, list[_Want]] = defaultdict(list)
        for want in wants:
            if want.urgency == most_urgent:
                chosen[want.group].append(want)
                self._tried |= attempts(want)
                self._open.pop(want.group[0], None)
        return [
            _again(group, chosen[name], sessions) for name, group in self._groups.items() if name in chosen
        ]

    def _judge(self, results: Results, scenarios: set[str]) -> None:
        if not scenarios:
            return
        samples = load_samples(results.of_scenarios(scenarios))
        strata = (task for own in by_stratum(samples).values() for task in own)
        self._open |= {scenario: set() for scenario in scenarios}
        for task in (*verdicts(samples), *strata):
            for scope in (task, *task.by_repo):
                self._open[task.scenario].update(_unsettled(scope.time))

    def _open_pairs(self, sessions: _Sessions) -> Iterator[_Want]:
        for scenario, pairs in self._open.items():
            for leader, rival, repo in pairs:
                ours, theirs = (sessions.get((scenario, repo, name)) for name in (leader, rival))
                if ours and theirs:
                    shared = len(ours.keys() & theirs.keys())
                    if look := next((look for look in LOOKS if look > max(shared, 1)), None):
                        yield _Want(look, (scenario, repo), frozenset((leader, rival)), look - shared)


def _unsettled(verdict: Verdict) -> Iterator[tuple[str, str, str]]:
    """Each case's time gets surer with more sessions too, so a doubt about cases may still go."""
    for rival, pair in verdict.unbeaten.items():
        if pair.doubt in ("sessions", "cases") or (pair.doubt == "floor" and pair.sessions < MIN_UNITS):
            yield from ((verdict.order[0], rival, repo) for repo in pair.repos)


def _too_few(results: Results, sessions: _Sessions) -> Iterator[_Want]:
    """All of a group take part, since only backends that were interleaved can be set against each other."""
    groups: dict[_GroupName, dict[str, int]] = defaultdict(dict)
    for name, own in sessions.items():
        if results.cells[name].state == "done":
            groups[name[:2]][name[2]] = len(own)
    for group, counts in groups.items():
        if (lacking := MIN_UNITS - min(counts.values())) > 0:
            yield _Want(_FILL_AFTER + 0.5, group, frozenset(counts), lacking)


def _again(group: Group, wants: Sequence[_Want], sessions: _Sessions) -> Group:
    """The numbers are new to the whole group, as sessions that share one count as interleaved."""
    last = max(number for name in group.cells for number in sessions.get(name, {}).values())
    numbers = range(last + 1, last + 1 + max(want.sessions for want in wants))
    return replace(group.only({name for want in wants for name in want.backends}), sessions=tuple(numbers))
