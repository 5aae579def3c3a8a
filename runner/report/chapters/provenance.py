"""What was measured, on what, and by which command. Every fact is taken from the cells and their own runs."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from runner.plan.matrix import warmups_in_a_look
from runner.report import cell_lists
from runner.report.method.as_measured import other_commits, own_programs
from runner.results.samples import Samples, Series
from runner.results.selection import whole
from runner.spec.backend import FetchedModel, Transport
from runner.store.reader import Results
from runner.store.records import Cell, CellName, Floor, Run
from runner.tables import formats
from runner.tables.model import Grid


def scenarios(samples: Samples) -> Iterator[str]:
    by_scenario: dict[str, list[Series]] = defaultdict(list)
    for series in samples.series:
        by_scenario[series.cell.scenario].append(series)
    for name, every in by_scenario.items():
        scenario = samples.results.spec.scenarios[name]
        run = [series for series in every if not series.na_reason and not series.backend.blind]
        parts = [scenario.about, *cell_lists.variants(_repeats(samples, run)), *_answer_keys(every)]
        parts += cell_lists.variants(_agent_caps(run))
        if checks := ", ".join(dict.fromkeys(step.name for step in scenario.verify)):
            parts.append(f"Samples are checked by whichever of these a backend does: {checks}")
        yield f"{name}: {formats.sentences(*parts) or 'No backend did it.'}"


def _repeats(samples: Samples, every: Sequence[Series]) -> Iterator[tuple[CellName, str]]:
    for series in every:
        cell, rows = series.cell, whole(series).rows
        if cell.in_looks:
            yield from [(cell.name, _in_looks(series))] if series.sessions else ()
            continue
        runs = cell.runs or series.scenario.runs
        if cell.state == "done":  # A slow backend is given fewer, and paid runs outlive a lower --runs.
            runs = int(samples.columns["run"][rows[~samples.columns["warmup"][rows]]].max(initial=0)) or runs
        warmups = formats.count(0 if series.backend.lane else series.scenario.warmup, "warm-up")
        sessions = formats.count(cell.sessions or series.scenario.sessions, "session")
        yield cell.name, f"{warmups} and {formats.count(runs, 'run')}, in {sessions}"


def _in_looks(series: Series) -> str:
    """The first session has one run."""
    warmups = formats.count(warmups_in_a_look(series.scenario), "warm-up")
    runs = f"1 to {series.cell.runs:,} runs" if series.cell.runs > 1 else "1 run"
    return f"{warmups} and {runs}, in {formats.count(len(series.sessions), 'session')} chosen by the budget"


def _answer_keys(every: Sequence[Series]) -> Iterator[str]:
    cells = {series.cell.name: series.cell for series in every}.values()
    cases = {(cell.repo, case.id): case for cell in cells for case in cell.cases}.values()
    keys = Counter((case.key or "the spec") if case.expect or case.task_expects else "" for case in cases)
    if sources := [f"{key} ({formats.count(number, 'case')})" for key, number in keys.items() if key]:
        yield f"Answer keys: {'; '.join(sources)}"
        if keys[""]:
            yield f"No expected answer: {formats.count(keys[''], 'case')}"


def _agent_caps(every: Sequence[Series]) -> Iterator[tuple[CellName, str]]:
    for series in every:
        if series.backend.lane and (agent := series.scenario.agent):
            caps = f"{formats.count(agent.max_turns, 'request')}, {formats.write(agent.budget_usd, 'usd')}"
            yield series.cell.name, f"An agent's run may take {caps} and {series.scenario.timeout:g} s"


def backends(samples: Samples) -> tuple[Grid, ...]:
    results = samples.results
    cells = [cell for cell in results.cells.values() if cell.version]
    protocols: dict[str, dict[Transport, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for series in samples.series:
        if series.transport:
            known = (
                each.protocol for each in series.sessions if each.protocol and series.transport != "command"
            )
            protocols[series.cell.backend][series.transport].update(dict.fromkeys(known))
    lines = {
        cell.name: (
            cell.backend,
            ", ".join(cell.versions),
            _transports(protocols[cell.backend]),
            f"{len(cell.packages):,}" if cell.packages else "",
            _model(cell.model) if cell.model else "",
            ", ".join(own_programs(results, cell)),
        )
        for cell in cells
        if not results.spec.backends[cell.backend].blind
    }
    listed = ["report.html lists the packages that each install resolved to."]
    headings = ("backend", "version", "transport", "packages", "model", "the user's own copy of")
    return cell_lists.grid(headings, lines.items(), listed if any(cell.packages for cell in cells) else ())


def _model(model: FetchedModel) -> str:
    return f"{model.name} at {model.revision[:12]} ({formats.write(model.bytes, 'bytes')})"


def _transports(protocols: Mapping[Transport, Iterable[str]]) -> str:
    named = ((formats.TRANSPORTS[transport], ", ".join(known)) for transport, known in protocols.items())
    return ", ".join(f"{name} ({known})" if known else name for name, known in named) or "none used"


def packages(results: Results) -> tuple[Grid, ...]:
    lines = {
        name: (cell.backend, ", ".join(cell.packages))
        for name, cell in results.cells.items()
        if cell.packages
    }
    return cell_lists.grid(("backend", "packages"), lines.items())


def repos(results: Results) -> tuple[Grid, ...]:
    lines = {name: _repo(cell) for name, cell in results.cells.items() if cell.repo_facts}
    return cell_lists.grid(("repo", "source", "files", "size", "digest"), lines.items())


def _repo(cell: Cell) -> tuple[str, ...]:
    facts = cell.repo_facts
    assert facts
    commit = f" at {facts.commit}" if facts.commit and facts.commit not in facts.source else ""
    source = f"{facts.source}{commit}{', with local changes' if facts.dirty else ''}{other_commits(cell)}"
    return cell.repo, source, f"{facts.files:,}", formats.write(facts.bytes, "bytes"), facts.digest[:12]


def commands(results: Results) -> Iterator[str]:
    # An interrupted cell has samples of several runs.
    measured: dict[int, dict[CellName, None]] = defaultdict(dict)
    sampled = results.distinct("run_id")
    for name, cell in results.cells.items():
        for number in sampled.get(name, [cell.run]):
            measured[number][name] = None
    runs = [run for number, run in sorted(results.runs.items()) if number in measured or not measured]
    if len({run.machine.id for run in runs}) > 1:
        yield "These results come from several machines. Times from different machines cannot be compared."
    # On a cluster, each group is a run of its own.
    alike: dict[object, list[Run]] = defaultdict(list)
    for run in runs:
        alike[run.machine.id, run.command, runner_version(run)].append(run)
    for same in alike.values():
        cells = cell_lists.in_words(name for run in same for name in measured[run.id])
        yield _command(same) + (f" Its cells: {cells}." if len(alike) > 1 and cells else "")
    if spent := sum(run.spent_usd for run in results.runs.values()):
        total = formats.write(spent, "usd")
        yield f"Estimated spend on models in this folder, with errors, judges and replaced runs: {total}."


def runner_version(run: Run) -> str:
    return f"{run.runner_version} at {run.runner_commit}" if run.runner_commit else run.runner_version


def _command(alike: Sequence[Run]) -> str:
    run, machine = alike[-1], alike[-1].machine
    when = run.started if len(alike) == 1 else f"{len(alike)} runs, {alike[0].started} to {run.started}"
    node = f", Node.js {machine.node}" if machine.node else ""
    whose = "Floors" if len(alike) == 1 else "The last run's floors"
    floors = "; ".join(
        f"{formats.TRANSPORTS.get(transport, transport)} {formats.write(floor.median_ms, 'ms')}"
        f" ({_spread(floor)})"
        for transport, floor in run.floors.items()
    )
    return (
        f"{when}: {shlex.join(run.command)} (bench-run {runner_version(run)}, Python {machine.python}{node})"
        f" on {machine.cpu}, {formats.count(machine.cores, 'core')},"
        f" {formats.write(machine.memory_bytes, 'bytes')}, {machine.system}."
        + (f" {whose}, the time of a tool that does nothing: {floors}." if floors else "")
    )


def _spread(floor: Floor) -> str:
    if floor.low_ms is None or floor.high_ms is None:
        return f"noise {formats.write(floor.noise, 'percent')}"
    return formats.interval(floor.low_ms, floor.high_ms, floor.median_ms, "ms").text
