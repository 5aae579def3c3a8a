"""Checks a case file's rows and turns them into cases."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

from cerberus import errors

from runner.cases.files import expectations, judgements, qrels, spans
from runner.cases.files.fields import LISTS, Draft, JsonNull, Row, is_null, mapped, unused_fields
from runner.cases.files.patch_columns import read_patches
from runner.cases.files.totals import total_rows
from runner.documents.names import validator_of
from runner.spec.case import Case, CaseFile, CaseNote, LeftOut
from runner.spec.text import Fault, Json, Place, unknown


def to_cases(
    rows: Sequence[Row],
    judged: Sequence[qrels.Judgement],
    source: CaseFile,
    used: Set[str],
    faults: list[Fault],
    notes: list[CaseNote],
) -> tuple[Case, ...]:
    """The cases that `where` keeps. Ids are counted before it, so that a filter renames no case."""
    faults.extend(slips := list(unused_fields(rows, source)))
    drafts = _drafts(rows, source, used)
    if source.qrels and not faults:
        qrels.join(drafts, judged, source, notes)
    for draft in drafts:
        spans.follow_links(draft)
    filled = [_with({"id": str(n), "repo": source.repo}, each.values) for n, each in enumerate(drafts, 1)]
    patterns = _patterns(source, filled, faults)
    checker, totals = _Checker(faults), total_rows(rows)
    left_out: dict[LeftOut, list[Place]] = defaultdict(list)
    made = []
    for draft, values in zip(drafts, filled, strict=True):
        if draft.row.number in totals:
            left_out["total-rows"].append(draft.row.place)
        elif not all(_matches(pattern, values.get(key)) for key, pattern in patterns.items()):
            continue
        elif draft.left_out:
            left_out[draft.left_out].append(draft.row.place)
        elif draft.fault:  # Unless a slip in the mapping is its cause, which every row would repeat.
            faults += [] if slips else [draft.row.fault(draft.fault)]
        elif case := checker.case(draft.row, values):
            made.append((draft, replace(case, patch=draft.patch, repo_commit=draft.commit)))
    asked = {name for name in (*source.fields, *used) if not _is_own(name)}
    kept = []
    for draft, case in judgements.merged(made, asked):
        if (draft.is_judgement or draft.is_judged) and not (case.expect and case.expect.paths):
            left_out["no-judgement"].append(case.place)
        else:
            kept.append((draft.row, case))
    notes += (CaseNote.of_rows(kind, sorted(places)) for kind, places in left_out.items())
    faults.extend(_repeated_ids(kept))
    return tuple(case for _, case in kept)


def _drafts(rows: Sequence[Row], source: CaseFile, used: Set[str]) -> list[Draft]:
    drafts = [Draft(row, mapped(row, source, used)) for row in rows]
    read_patches(drafts)
    expectations.normalise([draft.values for draft in drafts], source.paths)
    for draft in drafts:
        judgements.add_graded_fields(draft, source)
        judgements.add_row_relevance(draft)
        if source.paths and expectations.leaves_repo(draft.values):
            draft.left_out = "outside-repo"
    return drafts


def _repeated_ids(made: Sequence[tuple[Row, Case]]) -> Iterator[Fault]:
    seen: dict[tuple[str, str | None], Row] = {}
    first_by_id: dict[str, Row] = {}
    for row, case in made:
        # A case with no repo is asked in every repo.
        rival = seen.get((case.id, case.repo)) or seen.get((case.id, None))
        if rival := rival or (first_by_id.get(case.id) if case.repo is None else None):
            also = f"row {rival.number} ({rival.place})"
            yield row.fault(f'the id "{case.id}" is also that of {also}; give each case its own')
        seen.setdefault((case.id, case.repo), row)
        first_by_id.setdefault(case.id, row)


def _with(defaults: Mapping[str, str | None], given: Mapping[str, Any]) -> dict[str, Any]:
    values = {**given, "repo": ""} if is_null(given.get("repo")) else dict(given)
    for key, default in defaults.items():
        value = "" if isinstance(values.get(key), JsonNull) else values.get(key, "")
        values[key] = (value.strip() or default) if isinstance(value, str) else value
    return values


def _patterns(
    source: CaseFile, drafts: Sequence[Mapping[str, Any]], faults: list[Fault]
) -> dict[str, re.Pattern[str]]:
    known = {key for draft in drafts for key in draft}
    patterns = {}
    for key, pattern in source.where.items():
        if drafts and key not in known:
            faults.append(Fault(source.place, '"where" names an ' + unknown("key", key, known)))
        try:
            patterns[key] = re.compile(pattern, re.MULTILINE)
        except re.error as error:
            faults.append(Fault(source.place, f'the "where" pattern of "{key}" is not valid: {error}'))
    return patterns


def _matches(pattern: re.Pattern[str], value: object) -> bool:
    if isinstance(value, list):
        return any(_matches(pattern, item) for item in value)
    if isinstance(value, Mapping):
        return _matches(pattern, value.get("at"))
    if isinstance(value, JsonNull) and "null" not in pattern.pattern:
        return False
    return isinstance(value, str) and pattern.search(value) is not None


def _plain(value: Any) -> Json:
    if isinstance(value, Mapping):
        return {str(key): _plain(child) for key, child in value.items() if not isinstance(child, JsonNull)}
    if isinstance(value, list):
        return [_plain(item) for item in value if not isinstance(item, JsonNull)]
    return str(value)


def _check_name(field: str, value: object, report: expectations.Report) -> None:
    if not isinstance(value, str | None):
        report(field, "must be one piece of text, not a list or a map")


_NAME = {"nullable": True, "check_with": _check_name}


class _Checker:
    """Keeps one flat validator for each set of keys: building one costs far more than using it."""

    def __init__(self, faults: list[Fault]) -> None:
        self._faults = faults
        self._validators: dict[tuple[str, ...], Any] = {}
        self._reported: set[str] = set()

    def case(self, row: Row, draft: Mapping[str, Any]) -> Case | None:
        own = {key: value for key, value in draft.items() if _is_own(key)}
        keys = tuple(own)
        if keys not in self._validators:
            self._validators[keys] = validator_of({key: rules for key in keys if (rules := _rules(key))})
        validator = self._validators[keys]
        if not validator.validate(own, normalize=False):
            self._faults.extend(self._explain(row, validator))
            return None
        return Case(
            id=own["id"],
            inputs=_plain({key: value for key, value in draft.items() if key not in own}),
            repo=own["repo"],
            expect=expectations.expectation(own, "expect"),
            task_expects=dict(expectations.task_expectations(own)),
            place=row.place,
        )

    def _explain(self, row: Row, validator: Any) -> Iterator[Fault]:
        for key, messages in validator.errors.items():
            if errors.UNKNOWN_FIELD not in validator.document_error_tree[key]:
                yield from (row.fault(f'"{key}" {message}') for message in messages)
            elif not row.from_table or key not in self._reported:  # A header is typed once.
                self._reported.add(key)
                group, _, name = key.rpartition(".")
                known = LISTS if key.startswith(expectations.TASKS) else (*LISTS, "tasks")
                yield row.fault(f'under "{group}", {unknown("key", name, known)}')


def _is_own(key: str) -> bool:
    return key in ("id", "repo", "expect") or key.startswith("expect.")


def _rules(key: str) -> Mapping[str, Any] | None:
    return _NAME if key in ("id", "repo") else expectations.rules(key)
