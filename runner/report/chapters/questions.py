"""The verdicts that a report speaks of. Its decision, summary and warnings put these into words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from runner.results.samples import Samples, Series
from runner.spec.layout import STRATUM, Calls
from runner.tables.verdicts import TaskVerdicts, by_stratum, verdicts


@dataclass(frozen=True, eq=False)
class Question:
    """One task of one scenario, in one stratum if its cases have strata."""

    pooled: TaskVerdicts
    series: Sequence[Series]  # With those that are n/a, and without blind controls.

    @property
    def parts(self) -> tuple[TaskVerdicts, ...]:
        """Each repo apart if one of the best tools was not asked on all, as when it reads one language."""
        task = self.pooled
        best = {*task.quality.order[:1], *task.time.order, *task.tokens.order}
        covers_all = all(task.standings[name].repos == task.repos for name in best)
        return (task,) if covers_all else task.by_repo

    def name(self, part: TaskVerdicts) -> str:
        stratum = f", {part.stratum} {STRATUM}" if part.stratum else ""
        repo = "" if part is self.pooled else f", on {part.repos[0]}"
        return f"{part.task} in {part.scenario}{stratum}{repo}"

    def series_of(self, part: TaskVerdicts) -> list[Series]:
        return [each for each in self.series if part is self.pooled or each.cell.repo in part.repos]


def decided(samples: Samples, timed: Calls = "measured") -> list[Question]:
    """`timed` are the calls whose times count. What was asked by several callers at once decides nothing."""
    series: dict[tuple[str, str], list[Series]] = defaultdict(list)
    for each in samples.series:
        if not (each.backend.blind or each.scenario.in_flight):
            series[each.cell.scenario, each.task].append(each)
    strata = by_stratum(samples, timed)
    found = []
    for scenario, task in series:
        where = {"scenario": (scenario,), "task": (task,)}
        own = strata.get((scenario, task)) or verdicts(samples, where, timed)
        found += [Question(pooled, series[scenario, task]) for pooled in own]
    return found


def touched(every: Sequence[Question], series: Iterable[Series]) -> Mapping[str, TaskVerdicts]:
    """The verdicts that these series bear on, by name."""
    places = {(each.cell.scenario, each.task, each.cell.repo) for each in series}
    return {
        question.name(part): part
        for question in every
        for part in question.parts
        if any((part.scenario, part.task, each.cell.repo) in places for each in question.series_of(part))
    }
