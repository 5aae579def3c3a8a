"""Grades of relevance that lie in columns, and rows that each hold one judgement."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

from runner.cases.files.expectations import RELEVANCE, as_locations
from runner.cases.files.fields import Draft, follow, is_null, own_path
from runner.spec.case import COMMIT_INPUT, Case, CaseFile, Location


def add_graded_fields(draft: Draft, source: CaseFile) -> None:
    """The items of the fields that `relevance` names join the expected locations."""
    for path, relevance in source.relevance.items():
        for found in follow(draft.row.values, own_path(draft.row, path)):
            if items := _graded(as_locations(found, source.paths), relevance):
                draft.values["expect.locations"] = [*(draft.values.get("expect.locations") or ()), *items]


def add_row_relevance(draft: Draft) -> None:
    if RELEVANCE not in draft.values:
        return
    relevance = draft.values.pop(RELEVANCE)
    draft.is_judgement = True
    if not draft.values.get("expect.locations"):
        draft.fault = f'it has "{RELEVANCE}", but nothing under "expect.locations"; add what was judged'
    elif is_null(relevance) or not str(relevance).strip():
        draft.left_out = "no-judgement"
    else:
        draft.values["expect.locations"] = _graded(draft.values["expect.locations"], relevance)


def merged(made: Iterable[tuple[Draft, Case]], inputs: Set[str]) -> list[tuple[Draft, Case]]:
    """Judgements that agree in id, repo, commit and `inputs` make one case, which has the first one's place."""
    groups: dict[object, list[tuple[Draft, Case]]] = defaultdict(list)
    for draft, case in made:
        asked = [case.inputs.get(name) for name in (*(sorted(inputs) or case.inputs), COMMIT_INPUT)]
        key = repr((draft.has_id and case.id, case.repo, asked)) if draft.is_judgement else draft.row.number
        groups[key].append((draft, case))
    return [
        (group[0][0], _merged([case for _, case in group])) if group[1:] else group[0]
        for group in groups.values()
    ]


def mean_relevance(judged: Sequence[int]) -> int:
    """Halves are rounded up."""
    return (2 * sum(judged) + len(judged)) // (2 * len(judged))


def _merged(cases: Sequence[Case]) -> Case:
    judged: dict[Location, list[int]] = defaultdict(list)
    for expect in (case.expect for case in cases if case.expect):
        for location in expect.locations or ():
            judged[replace(location, relevance=1)].append(location.relevance)
    locations = tuple(replace(at, relevance=mean_relevance(each)) for at, each in judged.items())
    assert cases[0].expect
    return replace(cases[0], expect=replace(cases[0].expect, locations=locations))


def _graded(items: Sequence[Any] | None, relevance: object) -> list[Any]:
    return [{"relevance": relevance, **item} if isinstance(item, Mapping) else item for item in items or ()]
