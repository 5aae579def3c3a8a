"""The groups that are still to be measured, and which of them goes next."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from runner.plan.matrix import Group, Overrun
from runner.store.records import Cell

# A guess at what a step needs, against the time after which it was ended.
_OVERRUN_FACTOR = 4


class Backlog:
    """In the order of the spec."""

    def __init__(self, groups: Iterable[Group] = ()) -> None:
        self.waiting = list(groups)

    def __iter__(self) -> Iterator[Group]:
        """For a caller that ends each group before it takes the next."""
        while self.waiting:
            yield self.take(self.waiting[0])

    def take(self, group: Group) -> Group:
        self.waiting = [each for each in self.waiting if each is not group]
        return group

    def end(self, group: Group, seconds: float, cells: Sequence[Cell]) -> None:
        """`group` is what `take` gave, and `cells` are those that were worked on."""


class FairBacklog(Backlog):
    """Under a budget. Next is the group whose scenario will then have had the least time.

    So every scenario starts on its smallest repo, cheap ones get further than dear ones, and a comparison
    that is nearly whole is finished before another is begun.
    """

    def __init__(
        self, files: Mapping[str, int], seconds_left: Callable[[], float], stored: Iterable[Cell] = ()
    ) -> None:
        """`files` has the size of each repo, where that is known. `stored` is what earlier runs left."""
        super().__init__()
        self._files, self._seconds_left = files, seconds_left
        self._seconds: dict[str, float] = defaultdict(float)  # By scenario, as is the next.
        self._sizes: dict[str, int] = defaultdict(int)
        self._needs = {cell.name: _needs(cell) for cell in stored}
        self._overruns: dict[tuple[str, str], list[Overrun]] = defaultdict(list)  # By repo and backend.

    def add(self, groups: Iterable[Group]) -> None:
        self.waiting = sorted([*self.waiting, *groups], key=self._place)

    def take(self, group: Group) -> Group:
        """A build that did not fit in one scenario would not fit in the next."""
        overruns = {
            backend: each
            for _, repo, backend in group.cells
            for each in sorted(self._overruns[repo, backend], key=lambda each: each.seconds)
            if group.sessions == (1,) and each.step in _steps(group)
        }
        allowance = group.allowance and max(group.allowance, 2 * self._known_needs(group))
        if group.put_off and allowance and allowance >= self._seconds_left() / 2:
            allowance = None  # Its last turn.
        return replace(super().take(group), allowance=allowance, overruns=overruns)

    def end(self, group: Group, seconds: float, cells: Sequence[Cell]) -> None:
        if cells:
            self._seconds[group.scenario.name] += seconds
            self._sizes[group.scenario.name] += 0 if group.put_off else self._size(group)
        for cell in cells:
            self._needs[cell.name], overruns = _needs(cell), self._overruns[cell.repo, cell.backend]
            if cell.state == "done":
                overruns[:] = (each for each in overruns if each.step not in _steps(group))
            overruns += (Overrun(**each.facts) for each in cell.remarks if each.kind == "overran")
        self.add(again for cell in cells if cell.state == "running" for again in self._again(group, cell))

    def _again(self, group: Group, cell: Cell) -> Iterator[Group]:
        """On its own, so that one which is nearly through does not wait for one that may never be."""
        if group.allowance and self._seconds_left() > 0:
            allowance = group.allowance * (2 if group.put_off else 1)
            yield replace(group.only({cell.backend}), allowance=allowance, put_off=True)

    def _place(self, group: Group) -> tuple[bool, float, int]:
        """What is unlikely to fit goes last."""
        had, size = self._seconds[group.scenario.name], self._sizes[group.scenario.name]
        needs = self._known_needs(group)
        if not (needs or group.put_off):
            needs = had * self._size(group) / max(size, 1)
        return needs > self._seconds_left(), had + needs, self._files.get(group.repo.name, 0)

    def _known_needs(self, group: Group) -> float:
        return sum(self._needs.get(name, 0) for name in group.cells)

    def _size(self, group: Group) -> int:
        return self._files.get(group.repo.name, 1) * len(group.backends) * (len(group.sessions) or 1)


def _needs(cell: Cell) -> float:
    """The seconds that would finish it, if a budget has broken it off."""
    factors = {"overran": _OVERRUN_FACTOR, "unfinished": 1}
    return sum(
        float(each.facts["seconds"]) * factors[each.kind] for each in cell.remarks if each.kind in factors
    )


def _steps(group: Group) -> set[str]:
    return {step.name for step in group.scenario.steps}
