"""The commands that read a spec and measure nothing."""

import gc
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from runner.cli.flags import plan_flags
from runner.cli.output import count, duration, printable, say
from runner.errors import UsageError

if TYPE_CHECKING:
    from runner.plan.preview import PlannedCell
    from runner.spec.case import CaseNote

_STATUS_WORDS = {"run": "to run", "na": "n/a", "pending": "pending", "error": "would fail"}


@click.command()
@click.argument("spec")
def validate(spec: str) -> None:
    """Report every fault of a spec, as FILE:LINE:COL: message."""
    gc.disable()  # Loading makes many objects and no garbage, and the process ends with it.
    from runner.load.leaks import leaks
    from runner.load.loader import load_spec
    from runner.load.shadowing import notes
    from runner.plan.withheld import without_case_files

    loaded = load_spec(spec)
    for warning in (*notes(loaded), *leaks(loaded)):
        say(str(warning))
    scenarios = without_case_files(loaded).scenarios
    asked = (scenarios[name] for entry in loaded.matrix for name in entry.scenarios)
    _warn(note for scenario in asked for note in scenario.case_notes)
    print(printable(f"{spec}: valid, {count(len(list(loaded.cells())), 'cell')}"))
    gc.freeze()


@click.command()
@click.argument("spec")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list of cells.")
@plan_flags
def plan(spec: str, as_json: bool, **flags: Any) -> None:
    """List every cell, with its commands or its n/a reason, and estimate the time."""
    from runner.api.options import load_plan
    from runner.execute.forecast.from_earlier_runs import with_times
    from runner.plan.preview import preview
    from runner.provision.cache import Cache

    statuses: Counter[str] = Counter()
    paid: list[PlannedCell] = []
    seconds: list[float] = []
    builds: list[int] = []
    notes: list[CaseNote] = []

    def counted() -> Iterator["PlannedCell"]:
        cache = Cache.default()
        for cell in with_times(selected, preview(selected, cache), cache):
            statuses[cell.status] += 1
            notes.extend(cell.notes)
            if cell.estimated_seconds is not None:
                seconds.append(cell.estimated_seconds)
            if cell.commits:
                builds.append(cell.builds)
            if cell.max_cost_usd is not None:
                paid.append(cell)
            yield cell

    selected = load_plan(spec, flags)
    sys.stdout.writelines(_as_json(counted()) if as_json else map(_as_text, counted()))
    sys.stdout.flush()
    _warn(notes)
    kinds = ", ".join(
        f"{statuses[status]:,} {words}" for status, words in _STATUS_WORDS.items() if statuses[status]
    )
    say(f"{count(statuses.total(), 'cell')}: {kinds}.")
    if builds:
        say(
            f"Cases with commits of their own make {count(sum(builds), 'build')} in {count(len(builds), 'cell')}."
        )
    if to_measure := statuses["run"] + statuses["pending"]:
        say(_time_line(seconds, to_measure))
    if paid:
        print(_cost_line(paid, selected.flags.max_spend), file=sys.stderr if as_json else sys.stdout)


@click.command()
@click.argument("spec")
@plan_flags
def cases(spec: str, **flags: Any) -> None:
    """Print one scenario's cases and answers as a case file."""
    from runner.api.options import load_plan
    from runner.cli.progress import show_progress
    from runner.execute.prepare.answer_keys import resolved_cases
    from runner.provision.cache import Cache
    from runner.report.exports.case_file import to_case_file

    selected = load_plan(spec, flags)
    asking = dict.fromkeys(group.scenario.name for group in selected.groups if group.scenario.has_cases)
    if len(asking) != 1:
        advice = f"choose one with --scenario: {', '.join(asking)}" if asking else "these scenarios have none"
        raise UsageError(f"a case file holds the cases of one scenario; {advice}")
    groups = tuple(group for group in selected.groups if group.scenario.has_cases)
    with show_progress() as progress:
        found = list(resolved_cases(replace(selected, groups=groups), Cache.default(), progress))
    sys.stdout.writelines(to_case_file(repo, each) for repo, each, _ in found)
    sys.stdout.flush()
    _warn(note for _, _, notes in found for note in notes)


@click.command()
@click.argument("spec", default="builtin:backends.yaml")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list of backends, variants included.")
def backends(spec: str, as_json: bool) -> None:
    """List the shipped tools, or a spec's, with their tasks."""
    from runner.load.loader import load_spec
    from runner.report.catalogue import entries, listing

    found = entries(load_spec(spec))
    if as_json:
        print(json.dumps([vars(entry) for entry in found], indent=2))
    else:
        print(printable("\n\n".join(listing(found)) or f"{spec} defines no tool."))


def _warn(notes: Iterable["CaseNote"]) -> None:
    for note in dict.fromkeys(notes):
        say(f"{note.place}: warning: {_in_words(note)}")


def _in_words(note: "CaseNote") -> str:
    from runner.report.remarks import case_note

    return case_note(vars(note))


def _time_line(seconds: Sequence[float], cells: int) -> str:
    if not seconds:
        return "No time is estimated, as no earlier run with this cache timed these cells."
    known = f"Earlier runs suggest about {duration(sum(seconds))} of measuring"
    if rest := cells - len(seconds):
        known += f" for {len(seconds):,} of the {cells:,} cells. They say nothing of the other {rest:,}"
    return f"{known}. Fetches, installs and answer keys are not counted."


def _cost_line(lanes: Sequence["PlannedCell"], cap: float | None) -> str:
    most = sum(cell.max_cost_usd or 0 for cell in lanes)
    stop = f"--max-spend stops it at ${cap:,.2f}" if cap else "Without --max-spend, nothing is spent"
    if all(cell.cases or cell.status != "pending" for cell in lanes):
        cost = f"the most that this can cost is ${most:,.2f}"
    else:
        each = sum(cell.max_case_cost_usd or 0 for cell in lanes if cell.status == "pending")
        known = f"${most:,.2f} for the known cases, and " if most else ""
        cost = f"the most that this can cost is {known}${each:,.2f} for one case in every pending cell"
    return f"With every agent run at its budget, {cost}, plus any judge. {stop}. Each cap holds to within one request."


def _as_json(cells: Iterable["PlannedCell"]) -> Iterator[str]:
    for number, cell in enumerate(cells):
        notes = [{"kind": note.kind, "count": note.count, "text": _in_words(note)} for note in cell.notes]
        yield (",\n" if number else "[\n") + json.dumps(
            {**vars(cell), "steps": [vars(step) for step in cell.steps], "notes": notes}
        )
    yield "\n]\n"


def _as_text(cell: "PlannedCell") -> str:
    title = f"{cell.scenario} / {cell.repo} / {cell.backend}"
    lines = [title if cell.status == "run" else f"{title}: {_STATUS_WORDS[cell.status]} ({cell.reason})"]
    if cell.commits:
        lines.append(f"  its cases name {count(cell.commits, 'commit')}: {count(cell.builds, 'build')}")
    for step in cell.steps:
        case = f" [{step.case}]" if step.case else ""
        lines.append(f"  {step.stage:<11}  {step.step}{case}{': ' + step.command if step.command else ''}")
    if cell.status != "na":
        lines += (f"  {'measure':<11}  {task}: n/a ({reason})" for task, reason in cell.na_tasks.items())
    return printable("\n".join(line.replace("\n", "\n" + " " * 15) for line in lines)) + "\n"
