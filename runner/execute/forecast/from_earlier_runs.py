"""The time that `bench-run plan` gives for each cell."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from runner.execute.drive.builds import BuildName
from runner.execute.forecast.rates import Rates, recall
from runner.execute.forecast.workload import Share, builds_of, likely_cases, workload
from runner.plan.matrix import Plan
from runner.plan.preview import PlannedCell
from runner.provision.cache import Cache


def with_times(plan: Plan, cells: Iterable[PlannedCell], cache: Cache) -> Iterator[PlannedCell]:
    """Only a cell whose every task was timed before gets one."""
    earlier, built = recall(cache), set[BuildName]()
    rates, timed = Rates(earlier, {}), {(work.scenario, work.backend) for work in earlier}
    groups = {(group.scenario.name, group.repo.name): group for group in plan.groups}
    for cell in cells:
        if cell.status not in ("run", "pending") or (cell.scenario, cell.backend) not in timed:
            yield cell
            continue
        group, backend = groups[cell.scenario, cell.repo], plan.spec.backends[cell.backend]
        cases = len(cell.cases) if cell.status == "run" else likely_cases(group, plan.flags.cases)
        shares = [Share(backend, cell.na_tasks, group.scenario.sessions)]
        load = replace(workload(group, cases, shares, () if cell.commits else built), setups=cell.builds or 1)
        units = load.units(rates)
        if any(work.task and work not in earlier for work in units):
            yield cell
            continue
        built.update(builds_of(group, [backend]).values())
        seconds = {work: number * rates.seconds(work) for work, number in units.items()}
        seconds[load.rest] /= len(group.backends)
        yield replace(cell, estimated_seconds=round(sum(seconds.values()), 3))
