"""The cases that a scenario asks on one repo, from every source, each with its expectation."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from runner.errors import CellError
from runner.load.case_sources import load_cases
from runner.load.check_inputs import check_cases, duplicate_ids, needed_inputs
from runner.plan.applicability import rule_reason
from runner.plan.case_commits import with_full_commits, with_patch_answers
from runner.plan.changes import change_cases
from runner.plan.checkouts import Checkouts, by_checkout
from runner.plan.corpus import Corpus
from runner.plan.matrix import Group, Plan
from runner.spec.backend import Backend
from runner.spec.benchmark import Spec
from runner.spec.case import Case, CaseNote, Generator
from runner.spec.scenario import Task
from runner.spec.text import SpecError

SCANNED = "a plain scan of the repo"


class CaseBook:
    """`corpus` gives a repo by name; `index` gives the SCIP index that an indexer makes of one, or None."""

    def __init__(
        self, plan: Plan, corpus: Callable[[str], Corpus], index: Callable[[Backend, Corpus], Path | None]
    ) -> None:
        self._spec = plan.spec
        self._only = plan.flags.cases
        self._corpus = corpus
        self._index = index
        self._generated: dict[tuple[str, str], tuple[Case, ...]] = {}
        self._notes: dict[str, list[CaseNote]] = {}

    def notes(self, group: Group) -> tuple[CaseNote, ...]:
        """Those of a file inside a repo are known once its cases have been asked for."""
        notes = (*group.scenario.case_notes, *self._notes.get(str(group), ()))
        return tuple(note for note in notes if note.repo in (None, group.repo.name))

    def cases(self, group: Group) -> tuple[Case, ...]:
        repo = group.repo.name
        scenario = group.scenario.on(repo)
        cases = list(scenario.cases)
        written = len(cases)
        notes = self._notes[str(group)] = []
        try:
            for source in scenario.case_files:
                root = self._corpus(source.in_repo or repo).snapshot.source
                placed = replace(source, qrels=source.qrels and str(root / source.qrels))
                read = load_cases(self._spec, scenario, placed, root / source.file, notes)
                cases += (replace(case, quotes_repo=True) for case in read if case.repo in (None, repo))
            if scenario.case_files:
                needs = needed_inputs(self._spec, scenario, (backend.name for backend in group.backends))
                if faults := [*check_cases(cases[written:], needs), *duplicate_ids(cases)]:
                    raise SpecError(faults)
        except SpecError as error:
            raise CellError(str(error)) from None
        for generator in scenario.generators:
            taken = {case.id for case in cases}
            cases += (case for case in self._generate(generator, group) if case.id not in taken)
        chosen = [case for case in cases if not self._only or case.id in self._only]
        if any(case.repo_commit for case in chosen):
            chosen = with_full_commits(chosen, cases, self._corpus(repo), notes)
        if any(case.patch for case in chosen):
            chosen = with_patch_answers(chosen, self._corpus(repo), notes)
        return tuple(chosen)

    def with_scanned_answers(self, group: Group, cases: Sequence[Case]) -> tuple[Case, ...]:
        """Gives each case that lacks an expectation the one that its task's `scan` finds."""
        tasks = [self._spec.tasks[step.name] for step in group.scenario.measure + group.scenario.verify]
        if not cases or not any(task.scan for task in tasks):
            return tuple(cases)
        answered: dict[str, Case] = {}
        with Checkouts(self._corpus(group.repo.name)) as checkouts:
            for checkout, own in by_checkout(cases).items():
                scanned = self._scanned(tasks, own, partial(checkouts.corpus, checkout))
                answered |= {case.id: case for case in scanned}
        return tuple(answered[case.id] for case in cases)

    def _scanned(
        self, tasks: Sequence[Task], cases: Sequence[Case], corpus: Callable[[], Corpus]
    ) -> tuple[Case, ...]:
        wanted = [
            (number, task, str(case.inputs[task.scan.input]))
            for task in tasks
            for number, case in enumerate(cases)
            if task.scan and task.scan.input in case.inputs and case.expectation(task.name) is None
        ]
        if not wanted:
            return tuple(cases)
        from runner.cases.keys.scan import Decoys, scan_files

        snapshot = corpus().snapshot
        found = scan_files(snapshot.root, snapshot.files, [literal for _, _, literal in wanted])
        answered = list(cases)
        decoys = cache(lambda: Decoys(snapshot.root, snapshot.files))
        for (number, task, literal), scanned in zip(wanted, found, strict=True):
            expect = decoys().added_to(scanned, literal) if task.scan and task.scan.decoys else scanned
            case = answered[number]
            key = case.key if case.expect and case.key else SCANNED
            answered[number] = replace(case, task_expects={**case.task_expects, task.name: expect}, key=key)
        return tuple(answered)

    def _generate(self, generator: Generator, group: Group) -> tuple[Case, ...]:
        corpus = self._corpus(group.repo.name)
        indexer = indexer_for(self._spec, generator, group.scenario.name, corpus)
        key = (repr((replace(generator, place=group.repo.place), indexer and indexer.name)), group.repo.name)
        if key not in self._generated:
            snapshot, seed = corpus.snapshot, self._spec.seed
            if generator.kind == "queries":
                from runner.cases.generators.queries import query_cases

                cases = query_cases(generator, group.repo.name, snapshot.root, snapshot.files, seed)
            elif generator.kind == "docstrings":
                from runner.cases.generators.docstrings import docstring_cases

                cases = docstring_cases(
                    generator, group.repo.name, snapshot.root, snapshot.files, corpus.language, seed
                )
            elif generator.kind == "changes":
                cases = change_cases(generator, corpus, seed)
            elif generator.kind == "history":
                from runner.plan.history_cache import cached_history_cases

                cases = cached_history_cases(generator, corpus)
            else:
                from runner.cases.generators.lines import line_cases
                from runner.cases.generators.symbols import symbol_cases

                make = symbol_cases if generator.kind == "symbols" else line_cases
                index = self._index(indexer, corpus) if indexer else None
                cases = make(
                    generator, group.repo.name, snapshot.root, snapshot.files, corpus.language, seed, index
                )
                if indexer and index:
                    cases = tuple(replace(case, engine=indexer.engine) for case in cases)
            self._generated[key] = cases
        return self._generated[key]


def indexer_for(spec: Spec, generator: Generator, scenario: str, corpus: Corpus) -> Backend | None:
    for indexer in (spec.backends[name] for name in generator.indexers):
        if not rule_reason(spec, scenario, corpus, indexer, next(iter(indexer.tasks))):
            return indexer
    return None
