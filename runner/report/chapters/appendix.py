"""What every report states, whatever its layout: what went wrong, what was measured, and on what."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from runner.report.remarks import in_words
from runner.results.digest import stamp
from runner.results.samples import Samples
from runner.results.selection import whole
from runner.store.reader import Results
from runner.store.records import CellName, Run
from runner.tables import formats, states
from runner.tables.model import Chapter, Column, Entry, Grid, Row

_MOST_LISTED = 20


def appendix(samples: Samples, body: Sequence[Chapter]) -> Iterator[Chapter]:
    results = samples.results
    digest = stamp(results)
    chapters = (
        Chapter("How to read the tables", points=_meanings(body)),
        Chapter("Failures", points=tuple(_failures(samples))),
        Chapter("Not measured", points=(*_not_applicable(samples), *_left_out(results))),
        Chapter("Remarks", points=(*_cell_warnings(results), *_not_interleaved(samples))),
        Chapter("Scenarios", points=tuple(_scenarios(samples))),
        Chapter("Backends", grids=_grid("backend", ("version", "transport"), _backends(samples))),
        Chapter("Repos", grids=_grid("repo", ("source", "files", "size"), _repos(results))),
        Chapter("Machine and command", points=(*_runs(results), digest)),
    )
    return (chapter for chapter in chapters if chapter.points or chapter.grids)


def _meanings(body: Sequence[Chapter]) -> tuple[str, ...]:
    rows = (row for chapter in body for grid in chapter.grids for row in grid.rows)
    marks = (mark for row in rows for entry in row.entries for mark in entry.marks)
    return tuple(dict.fromkeys(mark.meaning for mark in marks if mark.meaning))


def _grid(dimension: str, headings: Sequence[str], lines: Iterable[tuple[str, ...]]) -> tuple[Grid, ...]:
    rows = tuple(
        Row(line[:1], tuple(Entry("value", text) for text in line[1:])) for line in dict.fromkeys(lines)
    )
    return (Grid("", (dimension,), tuple(map(Column, headings)), rows),) if rows else ()


def _grouped(remarks: Iterable[tuple[CellName, str]]) -> Iterator[str]:
    """Each backend's remark once, with the repos and scenarios that it holds for."""
    scenarios: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (scenario, repo, backend), text in dict.fromkeys(remarks):
        scenarios[backend, text, repo].append(scenario)
    repos: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (backend, text, repo), names in scenarios.items():
        repos[backend, text, formats.listing(names, _MOST_LISTED)].append(repo)
    for (backend, text, listed), names in repos.items():
        yield f"{backend} on {formats.listing(names, _MOST_LISTED)} ({listed}): {formats.sentence(text)}"


def _failures(samples: Samples) -> Iterator[str]:
    cells = samples.results.cells
    causes = {name: cell.reason for name, cell in cells.items() if cell.state == "failed" and cell.reason}
    remarks = list(causes.items())
    for series in samples.series:
        cause = states.failure(samples, whole(series)) if whole(series).was_run else None
        if cause and cause not in causes.get(series.cell.name, ""):
            remarks.append((series.cell.name, f"{series.task}: {cause}"))
    return _grouped(remarks)


def _not_applicable(samples: Samples) -> Iterator[str]:
    return _grouped(
        (
            series.cell.name,
            f"{'' if series.cell.state == 'na' else f'{series.task} is '}n/a: {series.na_reason}",
        )
        for series in samples.series
        if series.na_reason
    )


def _left_out(results: Results) -> Iterator[str]:
    hidden = sorted(results.hidden_cells())
    unrun = [name for name in results.spec.cells() if name not in results.cells]
    for names, words in (
        (unrun, "in the spec but not run"),
        (hidden, "stored but hidden, as the spec no longer has them or has changed them"),
    ):
        if names:
            listed = formats.listing(
                (f"{backend} on {repo}, {name}" for name, repo, backend in names), 5, "; "
            )
            yield f"Cells {words} ({len(names):,}): {listed}."


def _cell_warnings(results: Results) -> Iterator[str]:
    return _grouped((name, in_words(each)) for name, cell in results.cells.items() for each in cell.remarks)


def _not_interleaved(samples: Samples) -> Iterator[str]:
    groups: dict[tuple[str, str], dict[CellName, frozenset[str]]] = defaultdict(dict)
    for series in samples.series:
        if series.sessions and series.cell.state != "running":
            groups[series.cell.name[:2]][series.cell.name] = frozenset(s.batch for s in series.sessions)
    remarks = []
    for batches in groups.values():
        usual = Counter(batches.values()).most_common(1)[0][0]
        rest = formats.listing(name[2] for name, own in batches.items() if own == usual)
        for name, own in batches.items():
            if not own <= usual:
                extent = "only partly" if own & usual else "not"
                remarks.append(
                    (name, f"{extent} interleaved with {rest}, so drift of the machine may favour either")
                )
    return _grouped(remarks)


def _scenarios(samples: Samples) -> Iterator[str]:
    cells = defaultdict(list)
    for cell in samples.results.cells.values():
        cells[cell.scenario].append(cell)
    for name, own in cells.items():
        scenario = samples.results.spec.scenarios[name]
        runs = max(cell.runs for cell in own) or scenario.runs
        sessions = max(cell.sessions for cell in own) or scenario.sessions
        has_warmups = any(not samples.results.spec.backends[cell.backend].lane for cell in own)
        repeats = (
            f"{formats.count(scenario.warmup * has_warmups, 'warm-up')} and {formats.count(runs, 'run')}"
        )
        parts = [scenario.about, f"{repeats}, in {formats.count(sessions, 'session')}"]
        cases = {(cell.repo, case.id): case for cell in own for case in cell.cases}.values()
        keys = Counter(case.key or "the spec" for case in cases if case.expect or case.task_expects)
        if keys:
            sources = (f"{key} ({formats.count(number, 'case')})" for key, number in keys.items())
            parts.append(f"Answer keys: {'; '.join(sources)}")
        if agent := scenario.agent:
            caps = f"{formats.count(agent.max_turns, 'request')}, {formats.write(agent.budget_usd, 'usd')}"
            parts.append(f"An agent's run may take {caps} and {scenario.timeout:g} s")
        if scenario.verify:
            parts.append(f"Each sample is checked by {', '.join(step.name for step in scenario.verify)}")
        yield f"{name}: {formats.sentences(*parts)}"


def _backends(samples: Samples) -> Iterator[tuple[str, ...]]:
    versions: dict[str, list[str]] = defaultdict(list)
    transports: dict[str, list[str]] = defaultdict(list)
    for series in samples.series:
        cell = series.cell
        if cell.version:
            versions[cell.backend] += cell.versions
        if series.transport:
            name = formats.TRANSPORTS[series.transport]
            protocols = [s.protocol for s in series.sessions if s.protocol and series.transport != "command"]
            transports[cell.backend] += [f"{name} ({protocol})" for protocol in protocols] or [name]
    for backend, known in versions.items():
        used = dict.fromkeys(transports[backend])
        fullest = [name for name in used if not any(other.startswith(f"{name} (") for other in used)]
        yield backend, ", ".join(dict.fromkeys(known)), ", ".join(fullest) or "none used"


def _repos(results: Results) -> Iterator[tuple[str, ...]]:
    for cell in results.cells.values():
        if facts := cell.repo_facts:
            commit = f" at {facts.commit}" if facts.commit and facts.commit not in facts.source else ""
            source = f"{facts.source}{commit}{', with local changes' if facts.dirty else ''}"
            yield cell.repo, source, f"{facts.files:,}", formats.write(facts.bytes, "bytes")


def _runs(results: Results) -> Iterator[str]:
    used = {cell.run for cell in results.cells.values()}
    runs = [run for number, run in sorted(results.runs.items()) if number in used or not used]
    if len({run.machine.id for run in runs}) > 1:
        yield "These results come from several machines. Times from different machines cannot be compared."
    # On a cluster, each group is a run of its own.
    alike: dict[tuple[str, tuple[str, ...], str], list[Run]] = defaultdict(list)
    for run in runs:
        alike[run.machine.id, run.command, run.runner_version].append(run)
    yield from map(_run, alike.values())
    if spent := sum(run.spent_usd for run in results.runs.values()):
        total = formats.write(spent, "usd")
        yield f"Estimated spend on models in this folder, with errors, judges and replaced runs: {total}."


def _run(alike: Sequence[Run]) -> str:
    run, machine = alike[-1], alike[-1].machine
    when = run.started if len(alike) == 1 else f"{len(alike)} runs, {alike[0].started} to {run.started}"
    whose = "Floors" if len(alike) == 1 else "The last run's floors"
    floors = "; ".join(
        f"{formats.TRANSPORTS.get(transport, transport)} {formats.write(floor.median_ms, 'ms')}"
        f" (noise {formats.write(floor.noise, 'percent')})"
        for transport, floor in run.floors.items()
    )
    return (
        f"{when}: {shlex.join(run.command)} (bench-run {run.runner_version}, Python {machine.python})"
        f" on {machine.cpu}, {formats.count(machine.cores, 'core')},"
        f" {formats.write(machine.memory_bytes, 'bytes')}, {machine.system}."
        + (f" {whose}, the time of a tool that does nothing: {floors}." if floors else "")
    )
