"""What a tool costs before its first answer."""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from runner.results.samples import Samples, Series
from runner.results.selection import whole
from runner.spec.layout import Value
from runner.spec.scenario import Scenario
from runner.stats.estimates import log_medians
from runner.tables import formats, states
from runner.tables.model import Entry, Mark
from runner.tables.observations import observe
from runner.tables.wording import entries

_READY = Value("ready_ms")


class SetUpCosts:
    """A build that a scenario measures in a fresh copy counts as measured there, and other steps as they were done."""

    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        self._builds: dict[tuple[str, str], dict[tuple[str, str], Series]] = defaultdict(dict)
        for series in samples.series:
            scenario = series.scenario
            if not scenario.has_cases and any(step.name == "reset" for step in scenario.before_each):
                self._builds[scenario.name, series.task][series.cell.repo, series.cell.backend] = series

    def source(self, asking: Scenario) -> tuple[str, str] | None:
        """The scenario and task that measure what `asking` sets up."""
        steps = {step.name for step in asking.setup} if asking.has_cases else set()
        return next((names for names in self._builds if names[1] in steps), None)

    def entry(self, asked: Sequence[Series]) -> Entry:
        """For one backend, over these series' repos, which are averaged as a verdict averages its times."""
        samples, steps, source = self._samples, self._steps(asked[0]), self.source(asked[0].scenario)
        if not steps:
            return Entry("value", "none", 0.0)
        took = [_as_done(series, steps) for series in asked]
        known = self._builds[source] if source and source[1] in steps else {}
        builds = [whole(cold) for each in asked if (cold := known.get(each.cell.name[1:]))]
        if not source or len(builds) < len(asked):
            return _total(took, steps) if all(took) else entries.lacking("no_set_up_time")
        counted = [observe(samples, build, _READY) for build in builds]
        for own, build, (rows, times) in zip(took, builds, counted, strict=True):
            if not len(rows):
                return states.absence(samples, [build]) or states.unanswered(samples, [build], build.rows)
            own[source[1]] = math.exp(log_medians(times).mean())
        entry = _total(took, steps, measured=source[1]).marked(*states.ungraded(builds))
        return states.resting_on(entry, samples, builds, np.concatenate([rows for rows, _ in counted]))

    def _steps(self, series: Series) -> list[str]:
        """Those of the setup in which the tool does something."""
        spec = self._samples.results.spec
        tools = spec.members(series.backend) or (series.backend,)

        def costs(step: str) -> bool:
            if task := spec.tasks.get(step):
                return task.setup_cost and any(tool.action(step) for tool in tools)
            return step == "start" and any(tool.server for tool in tools)

        return list(filter(costs, dict.fromkeys(step.name for step in series.scenario.setup)))


def _as_done(series: Series, steps: Sequence[str]) -> dict[str, float]:
    times = {step: [s.setup_ms[step] for s in series.sessions if step in s.setup_ms] for step in steps}
    return {step: statistics.median(own) for step, own in times.items() if own}


def _total(took: Sequence[Mapping[str, float]], steps: Sequence[str], measured: str = "") -> Entry:
    """`took` has each repo's milliseconds, by step."""
    known = [step for step in steps if all(step in own for own in took)]
    ms = statistics.geometric_mean(max(sum(own[step] for step in known), 1e-3) for own in took)
    how = (
        f"{step}, {'until a right answer' if step == measured else 'as done for this job'}" for step in known
    )
    marks = [Mark("", f"The set-up is {', and '.join(how)}.", kind="method")]
    if untimed := [step for step in steps if step not in known]:
        marks.append(Mark(f"without {', '.join(untimed)}", kind="unknown"))
    return Entry("value", formats.rough(ms, "ms"), ms).marked(*marks)
