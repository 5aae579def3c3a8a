"""What the summary says of several callers at once. It gives figures, and names no winner."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from runner.report.document import Finding
from runner.results.samples import Samples, Series
from runner.results.selection import answers, whole
from runner.spec.layout import Value
from runner.tables import formats
from runner.tables.entries.callers import under_load
from runner.tables.entries.facts import cores


def findings(samples: Samples) -> Iterator[Finding]:
    tasks: dict[str, list[Series]] = defaultdict(list)
    for series in samples.series:
        if series.scenario.in_flight and series.has_samples and not series.backend.blind:
            tasks[series.task].append(series)
    for task, every in tasks.items():
        most = max(series.scenario.in_flight or 0 for series in every)
        loaded = [series for series in every if series.scenario.in_flight == most]
        title = samples.results.spec.tasks[task].title or task
        machines = " or ".join(formats.count(number, "core") for number in cores(samples, loaded))
        if said := (*_busiest(samples, loaded), *_losses(every, loaded)):
            yield Finding(f"{title}, with {most} in flight on {machines}", said)


def _busiest(samples: Samples, loaded: Sequence[Series]) -> Iterator[str]:
    rates = {series: under_load(samples, [whole(series)], Value("throughput"))[0] for series in loaded}
    best: dict[str, str] = {}
    for series in sorted(rates, key=lambda series: -(rates[series].value or 0)):
        right, graded = answers([whole(series)])
        if right:
            words = f"{series.cell.backend} on {series.cell.repo} ({rates[series].text}; {right} of {graded} right)"
            best.setdefault(series.cell.repo, words)
    if best:
        yield f"Most right answers a second, by the figures alone: {formats.listing(best.values(), separator='; ')}."


def _losses(every: Sequence[Series], loaded: Sequence[Series]) -> Iterator[str]:
    """Against the same backend's answers to the same cases, from one caller."""

    def asked(series: Series) -> object:
        return series.cell.repo, series.cell.backend, tuple(whole(series).ids)

    alone = {asked(series): answers([whole(series)]) for series in every if series.scenario.in_flight == 1}
    pairs = [
        (series, alone[asked(series)][0], answers([whole(series)])[0])
        for series in loaded
        if series.scenario.in_flight != 1 and alone.get(asked(series), (0, 0))[1]
    ]
    if lost := [
        f"{series.cell.backend} on {series.cell.repo} ({now}, from {before})"
        for series, before, now in pairs
        if now < before
    ]:
        yield f"Fewer right answers than from one caller: {formats.listing(lost, separator='; ')}."
    elif pairs:
        yield "No tool gave fewer right answers than from one caller."
