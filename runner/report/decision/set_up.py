"""What a tool costs before its first answer, and after how many questions that pays back."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from runner.results.samples import Samples, Series
from runner.results.selection import Slice, whole
from runner.spec.layout import Value
from runner.spec.scenario import Scenario
from runner.stats.estimates import log_medians
from runner.tables import formats, states
from runner.tables.model import Entry
from runner.tables.observations import observe
from runner.tables.wording import entries

_READY = Value("ready_ms")


class ColdBuilds:
    """Set-up steps are not timed, so their cost comes from a scenario that measures one in a fresh copy."""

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
        scenario, backend = asked[0].scenario, asked[0].backend
        source = self.source(scenario)
        steps = [source[1]] if source else [step.name for step in scenario.setup]
        tools = self._samples.results.spec.members(backend) or (backend,)
        if not any(tool.action(step) for tool in tools for step in steps):
            return Entry("value", "none", 0.0)
        known = self._builds[source] if source else {}
        builds = [whole(build) for each in asked if (build := known.get((each.cell.repo, backend.name)))]
        if len(builds) < len(asked):
            return entries.lacking("no_cold_build")
        return self._of(builds)

    def _of(self, builds: Sequence[Slice]) -> Entry:
        samples = self._samples
        counted = [observe(samples, build, _READY) for build in builds]
        for build, (rows, _) in zip(builds, counted, strict=True):
            if not len(rows):
                return states.absence(samples, [build]) or states.unanswered(samples, [build], build.rows)
        ms = math.exp(statistics.fmean(log_medians(times).mean() for _, times in counted))
        entry = Entry("value", formats.rough(ms, "ms"), ms).marked(*states.ungraded(builds))
        return states.resting_on(entry, samples, builds, np.concatenate([rows for rows, _ in counted]))


def pay_back(build_ms: float, saved_ms: float) -> str:
    if saved_ms <= 0:
        return "no time, as its answers are no faster"
    questions = math.ceil(build_ms / saved_ms)
    return f"after about {formats.rough(questions, 'integer')} question{'' if questions == 1 else 's'}"
