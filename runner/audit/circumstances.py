"""What differs between two runs besides their results."""

from collections.abc import Callable, Iterator, Sequence

from runner.audit.changes import Change, Side
from runner.report.chapters.provenance import runner_version
from runner.tables import formats


def differences(every: Sequence[Change]) -> Iterator[str]:
    pairs = [change.sides for change in every if change.sides]

    def differing(fact: Callable[[Side], object], subject: Callable[[Side], str]) -> str:
        return formats.listing((subject(new) for old, new in pairs if fact(old) != fact(new)), 5, "; ")

    def moves(fact: Callable[[Side], str | None], subject: Callable[[Side], str]) -> str:
        both = ((subject(new), fact(old), fact(new)) for old, new in pairs)
        return formats.listing((f"{name}{a} → {b}" for name, a, b in both if a and b and a != b), 10, "; ")

    def groups(holds: Callable[[Change], bool]) -> str:
        return formats.listing(f"{c.name[0]} on {c.name[1]}" for c in every if c.timing and holds(c))

    remarks = {
        "The machines differ, so times may differ for that reason alone": moves(_machine, lambda _: ""),
        "The repos differ, so the tools did different work": moves(_repo, lambda s: f"{s.series.cell.repo} "),
        "The cases or their expected answers differ": differing(
            lambda s: s.questions, lambda s: f"{s.series.cell.scenario} on {s.series.cell.repo}"
        ),
        "The definitions differ": differing(
            lambda s: s.series.cell.definition, lambda s: s.series.cell.label
        ),
        "Tool versions differ": moves(_version, lambda s: f"{s.series.cell.backend} "),
        "The models differ": moves(_model, lambda s: f"{s.series.cell.backend} "),
        "Not with its default model": formats.listing(_other_models(every), 10, "; "),
        "The versions of bench-run differ": moves(_runner, lambda _: ""),
        "The machine was busy, so these intervals are wider": groups(lambda change: change.was_busy),
        "Calls that do nothing took unsteady times, so these intervals are wider": groups(
            lambda change: change.was_unsteady and not change.was_busy
        ),
        "The grading rules differ, so answers may be lost or gained for that reason alone; run bench-run regrade"
        " on the older": moves(_rules, lambda _: "rules "),
    }
    return (f"{words}: {formats.sentence(listed)}" for words, listed in remarks.items() if listed)


def _machine(side: Side) -> str:
    machine = side.samples.results.runs[side.series.cell.run].machine
    return f"{machine.cpu}, {formats.count(machine.cores, 'core')}, {machine.system} ({machine.id})"


def _model(side: Side) -> str | None:
    model = side.series.cell.model
    return f"{model.name} at {model.revision[:12]}" if model else None


def _other_models(every: Sequence[Change]) -> Iterator[str]:
    for change in every:
        for run, side in (("old", change.old), ("new", change.new)):
            if side and (cell := side.series.cell).model:
                model = side.samples.results.spec_of(cell).backends[cell.backend].other_model
                if model:
                    yield f"in the {run} run, {cell.backend} had {model.name} in place of {model.default}"


def _runner(side: Side) -> str:
    return runner_version(side.samples.results.runs[side.series.cell.run])


def _rules(side: Side) -> str:
    return ", ".join(map(str, side.rules))


def _repo(side: Side) -> str | None:
    facts = side.series.cell.repo_facts
    return f"{formats.count(facts.files, 'file')}, digest {facts.digest[:12]}" if facts else None


def _version(side: Side) -> str:
    return ", ".join(side.series.cell.versions)
