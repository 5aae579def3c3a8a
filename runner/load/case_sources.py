"""Reads a scenario's case files, and notes each row or column that the scenario would pass over."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from runner.cases.files.fields import expectation_key
from runner.cases.files.reading import read_cases
from runner.load.check_inputs import needed_inputs, used_inputs
from runner.load.repo_names import with_own_repo_names
from runner.spec.benchmark import Spec
from runner.spec.case import COMMIT_INPUT, DOCS_REMOVED, Case, CaseFile, CaseNote
from runner.spec.scenario import Scenario
from runner.spec.text import Fault, SpecError

_ANSWERS = re.compile(
    r"expect.*|((right|correct|gold|golden|relevant|target)[ _-]?)?(answers?|files|paths|locations)"
    r"|gold|(ground[ _-]?)?truth",
    re.IGNORECASE,
)


def with_local_cases(spec: Spec, faults: list[Fault]) -> Spec:
    """Reads the case files that need no repo. One that cannot be read stays listed, so no more is said of it."""
    return replace(spec, scenarios={name: _read(spec, each, faults) for name, each in spec.scenarios.items()})


def _read(spec: Spec, scenario: Scenario, faults: list[Fault]) -> Scenario:
    cases, unread, paths = _with_checkouts(spec, scenario, scenario.cases), [], list(scenario.case_paths)
    notes = list(_unread_answers(spec, scenario, scenario.cases))
    for source in scenario.case_files:
        if source.in_repo or not source.file:
            unread.append(source)
            continue
        try:
            cases += load_cases(spec, scenario, source, Path(source.file), notes)
            paths += map(os.path.realpath, source.files)
        except SpecError as error:
            faults += error.faults
            unread.append(source)
    return replace(
        scenario,
        cases=tuple(cases),
        case_files=tuple(unread),
        case_notes=tuple(notes),
        case_paths=tuple(dict.fromkeys(paths)),
    )


def load_cases(
    spec: Spec, scenario: Scenario, source: CaseFile, path: Path, notes: list[CaseNote]
) -> list[Case]:
    backends = _backends(spec, scenario)
    used = used_inputs(spec, scenario, backends)
    needs = () if "id" in used else tuple(needed_inputs(spec, scenario, backends))
    read = read_cases(source, path, used, notes)
    if blank := [case.place for case in read if _is_blank(case, needs)]:
        notes.append(CaseNote.of_rows("blank-rows", blank))
    cases = [case for case in read if not _is_blank(case, needs)]
    if not cases:
        raise SpecError(
            [Fault(source.place, f'"{needs[0]}" is empty in every row of {blank[0].file}; fill it in')]
        )
    if source.fields or source.qrels or source.columns or source.relevance:  # Likely another's data set.
        cases = [replace(case, quotes_repo=True) for case in cases]
    asked = {repo: None for entry in spec.matrix if scenario.name in entry.scenarios for repo in entry.repos}
    cases = with_own_repo_names(cases, [spec.repos[name] for name in asked if name in spec.repos])
    notes += _other_repos([case for case in cases if case.repo not in (None, source.repo, *asked)], asked)
    notes += _unread_answers(spec, scenario, cases)
    return _with_checkouts(spec, scenario, cases, is_mapped=COMMIT_INPUT in source.fields)


def _with_checkouts(
    spec: Spec, scenario: Scenario, cases: Sequence[Case], *, is_mapped: bool = False
) -> list[Case]:
    """Reads the inputs that say which files a case is asked on. One that a task uses keeps its own meaning."""
    names = {COMMIT_INPUT, *DOCS_REMOVED}
    if all(names.isdisjoint(case.inputs) for case in cases):
        return list(cases)
    names -= used_inputs(spec, scenario, _backends(spec, scenario))

    def read(case: Case) -> Case:
        typed = {name: text.strip() for name in names if isinstance(text := case.inputs.get(name), str)}
        commit = typed.get(COMMIT_INPUT)
        commit = None if commit in ("", "null", "~") else commit
        return replace(
            case,
            repo_commit=commit or case.repo_commit,
            commit_may_be_note=bool(commit and not is_mapped and not case.repo_commit),
            without_docs=DOCS_REMOVED.items() <= typed.items(),
        )

    return list(map(read, cases))


def _backends(spec: Spec, scenario: Scenario) -> list[str]:
    entries = (entry for entry in spec.matrix if scenario.name in entry.scenarios)
    return list(dict.fromkeys(name for entry in entries for name in entry.backends))


def _is_graded(case: Case) -> bool:
    return bool(case.expect or case.task_expects)


def _is_blank(case: Case, needs: Sequence[str]) -> bool:
    """A note, or a line of units, under a table's header."""
    return bool(needs) and not _is_graded(case) and all(case.inputs.get(name) == "" for name in needs)


def _other_repos(lost: Sequence[Case], asked: Iterable[str]) -> Iterator[CaseNote]:
    if names := [str(case.repo) for case in lost]:
        nearest = "" if "/" in names[0] else "".join(get_close_matches(names[0].lower(), asked, n=1))
        yield CaseNote.of_names("other-repos", lost[0].place, names, meant=nearest)


def _unread_answers(spec: Spec, scenario: Scenario, cases: Iterable[Case]) -> Iterator[CaseNote]:
    """Any key of a case can be an input, so answers under another name would leave it ungraded in silence."""
    ungraded = [case for case in cases if not _is_graded(case)]
    names = {name for case in ungraded for name in case.inputs}
    likely = {
        name
        for name in names
        if _ANSWERS.fullmatch(name) or get_close_matches(name, ["expect.files"], cutoff=0.8)
    }
    for name in sorted(likely and likely - used_inputs(spec, scenario, _backends(spec, scenario))):
        if holders := [case for case in ungraded if case.inputs.get(name)]:
            meant = (expectation_key(name) or "").partition(".")[2] or "files"
            yield CaseNote("unread-answers", holders[0].place, len(holders), (name,), meant=f"expect.{meant}")
