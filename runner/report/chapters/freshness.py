"""Which tools keep up with changes to the repo, in words."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from runner.results import numbers
from runner.results.samples import Samples
from runner.results.selection import arrange
from runner.spec.layout import Value
from runner.tables import formats
from runner.tables.verdicts import TaskVerdicts

_MOST_NAMED = 30
_OPENINGS = {
    "at once": "Right at the first question after every change",
    "later": "Stale at first, but caught up with every change",
    "some": "Caught up with only some changes",
    "never": "Never caught up, within the limit",
    "unknown": "Failed, or wrong even before the change",
}


def in_words(samples: Samples, task: TaskVerdicts) -> Iterator[str]:
    """Every tool that took part in the verdict, by how well it kept up, and then by its time."""
    if not samples.results.spec.scenarios[task.scenario].changes_repo:
        return
    times, slices = task.time.figures, arrange(samples.series, task.where, ("backend",))
    groups = defaultdict(list)
    for name in sorted(task.standings, key=lambda name: times.get(name, np.inf)):
        standing = task.standings[name]
        stale = numbers.figures(samples, slices[name,], Value("stale"))
        if standing.share == 1:
            groups["later" if stale.any() else "at once"].append(
                f"{name} ({formats.rough(times[name], 'ms')})"
            )
        elif standing.right:
            groups["some"].append(f"{name} ({round(standing.right, 1):g} of {standing.asked})")
        else:
            groups["never" if len(stale) else "unknown"].append(name)
    for kind, opening in _OPENINGS.items():
        if groups[kind]:
            yield f"{opening}: {formats.listing(groups[kind], _MOST_NAMED)}."
