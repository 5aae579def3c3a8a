"""Sets a recorded sample beside the same question, asked again."""

from collections.abc import Iterator
from dataclasses import dataclass

from runner.errors import UsageError
from runner.store.reader import Results
from runner.store.records import Cell, Sample


@dataclass(frozen=True)
class Answer:
    """As a record gives it, so that a folder's and a record's compare alike."""

    cell: Cell
    sample: Sample


def recorded(results: Results, seq: int) -> Answer:
    names = [
        name for name in results.rows_at(("scenario", "repo", "backend"), [seq]) if name in results.cells
    ]
    samples = (each for name in names for each in results.samples(name) if each.seq == seq)
    if (sample := next(samples, None)) is None:
        raise UsageError(f'{results.folder}: has no sample {seq}; "bench-run export" gives each one\'s "seq"')
    cell = results.cells[names[0]]
    if results.spec_of(cell).backends[cell.backend].lane:
        raise UsageError(f"sample {seq} is an agent's run, which no repeat would match; run its lane again")
    return Answer(cell, sample)


def repeated(results: Results, old: Answer) -> Answer:
    """A tool may answer a repeat in another way, so the question's first reply is set against a first one."""
    cell, wanted = results.cells[old.cell.name], old.sample
    asked = [
        each for each in results.samples(cell.name) if (each.task, each.case) == (wanted.task, wanted.case)
    ]
    if not asked:
        reason = cell.na_tasks.get(wanted.task) or cell.reason or "the spec no longer measures this task"
        advice = "A copy of your own can be given with --repo N=PATH or --program NAME=PATH."
        raise UsageError(f"{cell.label}: could not be asked again: {reason}\n{advice}")
    return Answer(cell, next((each for each in asked if each.first == wanted.first), asked[-1]))


def is_same(old: Answer, new: Answer) -> bool:
    return (old.sample.reply, old.sample.status) == (new.sample.reply, new.sample.status)


def names_the_same(old: Answer, new: Answer) -> bool:
    """In any order."""

    def named(sample: Sample) -> object:
        return set(sample.paths or ()), {
            (each.path, each.first, each.last) for each in sample.locations or ()
        }

    return named(old.sample) == named(new.sample)


def _inputs(answer: Answer) -> list[object]:
    return [case.inputs for case in answer.cell.cases if case.id == answer.sample.case]


def other_circumstances(then: Answer, now: Answer) -> Iterator[str]:
    old, new = then.cell, now.cell
    if _inputs(then) != _inputs(now):
        yield "The case of this name now asks another question."
    if old.versions != new.versions:
        yield f"The tool was {', '.join(old.versions)}, and is now {', '.join(new.versions)}."
    elif old.packages != new.packages:
        yield "The tool's install resolved to other packages."
    if old.repo_facts and new.repo_facts and old.repo_facts.digest != new.repo_facts.digest:
        yield "The repo's files are not those that were measured."
    if old.definition != new.definition:
        yield "The spec now defines this cell in another way."
