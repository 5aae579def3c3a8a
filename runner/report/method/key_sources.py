"""Where each scenario's cases and expected answers come from, in words."""

from collections import Counter
from collections.abc import Iterator

from runner.report.method.in_use import InUse
from runner.spec.case import Generator
from runner.spec.change import CHANGE_STEPS
from runner.spec.scenario import Scenario
from runner.spec.uses import asks_absent
from runner.tables import formats

_PICKS = {"spread": "sampled across the repo's files", "first": "first by name", "most-used": "the most used"}
_BY_LINE = {"definitions": "use", "uses": "declaration", "callers": "function"}


def key_sources(in_use: InUse) -> Iterator[str]:
    for scenario in in_use.scenarios:
        parts = list(_sources(scenario, in_use))
        yield f"{scenario.name}: {formats.sentences(*parts) or 'It has no cases and no key.'}"


def _sources(scenario: Scenario, in_use: InUse) -> Iterator[str]:
    repos = (None, *in_use.repos_of(scenario))
    written = Counter(
        "a stated answer" if case.expect or case.task_expects else "no stated answer"
        for case in scenario.cases
        if case.repo in repos
    )
    files = formats.listing(case.place.file for case in scenario.cases if case.repo in repos)
    if written:
        yield f"Cases from {files}: {'; '.join(f'{n:,} with {answers}' for answers, n in written.items())}"
    for source in (each for each in scenario.case_files if each.repo in repos):
        yield f"Cases and answers from {source.file}, in the repo {source.in_repo or 'that is asked'}"
    yield from (_generated(source) for source in scenario.generators if source.repo in repos)
    backends = in_use.backends_of(scenario)
    for step in scenario.measure + scenario.verify:
        if not any(backend.action(step.name) for backend in backends):
            continue
        if any("touch.symbol" in value.source for value in step.inputs.values()):
            yield f"{step.name} must name the file that touch changed"
        elif asks_absent(step):
            yield f"{step.name} must not name that file when it is asked for a name that is nowhere"
        elif scan := in_use.spec.tasks[step.name].scan:
            files = f"every file in which a plain scan finds its {scan.input}"
            yield f"Unless a case says otherwise, {step.name} must name {files}"


def _generated(source: Generator) -> str:
    if source.kind == "changes":
        steps = ", ".join(source.steps or CHANGE_STEPS)
        return f"One case for each of these changes to a declaration that bench-run adds: {steps}"
    if source.kind == "queries":
        return f"Strings drawn from the repo's own words, up to {source.count} of each kind"
    if source.kind == "history":
        return (
            f"The subjects of at most {source.count:,} commits. Each asks for the functions that it changed"
        )
    if source.kind == "docstrings":
        return f"The documentation of at most {source.count:,} functions. Each asks for its function"
    if source.kind in _BY_LINE:
        key = f"the first of {', '.join(source.indexers) or 'no indexers'} that applies to the repo"
        asked = formats.count(source.count, _BY_LINE[source.kind])
        return f"At most {asked}, of unique and shared names in turn. Answers come from {key}"
    census = "a tree-sitter census of the repo"
    if source.indexers:
        census = f"the first of {', '.join(source.indexers)} that applies to the repo, or else {census}"
    pinned = "".join(f"; on {repo}, {', '.join(names)} instead" for repo, names in source.names.items())
    return f"At most {formats.count(source.count, 'symbol')}, {_PICKS[source.pick]}{pinned}. Answers come from {census}"
